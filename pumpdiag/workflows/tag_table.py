"""The tag table of a project that is being edited."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import SensorFile
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.guessing import GUESSABLE, corrected, with_guesses
from pumpdiag.plant.ownership import with_owners
from pumpdiag.plant.pump_names import bare
from pumpdiag.plant.unit_letters import with_lettered_units
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.exports import share_again
from pumpdiag.workflows.readings import stored_readings


def rows_in_use(project: Project) -> list[Tag]:
    """Those with readings. A tag list may name others, which wait for theirs."""
    exported = {tag for export in project.manifest.exports for tag in export.tags}
    held = {(tag, pump.name) for pump in project.manifest.pumps for tag in pump.tags}
    return [
        row
        for row in project.manifest.tags
        if any((row.name, pump) in held for pump in row.pumps)
        or (row.name in exported and not row.pumps)
    ]


def known_pumps(project: Project, others: Collection[str] = ()) -> dict[str, str]:
    """The pump that each name or alias stands for."""
    pumps = project.manifest.pumps
    own = {name: pump.name for pump in pumps for name in (*pump.aliases, pump.name)}
    return {name: name for name in others} | own


def proposed_rows(
    project: Project, read: SensorFile, other_pumps: Collection[str] = (), *, adds_pumps: bool
) -> list[Tag]:
    """A row for each tag of a file, under the file's spelling of it. Nothing is changed."""
    by_name = defaultdict(list)
    for row in project.manifest.tags:
        by_name[name_key(row.name)].append(row)
    for pump in project.manifest.pumps:
        for new, old in pump.tag_names.items():
            if not any(row.pumps for row in by_name[name_key(new)]):
                by_name[name_key(new)] = by_name[name_key(old)]
    rows = []
    for name in read.tags:
        alike = by_name[name_key(name)]
        alike = [row for row in alike if row.name == name] or alike
        owned = [row for row in alike if row.pumps]
        row = next(iter(owned or alike), None) or Tag(name=name, guessed=GUESSABLE)
        if not owned:
            row = _filled(row, read.units.get(name, ""), read.descriptions.get(name, ""))
            row = with_guesses(row)
        pumps = dict.fromkeys(pump for each in owned for pump in each.pumps)
        rows.append(row.replace(name=name, pumps=tuple(pumps)))
    known = known_pumps(project, other_pumps if adds_pumps else ())
    return with_owners(rows, known, adds_pumps=adds_pumps)


def put_rows(project: Project, rows: Sequence[Tag]) -> None:
    """Enter those of a file's rows that no pump has yet."""
    taken = {name_key(row.name) for row in project.manifest.tags if row.pumps}
    taken |= {name_key(new) for pump in project.manifest.pumps for new in pump.tag_names}
    new = {name_key(row.name): row for row in rows if name_key(row.name) not in taken}
    kept = [row for row in project.manifest.tags if name_key(row.name) not in new]
    added = [row for row in rows if name_key(row.name) in new]
    project.manifest = project.manifest.replace(tags=(*kept, *added))


def enter_tags(
    project: Project,
    name: str,
    units: Mapping[str, str],
    descriptions: Mapping[str, str],
    *,
    guess_again: bool,
) -> None:
    """Give each of a pump's tags a row, and fill in the units and descriptions that it lacks."""
    pump, rows = project.pump(name), list(project.manifest.tags)
    listed = {name_key(row.name): row for row in rows if not row.pumps}
    for tag in pump.tags:
        about = units.get(tag, ""), descriptions.get(tag, "")
        if old := pump.rows.get(tag):
            if (new := _filled(old, *about)) != old:
                rows[rows.index(old)] = with_guesses(new) if guess_again else new
        else:
            new = listed.get(name_key(tag)) or Tag(name=tag, guessed=GUESSABLE)
            rows.append(
                with_guesses(corrected(_filled(new, *about), {"name": tag, "pumps": (pump.name,)}))
            )
    if tuple(rows) != project.manifest.tags:
        project.manifest = project.manifest.replace(tags=rows)
    if guess_again:
        _take_lettered_units(project, project.pump(name))


def _take_lettered_units(project: Project, pump: PumpRecord) -> None:
    def readings_of(tag: str) -> Floats:
        return stored_readings(project, pump.data, tags=[tag]).values.get(tag, np.zeros(0))

    rows, own = list(project.manifest.tags), [pump.rows[tag] for tag in pump.tags]
    if (lettered := with_lettered_units(own, rows, readings_of)) != own:
        for old, new in zip(own, lettered, strict=True):
            rows[rows.index(old)] = new
        project.manifest = project.manifest.replace(tags=rows)


