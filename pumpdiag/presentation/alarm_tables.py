"""Alarms, their tags and instrument faults as tables."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm, Driver, SimilarFailure
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.alarms import (
    CLEAR,
    STATUS_LABELS,
    VERDICT_LABELS,
    confidence_cell,
    direction,
    driver_decimals,
    evidence_of,
    is_clear,
    mode_cell,
    suspect_label,
)
from pumpdiag.presentation.formats import (
    capitalised,
    format_date,
)
from pumpdiag.presentation.table import Column, Columns, Table

_FAULT_LABELS = {
    "frozen": "Frozen",
    "missing": "Missing",
    "impossible": "Impossible value",
    "spike": "Single spike",
}
HANDLING_COLUMNS = tuple(map(Column, ("Owner", "Work order", "Due", "As found")))
_SET_ASIDE = "The model set these readings aside. Limits still apply to them."


def alarms_table(results: PumpResults, alarms: Iterable[Alarm] | None = None) -> Table:
    """Newest first. Without `alarms`, all of the pump's."""
    every = results.alarms
    raised = {alarm.start: alarm for alarm in every}
    shown = sorted(every if alarms is None else alarms, key=lambda alarm: alarm.start, reverse=True)
    columns = (
        Column("Raised", "time", tip="Or renamed: an incident has a row for each of its names."),
        Column("Cleared", "time", tip="Empty while the alarm stands."),
        Column("Mode", "mode"),
        Column("Status", tip="Hindsight: found in the history afterwards, and never raised."),
        Column("Suspect", tip="What the symptoms alone point to."),
        Column("Confidence", "percent", tip="How sure the model is of the mode."),
        Column("Alternative", tip="What else it could be."),
        Column("Evidence", tip="The tags that drive it, against what a healthy pump would show."),
        Column("What followed"),
        Column("Verdict", tip="The engineer's judgement of it."),
        Column("Note"),
        *HANDLING_COLUMNS,
    )
    rows = []
    for alarm in shown:
        verdict, record = results.history.verdict_on(alarm), results.record_of(alarm)
        notes = (given.note for given in (verdict, record) if given)
        others = ["Check the instrument" if alarm.check_instrument else "", alarm.runner_up]
        rows.append(
            (
                alarm.start,
                None if alarm.active else alarm.end,
                mode_cell(alarm),
                "Hindsight" if alarm.hindsight else status_label(record) if record else "",
                capitalised(suspect_label(alarm.suspect)),
                confidence_cell(alarm),
                "; ".join(filter(None, others)),
                "; ".join(evidence_of(alarm, results)),
                _what_followed(alarm, results, raised),
                VERDICT_LABELS[verdict.verdict] if verdict else "",
                " ".join(dict.fromkeys(filter(None, notes))),
                *(handling_cells(record) if record else ("",) * len(HANDLING_COLUMNS)),
            )
        )
    note = ""
    if any(alarm.hindsight for alarm in shown):
        note = (
            "Those marked Hindsight were found in the history afterwards, and were never raised. "
            "Judge the model by its track record."
        )
    nothing = "No alarms." if results.diagnosis else "The pump has not been diagnosed."
    return Table.of("Alarms", columns, rows, note, shown, nothing)


def status_label(record: AlarmRecord) -> str:
    return "Import undone" if record.withdrawn else STATUS_LABELS[record.status]


def handling_cells(record: AlarmRecord) -> tuple[str, ...]:
    """For HANDLING_COLUMNS."""
    due = record.due.isoformat() if record.due else ""
    return record.owner, record.work_order, due, record.as_found


