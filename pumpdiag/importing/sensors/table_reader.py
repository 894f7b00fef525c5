"""One table, from its plan to its tracks."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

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
from pumpdiag.importing.sensors.samples.date_order import table_date_order
from pumpdiag.importing.sensors.samples.tracks import Track, name_apart
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import HEAD_ROWS, CellTable


@dataclass(frozen=True)
class TableReading:
    tracks: list[Track]
    status: dict[str | None, list[StatusRun]]
    mapping: SensorMapping
    tally: Tally


def read_table(
    table: CellTable,
    plan: Plan,
    mapping: SensorMapping,
    remembered: SensorMapping,
    dtype: np.dtype,
    progress: Progress,
) -> TableReading:
    collected = collect(table, plan, mapping, remembered, dtype, progress)
    if len(table.head) == HEAD_ROWS:  # The plan rests on the first rows until the rest bear it out.
        with suppress(NoSamplesError):
            whole = plan_table(table, collected.survey.rows(), mapping, remembered, plan.lone_tag)
            late_comma = not collected.decimal and "," in "".join(
                chain(*whole.rows[plan.first_row :])
            )
            if (whole != plan or late_comma) and whole.first_row == plan.first_row:
                collected.series.clear()
                plan, collected = whole, collect(table, whole, mapping, remembered, dtype, progress)
    tally = collected.tally
    order = table_date_order(collected.series.values(), plan, mapping, remembered, tally)
    assembler = Assembler(plan, collected, mapping, remembered, order, tally)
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
            remedy = (
                "Export it with times written like 2024-03-01 14:30:00, or check the date order."
            )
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
        value_column=title(group.values[0].column)
        if plan.keys.tag and not group.values[0].tag
        else None,
        status_column=assembler.status_column or mapping.status_column,
        quality=assembler.scheme.name
        if any(each.grades for each in plan.groups)
        else mapping.quality,
    )
