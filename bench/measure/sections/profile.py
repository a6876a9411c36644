"""Where a run's time goes, from strace's time stamps on a few of its system calls."""

import re
import statistics
from collections.abc import Iterator
from itertools import pairwise

from rig.system import RigError

from measure import schemas
from measure.arena import Arena, session
from measure.figure import Figure
from measure.timing import Job

# Until its first traced call, which is `set_robust_list`, strace would stop a new thread at every call.
CALLS = "execve,epoll_create1,connect,sendto,exit_group,set_robust_list"
STRACE = ("strace", "-f", "--seccomp-bpf", "-ttt", "-s100", f"--trace={CALLS}")
LINE = re.compile(r"(?m)^(\d+) +([\d.]+) (.*)")
# Each phase lasts until the next one's first call. `{run}` and `{command}` are the two processes' ids.
PHASES = {
    "Loading the program and its libraries": r"{run} execve",
    "Arguments, and finding the cluster": r"{run} epoll_create1",
    "The admin's connection": r"{run} connect.*PGSQL",
    "Locks, the template's key, and claiming a slot": r'{run} sendto\(\d+, "Q',
    "Renaming the blank, and beside it checking the slot": r"{run} sendto.*SET LOCAL lock_timeout",
    "Opening the database": r"{run} sendto",
    "Starting the watchdog and the command, which strace slows most": r"{run} sendto.*numbackends",
    "The command, and beside it the next blank": r"{command} execve",
    "Waiting for that blank, and locking the role out": r"{command} \+\+\+ exited",
    "`DROP DATABASE`": r"{run} sendto.*DROP DATABASE",
    "Rewinding, and beside it checking the role": r"{run} sendto",
    "Freeing the slot": r"{run} sendto.*DELETE FROM",
    "Exit": r"{run} exit_group",
}
END = r"{run} \+\+\+ exited"


def phases_of(trace: str) -> list[float]:
    lines = LINE.findall(trace)
    run = lines[0][0]
    command = next((pid for pid, _, call in lines if re.match(r'execve\("[^"]*/psql"', call)), "")
    remaining = iter(lines)
    stamps = []
    for mark in (*PHASES.values(), END):
        pattern = re.compile(mark.format(run=run, command=command))
        stamp = next((stamp for pid, stamp, call in remaining if pattern.match(f"{pid} {call}")), None)
        if stamp is None:
            raise RigError(f"the trace has no call like {pattern.pattern} where one is due:\n{trace[-3000:]}")
        stamps.append(float(stamp) * 1000)
    return [end - start for start, end in pairwise(stamps)]


def profile(arena: Arena, column: str, job: Job) -> Iterator[Figure]:
    file = arena.scratch / "trace"
    samples: list[list[float]] = []

    def traced() -> float:
        job.under(*STRACE, "-o", file).output()
        samples.append(phases_of(file.read_text()))
        return sum(samples[-1])

    whole, untraced = arena.compare([traced, job], rounds=15)
    for name, times in zip(PHASES, zip(*samples, strict=True), strict=True):
        yield Figure(name, "ms", statistics.median(times), column=column)
    yield Figure("The whole run", "ms", whole, column=column)
    yield Figure("The whole run, without strace", "ms", untraced, column=column)


def measure(arena: Arena) -> Iterator[Figure]:
    warm = session(arena.ours, arena.psql(schemas.MAKE_TABLE))
    warm.output()
    yield from profile(arena, "Empty", warm)
    for count in (200, 2000):
        schema = schemas.tables(arena, count)
        schema.hitting()
        yield from profile(arena, f"A hit, {schema.name}", session(arena.ours, schema.child, *schema.cached))
