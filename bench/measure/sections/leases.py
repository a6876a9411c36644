"""A database for each test, from the lease socket. Every test but those that keep a connection logs in and writes."""

import os
import select
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from rig.cluster import Connection
from rig.lease import read_lease
from rig.product import empty_home

from measure import memory, schemas
from measure.arena import TESTER, Arena
from measure.figure import Figure
from measure.pool import POOL, Pool, open_pool
from measure.schemas import Schema
from measure.timing import Trial

COPYING = "copying a template"
BATCH_SECONDS = 0.4


def connect(url: str) -> Connection:
    return psycopg.connect(url, autocommit=True, sslmode="disable", gssencmode="disable")


def rate(arena: Arena, test: Callable[[], object], finish: Callable[[], object] = lambda: None) -> float:
    """Tests a second, over one batch."""
    started, count = time.perf_counter(), 0
    while count == 0 or time.perf_counter() - started < arena.size(BATCH_SECONDS, 0.02):
        test()
        count += 1
    finish()
    return count / (time.perf_counter() - started)


def leasing(arena: Arena, pool: Pool, schema: Schema) -> Trial:
    """A batch starts and ends with a full pool, so that none of the work goes uncounted."""
    last = ""

    def test() -> None:
        nonlocal last
        with read_lease(pool.socket_path) as answer, connect(answer["url"]) as connection:
            connection.execute(schema.write)
        last = answer["databaseName"]

    pool.cycle(arena.size(5 * POOL, 1))  # Until then, the pool is still making working copies.
    return lambda: rate(arena, test, lambda: pool.wait_until_full(without=last))


@contextmanager
def copying(arena: Arena, schema: Schema) -> Iterator[Trial]:
    """What pgtestdb and its like do, on an admin's connection that stays open."""
    create = f"CREATE DATABASE test TEMPLATE {schema.their_template()} {arena.strategy}"
    with arena.theirs.connect() as admin:

        def test() -> None:
            admin.execute(create)
            with connect(arena.their_url(TESTER, "test")) as connection:
                connection.execute(schema.write)
                backend = os.pidfd_open(connection.info.backend_pid)
            # DROP DATABASE would sleep for 100 ms if the backend were still exiting.
            select.select([backend], [], [])
            os.close(backend)
            admin.execute("DROP DATABASE test")

        yield lambda: rate(arena, test)


@contextmanager
def tidying(arena: Arena, schema: Schema) -> Iterator[dict[str, Trial]]:
    """What suites do in one database, on a connection that stays open."""
    with connect(arena.their_url("postgres", arena.their_copy(schema.their_template()))) as connection:
        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        truncate = f"TRUNCATE {', '.join(row[0] for row in names)} RESTART IDENTITY"

        def each_of(*statements: str) -> float:
            result = rate(arena, lambda: [connection.execute(each) for each in statements])
            connection.execute("CHECKPOINT")  # Or the next to copy would pay for unlinking the truncated files.
            return result

        yield {
            "truncating every table": lambda: each_of(schema.write, truncate),
            "rolling back": lambda: each_of("BEGIN", schema.write, "ROLLBACK"),
        }


def measure_schema(arena: Arena, schema: Schema, target: float | None, headline: bool, tidy: bool) -> Iterator[Figure]:
    schema.hitting()
    with ExitStack() as stack:
        pool = stack.enter_context(open_pool(arena.ours.product, arena.ours, schema.cached))
        trials = [leasing(arena, pool, schema), stack.enter_context(copying(arena, schema))]
        others = stack.enter_context(tidying(arena, schema)) if tidy else {}
        ours, theirs, *rates = arena.compare([*trials, *others.values()], rounds=5, warm_up=False)
        latency = statistics.median(pool.latency() for _ in range(arena.size(15, 1)))
        resident = memory.resident(pool.pid)

    name, title = f"{schema.name}: sustained", f"A database for each test, {schema.name}" if headline else ""
    yield Figure(name, "tests/s", ours, COPYING, theirs, least_ratio=target, headline=title)
    for peer, their_rate in zip(others, rates, strict=True):
        yield Figure(name, "tests/s", ours, peer, their_rate)
    yield Figure(f"{schema.name}: waiting for a ready lease", "ms", latency, under=1)
    yield Figure(f"{schema.name}: our memory afterwards", "MB", resident)


def measure_configured(arena: Arena, schema: Schema) -> Figure:
    """Both sides use the peers' cluster."""
    settings = {"PGSANDBOX_ADMIN_DATABASE_URL": arena.their_url("postgres", "postgres")}
    with (
        empty_home(arena.scratch, settings) as product,
        open_pool(product, arena.theirs, schema.uncached) as pool,
        copying(arena, schema) as peer,
    ):
        ours, theirs = arena.compare([leasing(arena, pool, schema), peer], rounds=9, warm_up=False)
    return Figure(
        f"{schema.name}, on a configured server: sustained", "tests/s", ours, COPYING, theirs, least_ratio=1.5
    )


def measure(arena: Arena) -> Iterator[Figure]:
    yield from measure_schema(arena, schemas.tables(arena, 3), target=2, headline=False, tidy=True)
    yield from measure_schema(arena, schemas.tables(arena, 200), target=5, headline=True, tidy=True)
    yield from measure_schema(arena, schemas.tables(arena, 2000), target=10, headline=True, tidy=False)
    yield from measure_schema(arena, schemas.django(arena), target=None, headline=False, tidy=True)
    yield measure_configured(arena, schemas.tables(arena, 200))
