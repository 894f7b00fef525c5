"""What a model makes of a pump's readings."""

from datetime import datetime, timedelta
from typing import Literal

from pumpdiag.domain.arrays import Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.instruments import InstrumentFault as InstrumentFault
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value


class Driver(Value):
    """A tag that drives an alarm, in its own units."""

    tag: str
    actual: float
    expected: float
    departure: float
    """Signed, in healthy spreads."""
    aspect: Literal["level", "unsteadiness"] = "level"
    """For unsteadiness, `actual` and `expected` are standard deviations."""


class TimeToFailure(Value):
    """An 80 % range, counted from `as_of`."""

    as_of: datetime
    low: timedelta
    high: timedelta


class SimilarFailure(Value):
    pump: str
    mode: str
    start: datetime
    similarity: float


class Alarm(Interval):
    """`start` is the first moment it could have been raised; `end` is when it cleared."""

    mode: str
    confidence: float
    """That there is a fault and it is this mode; for UNKNOWN, that it is no learned mode."""
    runner_up: str | None = None
    drivers: tuple[Driver, ...] = ()
    """Strongest first."""
    active: bool = False
    """Still standing at the last sample, which is then its `end`."""
    check_instrument: bool = False
    """One tag alone departs, so the instrument is the alternative."""
    time_to_failure: TimeToFailure | None = None
    """None where history is too thin to give a number."""
    similar: tuple[SimilarFailure, ...] = ()


class Diagnosis(Value):
    """Covers all of the pump's data, the training period included."""

    period: Interval
    resume_from: datetime
    """To carry on with later data, readings are needed from here."""
    windows: Windows
    timeline: Frame
    """A row per window, indexed by its start.

    `state`: a mode, UNKNOWN, NORMAL, or "" where the window was not judged. `pattern`.
    `score`: the evidence of a fault, where 1 raises an alarm; NaN where not judged.
    """
    expected: Frame
    """The same rows, a column per tag: the mean that a healthy pump would have shown."""
    spreads: dict[str, float]
    """Per tag, the standard deviation of healthy samples around the expected value."""
    alarms: tuple[Alarm, ...]
    instrument_faults: tuple[InstrumentFault, ...] = ()
    findings: tuple[Finding, ...] = ()
