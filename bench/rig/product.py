"""pgsandbox in a home of its own."""

import json
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rig.cluster import Cluster
from rig.system import new_folder, plain_environment, processes_with, run


class Product:
    def __init__(self, home: Path, settings: dict[str, str]) -> None:
        self.program = os.path.abspath(shutil.which(os.environ["PGSANDBOX"]) or os.environ["PGSANDBOX"])
        self.home = home
        self.environment = plain_environment() | {"PGSANDBOX_HOME": str(home), "TMPDIR": str(home.parent)} | settings

    def command(self, *arguments: str | Path) -> list[str]:
        return [self.program, *map(str, arguments)]

    def call(self, *arguments: str | Path) -> Any:
        """Runs a command that must succeed, and returns its envelope's result."""
        return json.loads(run(self.command(*arguments), self.environment))["result"]

    def processes(self) -> dict[int, str]:
        """Its runs and all that they started. The server does not inherit their environment."""
        return processes_with("PGSANDBOX_HOME", str(self.home))

    def kill_processes(self) -> None:
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class ManagedCluster(Cluster):
    """The default managed cluster of a home. Making this object starts it."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self.start()
        (data,) = product.home.glob("clusters/*/data")
        super().__init__(data)

    @property
    def port(self) -> int:
        return int(json.loads((self.data.parent / "cluster.json").read_text())["port"])

    @property
    def major(self) -> int:
        return int(self.data.parent.name)

    def start(self) -> None:
        self.product.call("local", "start")


@contextmanager
def empty_home(scratch: Path, settings: dict[str, str] | None = None) -> Iterator[Product]:
    folder = new_folder(scratch, "p")
    product = Product(folder / "home", settings or {})
    try:
        yield product
    finally:
        product.kill_processes()  # Or one of them could start the server again.
        if (product.home / "clusters").exists():
            product.call("local", "stop")
        shutil.rmtree(folder)


@contextmanager
def managed_cluster(scratch: Path) -> Iterator[ManagedCluster]:
    with empty_home(scratch) as product:
        yield ManagedCluster(product)
