"""What can be done to a server. Each fault returns whether it found something to strike."""

import random
import signal
import threading
from pathlib import Path

import psycopg
from rig.cluster import OTHER_SESSIONS, Cluster, Connection, Row, registry_of
from rig.processes import Process, processes_below
from rig.system import wait_for


def server_processes(data: Path) -> tuple[Process | None, list[Process]]:
    """The postmaster, and its children."""
    found = processes_below(data)
    # A child that has only just been forked still has its parent's title.
    named = {each.pid: each for each in found if each.title.split(" ")[0].endswith("/postgres")}
    postmaster = next((each for each in named.values() if each.parent not in named), None)
    return postmaster, [each for each in found if postmaster and each.parent == postmaster.pid]


def choose_backend(children: list[Process], chance: random.Random) -> Process:
    """One that is copying, if there is any. The checkpointer and its like count as backends."""
    return chance.choice([each for each in children if each.title.endswith("CREATE DATABASE")] or children)


class PrivateServer:
    """Nobody starts it again, and only its own run can notice."""

    def __init__(self, sandbox_folder: Path) -> None:
        self._postmaster, self._children = server_processes(sandbox_folder)

    def stop(self, mode: signal.Signals) -> bool:
        return self._postmaster is not None and self._postmaster.send(mode)

    def kill_postmaster(self) -> bool:
        return self.stop(signal.SIGKILL)

    def kill_backend(self, chance: random.Random) -> bool:
        return bool(self._children) and choose_backend(self._children, chance).send(signal.SIGKILL)

    def cut_connections(self, count: int | None) -> bool:
        sessions = [each for each in reversed(self._children) if "[local]" in each.title]
        return sum(each.send(signal.SIGTERM) for each in sessions[:count]) > 0


class SharedServer:
    """It is up again when a fault returns."""

    def __init__(self, cluster: Cluster, admin: str, restarts_after_kill: bool) -> None:
        self.cluster = cluster
        self.admin = admin
        self._restarts_after_kill = restarts_after_kill
        self._session: Connection | None = None
        # A fault holds this, so that it does not cut the fault run's own queries.
        self._steady = threading.Lock()

    def query(self, statement: str, *values: object) -> list[Row]:
        with self._steady:
            try:
                return self._query(statement, *values)
            except psycopg.OperationalError:
                self._session = None
                return self._query(statement, *values)

    def _query(self, statement: str, *values: object) -> list[Row]:
        self._session = self._session or self.cluster.connect(registry_of(self.admin))
        return self._session.execute(statement, values or None).fetchall()

    def stop(self, mode: signal.Signals) -> bool:
        with self._steady:
            self.cluster.shut_down(mode)
            self.cluster.start()
        return True

    def kill_postmaster(self) -> bool:
        with self._steady:
            postmaster, children = server_processes(self.cluster.data)
            if not postmaster or not postmaster.send(signal.SIGKILL):
                return False
            dying = (
                {postmaster.pid} if self._restarts_after_kill else {postmaster.pid, *(each.pid for each in children)}
            )
            wait_for("the server to die", lambda: all(p.pid not in dying for p in processes_below(self.cluster.data)))
            self.cluster.start()
        return True

    def kill_backend(self, chance: random.Random) -> bool:
        with self._steady:
            _, children = server_processes(self.cluster.data)
            if not children or not (backend := choose_backend(children, chance)).send(signal.SIGKILL):
                return False
            wait_for("the postmaster to notice", backend.is_reaped)
            self.cluster.connect().close()
        return True

    def cut_connections(self, count: int | None) -> bool:
        """Ends the admin's newest sessions, or all of them."""
        sessions = f"SELECT pid FROM {OTHER_SESSIONS} AND usename = %s ORDER BY backend_start DESC LIMIT %s"
        return (True,) in self.query(f"SELECT pg_terminate_backend(pid) FROM ({sessions}) s", self.admin, count)

    def is_copying_for(self, owner: str) -> bool:
        """Whether CREATE DATABASE is at work on, or from, a database of this owner's sandboxes."""
        copies = """SELECT 1 FROM pg_stat_get_activity(NULL) a, pgsandbox.objects copy, pgsandbox.objects sandbox
                    WHERE a.state = 'active' AND starts_with(query, 'CREATE DATABASE')
                      AND strpos(query, copy.database) > 0
                      AND sandbox.id = coalesce(copy.sandbox_id, copy.id) AND sandbox.owner = %s"""
        return bool(self.query(copies, owner))
