"""Reads a sensor file of any supported format and layout."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.domain.files import PumpSamples, SensorFile
from pumpdiag.domain.mapping import SensorMapping
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.importing.layout.grid import NoSamplesError
from pumpdiag.importing.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.layout.plan import Plan
from pumpdiag.importing.layout.planning import plan_table
from pumpdiag.importing.samples.quality import IGNORE
from pumpdiag.importing.samples.table_reading import TableReading, read_table
from pumpdiag.importing.samples.tally import Tally
from pumpdiag.importing.samples.tracks import blocks_of, conflict, joined, same_tags
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.tables.opening import open_tables

_PERIOD = re.compile(
    r"[ _.-]+((19|20)\d\d([ _.-]?\d\d){1,5}|(week|wk|part)[ _-]?\d+|\(\d+\))$", re.IGNORECASE
)


def read_sensor_file(
    path: Path,
    mapping: SensorMapping,
    *,
    remembered: SensorMapping | None = None,
    dtype: DTypeLike = np.float32,
    progress: Progress = silent,
) -> SensorFile:
    """`mapping` binds. `remembered`, an earlier file's reading, settles only what is in doubt."""
    remembered = remembered or SensorMapping()
    mapping = _with_remembered_choices(mapping, remembered)
    tally = Tally()
    progress(0, f"Reading {path.name}")
    try:
        tables = open_tables(path, mapping)
        if mapping.sheet is None:
            tables = [table for table in tables if table.sheet == remembered.sheet] or tables
        planned = _plan(tables, path, mapping, remembered, tally)
        readings = []
        for done, (table, plan) in enumerate(planned):
            share = portion(progress, done / len(planned), (done + 1) / len(planned))
            readings.append(read_table(table, plan, mapping, remembered, np.dtype(dtype), share))
            # Sheets of one workbook spell their dates alike.
            remembered = remembered.replace(
                date_order=readings[-1].mapping.date_order or remembered.date_order
            )
        return _merged(readings, [str(table.sheet) for table, _ in planned], path, tally)
    except InputError as error:
        raise type(error)(
            error.cause, error.remedy, error.file or path.name, *error.args[3:]
        ) from error.__cause__


def _with_remembered_choices(mapping: SensorMapping, remembered: SensorMapping) -> SensorMapping:
    """What the user chose once, and no file can show."""
    return mapping.replace(
        ignore=mapping.ignore or remembered.ignore,
        quality=mapping.quality or (IGNORE if remembered.quality == IGNORE else None),
    )


def _plan(
    tables: Sequence[CellTable],
    path: Path,
    mapping: SensorMapping,
    remembered: SensorMapping,
    tally: Tally,
) -> list[tuple[CellTable, Plan]]:
    """Every table that holds samples. Hidden sheets count only where no other does."""
    planned: list[tuple[CellTable, Plan]] = []
    refusals: list[InputError] = []
    filled = [table for table in tables if table.head]
    for table in sorted(filled, key=lambda table: table.hidden):
        if table.hidden and any(not each.hidden for each, _ in planned):
            tally.add("sheets_skipped", f"{table.sheet} (hidden)")
            continue
        name = table.sheet if table.sheet and len(filled) > 1 else path.name
        try:
            planned.append(
                (table, plan_table(table, mapping, remembered, _tag_named_by(name, path)))
            )
        except (NoSamplesError, MissingColumnError) as refusal:
            refusals.append(refusal)
            tally.add("sheets_skipped", f"{table.sheet} (no samples)")
    if not planned:
        refusals.sort(key=lambda refusal: isinstance(refusal, NoSamplesError))
        raise refusals[0] if refusals else InputError("It is empty.", "Export it again.")
    return planned


def _tag_named_by(name: str, path: Path) -> str:
    """`FT-101` for `FT-101_2024-03.csv`, so that every month's file gives the same tag."""
    if name != path.name and not re.fullmatch(r"\D{3,9}[ -]?(20)?\d\d|[\d -]+|Sheet\d+", name):
        return name
    return _PERIOD.sub("", Path(path.name.removesuffix(".gz")).stem)


def _merged(
    readings: Sequence[TableReading], sheets: Sequence[str], path: Path, tally: Tally
) -> SensorFile:
    for reading in readings:
        tally.absorb(reading.tally)
    by_tag = same_tags(track for reading in readings for track in reading.tracks)
    if len(readings) > 1 and (clash := next(filter(conflict, by_tag), None)):
        raise InputError(
            f"Its sheets give different values for `{clash[0].tag}` at the same times.",
            "Choose one with --set sheet=NAME, or, if each is a pump, "
            f"use --set pump_column={PUMP_PER_SHEET}.",
            setting="sheet",
            choices=sheets,
        )
    tracks = [joined(same, tally) for same in by_tag]
    names = dict.fromkeys(
        [track.pump for track in tracks] + [pump for each in readings for pump in each.status]
    )
    if not names:
        raise InputError(
            "No column holds numbers or states.", "Export it again with the tags' values."
        )
    pumps = tuple(
        PumpSamples(
            name,
            blocks_of(track for track in tracks if track.pump == name),
            tuple(run for reading in readings for run in reading.status.get(name, ())),
        )
        for name in names
    )
    mapping = readings[0].mapping
    units = {track.tag: track.unit for track in tracks if track.unit}
    descriptions = {track.tag: track.description for track in tracks if track.description}
    return SensorFile(pumps, mapping, units, descriptions, tally.findings(path.name))
