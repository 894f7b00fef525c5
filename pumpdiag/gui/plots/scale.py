"""A lane's vertical scale, and numbers written to suit it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pumpdiag.domain.inputs.readings import Floats

_LABEL_SPACING = 19


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def around(cls, values: Floats) -> "Scale | None":
        known = values[np.isfinite(values)]
        if not len(known):
            return None
        low, high = float(known.min()), float(known.max())
        # Single precision resolves about a millionth of the value.
        flat = high - low <= abs(high) * 1e-6
        spare = (abs(high) * 0.05 or 1) if flat else (high - low) * 0.04
        return cls(low - spare, high + spare)

    @property
    def resolution(self) -> float:
        return (self.high - self.low) / 50

    def y(self, values: Any, height: float) -> Any:
        """Pixels from the top. A value beyond the scale lands just beyond the lane."""
        y = (self.high - values) * ((height - 1) / (self.high - self.low))
        return np.minimum(np.maximum(y, -4), height + 3)  # np.clip is slow to call.

    def ticks(self, height: float) -> list[tuple[float, str]]:
        """Round values: a few where there is room, and at least two, as one gives no scale."""
        extent = self.high - self.low
        least = extent / min(max(height / _LABEL_SPACING, 2), 6)
        power = 10.0 ** math.floor(math.log10(least))
        steps = [power * size for size in (0.5, 1, 2, 2.5, 3, 4, 5, 10)]
        step = next(step for step in steps if step >= least)
        if len(self._multiples(step)) < 2:
            finer = self._multiples(max(s for s in steps if len(self._multiples(s)) >= 2))
            values = [finer[0], finer[-1]]
        else:
            values = self._multiples(step)
        return [(value, f"{value:.8g}") for value in values]

    def _multiples(self, step: float) -> list[float]:
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [count * step for count in counts]


def format_reading(value: float, resolution: float) -> str:
    if abs(value) >= 1e9 or resolution < 1e-8:
        return f"{value:.6g}"
    return f"{value:.{max(-math.floor(math.log10(resolution)), 0)}f}"
