"""Health states (M-CMBI) and outages."""

from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from pydantic import Field

from pumpdiag.domain.arrays import Array, Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.running_rule import RunningRule
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value

HEALTH_STATES = ("NORMAL", "BROKEN", "RECOVERING", "STOPPED", "NO DATA")
MARKED_AS_PLANNED = "marked as a planned stop"
STOP_REASONS = ("", "a routine stop", "its partner took over")


class Fusion(Value):
    """Layers 1 and 2: from readings to one fault magnitude. The arrays follow `tags`."""

    tags: tuple[str, ...]
    levels: Array
    spreads: Array
    weights: Array
    """Each error's variance over all training data, outages included."""
    limits: Array
    """The largest error that counts, so that a spike or a sentinel value cannot swamp the rest."""
    falling: Array
    """Whether the tag is known to fall when the pump stops."""
    block: timedelta
    """How often the expectation adapts."""
    usual_error: float = 1.0
    """The median fused error of healthy running."""
    steady_error: float = 1.0
    """The fused error up to which a sample is normal enough to adapt to."""


class HealthModel(Value):
    context: int
    onset_threshold: float
    severe_threshold: float
    rest: RunningRule | None = None
    """Set where the pump's history ends an outage at the restart, before all is back to normal.
    An outage then ends once the pump is no longer at rest by this rule."""
    fusion: Fusion
    sharpness: float
    """The log odds of an outage that each unit of magnitude adds."""
    persistence: float
    """The chance that an outage lasts another sample."""
    sees_stops: bool
    """False where no tag can show a stop, so that only the log tells of downtime."""
    training: Interval
    step: timedelta
    findings: tuple[Finding, ...] = ()


class HealthTrace(Value):
    """What the readings alone say, sample by sample."""

    times: Array
    magnitudes: Array
    """NaN where a sample holds nothing to judge by."""
    stopped: Array
    at_rest: Array
    """Stopped, with no sign yet of a restart."""
    collapsed: Array
    """Stopped, or with several of the tags that fall in a stop far under their healthy level."""
    resume_from: datetime
    """To carry on with later data, readings are needed from here."""


class Outage(Interval):
    """From onset to recovery."""

    kind: Literal["logged", "detected", "stop"]
    """In the history; a failure by the readings alone, not yet confirmed; or no failure."""
    mode: str | None = None
    end_source: Literal["logged", "detected", "ongoing", "unknown"] = "logged"
    worse_than_seen: bool = False
    ran_for: timedelta = timedelta(0)
    """How much of a logged failure the pump ran through. That is not downtime."""
    standby: timedelta = timedelta(0)
    """How much of it the pump may have stood repaired, on standby. That is not downtime either."""
    reason: str = ""
    """Why it is of this kind, as a short phrase."""
    may_be_a_trip: bool = False
    """A stop after which the partner took over, though not as in a planned swap."""

    @property
    def downtime(self) -> timedelta:
        return self.end - self.start - self.ran_for - self.standby


class Health(Value):
    states: Array
    """For each time in the trace, an index into HEALTH_STATES."""
    outages: tuple[Outage, ...]
    """In order of start. Routine stops and swaps are not among them."""
    stops: Array = Field(default_factory=lambda: np.zeros((0, 2), "datetime64[us]"))
    """A start and an end for every stop that the readings show, whatever its cause."""
    stop_reasons: Array = Field(default_factory=lambda: np.zeros(0, np.int8))
    """For each stop, an index into STOP_REASONS: 0 where it is in `outages`."""
    starts: Array = Field(default_factory=lambda: np.zeros(0, "datetime64[us]"))
    """Each time that the pump started."""
    risen: tuple[str, ...] = ()
    """The labels of the tags that rose just before the stop with which the readings end."""
    period: Interval
    gaps: tuple[Interval, ...] = ()
    """Long stretches without readings, in which nothing is known of the pump."""
    findings: tuple[Finding, ...] = ()

    def stop_at(self, time: datetime) -> Outage | None:
        """The stop that the pump is in, for a time that none of `outages` covers."""
        index = int(self.stops[:, 0].searchsorted(np.datetime64(time), "right")) - 1
        if index < 0:
            return None
        start, end = self.stops[index].tolist()
        ongoing = index >= len(self.starts)
        if end <= time and not ongoing:
            return None
        return Outage(
            start=start,
            end=end,
            kind="stop",
            end_source="ongoing" if ongoing else "detected",
            reason=STOP_REASONS[self.stop_reasons[index]],
        )


class Histogram(Value):
    tag: str
    edges: Array
    counts: dict[str, Array]
    """By health state."""


class HealthStudy(Value):
    """The M-CMBI paper's analyses, run on request."""

    protocol: str
    class_counts: dict[str, int]
    histograms: tuple[Histogram, ...]
    empty_tags: tuple[str, ...]
    ranking: dict[str, float]
    """Each tag's gradient-boosted importance, highest first."""
    context_sweep: Frame
    """Indexed by Context; columns `training` and `test` hold accuracy."""
    comparison: Frame
    """Columns: model, state, accuracy, precision, recall, f1, auc. Beside the health states come
    `Average` and `Outage` (BROKEN or RECOVERING). With too few outages this, `context_sweep` and
    `ranking` are empty."""
    findings: tuple[Finding, ...] = ()
