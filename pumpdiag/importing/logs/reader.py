"""Reading a failure log. Every row ends up as a failure, or as left out with its reason."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path, PurePath

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog, LogMemory, source_of
from pumpdiag.domain.inputs.row_kinds import parse_rule
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.columns import COLUMN_KEYS, Parts
from pumpdiag.importing.logs.duplicates import merge_rows
from pumpdiag.importing.logs.entries import Entry, entries_of, settle_blank_pumps, unify_names
from pumpdiag.importing.logs.findings import column_findings, row_findings, sheet_finding
from pumpdiag.importing.logs.pump_column import names_pump, with_pump_columns_stacked
from pumpdiag.importing.logs.row_choice import RowChoice
from pumpdiag.importing.logs.sheet import BY_SHEET, FIRST_ROWS, NO_COLUMN, Sheet, called, sheet_of
from pumpdiag.importing.logs.sites import Sites, earlier_answer
from pumpdiag.importing.logs.status_file import is_readings, read_status_file, status_column
from pumpdiag.importing.logs.times import read_times
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.tables.formats import open_tables

_RULE_KEYS = ("failure_rows", "other_rows")
_NOTHING_KNOWN = LogMemory()


def read_failure_log(
    path: Path, mapping: LogMapping, memory: LogMemory = _NOTHING_KNOWN, progress: Progress = silent
) -> FailureLog:
    progress(0, f"Reading {path.name}")
    site = mapping.site_column or earlier_answer(source_of(path), memory.earlier)
    mapping = mapping.replace(site_column=site)
    try:
        tables = [t for t in open_tables(path, mapping, memory.last) if any(map(any, t.head))]
        if memory.last and (own := [t for t in tables if t.sheet and t.sheet == memory.last.sheet]):
            mapping, tables = mapping.replace(sheet=own[0].sheet), own
        # Sensor files are too large to hold whole as text, and their first rows give them away.
        is_long = any(len(table.head) > FIRST_ROWS for table in tables)
        for whole in (False, True) if is_long else (True,):
            logs = _logs_among(tables, mapping, memory, whole)
            for parts in logs[:1]:
                if not mapping.mode_column and (status := status_column(parts)):
                    log = read_status_file(path, status, mapping, memory.last, progress)
                    return replace(log, kind=parts.sheet.kind)
                if not (mapping.start_column or (whole and is_long)) and is_readings(parts):
                    cause = "It holds sensor readings, not failures."
                    remedy = "Import it as a sensor file, or choose its start column."
                    raise parts.sheet.table.error(cause, remedy, setting="start_column")
        progress(0.5, f"Reading {path.name}")
        return _read(logs, tables, memory, source_of(path), bool(site))
    except InputError as error:
        # A sensor file may come in the same command, so the log's settings go by their full names.
        full = {key: f"log.{key}" for key in LogMapping.model_fields}
        error.file, error.setting = error.file or path.name, full.get(error.setting, error.setting)
        error.alternatives = tuple((full.get(key, key), value) for key, value in error.alternatives)
        raise


def looks_like_log(path: Path) -> bool:
    """A first guess, from the first rows. A file that cannot be read does not."""
    try:
        logs = _logs_among(open_tables(path, LogMapping()), LogMapping(), _NOTHING_KNOWN, False)
    except InputError:
        return False
    return any(_is_plain(parts) and not status_column(parts) for parts in logs[:1])


def _logs_among(
    tables: Sequence[CellTable], mapping: LogMapping, memory: LogMemory, whole: bool
) -> list[Parts]:
    sheets, logs, refusals = [], [], []
    for table in [table for table in tables if not table.hidden] or tables:
        try:
            sheet = sheet_of(table, mapping.skip_rows, whole=whole)
            sheets.append(with_pump_columns_stacked(sheet, memory.pumps))
        except InputError as error:
            refusals.append(error)
    for sheet in sheets:
        own = _with_remembered(sheet, _meant_for(sheet, sheets, mapping), memory)
        if (parts := Parts(sheet, own, memory.pumps)).starts:
            logs.append(parts)
    if not logs and (whole or refusals):
        empty = InputError("It is empty.", "Export the log again, with its header row.")
        raise [*refusals, *map(_no_dates, sheets), empty][0]
    return list(filter(_is_plain, logs)) or logs[:1]


def _meant_for(sheet: Sheet, sheets: Sequence[Sheet], mapping: LogMapping) -> LogMapping:
    """A setting that names a column of another sheet leaves this one to be worked out."""
    named = {key: [name] for key in COLUMN_KEYS if (name := getattr(mapping, key))}
    named |= {key: [*filter(None, parse_rule(getattr(mapping, key)))] for key in _RULE_KEYS}
    fits = {key: [s for s in sheets if all(map(s.find, names))] for key, names in named.items()}
    return mapping.replace(**{key: None for key in fits if fits[key] and sheet not in fits[key]})


def _with_remembered(sheet: Sheet, mapping: LogMapping, memory: LogMemory) -> LogMapping:
    """The answers given for this kind of log, or else the last log's columns if it has them all."""
    same = memory.by_kind.get(sheet.kind)
    names = {key: name for key in COLUMN_KEYS if (name := getattr(same or memory.last, key, None))}
    if not same and not all(map(sheet.find, names.values())):
        return mapping
    usable = {column.name for column in sheet.columns if column.distinct} | {NO_COLUMN, BY_SHEET}
    names = {key: name for key, name in names.items() if name in usable}
    if same and not (mapping.failure_rows or mapping.other_rows):
        names |= {key: getattr(same, key) for key in _RULE_KEYS}
    names["daily_rows"] = same and same.daily_rows
    return mapping.replace(**{key: getattr(mapping, key) or name for key, name in names.items()})


