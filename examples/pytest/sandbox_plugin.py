"""Gives each test a database of its own, leased from `pgsandbox with-database --pool N`."""

import json
import os
import socket
from collections.abc import Iterator

import psycopg
import pytest


@pytest.fixture
def database(request: pytest.FixtureRequest) -> Iterator[psycopg.Connection]:
    with socket.socket(socket.AF_UNIX) as lease:
        lease.connect(os.environ["PGSANDBOX_LEASE_SOCKET"])
        reply = json.loads(lease.makefile().readline())
        assert "error" not in reply, reply["message"]
        failures = request.session.testsfailed
        with psycopg.connect(dbname=reply["databaseName"], autocommit=True) as connection:
            yield connection
        if request.session.testsfailed > failures:
            lease.sendall(b"keep\n")
            print("Kept the database", reply["databaseName"])
