"""Starts runs, and injects one fault into each at a random moment of its life."""

import random
import signal
import statistics
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import TypeVar

from rig.cluster import FAST, IMMEDIATE
from rig.system import RigError

from faults.child import WHOLE
from faults.report import Report
from faults.runs import Run
from faults.sites import Site
from faults.verdicts import expect_success, judge
from faults.workloads import VICTIMS, Workload

RUNS_AT_ONCE = 3
Item = TypeVar("Item")


class Fault(Enum):
    KILL = "SIGKILL"
    TERM = "SIGTERM"
    CUT = "cut connections"
    FAST_RESTART = "fast restart"
    IMMEDIATE_RESTART = "immediate restart"


WEIGHTS = {Fault.KILL: 42, Fault.TERM: 28, Fault.CUT: 20, Fault.FAST_RESTART: 5, Fault.IMMEDIATE_RESTART: 5}
SIGNALS = {Fault.KILL: signal.SIGKILL, Fault.TERM: signal.SIGTERM}


def in_parallel(work: Callable[[Item], None], items: Iterable[Item]) -> None:
    pool = ThreadPoolExecutor(RUNS_AT_ONCE)
    try:
        list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


class Injector:
    def __init__(self, report: Report, site: Site, seed: int) -> None:
        self.report = report
        self.site = site
        self.seed = seed
        # How long each workload has lately taken, so that moments cover its whole life on any machine.
        self.lives: defaultdict[Workload, deque[float]] = defaultdict(lambda: deque(maxlen=7))

    def run_undisturbed(self, workload: Workload) -> None:
        run = Run(self.site, workload)
        expect_success(self.report, self.site, run, "an undisturbed run passes", WHOLE)
        self.lives[workload].append(run.age)

    def inject(self, number: int) -> None:
        """A fault counts only if it lands, so a run that ends first is followed by another."""
        chance = random.Random(f"{self.seed} {number}")
        (fault,) = chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        workload = chance.choice(VICTIMS)
        cleanup = chance.choice(["always", "always", "always", "on-success", "keep"])
        hang = fault in SIGNALS and chance.random() < 0.15
        # On a managed cluster, what a dead run of policy `always` left must go without waiting for its expiry.
        short_ttl = not self.site.managed or cleanup != "always"

        for _ in range(50):
            moment = chance.uniform(0, 1.1) * statistics.median(self.lives[workload])
            run = Run(self.site, workload, cleanup, short_ttl, hang)
            run.description += f", fault {number} ({fault.value} at {moment * 1000:.0f} ms)"
            landed = not run.ends_within(moment) and self._strike(fault, run, chance)
            judge(self.report, self.site, run, SIGNALS.get(fault) if landed else None)
            if run.process.returncode == 0:
                self.lives[workload].append(run.age)
            if landed:
                self.report.count(f"Faults on the {self.site.name} server", fault.value)
                self.report.count("Faults by workload", workload.name)
                return
        raise RigError(f"every run ended before its fault:\n{run.evidence()}")

    def _strike(self, fault: Fault, run: Run, chance: random.Random) -> bool:
        if fault is Fault.CUT:
            return self.site.cut_connections(chance.choice([1, 3, None]))
        if fault in SIGNALS:
            run.process.send_signal(SIGNALS[fault])
        else:
            self.site.restart(FAST if fault is Fault.FAST_RESTART else IMMEDIATE)
        return True
