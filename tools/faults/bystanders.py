"""Live runs that stand beside the faults, and must come through untouched."""

from collections.abc import Iterator
from contextlib import contextmanager

from rig.system import wait_for

from faults.audit import sweep
from faults.child import HOLDING, INTACT
from faults.report import Report
from faults.runs import Run
from faults.sites import Site
from faults.verdicts import expect_success
from faults.workloads import BYSTANDERS


def is_in_place(run: Run) -> bool:
    return run.notes().count(HOLDING) == max(run.workload.shards, 1) or run.process.poll() is not None


@contextmanager
def bystanders(report: Report, site: Site) -> Iterator[None]:
    runs = [Run(site, workload) for workload in BYSTANDERS]
    wait_for("the live runs to start", lambda: all(map(is_in_place, runs)))
    first_expiry = site.query("SELECT now() + make_interval(secs => %s)", site.ttl_seconds)[0][0]
    yield
    # Only renewal can have kept them through this sweep.
    wait_for("the live runs to outlive their TTL", lambda: site.query("SELECT now() > %s", first_expiry)[0][0], 0.1)
    sweep(report, site)
    for run in runs:
        run.release()
    for run in runs:
        expect_success(report, site, run, "a live run's sandbox is untouched", INTACT)
