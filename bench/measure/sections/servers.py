"""Whole servers: a private one for each run, and the shared cluster of a home that had none."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from rig.processes import processes_below
from rig.product import empty_home
from rig.system import RigError, free_port, plain_environment

from measure import memory, schemas
from measure.arena import Arena
from measure.figure import Figure
from measure.schemas import MAKE_TABLE, Schema
from measure.sections import templates
from measure.timing import Job

PRIVATE = "--superuser"
VIRTUALENV = "`pg_virtualenv -t`"


def measure_hit(arena: Arena, schema: Schema, target: float) -> Figure:
    return replace(templates.measure_hit(arena, schema, target, PRIVATE), name=f"A private server, {schema.name}")


def measure_beside_virtualenv(arena: Arena, schema: Schema) -> Iterator[Figure]:
    """The peer has no cache, and is spared the migration."""
    child = arena.psql(MAKE_TABLE)

    def in_empty_home() -> float:
        with empty_home(arena.scratch) as product:
            return Job(product.command("with-database", "--", *child), product.environment)()

    def in_virtualenv() -> float:
        settings = {"PGPORT": str(free_port()), "TMPDIR": str(arena.scratch)}
        return Job(["pg_virtualenv", "-t", "-v", str(arena.ours.major), *child], plain_environment() | settings)()

    trials = [schema.hitting(PRIVATE), in_empty_home, in_virtualenv, schema.standing()]
    private, first, theirs, own = arena.compare(trials, rounds=3, warm_up=False)
    name = f"A private server, {schema.name}"
    yield Figure(name, "ms", private, VIRTUALENV, theirs, least_ratio=50, command=own, headline=f"{name}, cached")
    name = "The first run, with no server yet"
    yield Figure(name, "ms", first, VIRTUALENV, theirs, least_ratio=4, command=own, headline=name)


def measure_crowd(arena: Arena, schema: Schema) -> Iterator[Figure]:
    """Each command writes, and then waits until all have been measured."""
    count = arena.size(64, 3)
    with empty_home(arena.scratch) as product, ExitStack() as stack:
        options = ("with-database", *schema.cached, PRIVATE, "--quiet", "--")
        Job(product.command(*options, *schema.child), product.environment).output()
        command = product.command(*options, "sh", "-c", '"$@" && echo ready && exec cat', "sh", *schema.child)
        pipe = subprocess.PIPE
        started = time.perf_counter()
        runs = [
            stack.enter_context(subprocess.Popen(command, env=product.environment, cwd="/", stdin=pipe, stdout=pipe))
            for _ in range(count)
        ]
        ready = sum(run.stdout is not None and run.stdout.readline() == b"ready\n" for run in runs)
        seconds = time.perf_counter() - started
        servers = processes_below(product.home)
        folders = {each.folder for each in servers}
        total_memory = sum(map(memory.proportional, [*(each.pid for each in servers), *(run.pid for run in runs)]))
        total_disk = sum(map(memory.disk, folders))
        stack.close()
    passed = sum(run.returncode == 0 for run in runs)
    if not ready == passed == len(folders) == count:
        raise RigError(f"of {count} private servers, {len(folders)} ran, {ready} took a write and {passed} passed")

    name = f"{count} private servers at once, {schema.name}"
    yield Figure(f"{name}: until all are copied, started and written to", "s", seconds)
    yield Figure(f"{name}: memory of each, with its supervisor", "MB", total_memory / count)
    yield Figure(f"{name}: disk of each", "MB", total_disk / count)


def measure(arena: Arena) -> Iterator[Figure]:
    medium = schemas.tables(arena, 200)
    yield measure_hit(arena, medium, target=2)
    yield measure_hit(arena, schemas.tables(arena, 2000), target=5)
    yield from measure_beside_virtualenv(arena, medium)
    yield from measure_crowd(arena, medium)
