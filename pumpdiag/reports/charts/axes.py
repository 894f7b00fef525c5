"""The range and ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pumpdiag.domain.inputs.readings import Times
from pumpdiag.presentation.formats import decimals_for

_EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
_MINUTE = 1 / 1440
_TIME_STEPS = (
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(1, 2, 4, 7, 14, 21, 28, 42, 61, 91, 122, 183, 365.25, 730.5, 1826.25),
)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    number_format: str = "General"
    log_base: int | None = None


def day_numbers(times: Times | Sequence[datetime]) -> NDArray[np.float64]:
    """Times as Excel counts them."""
    return (np.asarray(times, "datetime64[us]") - _EXCEL_EPOCH) / np.timedelta64(1, "D")


def value_axis(title: str, values: ArrayLike, ticks: int = 5, headroom: float = 0.03) -> Axis:
    """Round limits that hold all the values."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    least, most = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    span = most - least or abs(most) or 1.0
    power = 10 ** math.floor(math.log10(span / ticks))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * ticks >= span)
    low, high = math.floor(least / step) * step, math.ceil((most + headroom * span) / step) * step
    # Values all alike would leave no range. They sit at the top, as a share may not pass 100 %.
    low -= step * (high <= low)
    return Axis(title, low, high, step, f"#,##{0:.{decimals_for(step, 1)}f}")


def time_axis(first: float, last: float, ticks: int) -> Axis:
    """Between two of Excel's day numbers."""
    last = max(last, first + _MINUTE)
    step = next((s for s in _TIME_STEPS if s * ticks >= last - first), (last - first) / ticks)
    if step >= 1:
        shown = "d mmm yy" if last - first > 120 else "d mmm"
    else:
        shown = "hh:mm" if last - first < 1 else "d mmm hh:mm"
    whole = min(step, 1)
    low = math.floor(first / whole) * whole
    return Axis("Date" if step >= 1 else "Time", low, last + (last - low) / 100, step, shown)
