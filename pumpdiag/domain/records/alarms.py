"""An alarm, with its evidence."""

from datetime import datetime, timedelta
from typing import Literal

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
    time_to_limit: timedelta | None = None
    """At its present trend, from the alarm's end."""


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


class Breach(Interval):
    """A running pump stayed past a tag's limit. The values are in the tag's own units."""

    tag: str
    level: Literal["alert", "trip"]
    limit: float
    basis: str
    """Where the limit comes from."""
    reading: float
    """The latest while it stands, and afterwards the worst."""
    usual: float
    """The tag's median while running, when the limit was first applied."""
    low: bool = False
    zone: str = ""
    """The reading's ISO vibration zone, where one applies."""
    active: bool = False


class Alarm(Interval):
    """`start` is the first moment it could have been raised; `end` is when it cleared."""

    mode: str
    confidence: float
    """That a failure of this mode will follow; for UNKNOWN, that any failure will."""
    calibrated: bool = False
    """Whether enough held-out cases stand behind `confidence` to show it as a percentage."""
    runner_up: str | None = None
    in_doubt: bool = False
    """The readings do not settle whether it is `mode` or `runner_up`."""
    suspect: str | None = None
    """The kind of fault that its symptoms alone point to, such as `bearing`."""
    reasons: tuple[str, ...] = ()
    """Why that is the suspect, in sentences."""
    drivers: tuple[Driver, ...] = ()
    """Strongest first."""
    active: bool = False
    """Still standing at the last sample, which is then its `end`."""
    check_instrument: bool = False
    """One tag alone departs, so the instrument is the alternative."""
    time_to_failure: TimeToFailure | None = None
    """None where history is too thin to give a number."""
    similar: tuple[SimilarFailure, ...] = ()
    breaches: tuple[Breach, ...] = ()
    """The limits that were passed, gravest first."""
    limits_only: bool = False
    """Limits raised it, and no model."""
    hindsight: bool = False
    """Found in the history after it was over, and so never raised."""
