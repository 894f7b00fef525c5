"""Failures, outages and the reliability figures drawn from them."""

from collections.abc import Iterable
from datetime import timedelta

from pumpdiag.domain.records.history import Failure, Mark
from pumpdiag.domain.records.imported_files import LogRecord
from pumpdiag.domain.results.health import Outage
from pumpdiag.presentation.formats import capitalised
from pumpdiag.presentation.table import Column, Table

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
_WORSE = "worse than any seen in training"
_MARKS = {"planned_stop": "Planned stop", "excluded": "Left out of training", "note": "Note"}


def failures_table(failures: Iterable[Failure]) -> Table:
    """The failure history, as it was logged or typed."""
    shown = tuple(failures)
    columns = (
        Column("Mode", "mode"),
        Column("Start", "time"),
        Column("End", "time", tip="When the pump was back in service."),
        Column("Duration", "duration"),
        Column("Source"),
        Column("Note"),
    )
    rows = (
        (
            *(f.mode, f.start, f.end, f.end - f.start if f.end else None),
            _SOURCES[f.source] + (", date only" if f.date_only else ""),
            f.note,
        )
        for f in shown
    )
    return Table.of("Failures", columns, rows, "", shown, "No failures are on record.")


def outages_table(
    outages: Iterable[Outage], title: str = "Outages", failures: Iterable[Failure] = ()
) -> Table:
    """A logged outage's source and note are taken from its entry in `failures`."""
    shown = tuple(outages)
    logged = {(failure.mode, failure.start.date()): failure for failure in failures}
    columns = (
        Column("Onset", "time"),
        Column("Recovery", "time"),
        Column("Duration", "duration"),
        Column("Downtime", "duration", tip="The duration, less time that it ran on or stood by."),
        Column("Mode", "mode"),
        Column("Kind", tip="Logged: in the failure history. Detected: seen only in the readings."),
        Column("Recovery is", tip="Detected: the log has no end, so the readings gave it."),
        Column("Note"),
    )
    rows = (
        (
            o.start,
            o.end if o.end_source in ("logged", "detected") else None,
            *_lengths(o),
            *(o.mode, OUTAGE_KINDS[o.kind], _END_SOURCES[o.end_source]),
            _remarks(o, logged.get((o.mode or "", o.start.date()))),
        )
        for o in shown
    )
    detected = any(outage.kind == "detected" for outage in shown)
    note = "A detected outage enters the reliability figures only once it is confirmed."
    return Table.of(title, columns, rows, note if detected else "", shown)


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


def _lengths(outage: Outage) -> tuple[timedelta | None, timedelta | None]:
    if outage.end == outage.start and outage.end_source == "unknown":
        return None, None
    unknown = outage.kind == "stop" or (outage.standby and not outage.downtime)
    return outage.end - outage.start, None if unknown else outage.downtime


def _remarks(outage: Outage, failure: Failure | None) -> str:
    remarks = [outage.reason]
    if failure and outage.kind == "logged":
        remarks = [_SOURCES[failure.source], failure.note, "the pump ran on" * bool(outage.ran_for)]
    if outage.standby:
        remarks.append("its partner had the duty, and the log does not say when the repair ended")
    elif outage.end_source in ("ongoing", "unknown") and outage.end > outage.start:
        remarks.append("it lasted at least this long")
    return capitalised("; ".join(filter(None, [*remarks, _WORSE * outage.worse_than_seen])))
