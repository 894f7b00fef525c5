"""Health states (M-CMBI) and outages."""

from datetime import datetime
from typing import Literal

from pumpdiag.domain.bulk import Array, Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import Interval
from pumpdiag.domain.value import Value

HEALTH_STATES = ("NORMAL", "BROKEN", "RECOVERING", "STOPPED", "NO DATA")


class HealthModel(Value):
    context: int
    onset_threshold: float
    severe_threshold: float
    findings: tuple[Finding, ...] = ()


class HealthTrace(Value):
    """What the readings alone say, sample by sample."""

    times: Array
    magnitudes: Array
    resume_from: datetime
    """To carry on with later data, readings are needed from here."""


class Outage(Interval):
    """From onset to recovery."""

    kind: Literal["logged", "detected", "stop"]
    """In the history; a failure by the readings alone, not yet confirmed; or no failure."""
    mode: str | None = None
    end_source: Literal["logged", "detected", "ongoing", "unknown"] = "logged"
    worse_than_seen: bool = False


class Health(Value):
    states: Array
    """For each time in the trace, an index into HEALTH_STATES."""
    outages: tuple[Outage, ...]
    findings: tuple[Finding, ...] = ()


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
    """Columns: model, state (or `Average`), accuracy, precision, recall, f1, auc."""
    findings: tuple[Finding, ...] = ()
