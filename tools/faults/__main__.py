"""Injects faults into runs of pgsandbox at random moments, on a managed cluster and on a configured server with a
limited admin, while live runs stand beside them. After each round it sweeps, and checks that nothing leaked.
Set PGSANDBOX to test a program other than this checkout's build."""

import argparse
import random
import sys
import time

from rig.product import managed_cluster
from rig.system import RigError, scratch_folder

from faults.audit import audit
from faults.bystanders import bystanders
from faults.injection import Injector, in_parallel
from faults.report import Report
from faults.sites import Site, configured_site, managed_site
from faults.workloads import VICTIMS

CONFIGURED_SHARE = 0.3
FAULTS_IN_A_ROUND = 175


def exercise(report: Report, site: Site, seed: int, numbers: range) -> None:
    injector = Injector(report, site, seed)
    in_parallel(injector.run_undisturbed, VICTIMS)
    for first in range(0, len(numbers), FAULTS_IN_A_ROUND):
        started = time.monotonic()
        batch = numbers[first : first + FAULTS_IN_A_ROUND]
        with bystanders(report, site):
            in_parallel(injector.inject, batch)
        # The templates and spares that the faults left behind are served once more.
        in_parallel(injector.run_undisturbed, reversed(VICTIMS))
        audit(report, site)
        print(f"{site.name}: faults {batch[0]} to {batch[-1]} took {time.monotonic() - started:.0f} s", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/fault-run", description=__doc__)
    parser.add_argument("--faults", type=int, default=1000, metavar="N", help="how many to inject [default: 1000]")
    parser.add_argument(
        "--seed",
        type=int,
        default=random.randrange(10**6),
        metavar="S",
        help="decides each fault, its workload and its moment, though not the machine's timing [default: random]",
    )
    options = parser.parse_args()
    if options.faults < 1:
        parser.error("--faults must be at least 1")

    print(f"{options.faults} faults, seed {options.seed}", flush=True)
    numbers = range(1, options.faults + 1)
    on_managed = options.faults - int(options.faults * CONFIGURED_SHARE)
    report = Report()
    try:
        with scratch_folder() as scratch, managed_cluster(scratch) as cluster:
            exercise(report, managed_site(cluster), options.seed, numbers[:on_managed])
            with configured_site(scratch, cluster) as site:
                exercise(report, site, options.seed, numbers[on_managed:])
    except RigError as problem:
        report.check("the fault run reaches its end", False, problem)
    print(report.summary())
    return 1 if report.failed else 0


sys.exit(main())
