"""Which of a file's tables hold samples."""

from collections.abc import Sequence
from pathlib import Path

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.implied_tags import tag_of_file, tag_of_sheet
from pumpdiag.importing.sensors.layout.grid import NoSamplesError
from pumpdiag.importing.sensors.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.sensors.layout.plan import Plan
from pumpdiag.importing.sensors.layout.planner import plan_table
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import HEAD_ROWS, CellTable
from pumpdiag.importing.tables.survey import Survey


def plan_tables(
    tables: Sequence[CellTable],
    path: Path,
    mapping: SensorMapping,
    remembered: SensorMapping,
    tally: Tally,
) -> dict[CellTable, Plan]:
    plans: dict[CellTable, Plan] = {}
    refusals: list[InputError] = []
    filled = [table for table in tables if table.head]
    for table in filled:
        try:
            plans[table] = plan_table(
                table, _telling_rows(table), mapping, remembered, tag_of_file(path)
            )
        except (NoSamplesError, MissingColumnError) as refusal:
            refusals.append(refusal)
    if not plans:
        refusals.sort(key=lambda refusal: isinstance(refusal, NoSamplesError))
        raise refusals[0] if refusals else InputError("It is empty.", "Export it again.")
    plans = {table: plan for table, plan in plans.items() if not _is_aside(table, plan)} or plans
    for table in filled:
        tally.add("sheets_skipped", str(table.sheet), table not in plans)
    if len(plans) > 1 and mapping.pump_column != PUMP_PER_SHEET:
        for table in plans:
            if tag := tag_of_sheet(str(table.sheet)):
                plans[table] = plan_table(table, plans[table].rows, mapping, remembered, tag)
    return plans


def _telling_rows(table: CellTable) -> list[list[str]]:
    """The first ones, unless the samples come only after many empty rows."""
    filled = [row for row, cells in enumerate(table.head) if any(cells)]
    if len(table.head) < HEAD_ROWS or not filled or filled[-1] > HEAD_ROWS / 2:
        return table.head
    survey = Survey(table, filled[-1] + 1)
    for _, load in survey.batches():
        load()
    return survey.rows()


def _is_aside(table: CellTable, plan: Plan) -> bool:
    """A hidden sheet, a cover sheet with a date or two on it, or a list of events."""
    time = plan.groups[0].time.date
    cover = not time.is_a("time") and len(plan.rows) - plan.first_row < 3
    events = time.is_a("other_time") or any(column.is_a("event") for column in plan.columns)
    return table.hidden or cover or (events and not time.is_a("time"))
