"""A session through the library, which pays for no program start."""

import os
import statistics
from collections.abc import Iterator
from functools import partial

from rig.system import RigError

from measure.arena import THE_SCRIPT, Arena, session
from measure.figure import Figure
from measure.timing import Job, in_a_row


def mean_session(job: Job, runs: int) -> float:
    walls = [float(line) for line in job.output().split()]
    if len(walls) != runs:
        raise RigError(f"{job.command[0]} timed {len(walls)} sessions, not {runs}")
    return statistics.mean(walls)


def measure(arena: Arena) -> Iterator[Figure]:
    program = os.path.abspath(os.environ["PGSANDBOX_BENCH_LIBRARY"])
    if not os.access(program, os.X_OK):
        raise RigError(f"there is no program {program}: build it, or set PGSANDBOX_BENCH_LIBRARY")

    for child, runs in ((["sleep", "0.25"], 3), (["true"], 20)):
        embedded = partial(mean_session, Job([program, str(runs), *child], arena.ours.product.environment), runs)
        peers = [in_a_row(runs, job) for job in (session(arena.ours, child), arena.script(child))]
        library, command_line, script = arena.costs(child, [embedded, *peers], rounds=5)
        name = f"The library, {runs} runs of `{' '.join(child)}`, each"
        yield Figure(name, "ms", library, "the command line", command_line)
        yield Figure(name, "ms", library, THE_SCRIPT, script, least_ratio=1)

    crowd = Job([program, "--at-once", "100", "sleep", "0.25"], arena.ours.product.environment)
    longest = (f"longest that one handler {did}" for did in ("computed", "slept", "waited for a CPU"))
    parts = ("median delay", "99th percentile", "worst delay", *longest)
    for part, value in zip(parts, crowd.output().split(), strict=True):
        yield Figure(f"A 1 ms timer beside 100 sessions on one thread: {part}", "ms", float(value))
