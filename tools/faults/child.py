"""The command that runs in the sandboxes: python3 -m faults.child NOTES TABLES STEP...

It checks that its database is what set-up built (TABLES tables, each with an index and a row) and is unused, then
takes the steps. Findings go to the file NOTES, since a killed run delivers no output. Being cut off is not a finding.
"""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack

from rig.lease import lease

WHOLE = "whole"
HOLDING = "holding"
INTACT = "intact"
WRONG = "wrong: "

# SQLSTATE class 42 is a missing or forbidden object. The rest are what a login says once removal has begun.
DAMAGE = re.compile(r"ERROR:  42|does not exist|not permitted to log in|not currently accepting connections")


class CutOff(Exception):
    pass


class Child:
    def __init__(self, notes: str, tables: int) -> None:
        self.notes = notes
        self.tables = tables
        self.database = os.environ["PGDATABASE"]

    def note(self, line: str) -> None:
        with open(self.notes, "a") as notes:
            notes.write(" ".join(line.split()) + "\n")

    def wrong(self, what: str) -> None:
        self.note(WRONG + what)
        sys.exit(1)

    def ask(self, database: str, statements: str) -> str:
        command = ["psql", "-XAtq", "-v", "VERBOSITY=verbose", "-d", database, "-c", statements]
        done = subprocess.run(command, capture_output=True, text=True)
        if DAMAGE.search(done.stderr):
            self.wrong(f"{database}: {done.stderr}")
        if done.returncode != 0:
            raise CutOff(done.stderr)
        return done.stdout.strip()

    def ask_patiently(self, database: str, statements: str) -> str:
        deadline = time.monotonic() + 30
        while True:
            try:
                return self.ask(database, statements)
            except CutOff:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def inspect(self, database: str) -> None:
        """The marker that it leaves would be one table too many, should anyone be given this database again."""
        rows = " + ".join(["0", *(f"(SELECT count(*) FROM t{n})" for n in range(1, self.tables + 1))])
        found = self.ask(
            database,
            f"""SELECT count(*) FILTER (WHERE relkind = 'r'), count(*) FILTER (WHERE relkind = 'i'), {rows},
                       count(*) FILTER (WHERE relowner <> current_user::regrole)
                FROM pg_class WHERE relnamespace = 'public'::regnamespace;
                CREATE TABLE marker AS SELECT current_database() AS name""",
        )
        if found != f"{self.tables}|{self.tables}|{self.tables}|0":
            self.wrong(f"{database} should have {self.tables} tables; its tables|indexes|rows|not ours are {found}")
        self.note(WHOLE)

    def extensions(self) -> None:
        self.ask(self.database, "SELECT similarity('a', 'b'), 'a'::citext")

    def createdb(self) -> None:
        self.ask(self.database, f"CREATE DATABASE test_{self.database} TEMPLATE template0")

    def leases(self) -> None:
        for keep in (False, True, False):
            with lease(os.environ["PGSANDBOX_LEASE_SOCKET"], keep) as database:
                self.inspect(database)

    def hang(self) -> None:
        """Only a signal ends this, so a child that never gets one is found left over."""
        time.sleep(3600)

    def hold(self) -> None:
        """Stays until NOTES.release exists, with a lease if there is a pool, then looks for its markers."""
        with ExitStack() as held:
            databases = [self.database]
            if pool := os.environ.get("PGSANDBOX_LEASE_SOCKET"):
                databases.append(held.enter_context(lease(pool)))
                self.inspect(databases[-1])
            self.note(HOLDING)
            while not os.path.exists(self.notes + ".release"):
                time.sleep(0.05)
            for database in databases:
                if (found := self.ask_patiently(database, "SELECT name FROM marker")) != database:
                    self.wrong(f"the marker of {database} is now {found!r}")
            self.note(INTACT)


def main(notes: str, tables: str, *steps: str) -> None:
    child = Child(notes, int(tables))
    child.inspect(child.database)
    for step in steps:
        getattr(child, step)()


if __name__ == "__main__":
    main(*sys.argv[1:])
