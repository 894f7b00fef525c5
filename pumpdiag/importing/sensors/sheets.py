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
from pumpdiag.importing.tables.cells import CellTable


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
            plans[table] = plan_table(table, mapping, remembered, tag_of_file(path))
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
                plans[table] = plan_table(table, mapping, remembered, tag)
    return plans


def _is_aside(table: CellTable, plan: Plan) -> bool:
    """A hidden sheet, a cover sheet with a date or two on it, or a list of events."""
    time = plan.groups[0].time.date
    cover = not time.is_a("time") and len(table.head) - plan.first_row < 3
    events = time.is_a("other_time") or any(column.is_a("event") for column in plan.columns)
    return table.hidden or cover or (events and not time.is_a("time"))
