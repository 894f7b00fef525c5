"""The engineer's limits on a tag."""

from pumpdiag.domain.value import Value


class Limits(Value):
    """A tag's alert and trip levels, in its own units. A trip under its alert is a low limit."""

    alert: float | None = None
    trip: float | None = None
