"""One table, from its plan to its tracks."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.layout.grid import NoSamplesError
from pumpdiag.importing.sensors.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.sensors.layout.plan import Column, Plan
from pumpdiag.importing.sensors.layout.planner import plan_table
from pumpdiag.importing.sensors.samples.assembly import Assembler
from pumpdiag.importing.sensors.samples.collection import collect
from pumpdiag.importing.sensors.samples.tracks import Track, name_apart
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import HEAD_ROWS, CellTable


@dataclass(frozen=True)
class TableReading:
    tracks: list[Track]
    status: dict[str | None, list[StatusRun]]
    mapping: SensorMapping
    tally: Tally


def read_table(plan: Plan, dtype: np.dtype, progress: Progress) -> TableReading:
    table, mapping = plan.source.table, plan.source.mapping
    collected = collect(plan, dtype, progress)
    if len(table.head) == HEAD_ROWS:  # The plan rests on the first rows until the rest bear it out.
        with suppress(NoSamplesError):
            whole = plan_table(plan.source, collected.survey.rows())
            commas = any("," in cell for row in whole.rows[plan.first_row :] for cell in row)
            differs = whole != plan or (commas and not collected.decimal)
            if differs and whole.first_row == plan.first_row:
                collected.series.clear()
                plan, collected = whole, collect(whole, dtype, progress)
    assembler, tally = Assembler(plan, collected), collected.tally
    assembler.run()
    _check_enough_was_read(table, assembler, mapping)
    influx = bool(plan.keys.tag and plan.keys.tag.name == "_field")
    tracks, status = name_apart(assembler.tracks, influx, tally), dict(assembler.status)
    if mapping.pump_column == PUMP_PER_SHEET and not plan.keys.pump:
        tracks = [replace(track, pump=table.sheet) for track in tracks]
        status = {table.sheet: status[None]} if status else {}
    return TableReading(tracks, status, _reading_taken(table, assembler, mapping), tally)


def _check_enough_was_read(table: CellTable, assembler: Assembler, mapping: SensorMapping) -> None:
    tally = assembler.tally
    for code in ("rows_without_time", "stray_times"):
        if tally.total(code) > assembler.row_count:
            cause = f"Most rows have no usable time: {tally.examples(code)}."
            remedy = "Export it with times like 2024-03-01 14:30:00, or check the date order."
            raise table.error(cause, remedy, setting="date_order")
    if mapping.status_column and assembler.status_column is None:
        titles = [column.title for column in assembler.plan.columns]
        raise table.missing_column(mapping.status_column, "status_column", titles)


def _reading_taken(table: CellTable, assembler: Assembler, mapping: SensorMapping) -> SensorMapping:
    def title(column: Column | None) -> str | None:
        return column.title if column else None

    plan, group = assembler.plan, assembler.plan.groups[0]
    return mapping.replace(
        encoding=table.encoding,
        separator=table.separator,
        skip_rows=plan.header_rows.start,
        header_rows=len(plan.header_rows),
        layout=plan.layout,
        ignore=(*mapping.ignore, *plan.overruled),
        decimal=assembler.collected.decimal,
        date_order=assembler.order or mapping.date_order or assembler.remembered.date_order,
        time_zone=mapping.time_zone or assembler.remembered.time_zone,
        time_column=None if plan.layout == "paired" else title(group.time.date),
        pump_column=title(plan.keys.pump) or mapping.pump_column,
        tag_column=title(plan.keys.tag),
        value_column=None if group.values[0].tag else title(group.values[0].column),
        status_column=assembler.status_column or mapping.status_column,
        quality=assembler.scheme.name if any(v.grades for v in plan.values) else mapping.quality,
    )
