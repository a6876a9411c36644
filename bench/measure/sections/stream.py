"""A gigabyte of output: our pace, and our memory."""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from rig.system import RigError

from measure.arena import Arena, session
from measure.figure import Figure
from measure.logs import REDACTED, Log
from measure.memory import from_kibibytes
from measure.timing import Job, milliseconds


def read_result(job: Job) -> None:
    command = json.loads(job.output())["command"]
    if not (command["stdoutTruncated"] and command["stdout"].startswith(REDACTED)):
        raise RigError(f"the result's output is not redacted and cut: {command['stdout'][:200]}")


def measure(arena: Arena) -> Iterator[Figure]:
    log = Log(arena.scratch, arena.size(1000, 100))
    readers: dict[str, Callable[[Job], None]] = {"human": log.read_whole, "json": read_result}
    for form, read in readers.items():
        # A process's peak starts at the size of the one that forked it, so a small program stands between.
        peaks = arena.scratch / f"peaks-{form}"
        job = session(arena.ours, log.child, f"--result-format={form}").under("/usr/bin/time", "-af", "%M", "-o", peaks)
        works = (partial(read, job), partial(log.read_whole, log.through_cat()))
        walls = arena.compare([partial(milliseconds, work) for work in works], rounds=5)
        ours, theirs = (log.megabytes * 1000 / wall for wall in walls)
        name = f"{log.megabytes:,} MB in `{form}` format"
        yield Figure(name, "MB/s", ours, "`cat` in our place", theirs)
        peak = statistics.median(map(from_kibibytes, peaks.read_text().split()))
        yield Figure(f"{name}: peak memory", "MB", peak, under=25)
