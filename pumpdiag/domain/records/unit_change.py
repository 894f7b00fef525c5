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
    """Whether the factor is one between two units. Only then are readings converted."""
    converts_earlier: bool = False
    """The later unit is the one that is kept."""
