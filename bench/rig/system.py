"""Folders, processes and waiting."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Command = Sequence[str | Path]


class RigError(Exception):
    """Something that had to work did not."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that the server's account can reach. From here on SIGTERM and SIGHUP unwind, as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    with tempfile.TemporaryDirectory(prefix="rig-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def new_folder(parent: Path, prefix: str) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=parent))
    folder.chmod(0o755)
    return folder


def plain_environment() -> dict[str, str]:
    """Nothing of the caller's that could lead to another server."""
    return {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}


def run(command: Command, environment: Mapping[str, str], expected_code: int = 0) -> str:
    """Returns the command's stdout."""
    done = subprocess.run(command, env=environment, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != expected_code:
        words = " ".join(map(str, command))
        raise RigError(f"{words} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def becomes_true(condition: Callable[[], object], seconds: float = 60, pause: float = 0.01) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def wait_for(what: str, condition: Callable[[], object], pause: float = 0.01) -> None:
    if not becomes_true(condition, pause=pause):
        raise RigError(f"gave up waiting for {what}")


def free_port() -> int:
    """Below the ephemeral range, where a client could take it during a restart, and below pgsandbox's own."""
    for port in range(10000 + os.getpid() % 9000, 20000):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise RigError("found no free port")


def processes_with(variable: str, value: str) -> dict[int, str]:
    """The command line of each process that has this in its environment."""
    wanted = os.fsencode(f"{variable}={value}")
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if wanted in (folder / "environ").read_bytes().split(b"\0"):
                found[int(folder.name)] = os.fsdecode((folder / "cmdline").read_bytes()).replace("\0", " ")
    return found
