"""Reads a sensor file of any supported format and layout."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import PumpSamples, SensorFile
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.periods import tag_of_file
from pumpdiag.importing.sensors.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.sensors.layout.plan import Source
from pumpdiag.importing.sensors.samples.assembly import TableReading
from pumpdiag.importing.sensors.samples.collection import collect
from pumpdiag.importing.sensors.samples.quality import IGNORE
from pumpdiag.importing.sensors.samples.tracks import blocks_of, conflict, joined, same_tags
from pumpdiag.importing.sensors.sheets import plan_tables
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.formats import open_tables


def read_sensor_file(
    path: Path,
    mapping: SensorMapping,
    *,
    remembered: SensorMapping | None = None,
    dtype: DTypeLike = np.float32,
    progress: Progress = silent,
) -> SensorFile:
    """`mapping` binds. `remembered`, an earlier file's reading, settles only what is ambiguous."""
    remembered = remembered or SensorMapping()
    tally = Tally()
    progress(0, f"Reading {path.name}")
    try:
        tables = open_tables(path, mapping, remembered)
        mapping = _with_remembered_choices(mapping, remembered, any(each.sheet for each in tables))
        if mapping.sheet is None:
            tables = [table for table in tables if table.sheet == remembered.sheet] or tables
        sources = [Source(table, mapping, remembered, tag_of_file(path)) for table in tables]
        plans = plan_tables(sources, tally)
        readings = []
        for done, plan in enumerate(plans):
            share = portion(progress, done / len(plans), (done + 1) / len(plans))
            source = replace(plan.source, remembered=remembered)
            collected = collect(replace(plan, source=source), np.dtype(dtype), share)
            readings.append(TableReading(collected))
            # Sheets of one workbook spell their dates alike.
            remembered = remembered.replace(date_order=readings[-1].mapping_taken().date_order)
        return _merged(readings, tally)
    except InputError as error:
        error.file = error.file or path.name
        raise


def _with_remembered_choices(
    mapping: SensorMapping, remembered: SensorMapping, workbook: bool
) -> SensorMapping:
    """What the user chose once, and no file can show."""
    per_sheet = workbook and (mapping.pump_column, remembered.pump_column) == (None, PUMP_PER_SHEET)
    return mapping.replace(
        ignore=mapping.ignore or remembered.ignore,
        time_zone=mapping.time_zone or remembered.time_zone,
        pump_column=PUMP_PER_SHEET if per_sheet else mapping.pump_column,
        quality=mapping.quality or (IGNORE if remembered.quality == IGNORE else None),
    )


def _merged(readings: Sequence[TableReading], tally: Tally) -> SensorFile:
    tables = [reading.plan.source.table for reading in readings]
    for reading in readings:
        tally.absorb(reading.tally)
    by_tag = same_tags(reading.tracks for reading in readings)
    if len(readings) > 1 and (clash := next(filter(conflict, by_tag), None)):
        raise InputError(
            f"Its sheets give different values for `{clash[0].tag}` over the same period.",
            "Choose one sheet, or, if each is a pump, take the pump from the sheet's name.",
            setting="sheet",
            choices=[str(table.sheet) for table in tables],
            alternatives=[("pump_column", PUMP_PER_SHEET)],
        )
    tracks = [joined(same, tally) for same in by_tag]
    tracks = [track for track in tracks if len(track.times)]
    pumps = []
    judged = [pump for each in readings for pump, runs in each.status.items() if runs]
    for name in dict.fromkeys([track.pump for track in tracks] + judged):
        status = tuple(run for reading in readings for run in reading.status.get(name, ()))
        pumps.append(PumpSamples(name, blocks_of(t for t in tracks if t.pump == name), status))
    if not pumps:
        raise InputError("No column holds numbers or states.", "Export it with the tags' values.")
    units = {track.tag: track.unit for track in tracks if track.unit}
    descriptions = {track.tag: track.description for track in tracks if track.description}
    findings = (*tally.findings(tables[0].file), *tables[0].assumptions())
    return SensorFile(tuple(pumps), readings[0].mapping_taken(), units, descriptions, findings)
