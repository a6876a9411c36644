"""CPU time, in milliseconds."""

import os
import resource
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rig.cluster import Cluster
from rig.processes import processes_below, status_of


class Usage(NamedTuple):
    clients: float
    server: float


def _of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def _of_server(cluster: Cluster) -> float:
    """The postmaster's count includes the backends that have ended."""
    ticks = 0
    for process in processes_below(cluster.data):
        with suppress(OSError):
            ticks += sum(map(int, status_of(process.pid)[11:15]))
    return ticks * 1000 / os.sysconf("SC_CLK_TCK")


def spent_on(work: Callable[[], object], cluster: Cluster) -> Usage:
    clients, server = _of_ended_children(), _of_server(cluster)
    work()
    return Usage(_of_ended_children() - clients, _of_server(cluster) - server)
