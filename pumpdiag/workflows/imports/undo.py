"""Taking back the last import, without losing what the engineer has done since."""

from collections.abc import Sequence

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import LastImport, Manifest, PumpRecord
from pumpdiag.workflows.alarm_records import taken_back
from pumpdiag.workflows.exports import drop_unused
from pumpdiag.workflows.imports.failure_history import reconciled
from pumpdiag.workflows.tag_table import replace_pump


def remember_import(project: Project, before: Manifest, files: Sequence[str]) -> None:
    """One that changed nothing leaves the import before it to be undone."""
    now, was = project.manifest, {pump.name: pump for pump in before.pumps}
    pairs = [(was.get(pump.name), pump) for pump in now.pumps]
    last = LastImport(
        files=tuple(files),
        pumps=tuple(old for old, new in pairs if old and _imported(old) != _imported(new)),
        new_pumps=tuple(new.name for old, new in pairs if not old),
        new_sheets=tuple(n.name for old, n in pairs if old and old.data_sheet != n.data_sheet),
        old_rows=tuple(set(before.tags) - set(now.tags)),
        new_rows=tuple(set(now.tags) - set(before.tags)),
        as_of=before.as_of,
    )
    if files and (last.pumps or last.new_pumps or last.new_rows):
        project.manifest = now.replace(last_import=last)


def take_back_import(project: Project) -> LastImport:
    if (last := project.manifest.last_import) is None:
        remedy = "Only the last one can be undone, and once. Remove any other file from its pump."
        raise InputError("There is no import to undo.", remedy, str(project.folder))
    _restore_rows(project, last)
    for before in (*last.pumps, *(PumpRecord(name=name) for name in last.new_pumps)):
        if now := project.find(before.name):
            restored = _restored(now, before)
            sheet = before.data_sheet if before.name in last.new_sheets else now.data_sheet
            project.put(restored.replace(data_sheet=sheet))
    added = filter(None, map(project.find, last.new_pumps))
    gone = {pump.name for pump in added if pump.history == History() and not pump.alarms}
    kept = [pump for pump in project.manifest.pumps if pump.name not in gone]
    project.manifest = project.manifest.replace(pumps=kept)
    named = {name for row in project.manifest.tags for name in row.pumps}
    for name in gone & (named | {pump.data_sheet.standby_partner for pump in kept}):
        replace_pump(project, name, None)
    project.manifest = project.manifest.replace(last_import=None, as_of=last.as_of)
    drop_unused(project)
    return last


def _imported(pump: PumpRecord) -> tuple[object, ...]:
    return pump.sensor_files, pump.logs, pump.data_sheet


def _restore_rows(project: Project, last: LastImport) -> None:
    """A row that the engineer has corrected since stays as it is."""
    new = set(last.new_rows)
    kept = [row for row in project.manifest.tags if row not in new]
    taken = {(row.name, pump) for row in kept for pump in row.pumps or ("",)}
    back = [r for r in last.old_rows if all((r.name, p) not in taken for p in r.pumps or ("",))]
    project.manifest = project.manifest.replace(tags=(*kept, *back))


def _restored(now: PumpRecord, before: PumpRecord) -> PumpRecord:
    # A share of an export may have gained or lost tags since.
    shares = {file.sha256: file for file in now.sensor_files if file.is_share}
    files = [
        file.replace(tags=share.tags, blocks=share.blocks)
        if (share := shares.get(file.sha256)) and share.added == file.added
        else file
        for file in before.sensor_files
    ]
    after = now.replace(
        sensor_files=files,
        logs=before.logs,
        unit_changes=before.unit_changes,
        new_since=before.new_since,
        alarms=taken_back(before.alarms, now.alarms),
    )
    after = reconciled(now, after)
    if (now.model, now.draft) != (before.model, before.draft):  # It learned from the import.
        after = after.replace(
            model=before.model, earlier_model=before.earlier_model, draft=before.draft, study=None
        )
    unchanged = (
        after.history.is_same_for_training(before.history) and after.settings == before.settings
    )
    unchanged &= after.decisions == before.decisions
    return after.replace(next_step=before.next_step).stale_from(
        None if unchanged else Step.PREPROCESS
    )