def change_tag(project: Project, name: str, pump: str | None, changes: Mapping[str, Any]) -> None:
    """Correct the rows of that name: the pump's, or with no pump, all of them."""
    rows = [
        corrected(row, changes) if row.name == name and pump in (None, *row.pumps) else row
        for row in project.manifest.tags
    ]
    set_rows(project, rows)


def replace_rows(project: Project, tags: Sequence[Tag]) -> None:
    """Each takes the place of the row of its name, or of its name and pump if there are several."""
    rows, places = list(project.manifest.tags), defaultdict(list)
    for at, row in enumerate(rows):
        places[row.name].append(at)
    spellings = {bare(name): pump for name, pump in known_pumps(project).items()}
    for tag in tags:
        pumps = (
            spellings.setdefault(bare(name), name.strip()) for name in tag.pumps if name.strip()
        )
        tag, same = tag.replace(pumps=tuple(dict.fromkeys(pumps))), places[tag.name]
        if len(same) > 1:
            same = [at for at in same if set(rows[at].pumps) & set(tag.pumps)]
            if not same:
                cause = f"Several pumps have a tag {tag.name} of their own."
                raise InputError(cause, "Leave each row with the pump that it has.")
        for at in same:
            rows[at] = _as_edited(rows[at], tag)
        if not same:
            places[tag.name].append(len(rows))
            rows.append(tag)
    set_rows(project, rows)


def _as_edited(old: Tag, new: Tag) -> Tag:
    """A script may change a guess without unmarking it. No later guess must then undo that."""
    guess = with_guesses(new)
    changes = {
        field: value
        for field, value in new
        if field not in ("guessed", "conversion")
        and value != getattr(old, field)
        and not (field in new.guessed and field != "pumps" and value == getattr(guess, field))
    }
    return corrected(old.replace(guessed=new.guessed), changes)


def set_rows(project: Project, rows: Sequence[Tag]) -> None:
    """Replace the table. Readings follow their tags to other pumps, and steps become stale."""
    before = {pump.name: pump for pump in project.manifest.pumps}
    exported = {tag for export in project.manifest.exports for tag in export.tags}
    for row in rows:
        for name in row.pumps if row.name in exported else ():
            if not project.find(name):
                project.put(before.setdefault(name, PumpRecord(name=name)))
    project.manifest = project.manifest.replace(tags=rows)
    for name, old in before.items():
        now = project.pump(name).rows
        gained, lost = now.keys() - old.rows.keys(), old.rows.keys() - now.keys()
        if gained or lost:
            share_again(project, name, gained, lost)
        pump = project.pump(name)
        if stranded := lost & set(pump.tags):
            raise InputError(
                f"{min(stranded)} came in a file of {name}'s own, so it cannot go to another pump.",
                "Set its role to ignored, or add that file again without naming a pump.",
            )
        kept = now.keys() & old.rows.keys() & set(pump.tags)
        moved = any((old.rows | now)[tag].formula for tag in gained | lost)
        if moved or not all(now[tag].is_same_for_training(old.rows[tag]) for tag in kept):
            project.put(pump.stale_from(Step.PREPROCESS))


def replace_pump(project: Project, old: str, new: str | None) -> None:
    """Follow a pump that was renamed, or with None, removed."""
    exported = {tag for export in project.manifest.exports for tag in export.tags}
    rows = []
    for row in project.manifest.tags:
        if old not in row.pumps:
            rows.append(row)
        elif pumps := tuple(filter(None, (new if pump == old else pump for pump in row.pumps))):
            rows.append(row.replace(pumps=pumps))
        elif row.name in exported:  # Settled as no pump's, or the next export would bring it back.
            rows.append(corrected(row, {"pumps": ()}))
    project.manifest = project.manifest.replace(tags=rows)
    for pump in project.manifest.pumps:
        if pump.data_sheet.standby_partner == old:
            project.put(pump.replace(data_sheet=pump.data_sheet.replace(standby_partner=new)))


def _filled(row: Tag, unit: str, description: str) -> Tag:
    return row.replace(unit=row.unit or unit, description=row.description or description)
