"""The servers that a section is measured on, and the contenders that use them."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from rig.cluster import OTHER_SESSIONS, Cluster
from rig.own_cluster import own_cluster
from rig.product import ManagedCluster, managed_cluster
from rig.schema import tables_sql
from rig.system import Command, new_folder, plain_environment, wait_for

from measure.timing import Job, Trial, alone, medians

SCRIPT = Path(__file__).resolve().parents[1] / "script.sh"
THE_SCRIPT = "the script"
Size = TypeVar("Size")


def session(cluster: ManagedCluster, child: Command, *options: str | Path) -> Job:
    return Job(cluster.product.command("with-database", *options, "--", *child), cluster.product.environment)


class Arena:
    def __init__(self, scratch: Path, stack: ExitStack, quick: bool) -> None:
        self.scratch = scratch
        self._stack = stack
        self._quick = quick
        self._clusters: list[Cluster] = []
        self._password = secrets.token_hex()
        self.ours = self.another_home()

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self._quick else full

    def another_home(self) -> ManagedCluster:
        cluster = self._stack.enter_context(managed_cluster(self.scratch))
        self._clusters.append(cluster)
        return cluster

    @cached_property
    def theirs(self) -> Cluster:
        """The peers' cluster."""
        cluster = self._stack.enter_context(own_cluster(self.scratch, self.ours))
        cluster.query(f"ALTER ROLE postgres PASSWORD '{self._password}'")
        self._clusters.append(cluster)
        return cluster

    @property
    def strategy(self) -> str:
        return "STRATEGY file_copy" if self.ours.major >= 15 else ""

    def script(self, child: Command, template: str = "template0", migration: Path | None = None) -> Job:
        settings = {
            "PSQL": str(self.theirs.programs / "psql"),
            "STRATEGY": self.strategy,
            "MIGRATION": str(migration or ""),
            "PGHOST": "127.0.0.1",
            "PGPORT": str(self.theirs.port),
            "PGUSER": "postgres",
            "PGPASSWORD": self._password,
            "PGSSLMODE": "disable",
            "PGGSSENCMODE": "disable",
        }
        return Job([SCRIPT, template, *child], plain_environment() | settings)

    def migration(self, tables: int) -> Path:
        file = new_folder(self.scratch, "schema") / "schema.sql"
        file.write_text(tables_sql(tables))
        return file

    def their_template(self, migration: Path) -> str:
        name = f"template_{secrets.token_hex(4)}"
        self.theirs.query(f"CREATE DATABASE {name} TEMPLATE template0")
        self.theirs.query(migration.read_text(), database=name)
        return name

    def settle(self) -> None:
        """A server may still be making a spare after our run has ended. The next contender must not pay for that."""

        def is_idle() -> bool:
            return not any(cluster.query(f"SELECT pid FROM {OTHER_SESSIONS}") for cluster in self._clusters)

        wait_for("the servers to be idle", is_idle)

    def compare(self, trials: Sequence[Trial], rounds: int, warm_up: bool = True) -> list[float]:
        """The median of each, taking turns."""
        if warm_up:
            medians(trials, 1, self.settle)
        return medians(trials, self.size(rounds, min(rounds, 2)), self.settle)

    def costs(self, child: Command, trials: Sequence[Trial], rounds: int) -> list[float]:
        """Wall times less the child's own."""
        own, *walls = self.compare([alone(*child), *trials], rounds)
        return [wall - own for wall in walls]


def migrating(file: Path) -> tuple[str, ...]:
    """Our options for the migration that the script runs."""
    return ("--repo-path", str(file.parent), "--setup", f"psql -Xq1 -v ON_ERROR_STOP=1 -f {file.name}")


@contextmanager
def open_arena(scratch: Path, quick: bool) -> Iterator[Arena]:
    with ExitStack() as stack:
        arena = Arena(scratch, stack, quick)
        os.sync()  # Or the kernel would be writing out the last section's files during this one.
        yield arena
