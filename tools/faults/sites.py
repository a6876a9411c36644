"""The two kinds of server that faults are injected on."""

import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rig.cluster import OTHER_SESSIONS, Cluster, Row, registry_of
from rig.own_cluster import own_cluster
from rig.product import ManagedCluster, Product, empty_home

EXTENSIONS = ("pg_trgm", "citext")


@dataclass
class Site:
    name: str
    product: Product
    cluster: Cluster
    admin: str
    ttl_seconds: float
    # A restart holds this, so that it does not cut the fault run's own queries.
    _steady: threading.Lock = field(default_factory=threading.Lock)

    @property
    def managed(self) -> bool:
        return isinstance(self.cluster, ManagedCluster)

    def query(self, statement: str, *values: object) -> list[Row]:
        with self._steady:
            return self.cluster.query(statement, *values, database=registry_of(self.admin))

    def restart(self, mode: signal.Signals) -> None:
        with self._steady:
            self.cluster.shut_down(mode)
            self.cluster.start()

    def cut_connections(self, count: int | None) -> bool:
        """Ends the admin's newest sessions, or all of them. False if there was none."""
        sessions = f"SELECT pid FROM {OTHER_SESSIONS} AND usename = %s ORDER BY backend_start DESC LIMIT %s"
        return (True,) in self.query(f"SELECT pg_terminate_backend(pid) FROM ({sessions}) s", self.admin, count)


def managed_site(cluster: ManagedCluster) -> Site:
    return Site("managed", cluster.product, cluster, "postgres", ttl_seconds=2)


@contextmanager
def configured_site(scratch: Path, model: Cluster) -> Iterator[Site]:
    """As on a hosted server. There a run that is cut off for a whole TTL counts as dead, so it outlasts a restart."""
    admin, password = "limited", secrets.token_hex()
    with own_cluster(scratch, model) as cluster:
        cluster.query(f"CREATE ROLE {admin} LOGIN CREATEDB CREATEROLE PASSWORD '{password}'")
        settings = {
            "PGSANDBOX_ADMIN_DATABASE_URL": f"postgresql://{admin}:{password}@127.0.0.1:{cluster.port}/postgres",
            "PGSANDBOX_ALLOWED_EXTENSIONS": ",".join(EXTENSIONS),
            "PATH": f"{cluster.programs}:/usr/bin:/bin",
        }
        with empty_home(scratch, settings) as product:
            yield Site("configured", product, cluster, admin, ttl_seconds=6)
