"""Grouping alarms that are the same trouble into one incident."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import History

_LAPSE = timedelta(days=1)
"""An alarm that comes back sooner, with no repair between, is the same trouble."""


def incidents(
    alarms: Iterable[Alarm], history: History, watches: Sequence[Alarm] = ()
) -> list[list[Alarm]]:
    groups: list[list[Alarm]] = []
    for alarm in sorted(alarms, key=lambda alarm: alarm.start):
        if groups and carries_on(groups[-1][-1].end, alarm.start, history, watches):
            groups[-1].append(alarm)
        else:
            groups.append([alarm])
    return groups


def carries_on(
    cleared: datetime, raised: datetime, history: History, watches: Sequence[Alarm] = ()
) -> bool:
    """Whether a new alarm continues a cleared one. Time on Watch between them is no break."""
    repairs = (failure.end or failure.start for failure in history.failures)
    eased = (watch.end for watch in watches if watch.overlaps(cleared, cleared + _LAPSE))
    return raised <= max([cleared, *eased]) + _LAPSE and not any(
        cleared <= end <= raised for end in repairs
    )
