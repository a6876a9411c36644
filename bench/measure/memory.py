"""Resident memory, in MB."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rig.product import Product


def resident(pid: int) -> float:
    """0 for a process that has ended."""
    try:
        found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return from_kibibytes(found[1]) if found else 0


def from_kibibytes(text: str) -> float:
    return int(text) * 1024 / 1e6


@contextmanager
def sampling(product: Product) -> Iterator[list[float]]:
    """Five times a second, the sum over pgsandbox and all that it started, the server aside."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            samples.append(sum(map(resident, product.processes())))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
