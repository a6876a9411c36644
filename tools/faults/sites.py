"""The three kinds of place that faults are injected in. Each has a home of its own."""

import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig.own_cluster import own_cluster
from rig.processes import Process, processes_below
from rig.product import Product, empty_home, managed_cluster

from faults.servers import SharedServer
from faults.workloads import BYSTANDERS, EXTENSIONS, PRIVATE_BYSTANDERS, PRIVATE_VICTIMS, VICTIMS, Workload


@dataclass
class Site:
    name: str
    product: Product
    shared: SharedServer | None
    managed: bool = True
    ttl_seconds: float = 2
    victims: tuple[Workload, ...] = VICTIMS
    bystanders: tuple[Workload, ...] = BYSTANDERS

    @property
    def private_sandboxes(self) -> Path:
        return self.product.home / "private/sandboxes"

    def shared_server_of(self, workload: Workload) -> SharedServer | None:
        """None if the workload gets a private one."""
        return None if self.managed and "--allow-createdb" in workload.options else self.shared

    def processes(self) -> list[Process]:
        """The runs, their commands and watchdogs, and private servers."""
        clusters = self.product.home / "clusters"
        return [each for each in processes_below(self.product.home.parent) if not each.folder.is_relative_to(clusters)]

    def kill_processes(self) -> None:
        for process in self.processes():
            process.send(signal.SIGKILL)


@contextmanager
def leaving_no_process(site: Site) -> Iterator[Site]:
    try:
        yield site
    finally:
        site.kill_processes()


@contextmanager
def managed_site(scratch: Path) -> Iterator[Site]:
    with managed_cluster(scratch) as cluster:
        server = SharedServer(cluster, "postgres", restarts_after_kill=True)
        with leaving_no_process(Site("managed", cluster.product, server)) as site:
            yield site


@contextmanager
def private_site(scratch: Path) -> Iterator[Site]:
    with (
        empty_home(scratch) as product,
        leaving_no_process(
            Site("private", product, None, victims=PRIVATE_VICTIMS, bystanders=PRIVATE_BYSTANDERS)
        ) as site,
    ):
        yield site


@contextmanager
def configured_site(scratch: Path) -> Iterator[Site]:
    """As on a hosted server. There a run that is cut off for a whole TTL counts as dead, so it outlasts a restart."""
    admin, password = "limited", secrets.token_hex()
    with managed_cluster(scratch) as model, own_cluster(scratch, model) as cluster:
        cluster.query(f"CREATE ROLE {admin} LOGIN CREATEDB CREATEROLE PASSWORD '{password}'")
        settings = {
            "PGSANDBOX_ADMIN_DATABASE_URL": f"postgresql://{admin}:{password}@127.0.0.1:{cluster.port}/postgres",
            "PGSANDBOX_ALLOWED_EXTENSIONS": ",".join(EXTENSIONS),
            "PATH": f"{cluster.programs}:/usr/bin:/bin",
        }
        server = SharedServer(cluster, admin, restarts_after_kill=False)
        with (
            empty_home(scratch, settings) as product,
            leaving_no_process(Site("configured", product, server, managed=False, ttl_seconds=10)) as site,
        ):
            yield site
