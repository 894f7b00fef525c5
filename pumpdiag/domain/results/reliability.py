"""Reliability figures for a pump or a fleet."""

from datetime import timedelta

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.value import Value


class Figures(Value):
    """A figure is None where nothing can be counted for it."""

    failures: int
    uptime: timedelta
    """The time that it ran."""
    starts: int = 0
    downtime: timedelta
    mttf: timedelta | None
    mtbf: timedelta | None
    mttr: timedelta | None
    availability: float | None


class WeibullFit(Value):
    shape: float
    shape_interval: tuple[float, float]
    scale_days: float
    scale_interval: tuple[float, float]
    censored: int
    lives_days: Array
    """With `probabilities`, the points of the probability plot."""
    probabilities: Array


class Reliability(Value):
    overall: Figures
    by_mode: dict[str, Figures]
    """Most frequent first: the Pareto."""
    weibull: WeibullFit | None
    """None where there are too few failures."""
    counting_rule: str
