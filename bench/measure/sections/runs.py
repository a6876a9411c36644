"""Runs on an empty database: one at a time, back to back, and in a crowd."""

from collections.abc import Iterator

from measure import cpu
from measure.arena import THE_SCRIPT, Arena, session
from measure.figure import Figure
from measure.schemas import MAKE_TABLE
from measure.timing import in_a_row

CROWD = 32


def measure(arena: Arena) -> Iterator[Figure]:
    child = arena.psql(MAKE_TABLE)
    jobs = [session(arena.ours, child), arena.script(child), arena.standing(child)]

    ours, theirs, own = arena.compare(jobs, rounds=41)
    headline = "A run on an empty database"
    yield Figure("A warm run", "ms", ours, THE_SCRIPT, theirs, least_ratio=3.5, command=own, headline=headline)

    runs = arena.size(10, 2)
    ours, theirs, own = arena.compare([in_a_row(runs, job) for job in jobs], rounds=7, warm_up=False)
    yield Figure(f"Each of {runs} runs, back to back", "ms", ours, THE_SCRIPT, theirs, least_ratio=3, command=own)

    runs, at_once = arena.size((2 * CROWD, CROWD), (4, 4))
    crowds = [job.repeated(runs, at_once) for job in jobs]
    first = crowds[0]()  # It makes a slot for each run that finds none free.
    ours, theirs, own = (runs * 1000 / wall for wall in arena.compare(crowds, rounds=5, warm_up=False))
    yield Figure(f"{at_once} runs at once", "runs/s", ours, THE_SCRIPT, theirs, least_ratio=2.5, command=own)
    yield Figure(f"{at_once} runs at once, the first time", "runs/s", runs * 1000 / first, THE_SCRIPT, theirs)

    spent = map(cpu.spent_on, crowds, (arena.ours, arena.theirs, arena.theirs))
    for where, totals in zip(("outside", "inside"), zip(*spent, strict=True), strict=True):
        ours, theirs, own = (total / runs for total in totals)
        yield Figure(
            f"{at_once} runs at once: each one's CPU {where} the server", "ms", ours, THE_SCRIPT, theirs, command=own
        )
