"""How a running pump is told from a stopped one."""

from typing import Literal

from pumpdiag.domain.learning.instruments import TagLimits
from pumpdiag.domain.value import Value


class Voter(Value):
    """A tag whose quantity is known, and says something of whether the shaft turns."""

    kind: Literal["motor", "vibration", "output"]
    """Output is flow or pressure, which a running pump can lose."""
    limits: TagLimits
    """Outside these, or frozen, it has no vote."""


class RunningRule(Value):
    """The pump is stopped while enough of these tags, of those present, are low."""

    thresholds: dict[str, float]
    """A tag is low at or under its threshold. With none, the pump is taken to run throughout."""
    explanation: str
    quorum: float = 0.5
    """A stop needs more than this share of the tags present to be low."""
    voters: dict[str, Voter] = {}
    """Set where the tag table says what the tags measure. Their vote replaces the quorum."""
    fallback: dict[str, float] = {}
    """Thresholds of other tags, most of which decide where all the first ones are missing."""
    stops_seen: bool = True
    """False where training held no stop, so that the thresholds only anticipate one."""
