"""What a pump's tags read in healthy running."""

from datetime import timedelta

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.value import Value


class Baseline(Value):
    tags: tuple[str, ...]
    levels: Array
    """Per tag, the median of healthy samples."""
    spreads: Array
    """Per tag, their standard deviation, wild samples left out. Always above zero."""
    run_up: timedelta
    """The time before each failure that was not counted as healthy."""
