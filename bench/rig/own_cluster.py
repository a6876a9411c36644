"""A cluster that pgsandbox does not manage, with the programs and settings of one that it does."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rig.cluster import IMMEDIATE, Cluster
from rig.system import Command, RigError, free_port, new_folder, plain_environment

# Preloading pg_stat_statements is a service of ours that a peer need not pay for.
MODEL_SETTINGS = """SELECT '--' || name || '=' || current_setting(name) FROM pg_settings
    WHERE source = 'command line' AND name NOT IN ('port', 'shared_preload_libraries')"""


class OwnCluster(Cluster):
    def __init__(self, folder: Path, model: Cluster) -> None:
        super().__init__(folder / "data")
        self._log = folder / "server.log"
        self._port = free_port()
        self._account = pwd.getpwnam("postgres") if os.geteuid() == 0 else None
        self._server: subprocess.Popen[bytes] | None = None
        self._command = [model.programs / "postgres", "-p", str(self._port), *model.column(MODEL_SETTINGS)]

        self.data.mkdir()
        if self._account:
            os.chown(self.data, self._account.pw_uid, self._account.pw_gid)
        options = ["--no-sync", "--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256"]
        if self._spawn([model.programs / "initdb", *options]).wait() != 0:
            raise RigError(f"initdb failed:\n{self._log.read_text()}")

    @property
    def port(self) -> int:
        return self._port

    def start(self) -> None:
        if self._server:
            self._server.wait(timeout=60)
        self._server = self._spawn(self._command)
        self.connect().close()

    def close(self) -> None:
        if self._server:
            self._server.send_signal(IMMEDIATE)
            self._server.wait()

    def _spawn(self, command: Command) -> subprocess.Popen[bytes]:
        with self._log.open("ab") as log:
            return subprocess.Popen(
                command,
                env=plain_environment() | {"PGDATA": str(self.data)},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=self._account.pw_uid if self._account else None,
                group=self._account.pw_gid if self._account else None,
                start_new_session=True,
            )


@contextmanager
def own_cluster(scratch: Path, model: Cluster) -> Iterator[OwnCluster]:
    folder = new_folder(scratch, "c")
    cluster = OwnCluster(folder, model)
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.close()
        shutil.rmtree(folder)
