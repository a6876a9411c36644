"""A Django suite as one session, as sessions in a row, and as partitions. Nothing is cached between runs."""

import re
import statistics
import time
from collections.abc import Iterator
from functools import partial

from rig.system import RigError

from measure import django_project, memory
from measure.arena import Arena, session
from measure.figure import Figure
from measure.timing import Job

PARTS = 6


def measure(arena: Arena) -> Iterator[Figure]:
    tables, tests = arena.size((200, 1000), (20, 60))
    product = arena.ours.product
    project = django_project.suite_project(arena.scratch, tables, tests, PARTS)
    options = ("--repo-path", project, "--setup", django_project.MIGRATE)
    test = (*django_project.MANAGE, "test", "--settings=settings")
    sharded = ("with-partitions", *options, f"--shards={PARTS}", "--jobs=2", "--", *test, "shop.test_{index}")
    ways = {
        "one session": [session(arena.ours, test, *options)],
        f"{PARTS} fresh sessions in a row": [
            session(arena.ours, [*test, f"shop.test_{part + 1}"], *options) for part in range(PARTS)
        ],
        f"{PARTS} partitions with `--jobs 2`": [Job(product.command(*sharded), product.environment)],
    }
    peaks: dict[str, list[float]] = {way: [] for way in ways}

    def run_suite(way: str) -> float:
        with memory.sampling(product) as samples:
            started = time.perf_counter()
            printed = "".join(job.output() for job in ways[way])
            seconds = time.perf_counter() - started
        peaks[way].append(max(samples))
        if (ran := sum(map(int, re.findall(r"tests run: (\d+)", printed)))) != tests:
            raise RigError(f"{way} ran {ran} tests, not {tests}")
        return seconds

    session(arena.ours, ["true"]).output()
    walls = dict(zip(ways, arena.compare([partial(run_suite, way) for way in ways], 3, warm_up=False), strict=True))
    single, in_a_row, partitioned = ways
    for way, target in ((in_a_row, None), (partitioned, 1)):
        name = f"{tests:,} Django tests on {tables} tables, as {way}"
        yield Figure(name, "s", walls[way], single, walls[single], least_ratio=target)
        peak, single_peak = (statistics.median(peaks[each]) for each in (way, single))
        yield Figure(f"Peak memory of all processes but the server, as {way}", "MB", peak, single, single_peak)