def _no_dates(sheet: Sheet) -> InputError:
    remedy = "A log needs a date for each failure, such as 2024-03-31 14:05."
    for column in called(sheet.columns, "start"):
        if column.distinct:
            cause = f"`{column.filled[0]}` under {column.name} is not a date."
            return sheet.table.error(cause, remedy, sheet.row_numbers[column.is_filled][0] - 1)
    cause = "No column was found that says when each failure started."
    remedy += " If it has one, choose it as the start column."
    return sheet.table.error(cause, remedy, setting="start_column")


def _is_plain(parts: Parts) -> bool:
    return bool(parts.modes or parts.end or parts.headed("number")) and not is_readings(parts)


def _chosen_rows(logs: Sequence[Parts]) -> list[RowChoice]:
    """Beside sheets of failures, one that never speaks of any is a register or a plan."""
    choices = list(map(RowChoice, logs))
    kinds = {choice.parts.sheet.kind for choice in choices if choice.lists_failures}
    choices = [choice for choice in choices if choice.parts.sheet.kind in kinds] or choices
    for choice in choices:
        if question := choice.parts.doubt or choice.question():
            raise question
    return sorted(choices, key=lambda choice: not choice.kept.any())


def _read(
    logs: Sequence[Parts],
    tables: Sequence[CellTable],
    memory: LogMemory,
    source: PurePath,
    answered: bool,
) -> FailureLog:
    chosen = _chosen_rows(logs)
    choice, parts, table = chosen[0], chosen[0].parts, chosen[0].parts.sheet.table
    earlier = memory.by_kind.get(parts.sheet.kind) or memory.last or LogMapping()
    times, order = read_times([each.parts for each in chosen], earlier.date_order)
    sheets = [each.parts.sheet.table.sheet or "" for each in chosen]
    # Sheets called P-101 and P-102 are two pumps; 2023 and 2024 are one.
    per_pump = len(sheets) > 1 and all(map(names_pump, sheets))
    entries: list[Entry] = []
    findings: list[Finding] = []
    for rows, own, sheet in zip(chosen, times, sheets, strict=True):
        entries += entries_of(rows, own, sheet if per_pump else None)
        findings += column_findings(rows, own)
    if len(tables) > 1:
        findings.append(sheet_finding(sheets, [t.sheet for t in tables], len(logs) > len(chosen)))
    findings += table.assumptions()
    moments = [time for entry in entries for time in (entry.start, entry.end) if time]
    if not moments and (lost := next((entry for entry in entries if entry.lost), None)):
        cause = f"No row has a date that can be used ({lost.left_out})."
        remedy = "Write dates like 2024-03-31 14:05, or choose another start column."
        raise table.error(cause, remedy, lost.row - 1, "start_column")
    sites = Sites(chosen, entries, source, memory.earlier)
    site = sites.settle(answered)
    respelled = unify_names(entries)
    settle_blank_pumps(entries)
    merge_rows(entries, parts.mapping.daily_rows)
    used = (parts.pump, parts.site, choice.mode, parts.start, parts.end_column)
    names = {key: getattr(parts.mapping, key) and NO_COLUMN for key in COLUMN_KEYS}
    names |= {key: column.name for key, column in zip(COLUMN_KEYS, used, strict=True) if column}
    names |= choice.rules | {"site_column": site}
    by_pump = _by_pump(entries)
    return FailureLog(
        failures={p: tuple(e.failure() for e in by_pump[p] if not e.left_out) for p in by_pump},
        jobs={p: tuple(dict.fromkeys(e.job() for e in by_pump[p] if e.is_job)) for p in by_pump},
        mapping=parts.mapping.replace(
            **names,
            encoding=table.encoding,
            separator=table.separator,
            skip_rows=parts.sheet.header_row,
            date_order=order or earlier.date_order,
        ),
        left_out=tuple(entry.as_left_out() for entry in entries if entry.left_out),
        findings=(*row_findings(entries, respelled), *dict.fromkeys(findings)),
        period=Interval(start=min(moments), end=max(moments)) if moments else None,
        kind=parts.sheet.kind,
        row_kinds=choice.kinds(),
        sites=sites.by_pump,
    )


def _by_pump(entries: Sequence[Entry]) -> dict[str | None, list[Entry]]:
    """A pump that had only preventive work is listed too: the log says that it never failed."""
    own: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.start and (entry.pump or entry.is_job or not entry.left_out):
            own[entry.pump].append(entry)
    return {pump: sorted(rows, key=attrgetter("start")) for pump, rows in own.items()}
