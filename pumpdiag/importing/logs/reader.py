"""Reading a failure log. Every row ends up as a failure, or as left out with its reason."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import Failure
from pumpdiag.domain.records.imported_files import LeftOutRow
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.columns import NO_COLUMN, Parts, parts_of, with_remembered
from pumpdiag.importing.logs.duplicates import merge_rows
from pumpdiag.importing.logs.entries import Entry, entries_of, settle_blank_pumps, unify_names
from pumpdiag.importing.logs.findings import column_findings, row_findings
from pumpdiag.importing.logs.pump_groups import names_pump
from pumpdiag.importing.logs.sheet import Sheet, called, sheet_of
from pumpdiag.importing.logs.start_and_end import DateAndClock
from pumpdiag.importing.logs.status_file import read_status_file, status_column
from pumpdiag.importing.logs.times import read_times
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.tables.formats import open_tables
from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.vocabulary import means

_MEASURED_COLUMNS = 3
"""Columns of decimals from which a table is taken for readings. Logs have a cost and hours."""


@dataclass(frozen=True)
class _Log:
    sheet: Sheet
    parts: Parts
    mapping: LogMapping


def read_failure_log(
    path: Path,
    mapping: LogMapping,
    *,
    remembered: LogMapping | None = None,
    progress: Progress = silent,
) -> FailureLog:
    progress(0, f"Reading {path.name}")
    with _errors_about(path):
        tables = open_tables(path, mapping, remembered)
        tables = [table for table in tables if any(map(any, table.head))]
        if remembered and remembered.sheet in [table.sheet or "" for table in tables]:
            mapping = mapping.replace(sheet=mapping.sheet or remembered.sheet)
            tables = [table for table in tables if len(tables) == 1 or table.sheet == mapping.sheet]
        heads = _logs_among(tables, mapping, remembered)
        first = heads[0]
        if not mapping.mode_column and (status := status_column(first.sheet, first.parts)):
            return read_status_file(path, status, mapping, remembered, progress)
        if not mapping.start_column and _is_readings(first):
            remedy = "Import it as a sensor file, or choose its start column."
            cause = "It holds sensor readings, not failures."
            raise first.sheet.table.error(cause, remedy, setting="start_column")
        logs = [
            _log_in(head.sheet.table, mapping, remembered, whole=True) or head for head in heads
        ]
        progress(0.5, f"Reading {path.name}")
        return _read(logs, tables, remembered)


def looks_like_log(path: Path) -> bool:
    """Judged from the first rows. A file that cannot be read does not."""
    try:
        first = _logs_among(open_tables(path, LogMapping()), LogMapping(), None)[0]
    except InputError:
        return False
    return _is_plainly_log(first) and not status_column(first.sheet, first.parts)


@contextmanager
def _errors_about(path: Path) -> Iterator[None]:
    """A sensor file may come in the same command, so the log's settings go by their full names."""
    try:
        yield
    except InputError as error:
        error.file, error.setting = error.file or path.name, _log_key(error.setting)
        error.alternatives = tuple((_log_key(key), value) for key, value in error.alternatives)
        raise


def _log_key(setting: str) -> str:
    return f"log.{setting}" if setting in LogMapping.model_fields else setting


def _log_in(
    table: CellTable, mapping: LogMapping, remembered: LogMapping | None, *, whole: bool = False
) -> _Log | None:
    sheet = sheet_of(table, table.rows() if whole else table.head, mapping.skip_rows)
    mapping = with_remembered(sheet, mapping, remembered)
    parts = parts_of(sheet, mapping)
    return _Log(sheet, parts, mapping) if parts else None


def _logs_among(
    tables: Sequence[CellTable], mapping: LogMapping, remembered: LogMapping | None
) -> list[_Log]:
    """The sheets that hold a log, judged by their first rows."""
    if not tables:
        raise InputError("It is empty.", "Export the log again, with its header row.")
    logs: list[_Log] = []
    refusals = []
    for table in [table for table in tables if not table.hidden] or tables:
        try:
            logs += filter(None, [_log_in(table, mapping, remembered)])
        except InputError as error:
            refusals.append(error)
    if not logs:
        raise refusals[0] if refusals else _no_dates(tables[0], mapping)
    plain = [log for log in logs if _is_plainly_log(log)]
    return [log for log in plain if log.parts.modes] or plain or logs[:1]


def _no_dates(table: CellTable, mapping: LogMapping) -> InputError:
    sheet = sheet_of(table, table.head, mapping.skip_rows)
    remedy = "A log needs a date for each failure, such as 2024-03-31 14:05."
    named = [column for column in called(sheet.columns, "start") if column.filled]
    if named:
        cell = named[0].filled[0]
        row = sheet.row_numbers[list(named[0].cells).index(cell)] - 1
        return table.error(f"`{cell}` under {named[0].name} is not a date.", remedy, row)
    return table.error(
        "No column was found that says when each failure started.",
        f"{remedy} If it has one, choose it as the start column.",
        setting="start_column",
        choices=[column.name for column in sheet.columns if column.holds == "dates"],
    )


