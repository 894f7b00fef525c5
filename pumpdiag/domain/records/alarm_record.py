"""The permanent record of an alarm, and of what was done about it."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.value import Value

Status = Literal["new", "investigating", "work_ordered", "closed"]
HANDLING = ("status", "owner", "work_order", "due", "as_found", "note")
"""The fields that the engineer fills in. The verdict is in `History`, as training reads it."""


class AlarmRecord(Value):
    """One incident, whatever names it went by."""

    alarms: tuple[Alarm, ...] = Field(min_length=1)
    """As they were raised, with a further one wherever the mode or the suspect changed."""
    readings: str = ""
    """Identifies the readings on which it was last seen standing."""
    withdrawn: bool = False
    """The import that raised it was undone."""

    status: Status = "new"
    owner: str = ""
    work_order: str = ""
    due: date | None = None
    as_found: str = ""
    note: str = ""

    @property
    def start(self) -> datetime:
        """It never changes, and so identifies the record."""
        return self.alarms[0].start

    @property
    def end(self) -> datetime:
        return self.latest.end

    @property
    def latest(self) -> Alarm:
        return self.alarms[-1]

    @property
    def active(self) -> bool:
        return self.latest.active

    @property
    def is_open(self) -> bool:
        return self.status != "closed" and not self.withdrawn

    def holds(self, alarm: Alarm) -> bool:
        return not self.withdrawn and alarm.overlaps(self.start, self.end)

    def handled_as(self, other: "AlarmRecord") -> "AlarmRecord":
        return self.replace(**{field: getattr(other, field) for field in HANDLING})
