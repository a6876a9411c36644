"""The servers that a section is measured on, and the contenders that use them."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from rig.cluster import Cluster
from rig.own_cluster import own_cluster
from rig.product import ManagedCluster, managed_cluster
from rig.schema import tables_sql
from rig.system import Command, new_folder, plain_environment

from measure.timing import Job, Trial, medians

SCRIPT = Path(__file__).resolve().parents[1] / "script.sh"
THE_SCRIPT = "the script"
TESTER = "tester"  # An ordinary role on the peers' cluster.
SECONDS_FOR_A_COMPARISON = 10
Size = TypeVar("Size")


def session(cluster: ManagedCluster, child: Command, *options: str | Path) -> Job:
    return Job(cluster.product.command("with-database", *options, "--", *child), cluster.product.environment)


class Arena:
    def __init__(self, scratch: Path, stack: ExitStack, quick: bool) -> None:
        self.scratch = scratch
        self._stack = stack
        self._quick = quick
        self._password = secrets.token_hex()
        self.ours = self.another_home()

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self._quick else full

    def another_home(self) -> ManagedCluster:
        return self._stack.enter_context(managed_cluster(self.scratch))

    @cached_property
    def theirs(self) -> Cluster:
        """The peers' cluster."""
        cluster = self._stack.enter_context(own_cluster(self.scratch, self.ours))
        cluster.query(f"ALTER ROLE postgres PASSWORD '{self._password}'")
        cluster.query(f"CREATE ROLE {TESTER} LOGIN PASSWORD '{self._password}'")
        return cluster

    @property
    def strategy(self) -> str:
        """The faster one, with fsync off."""
        return "STRATEGY file_copy" if self.ours.major >= 15 else ""

    def their_url(self, role: str, database: str) -> str:
        return f"postgresql://{role}:{self._password}@127.0.0.1:{self.theirs.port}/{database}"

    def their_environment(self, role: str, database: str) -> dict[str, str]:
        return plain_environment() | {
            "PGHOST": "127.0.0.1",
            "PGPORT": str(self.theirs.port),
            "PGUSER": role,
            "PGPASSWORD": self._password,
            "PGDATABASE": database,
            "PGSSLMODE": "disable",
            "PGGSSENCMODE": "disable",
        }

    def psql(self, statements: str) -> list[str]:
        """The real program, since Debian's wrapper in Perl takes longer than the SQL does."""
        return [str(self.ours.programs / "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-c", statements]

    def script(self, child: Command, template: str = "template0", setup: str = "") -> Job:
        settings = {"PSQL": str(self.theirs.programs / "psql"), "STRATEGY": self.strategy, "SETUP": setup}
        return Job([SCRIPT, template, *child], self.their_environment("postgres", "postgres") | settings)

    def their_copy(self, template: str) -> str:
        name = f"copy_{secrets.token_hex(4)}"
        self.theirs.query(f"CREATE DATABASE {name} OWNER {TESTER} TEMPLATE {template} {self.strategy}")
        return name

    def standing(self, child: Command, template: str = "template0") -> Job:
        """The command by itself, on a database that is already there."""
        return Job(child, self.their_environment(TESTER, self.their_copy(template)))

    def migration(self, tables: int) -> Path:
        file = new_folder(self.scratch, "schema") / "schema.sql"
        file.write_text(tables_sql(tables))
        return file

    @staticmethod
    def settle() -> None:
        """Lets the last contender's server processes exit, so that the next does not pay for them."""
        time.sleep(0.015)

    def compare(self, trials: Sequence[Trial], rounds: int, warm_up: bool = True) -> list[float]:
        """The median of each, taking turns. Slow trials get fewer rounds."""
        if warm_up and not self._quick:
            medians(trials, 1, self.settle)
        return medians(trials, self.size(rounds, 1), self.settle, SECONDS_FOR_A_COMPARISON)


def migrating(file: Path) -> tuple[str, ...]:
    """Our options to run a migration."""
    return ("--repo-path", str(file.parent), "--setup", f"psql -Xq1 -v ON_ERROR_STOP=1 -f {file.name}")


@contextmanager
def open_arena(scratch: Path, quick: bool) -> Iterator[Arena]:
    with ExitStack() as stack:
        yield Arena(scratch, stack, quick)
