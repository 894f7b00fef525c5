"""A change of unit that was found in a tag's readings."""

from datetime import datetime

from pumpdiag.domain.value import Value


class UnitChange(Value):
    """From `at` on, the tag reads `factor` times what it would have before, plus `offset`."""

    tag: str
    at: datetime
    factor: float
    offset: float = 0.0
    words: str
    """Such as `from bar to kPa`."""
    is_plain: bool = True
    """Whether the factor is that between two known units. Only then are readings converted."""
    may_be_a_fault: bool = False
    """A sudden fault could have made the same step, and the engineer has not ruled that out."""
    is_held: bool = False
    """It may be a fault and came while the pump was watched, so it is left to the alarms."""
    converts_earlier: bool = False
    """The later unit is the one that is kept."""

    @property
    def is_converted(self) -> bool:
        return self.is_plain and not self.is_held

    @property
    def confirmed(self) -> "UnitChange":
        return self.replace(may_be_a_fault=False, is_held=False)
