import json
import os
import socket
from collections.abc import Iterator

import pytest
from django.core.management import call_command
from django.db import connection


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker) -> Iterator[None]:
    """Replaces pytest-django's fixture, which would create a database."""
    if "PGSANDBOX_LEASE_SOCKET" not in os.environ:
        with django_db_blocker.unblock():
            call_command("migrate", verbosity=0)
        yield
        return
    with socket.socket(socket.AF_UNIX) as lease:
        lease.connect(os.environ["PGSANDBOX_LEASE_SOCKET"])
        reply = json.loads(lease.makefile().readline())
        assert "error" not in reply, reply["message"]
        connection.close()
        connection.settings_dict["NAME"] = reply["databaseName"]
        yield
        connection.close()
