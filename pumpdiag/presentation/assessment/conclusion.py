"""What the rules decide about a pump."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pumpdiag.domain.records.alarms import Alarm

Condition = Literal["Alarm", "Down", "Watch", "Cannot tell", "Stopped", "No alarm", "Healthy"]
Severity = Literal["High", "Medium", "Not known", "Low", "None"]
"""Both are listed most urgent first."""


@dataclass(frozen=True)
class Conclusion:
    condition: Condition
    sentence: str
    severity: Severity
    basis: str
    action: str = ""
    advice: str | None = None
    """The catalogue's entry for the checks, and for the action if none is given."""
    mode: str | None = None
    since: datetime | None = None
    alarm: Alarm | None = None
    """Its time to failure is kept only where it can be relied on."""
    watch: Alarm | None = None
    at_rest: bool = False
    """No check can be made that needs the pump to run."""

    @property
    def state(self) -> str:
        """The condition as programs read it, such as `cannot_tell`."""
        return self.condition.lower().replace(" ", "_")


def cannot_tell(pump: str, reason: str, action: str, advice: str | None = None) -> Conclusion:
    sentence = f"Cannot tell how {pump} is: {reason}."
    basis = "The lack of an alarm proves nothing here."
    return Conclusion("Cannot tell", sentence, "Not known", basis, action, advice)
