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
    command: float = 0  # The same figure for the command by itself.
    headline: str = ""  # Its name in the opening table and the chart, if it belongs there.
    column: str = ""  # Figures that have one are shown as a grid, with a row for each name.

    @property
    def is_rate(self) -> bool:
        return self.unit.endswith("/s")

    @property
    def ratio(self) -> float | None:
        """Above 1, ours is the better."""
        return self._ratio_less(0)

    @property
    def cost_ratio(self) -> float | None:
        """Less the command's own time. This is what a target judges."""
        return self._ratio_less(self._cost(self.command))

    def _cost(self, value: float) -> float:
        return 1 / value if self.is_rate and value else value

    def _ratio_less(self, part: float) -> float | None:
        """Noise can make a cost negative, and then there is none."""
        if self.theirs is None:
            return None
        ours, theirs = self._cost(self.ours) - part, self._cost(self.theirs) - part
        return theirs / ours if min(ours, theirs) > 0 else None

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
            return self.cost_ratio is not None and self.cost_ratio >= self.least_ratio
        if self.within is not None:
            return self.theirs is not None and abs(self.ours - self.theirs) <= self.within
        return None if self.under is None else self.ours < self.under
