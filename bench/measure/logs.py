"""Log-like output in bulk."""

import random
from pathlib import Path

from rig.system import RigError, plain_environment

from measure.timing import Job

FILE_BYTES = 10_000_000
REDACTED = "[REDACTED]"
# Some lines begin as a secret does, so the redactor has to look twice.
MESSAGES = (
    "GET /api/v1/projects/{id}/posts?page=2 200 in {ms} ms",
    'SELECT "users"."id", "users"."password" FROM "users" WHERE "token" = \'{id}\' ({ms} ms)',
    "tests/test_payments.py::test_partial_refund[{id}] PASSED",
    "pool: reusing a connection to postgresql://replica.example/app after {ms} ms",
)


class Log:
    """A child that prints its DATABASE_URL, then this many megabytes."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        chance = random.Random(0)
        lines = "".join(
            f"2025-03-14T09:26:{n % 60:02}.{n % 1000:03}Z INFO [worker-{n % 8}] "
            + chance.choice(MESSAGES).format(id=chance.randbytes(12).hex(), ms=chance.randrange(500))
            + "\n"
            for n in range(FILE_BYTES // 80)
        )
        file = folder / "output.log"
        file.write_text(lines[:FILE_BYTES])
        copies = megabytes * 10**6 // FILE_BYTES
        self.megabytes = megabytes
        self.child = ["sh", "-c", 'echo "$DATABASE_URL"; exec cat "$@"', "sh", *[str(file)] * copies]
        self._redacted_bytes = len(REDACTED) + 1 + copies * file.stat().st_size

    def read_whole(self, job: Job) -> None:
        """Runs the job into a pipe. The count is right only if the URL was redacted and nothing else was lost."""
        count = int(job.under("bash", "-o", "pipefail", "-c", '"$@" | wc -c', "bash").output())
        if count != self._redacted_bytes:
            raise RigError(f"{count} bytes came through, not {self._redacted_bytes}")

    def through_cat(self) -> Job:
        command = ["sh", "-c", '"$@" | cat', "sh", *self.child]
        return Job(command, plain_environment() | {"DATABASE_URL": REDACTED})
