"""What counts as a gap in a pump's readings."""

from datetime import timedelta

_SHORTEST_GAP = timedelta(hours=1)
_STEPS_IN_A_GAP = 5


def longest_pause(step: timedelta) -> timedelta:
    """Readings further apart than this have a gap between them, which could hide a stop."""
    return max(_SHORTEST_GAP, _STEPS_IN_A_GAP * step)
