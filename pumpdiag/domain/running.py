"""How a running pump is told from a stopped one."""

from pumpdiag.domain.value import Value


class RunningRule(Value):
    """The pump runs while most of these tags, of those present, are above their thresholds."""

    thresholds: dict[str, float]
    """Empty where no stop can be seen: the pump is then taken to run throughout."""
    explanation: str
