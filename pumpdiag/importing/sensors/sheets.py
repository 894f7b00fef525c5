"""Which of a file's tables hold samples."""

from collections.abc import Sequence
from dataclasses import replace

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.importing.periods import tag_of_sheet
from pumpdiag.importing.sensors.layout.grid import NoSamplesError
from pumpdiag.importing.sensors.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.sensors.layout.plan import Plan, Source
from pumpdiag.importing.sensors.layout.planner import plan_table
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import HEAD_ROWS, CellTable
from pumpdiag.importing.tables.survey import Survey


def plan_tables(sources: Sequence[Source], tally: Tally) -> list[Plan]:
    plans: list[Plan] = []
    refusals: list[InputError] = []
    sources = [source for source in sources if source.table.head]
    for source in sources:
        try:
            plans.append(plan_table(source, _telling_rows(source.table)))
        except (NoSamplesError, MissingColumnError) as refusal:
            refusals.append(refusal)
    if not plans:
        refusals.sort(key=lambda refusal: isinstance(refusal, NoSamplesError))
        raise refusals[0] if refusals else InputError("It is empty.", "Export it again.")
    plans = [plan for plan in plans if not _is_aside(plan)] or plans
    for source in sources:
        tally.add("sheets_skipped", str(source.table.sheet), all(p.source != source for p in plans))
    if len(plans) > 1 and sources[0].mapping.pump_column != PUMP_PER_SHEET:
        for at, plan in enumerate(plans):
            tag = tag_of_sheet(str(plan.source.table.sheet))
            if tag and any(value.tag == plan.source.lone_tag for value in plan.values):
                plans[at] = plan_table(replace(plan.source, lone_tag=tag), plan.rows)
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


def _is_aside(plan: Plan) -> bool:
    """A hidden sheet, a cover sheet with a date or two on it, or a list of events."""
    time = plan.groups[0].time.date
    cover = not time.is_a("time") and len(plan.rows) - plan.first_row < 3
    events = time.is_a("other_time") or any(column.is_a("event") for column in plan.columns)
    return plan.source.table.hidden or cover or (events and not time.is_a("time"))
