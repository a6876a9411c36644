"""What must hold of a single run."""

import signal

from faults.child import WHOLE, WRONG
from faults.report import Report
from faults.runs import Run
from faults.sites import Site

PATIENCE_SECONDS = 60
# A fault may fail a run's provisioning, but only as these.
EXPLAINED_ERRORS = {None, "postgres_connection_failed", "setup_failed"}


def judge(report: Report, site: Site, run: Run, sent: signal.Signals | None = None) -> None:
    """Waits for a run that faults may have reached, its own or its neighbours'."""
    if not run.ends_within(PATIENCE_SECONDS):
        run.process.kill()
        run.process.wait()
        report.check(f"a run ends within {PATIENCE_SECONDS} s", False, run.evidence())
        return

    problems = [note for note in run.notes() if note.startswith(WRONG)]
    results = run.results()
    if sent and run.process.returncode == -sent:
        report.count("Endings", "killed")
    elif results:
        report.count("Endings", results[0]["status"])
        if (run.process.returncode == 0) != (results[0]["status"] in ("succeeded", "retained")):
            problems.append("the exit code contradicts the status")
    else:
        problems.append("it gave no result")

    for result in results:
        if result["status"] == "cleanup-failed":
            problems.append("cleanup did not ride out the fault")
        if result.get("provisionErrorCode") not in EXPLAINED_ERRORS:
            problems.append(f"no fault explains {result['provisionErrorCode']}")
        if result.get("sandbox") and result["cleanup"]["deleted"]:
            name = result["sandbox"]["databaseName"]
            if site.query("SELECT oid FROM pg_database WHERE datname = %s", name):
                problems.append(f"{name} is reported deleted, and exists")

    report.count("Databases found whole and unused", run.workload.name, run.notes().count(WHOLE))
    report.check("a run ends soundly", not problems, "\n".join([*problems, run.evidence()]))


def expect_success(report: Report, site: Site, run: Run, claim: str, note: str) -> None:
    """The run passed, and each of its children left this note."""
    judge(report, site, run)
    noted = run.notes().count(note) >= max(run.workload.shards, 1)
    report.check(claim, run.process.returncode == 0 and noted, run.evidence())
