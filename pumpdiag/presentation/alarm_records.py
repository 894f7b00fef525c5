"""The alarm record as a table, for one pump or the fleet."""

from collections.abc import Iterable

from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.alarm_tables import HANDLING_COLUMNS, handling_cells, status_label
from pumpdiag.presentation.alarms import VERDICT_LABELS, evidence_of, mode_cell
from pumpdiag.presentation.table import Column, Table


def records_table(pumps: Iterable[PumpResults], *, only_open: bool = False) -> Table:
    """Standing alarms first, then the newest. Each key is a pump's name and its record."""
    listed = [
        (pump, record)
        for pump in pumps
        for record in pump.alarm_records
        if record.is_open or record.active or not only_open
    ]
    listed.sort(key=lambda pair: (pair[1].active, pair[1].start), reverse=True)
    columns = (
        Column("Pump"),
        Column("Raised", "time"),
        Column("Cleared", "time", tip="Empty while the alarm stands."),
        Column("Mode", "mode", tip="The latest name that it went by."),
        Column("Status"),
        *HANDLING_COLUMNS,
        Column("Verdict"),
        Column("Note"),
        Column("Evidence"),
    )
    keys = ((pump.name, record) for pump, record in listed)
    nothing = "No alarm is open." if only_open else "No alarm has been raised."
    return Table.of("Alarm record", columns, (_row(*pair) for pair in listed), "", keys, nothing)


def _row(pump: PumpResults, record: AlarmRecord) -> tuple[object, ...]:
    verdicts = list(dict.fromkeys(filter(None, map(pump.history.verdict_on, record.alarms))))
    notes = dict.fromkeys([record.note, *(verdict.note for verdict in verdicts)])
    return (
        pump.name,
        record.start,
        None if record.active else record.end,
        mode_cell(record.latest),
        status_label(record),
        *handling_cells(record),
        VERDICT_LABELS[verdicts[-1].verdict] if verdicts else "",
        " ".join(filter(None, notes)),
        "; ".join(evidence_of(record.latest, pump)),
    )
