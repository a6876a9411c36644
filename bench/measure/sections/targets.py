"""The speed targets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from rig.product import empty_home
from rig.system import free_port, plain_environment

from measure.arena import THE_SCRIPT, Arena, migrating, session
from measure.cache import hitting
from measure.figure import Figure
from measure.logs import Log
from measure.timing import Job, Trial, alone, in_a_row, milliseconds

# Prints the microseconds from its own start to SIGTERM.
AWAIT_SIGNAL = """start=${EPOCHREALTIME/./}
trap 'echo $((${EPOCHREALTIME/./} - start)); exit' TERM
sleep 10 & wait"""


def warm(arena: Arena) -> Iterator[Figure]:
    child = ["sleep", "0.25"]
    ours, theirs = arena.costs(child, [session(arena.ours, child), arena.script(child)], rounds=15)
    yield Figure("A warm run of `sleep 0.25`", "ms", ours, THE_SCRIPT, theirs, least_ratio=3)


def back_to_back(arena: Arena) -> Iterator[Figure]:
    child = ["true"]
    trials = [in_a_row(20, job) for job in (session(arena.ours, child), arena.script(child))]
    ours, theirs = arena.costs(child, trials, rounds=7)
    yield Figure("20 runs of `true`, back to back, each", "ms", ours, THE_SCRIPT, theirs, least_ratio=2)


def template_hit(arena: Arena) -> Iterator[Figure]:
    child = ["sleep", "0.5"]
    file = arena.migration(200)
    trials: list[Trial] = [
        hitting(arena.ours, child, [*migrating(file), "--template-input", file.name]),
        arena.script(child, template=arena.their_template(file)),
        arena.script(child, migration=file),
    ]
    ours, copying, fresh = arena.costs(child, trials, rounds=9)
    name = "A template hit, 200 tables and 200 indexes"
    yield Figure(name, "ms", ours, "the script copying a template", copying, least_ratio=3)
    yield Figure(name, "ms", ours, "the script migrating", fresh, least_ratio=7)


def first_run(arena: Arena) -> Iterator[Figure]:
    child = ["true"]

    def in_empty_home() -> float:
        with empty_home(arena.scratch) as product:
            return Job(product.command("with-database", "--", *child), product.environment)()

    def in_virtualenv() -> float:
        settings = {"PGPORT": str(free_port()), "TMPDIR": str(arena.scratch)}
        return Job(["pg_virtualenv", "-t", "-v", str(arena.ours.major), *child], plain_environment() | settings)()

    ours, theirs = arena.costs(child, [in_empty_home, in_virtualenv], rounds=5)
    yield Figure("The first run in an empty home", "ms", ours, "`pg_virtualenv -t`", theirs, least_ratio=4)


def output(arena: Arena) -> Iterator[Figure]:
    """Our pace is over the whole run, making and dropping the database included."""
    log = Log(arena.scratch, arena.size(500, 50))
    jobs = (session(arena.ours, log.child), log.through_cat())
    walls = arena.compare([partial(milliseconds, partial(log.read_whole, job)) for job in jobs], rounds=7)
    ours, theirs = (log.megabytes * 1000 / wall for wall in walls)
    name = f"{log.megabytes} MB of log-like output, redacted, into a pipe"
    yield Figure(name, "MB/s", ours, "`cat` in our place", theirs, least_ratio=0.7)


def timeout(arena: Arena) -> Iterator[Figure]:
    child = ["bash", "-c", AWAIT_SIGNAL]

    def delay(job: Job) -> float:
        return int(replace(job, expected_code=124).output()) / 1000

    jobs = (session(arena.ours, child, "--timeout-seconds=0.2"), alone("timeout", "0.2", *child))
    ours, theirs = arena.compare([partial(delay, job) for job in jobs], rounds=15)
    yield Figure("When the child gets a 200 ms timeout's signal", "ms", ours, "GNU `timeout`", theirs, within=3)


def crowd(arena: Arena) -> Iterator[Figure]:
    runs = arena.size(96, 32)
    jobs = (session(arena.ours, ["true"]), arena.script(["true"]))
    walls = arena.compare([job.repeated(runs, at_once=32) for job in jobs], rounds=5, warm_up=False)
    ours, theirs = (runs * 1000 / wall for wall in walls)
    yield Figure("32 runs at once", "runs/s", ours, THE_SCRIPT, theirs, least_ratio=1.5)


ROWS: dict[str, Callable[[Arena], Iterator[Figure]]] = {
    "warm": warm,
    "back-to-back": back_to_back,
    "hit": template_hit,
    "first": first_run,
    "output": output,
    "timeout": timeout,
    "crowd": crowd,
}


def measure(arena: Arena, rows: list[str] | None = None) -> Iterator[Figure]:
    for name in rows or ROWS:
        yield from ROWS[name](arena)
