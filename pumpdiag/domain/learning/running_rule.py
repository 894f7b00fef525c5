"""How a running pump is told from a stopped one."""

from pumpdiag.domain.value import Value


class RunningRule(Value):
    """The pump is stopped while enough of these tags, of those present, are low."""

    thresholds: dict[str, float]
    """A tag is low at or under its threshold. With none, the pump is taken to run throughout."""
    explanation: str
    quorum: float = 0.5
    """A stop needs more than this share of the tags present to be low."""
    fallback: dict[str, float] = {}
    """Thresholds of other tags, most of which decide where all the first ones are missing."""
    stops_seen: bool = True
    """False where training held no stop, so that the thresholds only anticipate one."""
