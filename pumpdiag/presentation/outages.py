"""Failures, outages and the reliability figures drawn from them."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from pumpdiag.domain.records.history import UNSPECIFIED, Failure, Mark
from pumpdiag.domain.records.imported_files import LogRecord
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.reliability import Figures, Reliability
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
_FIGURES = (
    Column("Failures", "count"),
    Column("Running hours", "count", tip="The uptime."),
    Column("Starts", "count"),
    Column("Downtime", "duration"),
    Column("MTTF", "duration", tip="Mean time to failure."),
    Column("MTBF", "duration", tip="Mean time between failures."),
    Column("MTTR", "duration", tip="Mean time to repair."),
    Column("Availability", "percent", decimals=2),
)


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
        Column("Downtime", "duration", tip="The duration, less the time that the pump ran on."),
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


def reliability_table(reliability: Reliability) -> Table:
    modes = reliability.by_mode if set(reliability.by_mode) != {UNSPECIFIED} else {}
    named = [("All failures", reliability.overall), *modes.items()]
    rows = ((name, *_cells(figures)) for name, figures in named)
    return Table.of("Reliability", (Column("Mode"), *_FIGURES), rows, reliability.counting_rule)


def pump_reliability_table(pumps: Mapping[str, Reliability]) -> Table:
    rows = ((name, *_cells(reliability.overall)) for name, reliability in pumps.items())
    return Table.of("Reliability by pump", (Column("Pump"), *_FIGURES), rows, keys=pumps)


def pareto_table(reliability: Reliability) -> Table:
    columns = (
        Column("Mode", "mode"),
        Column("Failures", "count"),
        Column("Share of failures", "percent"),
        Column("Cumulative share", "percent"),
        Column("Downtime", "duration"),
        Column("Share of downtime", "percent"),
    )
    modes = reliability.by_mode
    failures = sum(figures.failures for figures in modes.values()) or 1
    downtime = sum((figures.downtime for figures in modes.values()), timedelta(0))
    rows, so_far = [], 0
    for mode, f in modes.items():
        so_far += f.failures
        shares = f.failures / failures, so_far / failures
        rows.append(
            (mode, f.failures, *shares, f.downtime, f.downtime / downtime if downtime else None)
        )
    return Table.of("Pareto of modes", columns, rows, keys=modes, when_empty="No failures.")


def weibull_table(reliability: Reliability) -> Table:
    columns = (
        Column("Parameter"),
        *(Column(name, "number") for name in ("Estimate", "95 % low", "95 % high")),
    )
    fit, title = reliability.weibull, "Weibull fit"
    if not fit:
        return Table.of(title, columns, (), when_empty="There are too few failures for a fit.")
    rows = (
        ("Shape", fit.shape, *fit.shape_interval),
        ("Characteristic life (days)", fit.scale_days, *fit.scale_interval),
    )
    if fit.shape_interval[0] > 1:
        note = "Failures grow likelier with running time, which points to wear."
    elif fit.shape_interval[1] < 1:
        note = (
            "Failures are likeliest soon after a repair, which points to the repair or the parts."
        )
    else:
        note = "The shape's interval includes 1, so the failures could be random in time."
    return Table.of(title, columns, rows, note)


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
    return outage.end - outage.start, None if outage.kind == "stop" else outage.downtime


def _remarks(outage: Outage, failure: Failure | None) -> str:
    remarks = [outage.reason]
    if failure and outage.kind == "logged":
        remarks = [_SOURCES[failure.source], failure.note, "the pump ran on" * bool(outage.ran_for)]
    if outage.end_source in ("ongoing", "unknown") and outage.end > outage.start:
        remarks.append("it lasted at least this long")
    return capitalised("; ".join(filter(None, [*remarks, _WORSE * outage.worse_than_seen])))


def _cells(f: Figures) -> tuple[object, ...]:
    hours = round(f.uptime / timedelta(hours=1))
    return f.failures, hours, f.starts, f.downtime, f.mttf, f.mtbf, f.mttr, f.availability
