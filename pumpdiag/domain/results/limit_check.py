"""What a pump's readings show against its limits."""

from datetime import datetime

from pumpdiag.domain.arrays import Array
from pumpdiag.domain.records.alarms import Alarm, Breach
from pumpdiag.domain.value import Value

SEVERAL_EXCURSIONS = 3


class Limit(Value):
    """In the tag's own units."""

    value: float
    basis: str


class LimitsInForce(Value):
    """The engineer's limits on a tag, or else the usual ones for what it measures."""

    alert: Limit | None = None
    trip: Limit | None = None
    zones: tuple[float, ...] = ()
    """Where ISO vibration zones B, C and D begin."""


class LimitCheck(Value):
    until: datetime
    """The last sample."""
    limits: dict[str, LimitsInForce]
    usual: dict[str, tuple[float, float]] = {}
    """Each tag's median and spread in its first weeks of running."""
    alarms: tuple[Alarm, ...] = ()
    """One for each breach, so those of different tags overlap."""
    latest: tuple[Breach, ...] = ()
    """The limits that the last running sample was past, however briefly."""
    no_flow: tuple[str, ...] = ()
    """The flow tags that read next to nothing in the last running samples."""
    tails: dict[str, tuple[Array, Array]] = {}
    """The times and values of each tag's last running samples, from which to carry on."""
    excursions: dict[str, tuple[Breach, ...]] = {}
    """The last few times that each tag went past its trip limit, however briefly."""
    at_rest: dict[str, float] = {}
    """The reading of each tag that shows the stopped pump staying hot or, if negative, reversed."""
    rest_tails: dict[str, tuple[Array, Array]] = {}
    """As `tails`, of the stop that the pump is in."""

    @property
    def ran_until(self) -> datetime:
        """The last running sample of any of those tags."""
        lasts = (times[-1] for times, _ in self.tails.values() if len(times))
        return max((last.astype("datetime64[us]").item() for last in lasts), default=datetime.min)
