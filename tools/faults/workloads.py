"""The kinds of run."""

from dataclasses import dataclass
from pathlib import Path

from rig.schema import tables_sql

from faults.sites import EXTENSIONS

TABLES = 12
SETUP = ("--setup", "psql -Xq -v ON_ERROR_STOP=1 -f schema.sql")
CACHED = (*SETUP, "--template-input", "schema.sql")
WITH_EXTENSIONS = tuple(f"--extension={name}" for name in EXTENSIONS)


@dataclass(frozen=True)
class Workload:
    name: str
    options: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()  # Methods of faults.child.Child.
    shards: int = 0

    @property
    def tables(self) -> int:
        return TABLES if "--setup" in self.options else 0


# Builders and copiers share a key, so templates are replaced while others copy them.
VICTIMS = (
    Workload("plain"),
    Workload("extensions", WITH_EXTENSIONS, ("extensions",)),
    Workload("createdb", (*WITH_EXTENSIONS, "--allow-createdb"), ("extensions", "createdb")),
    Workload("builder", (*CACHED, "--rebuild-template")),
    Workload("copier", CACHED),
    Workload("partitions", SETUP, shards=3),
    Workload("cached partitions", CACHED, shards=2),
    Workload("leases", (*CACHED, "--pool=2"), ("leases",)),
)

BYSTANDERS = (
    Workload("live plain", steps=("hold",)),
    Workload("live leases", (*CACHED, "--pool=1"), ("hold",)),
    Workload("live partitions", SETUP, ("hold",), shards=2),
)


def write_project(folder: Path) -> None:
    """Each statement commits on its own, so a set-up that is cut short leaves half a schema."""
    rows = "".join(f"INSERT INTO t{n} (id) VALUES (1);\n" for n in range(1, TABLES + 1))
    (folder / "schema.sql").write_text(tables_sql(TABLES) + rows)
