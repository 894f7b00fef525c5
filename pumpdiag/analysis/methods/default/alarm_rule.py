"""What the default method has learned about modes, and when it raises an alarm."""

from datetime import datetime

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.value import Value


class Precedent(Value):
    """An earlier failure or confirmed alarm, of this pump or a sister."""

    pump: str
    mode: str
    start: datetime


class Precedents(Value):
    """Each array has a row per precedent."""

    cases: tuple[Precedent, ...]
    directions: Array
    """The departure that it showed, per aspect, with length 1."""
    seconds_left: Array
    """To the failure, at each of a fixed set of sizes of departure. NaN where not known."""


class Overrides(Value):
    """The patterns in which the engineer's word replaces the evidence."""

    modes: dict[int, str | None] = {}
    """By pattern; None where it raises no alarm."""
    reach: dict[int, float] = {}
    """How far from its centre a window still counts as that pattern."""


class AlarmRule(Value):
    modes: tuple[str, ...]
    directions: Array
    """Modes x aspects: each mode's typical departure, with length 1."""
    filters: Array
    """The same, weighted and scaled to give healthy running a spread of 1."""
    scatters: Array
    """Per mode, how far off its direction a departure may lie, as a share of its size."""
    usual: Array
    """The healthy median of each kind of evidence: like a mode, in one tag, across tags."""
    bars: Array
    """The level of each at which an alarm is raised."""
    precedents: Precedents
    overrides: Overrides
