"""Reads tables of ratings, with a row per pump, and of curves, with a row per point."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.lists.headed_table import HeadedTable, headed_tables
from pumpdiag.plant.entries import CURVE_FIELDS, curve_of, sheet_entry

Entries = dict[str | None, dict[str, Any]]
"""The fields of a data sheet, by pump; None where the file does not say."""


def read_data_sheets(path: Path) -> Entries:
    sheets: Entries = defaultdict(dict)
    for table in headed_tables(path, "sheet_columns", fewest=2):
        # A table of ratings may give the duty point, but then has one row for each pump.
        pumps = [cells.get("pump") for _, cells in table.rows() if "flow" in cells]
        is_curve = "head" in table.columns and len(set(pumps) - {None}) < len(pumps)
        for pump, entries in (_curves if is_curve else _ratings)(table).items():
            sheets[pump] |= entries
    if not sheets:
        columns = "Rated power (kW), or Flow (m3/h) and Head (m)"
        remedy = f"Give it a Pump column, with columns such as {columns}."
        raise InputError("It has neither ratings nor a pump curve.", remedy, path.name)
    return dict(sheets)


def looks_like_data_sheets(path: Path) -> bool:
    """An export may have a pump, a flow and a head too, but has times as well."""
    tables = headed_tables(path, "sheet_columns", fewest=2)
    return any(t.columns.keys() - {"pump", "service"} and not t.is_timed("time") for t in tables)


def _ratings(table: HeadedTable) -> Entries:
    sheets: Entries = {}
    for row, cells in table.rows():
        pump = cells.pop("pump", None)
        entries = _entries(table, row, {f: c for f, c in cells.items() if f not in CURVE_FIELDS})
        if gravity := entries.pop("specific_gravity", None):
            entries.setdefault("density", 1000 * gravity)
        is_of_a_pump = entries and (pump or "pump" not in table.columns)
        if is_of_a_pump and sheets.setdefault(pump, entries) != entries:
            cause = f"{pump or 'The pump'} has two rows that differ."
            raise table.table.error(cause, "Give each pump one row, under a Pump heading.", row)
    return sheets


def _curves(table: HeadedTable) -> Entries:
    points: dict[str | None, dict[float | None, list[dict[str, Any]]]] = defaultdict(dict)
    pump = speed = None
    for row, cells in table.rows():
        if cells.get("pump", pump) != pump:  # It may stand only in its curve's first row.
            pump, speed = cells["pump"], None
        fields = (*CURVE_FIELDS, "rated_speed")
        entries = _entries(table, row, {f: c for f, c in cells.items() if f in fields})
        speed = entries.pop("rated_speed", speed)
        if entries:
            points[pump].setdefault(speed, []).append(entries)
    sheets: Entries = {}
    for pump, curves in points.items():
        # The affinity laws give the other speeds' curves from the fastest.
        speed = max(curves, key=lambda speed: speed or 0)
        try:
            sheets[pump] = {"curve": curve_of(curves[speed]), "curve_speed": speed}
        except InputError as error:
            raise table.table.error(f"{pump or 'Curve'}: {error.cause}", error.remedy) from None
    return sheets


def _entries(table: HeadedTable, row: int, cells: dict[str, str]) -> dict[str, Any]:
    entries = {}
    for field, cell in cells.items():
        try:
            entries[field] = sheet_entry(field, cell, table.units[field])
        except InputError as error:
            raise table.error(row, field, error.cause, error.remedy) from None
    return {field: entry for field, entry in entries.items() if entry is not None}
