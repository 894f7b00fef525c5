"""The engineer's edits to a pump. Each is saved at once, and undone by setting the old value."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import Failure, History, Interval
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.project.folder import Project, editing
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath
from pumpdiag.workflows.alarm_records import with_handling
from pumpdiag.workflows.exports import drop_unused
from pumpdiag.workflows.imports.batch import with_names
from pumpdiag.workflows.imports.failure_history import reconciled
from pumpdiag.workflows.imports.undo import take_back_import
from pumpdiag.workflows.options import Options, changed, sort_options
from pumpdiag.workflows.results import with_alarms_recorded
from pumpdiag.workflows.review_decisions import with_decisions
from pumpdiag.workflows.tag_table import change_tag
from pumpdiag.workflows.unit_changes import with_unit_changes


def set_settings(
    project: AnyPath,
    pump: str | None,
    settings: Settings | Mapping[str, Any],
    *,
    progress: Progress = silent,
) -> None:
    """Replace the settings, or change some of them. The steps that they affect become stale."""
    with _editing_pump(project, pump) as (opened, record):
        if not isinstance(settings, Settings):
            settings = changed(record.settings, _only_settings(settings))
        step = record.settings.first_changed_step(settings)
        record = record.replace(settings=settings)
        if step == Step.RESULTS:
            _save_with_results(opened, record, progress)
        else:
            opened.put(record.stale_from(step))


def set_history(
    project: AnyPath, pump: str | None, history: History, *, progress: Progress = silent
) -> None:
    """Replace failures, marks and verdicts. Results follow at once, the model when next trained."""
    with _editing_pump(project, pump) as (opened, record):
        _check_times(history)
        failures = sorted(history.failures, key=lambda failure: (failure.start, failure.mode))
        for failure in failures:
            if not failure.mode.strip() or (failure.end or failure.start) < failure.start:
                cause = f"The failure of {failure.start:%Y-%m-%d %H:%M} cannot be saved."
                raise InputError(cause, "Give it a mode, and an end that is after its start.")
        history = history.replace(failures=tuple(failures))
        stale = None if history.is_same_for_training(record.history) else Step.PREPROCESS
        _save_with_results(opened, record.replace(history=history).stale_from(stale), progress)


def set_alarm_records(
    project: AnyPath,
    pump: str | None,
    records: Sequence[AlarmRecord],
    *,
    progress: Progress = silent,
) -> None:
    """Save the status, owner, work order, due date, as-found condition and note of these records.

    Their evidence cannot be changed, and no record can be removed.
    """
    with _editing_pump(project, pump) as (opened, record):
        _save_with_results(opened, record, progress)
        record = opened.pump(record.name)
        if unknown := {each.start for each in records} - {each.start for each in record.alarms}:
            cause = f"{record.name} has no alarm that was raised on {min(unknown):%Y-%m-%d %H:%M}."
            raise InputError(cause, "Load the pump again, and edit one of its records.")
        opened.put(record.replace(alarms=with_handling(record.alarms, records)))


def set_decisions(project: AnyPath, pump: str | None, decisions: Sequence[PatternDecision]) -> None:
    """Replace the PF-IFF review decisions. `run_steps` then brings them into the model."""
    with _editing_pump(project, pump) as (opened, record):
        opened.put(with_decisions(opened, record, decisions))


def set_limits(project: AnyPath, pump: str | None, limits: Mapping[str, Limits]) -> None:
    with _editing_pump(project, pump) as (opened, record):
        # Its alarm shows at once, but is recorded only later, as a limit is easily mistyped.
        for name in record.tags:
            change_tag(opened, name, record.name, dict(limits.get(name, Limits())))


def rename_tag(
    project: AnyPath, pump: str | None, new: str, old: str, *, progress: Progress = silent
) -> None:
    """Say that the tag which newer files call `new` is the one that the model knows as `old`."""
    with _editing_pump(project, pump) as (opened, record):
        _save_with_results(opened, with_names(record, Options(tag_names={new: old})), progress)


def remove_file(
    project: AnyPath, pump: str | None, file: str, *, progress: Progress = silent
) -> None:
    """Take a sensor file or failure log, given by name or SHA-256, out of a pump."""
    with _editing_pump(project, pump) as (opened, before):
        matches = [f for f in (*before.sensor_files, *before.logs) if file in (f.name, f.sha256)]
        if not matches:
            raise InputError(f"{before.name} has no file '{file}'.", "Check its name.")
        latest = max(matches, key=lambda match: match.added)
        after = before.replace(
            sensor_files=tuple(kept for kept in before.sensor_files if kept is not latest),
            logs=tuple(kept for kept in before.logs if kept is not latest),
        )
        if after.blocks != before.blocks:
            after = with_unit_changes(opened, after.replace(new_since=None))
            after = after.stale_from(Step.PREPROCESS)
        opened.manifest = opened.manifest.replace(last_import=None)
        _save_with_results(opened, reconciled(before, after), progress)
        drop_unused(opened)


def undo_import(project: AnyPath, *, progress: Progress = silent) -> tuple[str, ...]:
    """Take back the last import, with any training since. Returns the names of its files."""
    with editing(Path(project)) as opened:
        last = take_back_import(opened)
        for record in filter(None, (opened.find(pump.name) for pump in last.pumps)):
            _save_with_results(opened, record, progress)
    return last.files


def _check_times(history: History) -> None:
    entries: list[Failure | Interval] = [
        *history.failures,
        *history.marks,
        *history.verdicts,
        *history.references,
    ]
    for time in filter(None, (time for entry in entries for time in (entry.start, entry.end))):
        if time.tzinfo or not 1900 <= time.year <= 2200:
            cause = f"{time.isoformat(' ')} is not a time in a pump's life."
            raise InputError(cause, "Give the plant's clock time, with a full year and no zone.")


@contextmanager
def _editing_pump(project: AnyPath, pump: str | None) -> Iterator[tuple[Project, PumpRecord]]:
    with editing(Path(project)) as opened:
        yield opened, opened.pump(pump)


def _save_with_results(project: Project, record: PumpRecord, progress: Progress) -> None:
    """The edit is kept even where the results cannot follow it, as when samples are damaged."""
    project.put(record)
    with suppress(InputError):
        project.put(with_alarms_recorded(project, record, progress))


def _only_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    settings = sort_options(given, with_sensors=True).settings
    if len(settings) < len(given):
        raise InputError("Some of these keys describe a file.", "Give them when adding the file.")
    return settings
