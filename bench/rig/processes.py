"""Finding processes by their working folder, which is how those of a scratch home are told from all others."""

import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    folder: Path
    title: str

    def send(self, number: signal.Signals) -> bool:
        """False if it has gone. A later process with its pid is never signalled."""
        with suppress(ProcessLookupError, FileNotFoundError):
            handle = os.pidfd_open(self.pid)
            try:
                if Path(os.readlink(f"/proc/{self.pid}/cwd")) == self.folder:
                    signal.pidfd_send_signal(handle, number)
                    return True
            finally:
                os.close(handle)
        return False

    def is_reaped(self) -> bool:
        return not os.path.exists(f"/proc/{self.pid}")


def status_of(pid: int) -> list[str]:
    """The fields of its `stat`, from the state on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def processes_below(folder: Path) -> list[Process]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if f"{(working := os.readlink(f'/proc/{pid}/cwd'))}/".startswith(f"{folder}/"):
                parent = status_of(int(pid))[1]
                title = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).replace("\0", " ").strip()
                found.append(Process(int(pid), int(parent), Path(working), title))
    return found


def open_files(pid: int) -> list[str]:
    found = []
    with suppress(OSError):
        for number in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                found.append(os.readlink(f"/proc/{pid}/fd/{number}"))
    return found
