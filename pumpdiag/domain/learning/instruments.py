"""Readings that say more about the instrument than about the pump."""

from datetime import timedelta
from typing import Literal

from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.value import Value

FaultKind = Literal["frozen", "missing", "impossible", "spike"]


class InstrumentFault(Interval):
    tag: str
    kind: FaultKind


class TagLimits(Value):
    """What a working instrument reads, in its own units."""

    low: float
    high: float
    jump: float
    """The largest believable change from one sample to the next."""
    spike: float
    """A jump this large that comes straight back is worth reporting."""
    frozen_after: timedelta
    filled_in: float = 0.0
    """The share of samples that the historian held or interpolated."""


class Screen(Value):
    """The limits by which faulty readings are screened out."""

    limits: dict[str, TagLimits]
    settling: timedelta
    """How long after a start the readings take to settle."""
