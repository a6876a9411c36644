"""What may remain at a site once every run has ended and a sweep has passed."""

from collections.abc import Callable, Sequence
from functools import partial

from rig.cluster import OTHER_SESSIONS, registry_of
from rig.processes import Process
from rig.system import RigError, becomes_true

from faults import folders
from faults.report import Report
from faults.servers import SharedServer
from faults.sites import Site

# Each claim, with the search for what contradicts it.
Claims = dict[str, Callable[[], Sequence[object]]]


def catalog_claims(server: SharedServer) -> Claims:
    queries = {
        "no sandbox, lease or half-built template remains": """
            SELECT kind, database, state, expires_at::text FROM pgsandbox.objects
            WHERE (kind, state) NOT IN (('cached', 'published'), ('cached', 'retired'), ('slot', 'free'))""",
        "every database has a row": f"""
            SELECT datname FROM pg_database
            WHERE datname NOT IN ('postgres', 'template0', 'template1', '{registry_of(server.admin)}')
            EXCEPT SELECT database FROM pgsandbox.objects
            EXCEPT SELECT replace(database, 'hollow', 'blank') FROM pgsandbox.objects WHERE state = 'free'""",
        "every role has a row": f"""
            SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_' AND rolname NOT IN ('postgres', '{server.admin}')
            EXCEPT SELECT role FROM pgsandbox.objects""",
        "every row has a valid database": """
            SELECT kind, database FROM pgsandbox.objects
            WHERE database NOT IN (SELECT datname FROM pg_database WHERE datconnlimit <> -2)""",
        "every row has a role": """
            SELECT kind, role FROM pgsandbox.objects WHERE role NOT IN (SELECT rolname FROM pg_roles)""",
        "no remaining role can log in": """
            SELECT kind, role FROM pgsandbox.objects JOIN pg_roles ON rolname = role WHERE rolcanlogin""",
        "no session remains": f"SELECT usename, datname, state, query FROM {OTHER_SESSIONS}",
    }
    return {claim: partial(server.query, query) for claim, query in queries.items()}


def cluster_folder_claims(server: SharedServer) -> Claims:
    return {
        "base/ holds no link, and no folder without a database": partial(folders.strays_in_base, server),
        "no working copy remains": partial(folders.entries, server.cluster.data / "pgsandbox/live"),
        "every image has a row": partial(folders.images_without_row, server),
        "every free slot has an image": partial(folders.slots_without_image, server),
    }


def claims_after_sweep(site: Site) -> Claims:
    claims: Claims = {
        "no process remains": site.processes,
        "no private sandbox remains": partial(folders.entries, site.private_sandboxes),
        "every private image is published": partial(folders.unpublished_images, site.product.home / "private/images"),
    }
    if site.shared:
        claims |= catalog_claims(site.shared)
    if site.shared and site.managed:
        claims |= cluster_folder_claims(site.shared)
    return claims


def overdue_processes(site: Site) -> list[Process]:
    """Only a private server that its run might have retained may wait for a sweep."""

    def may_wait(process: Process) -> bool:
        is_server = process.folder.is_relative_to(site.private_sandboxes)
        return is_server and folders.state_of(process.folder.parent.parent) != "temporary"

    return [each for each in site.processes() if not may_wait(each)]


def dirt_in_free_slots(site: Site) -> list[object]:
    home = site.product.home
    places = [home / "private/images", *home.glob("clusters/*/data/pgsandbox/images")]
    return [path for images in places for path in folders.dirt_in_free_slots(images)]


def sweep(report: Report, site: Site) -> None:
    """Only a failure is tallied, since the number of sweeps depends on timing."""
    try:
        site.product.call("cleanup-expired")
    except RigError as problem:
        report.check(f"{site.name}: a sweep succeeds", False, problem)


def audit(report: Report, site: Site) -> None:
    def check(claim: str, against: Sequence[object]) -> None:
        report.check(f"{site.name}: {claim}", not against, "\n".join(map(str, against)))

    becomes_true(lambda: not overdue_processes(site), seconds=15, pause=0.1)
    check("what a killed run started ends without a sweep", overdue_processes(site))
    claims = claims_after_sweep(site)

    def is_clean_after_sweep() -> bool:
        sweep(report, site)
        return not any(search() for search in claims.values())

    becomes_true(is_clean_after_sweep, seconds=site.ttl_seconds + 20, pause=0.5)
    for claim, search in claims.items():
        check(claim, search())
    site.kill_processes()
    check("every free slot equals its image", dirt_in_free_slots(site))
