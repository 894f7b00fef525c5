"""The two periods that tell what changed before a failure, in an alarm, or at a repair."""

from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.comparison.changes import Comparer
from pumpdiag.analysis.comparison.running_windows import PERIOD_WINDOWS, RunningWindows
from pumpdiag.analysis.preparation.failure_stops import logged_end
from pumpdiag.analysis.spans import Indices, row_at
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Failure, Interval, MaintenanceJob
from pumpdiag.domain.results.comparison import Comparison, RepairCheck
from pumpdiag.domain.results.health import Outage

Event = Failure | Outage | Alarm | MaintenanceJob | RepairCheck
_LAST_WINDOWS = (PERIOD_WINDOWS, 3, 1)
_LONGEST_UNSEEN = timedelta(days=60)


def compare_event(comparer: Comparer, event: Event) -> Comparison:
    windows = comparer.windows
    if isinstance(event, MaintenanceJob | RepairCheck):
        after = first_after(windows, event.start, event.end or event.start)
        before = windows.last_before(event.start)
        return comparer.compare(_ran(before, "before the repair"), _ran(after, "after the repair"))
    if isinstance(event, Alarm):
        rows = np.arange(windows.row_at(event.start - windows.length), windows.row_at(event.end))
        reference = _reference(windows, _ran(rows, "in the alarm"))
        return comparer.compare(reference, rows[len(rows) // 2 :])
    return _before_failure(comparer, event.start)


def compare_periods(comparer: Comparer, period: Interval, reference: Interval | None) -> Comparison:
    windows = comparer.windows
    rows = _ran(windows.rows_in(period), "in the period")
    if reference is None:
        return comparer.compare(_reference(windows, rows), rows)
    return comparer.compare(_ran(windows.rows_in(reference), "in the reference period"), rows)


def compare_latest(comparer: Comparer) -> Comparison:
    return _latest_before(comparer, datetime.max)


def first_after(windows: RunningWindows, start: datetime, end: datetime) -> Indices:
    """The first running after some work, up to the next failure."""
    # A window that begins before the work ends can hold running from before it.
    first = row_at(windows.starts, end)
    later = (f.start for f in windows.history.failures if f.start > end and logged_end(f) > start)
    beyond = row_at(windows.starts, min(later, default=datetime.max))
    return np.arange(first, min(first + PERIOD_WINDOWS, beyond))


def _before_failure(comparer: Comparer, start: datetime) -> Comparison:
    lately = Interval(start=start - _LONGEST_UNSEEN, end=start)
    _ran(comparer.windows.rows_in(lately), f"in the {_LONGEST_UNSEEN.days} days before the failure")
    return _latest_before(comparer, start)


def _latest_before(comparer: Comparer, time: datetime) -> Comparison:
    """A fault that took only hours is lost in days of running, so that shorter ends are tried."""
    windows = comparer.windows
    rows = _ran(windows.last_before(time), "in that period")
    if not rows[0]:  # A short record: its first half is the reference.
        rows = rows[len(rows) // 2 :]
    reference = _reference(windows, rows)
    tried = [comparer.compare(reference, rows[-count:]) for count in _LAST_WINDOWS]
    for size in ("large", "clear"):
        for each in tried:
            if any(change.size == size and not change.is_condition for change in each.changes):
                return each
    return tried[0]


def _reference(windows: RunningWindows, rows: Indices) -> Indices:
    return _ran(windows.reference_for(rows), "before the period, to compare it with")


def _ran(rows: Indices, when: str) -> Indices:
    if not len(rows):
        cause = f"The readings show no running {when}."
        raise InputError(cause, "Choose two periods in which the pump ran.")
    return rows
