"""Adding tag lists and data sheets to a project that is being edited."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.limits import MAX_TAGS
from pumpdiag.plant.guessing import corrected, stated, with_guesses
from pumpdiag.plant.ownership import with_owners
from pumpdiag.plant.pump_names import bare
from pumpdiag.project.folder import Project
from pumpdiag.workflows.imports import routing
from pumpdiag.workflows.tag_table import known_pumps, rows_in_use, set_rows


def add_tag_list(project: Project, listed: Sequence[Tag], other_pumps: Collection[str]) -> None:
    """What the list states replaces what the table has. Its empty cells change nothing."""
    known = known_pumps(project, other_pumps)
    spellings = {bare(name): pump for name, pump in known.items()}
    rows, places = list(project.manifest.tags), defaultdict(list)
    for at, row in enumerate(rows):
        places[name_key(row.name)].append(at)
    exported = {tag for export in project.manifest.exports for tag in export.tags}
    for tag in listed:
        tag = tag.replace(pumps=[spellings.setdefault(bare(pump), pump) for pump in tag.pumps])
        changes = {key: value for key, value in stated(tag).items() if key != "pumps"}
        same = places[name_key(tag.name)]
        if len(same) == 1 and rows[same[0]].name in exported:
            changes = stated(tag)  # Only a tag of a shared export can change hands.
        elif tag.pumps:
            same = [at for at in same if set(rows[at].pumps) & set(tag.pumps)]
        for at in same:
            rows[at] = corrected(rows[at], changes)
        if not same:
            places[name_key(tag.name)].append(len(rows))
            rows.append(with_guesses(tag) if tag.pumps else tag)
    # The list's descriptions may name the pump of a tag that was imported without one.
    imported = {at: row for at, row in enumerate(rows) if row.name in exported}
    for at, row in zip(imported, with_owners(list(imported.values()), known), strict=True):
        rows[at] = row
    set_rows(project, rows)


def close_tag_list(project: Project, listed: Sequence[Tag], path: Path) -> list[Finding]:
    """Once the batch's readings are in: a whole historian's list is cut down to their tags."""
    used = rows_in_use(project)
    if len(project.manifest.tags) > MAX_TAGS and used:
        project.manifest = project.manifest.replace(tags=used)
    if used and {name_key(tag.name) for tag in listed}.isdisjoint(name_key(r.name) for r in used):
        text = (
            f"{path.name}: None of its tags has readings. It has names like {listed[0].name}, "
            f"and the exports have names like {used[0].name}."
        )
        return [Finding(code="tag_list_unused", level="warning", text=text)]
    return []


def add_data_sheets(
    project: Project, sheets: Mapping[str | None, Mapping[str, Any]], pump: str | None, path: Path
) -> list[Finding]:
    """Each pump's entries replace those of its data sheet, and leave the others."""
    strangers = []
    for name, entries in sheets.items():
        record = project.pump(pump) if name is None else routing.called(project, name)
        if record is None:
            strangers.append(str(name))
        else:
            put_data_sheet(project, record.name, record.data_sheet.replace(**entries))
    if not strangers:
        return []
    text = f"{path.name}: {', '.join(strangers)} were left out: the project has no such pump."
    return [Finding(code="other_pumps", level="warning", text=text)]


def put_data_sheet(project: Project, name: str, sheet: DataSheet) -> None:
    pump = project.pump(name)
    if partner := sheet.standby_partner and routing.called(project, sheet.standby_partner):
        sheet = sheet.replace(standby_partner=None if partner is pump else partner.name)
    stale = sheet.standby_partner != pump.data_sheet.standby_partner
    project.put(pump.replace(data_sheet=sheet).stale_from(Step.PREPROCESS if stale else None))
