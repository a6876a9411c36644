"""CPU time, in milliseconds."""

import os
import resource
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rig.cluster import Cluster


class Usage(NamedTuple):
    clients: float
    server: float


def _of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def _of_server(cluster: Cluster) -> float:
    """The postmaster's count includes the backends that have ended."""
    postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
    ticks = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            if postmaster in (file.parent.name, fields[1]):
                ticks += sum(map(int, fields[11:15]))
    return ticks * 1000 / os.sysconf("SC_CLK_TCK")


def spent_on(work: Callable[[], object], cluster: Cluster) -> Usage:
    clients, server = _of_ended_children(), _of_server(cluster)
    work()
    return Usage(_of_ended_children() - clients, _of_server(cluster) - server)
