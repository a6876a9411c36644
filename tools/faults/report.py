"""The tally of checks."""

import textwrap
import threading
from collections import Counter, defaultdict


class Report:
    def __init__(self) -> None:
        self.passed = 0
        self.failed = 0
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._lock = threading.Lock()

    def check(self, claim: str, holds: object, evidence: object = "") -> bool:
        with self._lock:
            if holds:
                self.passed += 1
            else:
                self.failed += 1
                print(f"FAILED: {claim}\n{textwrap.indent(str(evidence).strip(), '    ')}", flush=True)
        return bool(holds)

    def count(self, heading: str, item: str, times: int = 1) -> None:
        with self._lock:
            self._counts[heading][item] += times

    def summary(self) -> str:
        lines = [
            f"{heading}: " + ", ".join(f"{times} {item}" for item, times in counts.most_common())
            for heading, counts in sorted(self._counts.items())
        ]
        return "\n".join([*lines, f"{self.passed} passed, {self.failed} failed"])
