"""One pgsandbox process, and what it left in writing."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from rig.system import new_folder

from faults.sites import Site
from faults.workloads import Workload, write_project


class Run:
    def __init__(
        self, site: Site, workload: Workload, cleanup: str = "always", short_ttl: bool = True, hang: bool = False
    ) -> None:
        self.workload = workload
        self.folder = new_folder(site.product.home.parent, "run")
        self._notes = self.folder / "notes"
        self._notes.touch()
        write_project(self.folder)

        arguments = ["with-database"]
        if workload.shards:
            arguments = ["with-partitions", f"--shards={workload.shards}", "--jobs=2"]
        arguments += [*workload.options, "--json", f"--cleanup={cleanup}"]
        if short_ttl:
            arguments.append(f"--ttl-minutes={site.ttl_seconds / 60:.4f}")
        self.description = f"{site.name} {workload.name}, cleanup {cleanup}"
        child = [sys.executable, "-BS", "-m", "faults.child", str(self._notes), str(workload.tables), *workload.steps]

        with (self.folder / "stdout").open("w") as stdout, (self.folder / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                site.product.command(*arguments, "--", *child, *(["hang"] if hang else [])),
                env=site.product.environment | {"PYTHONPATH": os.environ["PYTHONPATH"]},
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
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True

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
