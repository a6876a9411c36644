"""One measured comparison."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    # The target, if there is one:
    least_ratio: float | None = None
    within: float | None = None  # of the peer, either way
    under: float | None = None

    @property
    def ratio(self) -> float | None:
        """Above 1, ours is the better. Noise can make a cost negative, and then there is none."""
        if self.theirs is None or min(self.ours, self.theirs) <= 0:
            return None
        return self.ours / self.theirs if self.unit.endswith("/s") else self.theirs / self.ours

    @property
    def target(self) -> str:
        if self.least_ratio is not None:
            return f"{self.least_ratio:.3g}x"
        if self.within is not None:
            return f"within {self.within:g} {self.unit}"
        return "" if self.under is None else f"under {self.under:g} {self.unit}"

    @property
    def met(self) -> bool | None:
        if self.least_ratio is not None:
            return self.ratio is not None and self.ratio >= self.least_ratio
        if self.within is not None:
            return self.theirs is not None and abs(self.ours - self.theirs) <= self.within
        return None if self.under is None else self.ours < self.under
