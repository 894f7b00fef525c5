"""What the sensors suggest about the failure history, less what has been settled since."""

from collections import Counter
from datetime import timedelta

from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.presentation.table import Column, Table


def still_open(check: DataCheck, history: History) -> DataCheck:
    """The last Preprocess's suggestions, less those that edits to the history have settled."""
    by_start = {failure.start: failure for failure in history.failures}
    corrections = (
        correction.replace(failure=failure)
        for correction in check.corrections
        if (failure := by_start.get(correction.failure.start))
        and (failure.end is None or failure.end > correction.stop)
    )
    stops = (stop for stop in check.unlogged_stops if not _is_accounted_for(stop, history))
    return check.replace(corrections=tuple(corrections), unlogged_stops=tuple(stops))


def _is_accounted_for(stop: Interval, history: History) -> bool:
    failures = ((f.start, f.end or f.start + timedelta(days=f.date_only)) for f in history.failures)
    marks = ((mark.start, mark.end) for mark in history.marks if mark.kind != "note")
    return any(stop.overlaps(*span) for spans in (failures, marks) for span in spans)


def modes_table(history: History) -> Table:
    counts = Counter(failure.mode for failure in history.failures)
    logged_as = {
        mode: ", ".join(old for old, new in history.mode_names.items() if new == mode != old)
        for mode in history.modes
    }
    columns = (
        Column("Mode", "mode"),
        Column("Failures", "count"),
        Column("Also stands for", tip="Later logs that use these names get this mode."),
    )
    rows = ((mode, counts[mode], logged_as[mode]) for mode in history.modes)
    return Table.of("Modes", columns, rows, keys=history.modes)
