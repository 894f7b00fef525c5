"""How far a pump's data can be trusted."""

from datetime import datetime
from typing import Literal

from pumpdiag.domain.arrays import Frame
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.history import Failure, Interval
from pumpdiag.domain.value import Value


class TagCheck(Value):
    tag: str
    grade: Literal["good", "doubtful", "unusable"]
    reasons: tuple[str, ...]
    """Gravest first. A good tag can have some too: trouble too small to lower its grade."""
    missing_share: float
    low: float
    median: float
    high: float
    """With `low`, the usual range: what new data is compared with. NaN for an empty tag."""
    unit: str = ""


class TimeCorrection(Value):
    """A logged start that lies hours from the stop in the readings."""

    failure: Failure
    stop: datetime


class DataCheck(Value):
    tags: tuple[TagCheck, ...]
    gaps: tuple[Interval, ...]
    coverage: Frame
    """A row per stretch of time (index: its start), a column per tag: the share present."""
    corrections: tuple[TimeCorrection, ...] = ()
    unlogged_stops: tuple[Interval, ...] = ()
    findings: tuple[Finding, ...] = ()