def drivers_table(drivers: Sequence[Driver], results: PumpResults) -> Table:
    alarming = [driver for alarm in (*results.alarms, *results.watches) for driver in alarm.drivers]
    expected = Column("Expected", "number", tip="What a healthy pump would show at the same duty.")
    departure = Column("Departure", "number", "× scatter", "In multiples of healthy scatter.", 1)
    columns: Columns[Driver] = {
        Column("Tag"): lambda d: label_of(results.tag_table, d.tag),
        Column("Reads"): lambda d: _reads(d) if is_clear(d) or d in alarming else "As expected",
        Column("Actual", "number"): lambda d: d.actual if d.aspect == "level" else None,
        expected: lambda d: d.expected if d.aspect == "level" else None,
        Column("Unit"): lambda d: results.units.get(d.tag, ""),
        departure: lambda d: d.departure,
    }
    note = "Scatter is how much the tag strays in healthy running."
    if any(d in alarming and not is_clear(d) for d in drivers):
        note += f" A departure under {CLEAR:g} is weak evidence by itself."
    if any(driver.aspect == "unsteadiness" for driver in drivers):
        note += " ± is a standard deviation."
    return Table.listing("Evidence", drivers, columns, note)


def similar_table(alarm: Alarm) -> Table:
    columns: Columns[SimilarFailure] = {
        Column("Pump"): lambda failure: failure.pump,
        Column("Failure", "time"): lambda failure: failure.start,
        Column("Mode", "mode"): lambda failure: failure.mode,
        Column("Similarity", "percent"): lambda failure: failure.similarity,
    }
    nothing = "No earlier failure resembles it."
    return Table.listing("Most similar earlier failures", alarm.similar, columns, "", nothing)


def instrument_faults_table(faults: Iterable[InstrumentFault], tags: TagTable) -> Table:
    columns: Columns[InstrumentFault] = {
        Column("Tag"): lambda fault: label_of(tags, fault.tag),
        Column("Fault"): lambda fault: _FAULT_LABELS[fault.kind],
        Column("From", "time"): lambda fault: fault.start,
        Column("To", "time"): lambda fault: fault.end,
        Column("Length", "duration"): lambda fault: fault.end - fault.start or None,
    }
    shown = sorted(faults, key=lambda fault: fault.start, reverse=True)
    return Table.listing("Instrument faults", shown, columns, _SET_ASIDE, "None was found.")


def instrument_summary_table(faults: Iterable[InstrumentFault], tags: TagTable) -> Table:
    """A row for each tag and kind of fault."""
    groups: dict[tuple[str, str], list[InstrumentFault]] = {}
    for fault in faults:
        groups.setdefault((label_of(tags, fault.tag), _FAULT_LABELS[fault.kind]), []).append(fault)
    columns: Columns[tuple[str, str]] = {
        Column("Tag"): lambda key: key[0],
        Column("Fault"): lambda key: key[1],
        Column("Times", "count"): lambda key: len(groups[key]),
        Column("In all", "duration"): lambda key: (
            sum((fault.end - fault.start for fault in groups[key]), timedelta()) or None
        ),
        Column("Last seen", "time"): lambda key: max(fault.end for fault in groups[key]),
    }
    return Table.listing("Instrument faults", sorted(groups), columns, _SET_ASIDE)


def _reads(driver: Driver) -> str:
    """Unsteadiness is given here, so that `Actual` is never anything but a reading."""
    way, places = direction(driver).capitalize(), driver_decimals(driver)
    if driver.aspect == "level":
        return way
    return f"{way} (±{driver.actual:.{places}f}, usually ±{driver.expected:.{places}f})"


def _what_followed(alarm: Alarm, results: PumpResults, raised: Mapping[datetime, Alarm]) -> str:
    if alarm.active:
        return "Still standing"
    until = alarm.end + 2 * results.diagnosis.windows.length if results.diagnosis else alarm.end
    for failure in results.history.failures:
        if alarm.start <= failure.start <= until:
            return f"{failure.mode} on {format_date(failure.start)}"
        if failure.end and failure.start <= alarm.start < failure.end:
            return f"Raised during the failure of {format_date(failure.start)}"
    if (later := raised.get(alarm.end, alarm)).start != alarm.start:
        return f"Became the {later.mode} alarm"
    outages = results.health.outages if results.health else ()
    following = bisect_left(outages, alarm.start, key=lambda outage: outage.start)
    if following == len(outages) or (outage := outages[following]).start > until:
        return "Cleared; no failure logged"
    if outage.kind == "logged":  # The log's own time is too late to be matched above.
        return f"{outage.mode} on {format_date(outage.start)}"
    return f"Stopped on {format_date(outage.start)}; no failure logged"