def _is_readings(log: _Log) -> bool:
    numeric = [column for column in log.sheet.columns if column.holds == "numbers"]
    measured = [column for column in numeric if not all(map(str.isdigit, column.filled))]
    measured = [
        column for column in measured if not means(column.heading, "log_columns.not_a_date")
    ]
    if measured and not log.parts.number and _ticks_evenly(log.parts.starts[0]):
        return True
    if any(means(column.heading, "log_columns.mode") for column in log.parts.modes):
        return len(measured) >= _MEASURED_COLUMNS and len(measured) > len(log.sheet.columns) / 2
    if called(log.sheet.columns, "reading") or len(measured) >= _MEASURED_COLUMNS:
        return not log.parts.number
    signs = ("end", "downtime", "cause", "description")
    bare = not (log.parts.modes or log.parts.pump or log.parts.number)
    return bool(measured or (bare and len(numeric) > 1)) and not any(
        called(log.sheet.columns, part) for part in signs
    )


def _ticks_evenly(start: DateAndClock) -> bool:
    """Failures do not come every ten minutes."""
    assert start.date is not None
    stamps = stamps_of(start.date.cells, start.clock.cells if start.clock else None)
    steps = np.diff(stamps.clocks)[np.diff(stamps.dates) == 0]
    usual = np.median(steps) if len(steps) >= 5 else 0
    return bool(usual and (steps == usual).sum() > 0.7 * len(stamps.dates))


def _is_plainly_log(log: _Log) -> bool:
    parts = log.parts
    return bool(parts.modes or parts.end or parts.number) and not _is_readings(log)


def _read(
    logs: Sequence[_Log], tables: Sequence[CellTable], remembered: LogMapping | None
) -> FailureLog:
    first = logs[0]
    earlier_order = remembered.date_order if remembered else None
    times, order = read_times([log.parts for log in logs], first.mapping, earlier_order)
    entries = [
        entry
        for log, rows, pump in zip(logs, times, _pumps_by_sheet(logs), strict=True)
        for entry in entries_of(log.sheet, log.parts, rows, pump)
    ]
    _refuse_if_dateless(entries, first)
    respelled = unify_names(entries)
    settle_blank_pumps(entries)
    merge_rows(entries)
    names = first.parts.names()
    absent = {key: NO_COLUMN for key in names if not names[key] and getattr(first.mapping, key)}
    return FailureLog(
        failures=_by_pump(entries),
        mapping=first.mapping.replace(
            **(names | absent),
            encoding=first.sheet.table.encoding,
            separator=first.sheet.table.separator,
            skip_rows=first.sheet.header_row,
            date_order=order or earlier_order,
        ),
        left_out=tuple(_left_out(entry, entry.left_out) for entry in entries if entry.left_out),
        findings=(
            *row_findings(entries),
            *column_findings(first.parts, entries, respelled),
            *_sheet_findings(logs, tables),
        ),
    )


def _pumps_by_sheet(logs: Sequence[_Log]) -> Sequence[str | None]:
    """Sheets called P-101 and P-102 are two pumps; 2023 and 2024 are one."""
    names = [log.sheet.table.sheet or "" for log in logs]
    return names if len(logs) > 1 and all(map(names_pump, names)) else [None] * len(logs)


def _refuse_if_dateless(entries: Sequence[Entry], log: _Log) -> None:
    lost = next((entry for entry in entries if entry.lost), None)
    if lost and not any(entry.times.start for entry in entries):
        cause = f"No row has a date that can be used ({lost.left_out})."
        remedy = "Write dates like 2024-03-31 14:05, or choose another start column."
        raise log.sheet.table.error(cause, remedy, lost.row - 1, "start_column")


def _by_pump(entries: Sequence[Entry]) -> dict[str | None, tuple[Failure, ...]]:
    """A pump that had only preventive work is listed too: the log says that it never failed."""
    failures: dict[str | None, list[Failure]] = {}
    for entry in entries:
        failure = entry.failure()
        if failure and (entry.pump or not entry.left_out):
            failures.setdefault(entry.pump, []).extend([] if entry.left_out else [failure])
    in_order = {pump: sorted(each, key=lambda f: f.start) for pump, each in failures.items()}
    return {pump: tuple(each) for pump, each in in_order.items()}


def _left_out(entry: Entry, reason: str) -> LeftOutRow:
    return LeftOutRow(
        row=entry.row,
        sheet=entry.sheet,
        reason=reason,
        text=entry.text,
        pump=entry.pump,
        failure=entry.failure(),
    )


def _sheet_findings(logs: Sequence[_Log], tables: Sequence[CellTable]) -> Iterator[Finding]:
    read = [str(log.sheet.table.sheet) for log in logs]
    skipped = [str(table.sheet) for table in tables if str(table.sheet) not in read]
    if len(tables) > 1:
        others = f" Not read, as hidden or not a log: {', '.join(skipped)}." if skipped else ""
        yield Finding(code="log_sheets", text=f"Sheets read: {', '.join(read)}.{others}")
