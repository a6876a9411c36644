"""One pgsandbox process, and what it left in writing."""

import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from rig.processes import open_files
from rig.system import new_folder

from faults.sites import Site
from faults.workloads import Workload

# `python3 -m` would import a dozen modules first.
CHILD = (sys.executable, "-S", "-c", "import sys, faults.child; faults.child.main(*sys.argv[1:])")


class Run:
    def __init__(
        self, site: Site, workload: Workload, cleanup: str = "always", short_ttl: bool = True, hang: bool = False
    ) -> None:
        self.site = site
        self.workload = workload
        self.shared = site.shared_server_of(workload)
        self.folder = new_folder(site.product.home.parent, "run")
        self._notes = self.folder / "notes"
        self._notes.touch()
        workload.write_project(self.folder)

        arguments = ["with-database", f"--owner={self.folder.name}"]
        if workload.shards:
            arguments = ["with-partitions", f"--shards={workload.shards}", "--jobs=2"]
        arguments += [*workload.options, "--json", f"--cleanup={cleanup}"]
        if short_ttl:
            arguments.append(f"--ttl-minutes={site.ttl_seconds / 60:.4f}")
        self.description = f"{site.name} {workload.name}, cleanup {cleanup}"
        child = [*CHILD, str(self._notes), str(time.time()), workload.schema, *workload.steps]

        python = {"PYTHONPATH": os.environ["PYTHONPATH"], "PYTHONPYCACHEPREFIX": str(self.folder.parent / "bytecode")}

        with (self.folder / "stdout").open("w") as stdout, (self.folder / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                site.product.command(*arguments, "--", *child, *(["hang"] if hang else [])),
                env=site.product.environment | python,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        self._started = time.monotonic()

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    def ends_within(self, seconds: float) -> bool:
        if self.process.poll() is None:
            handle = os.pidfd_open(self.process.pid)
            select.select([handle], [], [], seconds)
            os.close(handle)
        return self.process.poll() is not None

    def is_copying(self) -> bool:
        """Whether it has the files of an image or a slot open, or the shared server is copying a database for it."""
        if any("/files/" in f"{path}/" for path in open_files(self.process.pid)):
            return True
        return self.shared is not None and self.shared.is_copying_for(self.folder.name)

    def private_folders(self) -> list[Path]:
        """Those of the private sandboxes that it has now."""
        opened = map(Path, open_files(self.process.pid))
        return sorted({path for path in opened if path.parent == self.site.private_sandboxes})

    def notes(self) -> list[str]:
        return self._notes.read_text().splitlines()

    def release(self) -> None:
        Path(f"{self._notes}.release").touch()

    def document(self) -> Any:
        """None unless stdout holds one JSON document."""
        try:
            return json.loads((self.folder / "stdout").read_text())
        except ValueError:
            return None

    def results(self) -> list[Any]:
        """The whole run's result, and each partition's."""
        document = self.document()
        if document is None:
            return []
        return [document, *(each["result"] for each in document.get("partitions", []) if each["result"])]

    def evidence(self) -> str:
        output = "".join((self.folder / name).read_text()[-1500:] for name in ("stderr", "stdout"))
        return f"{self.description}, exit {self.process.returncode}\n{output}"
