"""Reliability figures for a pump or a fleet."""

from datetime import datetime, timedelta
from typing import Literal

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value

FEWEST_FAILURES = 5
"""For a Weibull fit or a trend. With fewer, wear-out cannot be told from early failure."""
REPEAT_WITHIN = timedelta(days=30)
LONG_GAP = timedelta(days=30)
"""A shorter gap can be a historian that falls silent with the pump. A longer one is lost data."""
FEWEST_OF_A_BAD_ACTOR, MOST_BAD_ACTORS = 3, 10

Basis = Literal["running", "calendar", "mixed"]
"""What uptime is. It is `mixed` where readings cover only some of the time or of the pumps."""
Measure = Literal["cost", "downtime", "failures"]


class Counting(Value):
    """By default, all the time that logs and readings cover is counted."""

    start: datetime | None = None
    end: datetime | None = None
    declared: bool = False
    """The engineer knows that the logs cover this time, whatever their rows span."""
    downtime_price: float | None = None
    """Per hour."""


class Figures(Value):
    """A figure is None where nothing can be counted for it."""

    failures: int
    uptime: timedelta
    starts: int = 0
    downtime: timedelta
    mttf: timedelta | None
    mtbf: timedelta | None
    mttr: timedelta | None
    availability: float | None
    cost: float | None = None
    """Of the failures as logged, plus their downtime at its price."""
    labour_hours: float | None = None
    repeats: int = 0
    """The failures that came within REPEAT_WITHIN of a repair."""
    open_ends: int = 0
    """The failures whose downtime is not known."""
    uncosted: int = 0
    """The failures for which the log gives no cost."""

    def size(self, measure: Measure) -> float:
        """Downtime is in hours."""
        hours = self.downtime / timedelta(hours=1)
        return {"cost": self.cost or 0, "downtime": hours, "failures": self.failures}[measure]


class WeibullFit(Value):
    shape: float
    shape_interval: tuple[float, float]
    scale_days: float
    scale_interval: tuple[float, float]
    censored: int
    lives_days: Array
    """With `probabilities`, the points of the probability plot."""
    probabilities: Array


class Trend(Value):
    """The Crow-AMSAA model: a pump's expected failures by day t are scale × t^shape."""

    shape: float
    """Corrected for bias. Above 1, failures come ever faster."""
    uncorrected_shape: float
    shape_interval: tuple[float, float]
    laplace: float
    verdict: Literal["worsening", "improving", "steady"]
    pumps: int
    days: float
    """A pump's uptime, on average."""
    failure_days: Array
    """When each failure came, with every pump's uptime stretched to `days`."""

    @property
    def mtbf_now(self) -> timedelta:
        """A pump's uptime per failure at the end of the period."""
        return timedelta(days=self.days * self.pumps / (len(self.failure_days) * self.shape))

    def expected(self, day: float) -> float:
        """The failures of all the pumps up to this day, by the fit."""
        return len(self.failure_days) * (day / self.days) ** self.shape


class RankedPump(Value):
    pump: str
    criticality: str | None
    figures: Figures
    basis: Basis
    trend: Trend | None
    mode: str
    cause: str
    """These two are the commonest; empty where the log gives none."""
    bad_actor: bool = False


class Reliability(Value):
    period: Interval
    basis: Basis
    overall: Figures
    by_mode: dict[str, Figures]
    """Most frequent first: the Pareto."""
    weibull: WeibullFit | None
    trend: Trend | None
    """These two are None where there are too few failures."""
    ranking: tuple[RankedPump, ...]
    """Worst first."""
    ranked_by: Measure
    downtime_price: float | None = None
    """Per hour."""
    unconfirmed: int = 0
    """Detected outages, which count only once they are confirmed."""

    @property
    def bad_actors(self) -> tuple[RankedPump, ...]:
        return tuple(ranked for ranked in self.ranking if ranked.bad_actor)
