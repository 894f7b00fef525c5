"""Failures, outages and the reliability figures drawn from them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import timedelta

from pumpdiag.domain.records.history import Failure, Mark
from pumpdiag.domain.records.imported_files import LogRecord
from pumpdiag.domain.results.health import Outage
from pumpdiag.presentation.formats import capitalised
from pumpdiag.presentation.table import Column, Columns, Table

OUTAGE_KINDS = {"logged": "Logged", "detected": "Detected, not confirmed", "stop": "Stop"}
_END_SOURCES = {
    "logged": "Logged",
    "detected": "Detected",
    "ongoing": "Not yet recovered",
    "unknown": "Not known",
}
_SOURCES = {
    "log": "Failure log",
    "status": "Status column",
    "typed": "Typed in",
    "detected": "Detected and confirmed",
}
_CORRECTED_BY_AT_MOST = timedelta(days=2)
"""Counted from either end of the outage: a failure can be written up days into its repair."""
_WORSE = "worse than any seen in training"
_MARKS = {"planned_stop": "Planned stop", "excluded": "Left out of training", "note": "Note"}


def failures_table(failures: Iterable[Failure]) -> Table:
    """The failure history, as it was logged or typed."""
    columns: Columns[Failure] = {
        Column("Mode", "mode"): lambda f: f.mode,
        Column("Start", "time"): lambda f: f.start,
        Column("End", "time", tip="When the pump was back in service."): lambda f: f.end,
        Column("Duration", "duration"): lambda f: f.end - f.start if f.end else None,
        Column("Source"): lambda f: _SOURCES[f.source] + (", date only" if f.date_only else ""),
        Column("Note"): lambda f: f.note,
    }
    return Table.listing("Failures", failures, columns, when_empty="No failures are on record.")


def outages_table(
    outages: Iterable[Outage], title: str = "Outages", failures: Sequence[Failure] = ()
) -> Table:
    """A logged outage's source and note are taken from its entry in `failures`."""
    shown = tuple(outages)
    downtime = "The duration, less time that it ran on or stood by."
    kind = "Logged: in the failure history. Detected: seen only in the readings."
    recovery = "Detected: the log has no end, so the readings gave it."
    columns: Columns[Outage] = {
        Column("Onset", "time"): lambda o: o.start,
        Column("Recovery", "time"): lambda o: (
            o.end if o.end_source in ("logged", "detected") else None
        ),
        Column("Duration", "duration"): _duration,
        Column("Downtime", "duration", tip=downtime): _downtime,
        Column("Mode", "mode"): lambda o: o.mode,
        Column("Kind", tip=kind): lambda o: OUTAGE_KINDS[o.kind],
        Column("Recovery is", tip=recovery): lambda o: _END_SOURCES[o.end_source],
        Column("Note"): lambda o: _remarks(o, failure_of(o, failures)),
    }
    detected = any(outage.kind == "detected" for outage in shown)
    note = "A detected outage enters the reliability figures only once it is confirmed."
    return Table.listing(title, shown, columns, note if detected else "")


def marks_table(marks: Iterable[Mark]) -> Table:
    shown = tuple(marks)
    columns = (Column("From", "time"), Column("To", "time"), Column("Kind"), Column("Text"))
    rows = ((mark.start, mark.end, _MARKS[mark.kind], mark.text) for mark in shown)
    return Table.of("The engineer's marks and notes", columns, rows, keys=shown)


def left_out_table(logs: Iterable[LogRecord]) -> Table:
    columns = (Column("File"), Column("Row", "count"), Column("Reason"), Column("Text"))
    rows = ((log.name, r.row, r.reason, r.text) for log in logs for r in log.left_out)
    return Table.of("Log rows left out", columns, rows)


def as_logged(failure: Failure) -> Outage:
    """The outage as the log alone gives it, for a pump that has no health states."""
    return Outage(
        start=failure.start,
        end=max(failure.end or failure.start, failure.start),
        kind="logged",
        mode=failure.mode,
        end_source="logged" if failure.end else "unknown",
    )


def failure_of(outage: Outage, failures: Sequence[Failure]) -> Failure | None:
    """The entry behind a logged outage, whose start the readings may have corrected."""
    if outage.kind != "logged":
        return None
    first = bisect_left(failures, -_CORRECTED_BY_AT_MOST, key=lambda f: f.start - outage.start)
    beyond = bisect_right(failures, _CORRECTED_BY_AT_MOST, key=lambda f: f.start - outage.end)
    alike = (failure for failure in failures[first:beyond] if failure.mode == outage.mode)
    return min(alike, key=lambda failure: abs(failure.start - outage.start), default=None)


def _duration(outage: Outage) -> timedelta | None:
    is_unknown = outage.end == outage.start and outage.end_source == "unknown"
    return None if is_unknown else outage.end - outage.start


def _downtime(outage: Outage) -> timedelta | None:
    is_unknown = _duration(outage) is None or (outage.standby and not outage.downtime)
    return None if is_unknown or outage.kind == "stop" else outage.downtime


def _remarks(outage: Outage, failure: Failure | None) -> str:
    remarks = [outage.reason]
    if failure:
        remarks = [_SOURCES[failure.source], failure.note, "the pump ran on" * bool(outage.ran_for)]
    if outage.standby:
        remarks.append("its partner had the duty, and the log does not say when the repair ended")
    elif outage.end_source in ("ongoing", "unknown") and outage.end > outage.start:
        remarks.append("it lasted at least this long")
    return capitalised("; ".join(filter(None, [*remarks, _WORSE * outage.worse_than_seen])))
