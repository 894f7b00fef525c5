"""Tags that are worked out from other tags by a formula."""

from collections.abc import Sequence
from pathlib import Path

from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.calculated_tags import calculated_row, check_removal
from pumpdiag.project.folder import Project, editing
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath


def set_calculated_tag(
    project: AnyPath, pump: str | None, name: str, formula: str, unit: str = ""
) -> None:
    """Add or change a tag such as `{Discharge} - {Suction}`. The next training learns from it."""
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        row = calculated_row(record.tag_table, record.name, name, formula, unit)
        if row != record.rows.get(row.name):
            _put_row(opened, record, row.name, [row.replace(pumps=(record.name,))])


def remove_calculated_tag(project: AnyPath, pump: str | None, name: str) -> None:
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        check_removal(record.tag_table, record.name, name)
        _put_row(opened, record, name, [])


def _put_row(project: Project, pump: PumpRecord, name: str, new: Sequence[Tag]) -> None:
    """Other pumps that share the old row keep it."""
    rows = []
    for row in project.manifest.tags:
        if row.name != name or pump.name not in row.pumps:
            rows.append(row)
        elif others := tuple(other for other in row.pumps if other != pump.name):
            rows.append(row.replace(pumps=others))
    project.manifest = project.manifest.replace(tags=(*rows, *new))
    project.put(project.pump(pump.name).stale_from(Step.PREPROCESS))
