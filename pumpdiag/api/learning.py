"""Adding history and learning from it: the wizard's jobs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pumpdiag.api.exporting import check_report_target, export_report
from pumpdiag.api.outcome import Outcome
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project, editing
from pumpdiag.project.parts import DamagedPartError
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath, paths_of
from pumpdiag.workflows.imports.batch import FileToAdd, add_batch, with_names
from pumpdiag.workflows.options import changed, sort_options
from pumpdiag.workflows.readings import stored_readings
from pumpdiag.workflows.results import updated_results
from pumpdiag.workflows.worker_pool import Crew

__all__ = ["add_files", "learn", "restore_model", "run_steps", "study_health"]

Files = AnyPath | Iterable[AnyPath] | None


def learn(
    project: AnyPath,
    *,
    pump: str | None = None,
    sensors: Files = None,
    failures: Files = None,
    settings: Mapping[str, Any] | None = None,
    report: AnyPath | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Create the project if need be, add the files, and run every step."""
    files = [FileToAdd(path, "sensors", pump, settings or {}) for path in paths_of(sensors)]
    options = sort_options(settings, with_sensors=bool(files))
    files += [FileToAdd(path, "failures", pump, settings or {}) for path in paths_of(failures)]
    if report is not None:
        check_report_target(Path(report), [Path(file.path) for file in files])
    with editing(Path(project), create=bool(files)) as opened:
        adding = portion(progress, 0, 0.25)
        intake = add_batch(opened, files, adding, adds_pumps=True, meanwhile=_load_steps)
        names = _with_readings(opened, list(intake.periods) or opened.chosen(pump))
        for record in map(opened.pump, names):
            record = record if files else with_names(record, options)
            opened.put(record.replace(settings=changed(record.settings, options.settings)))
        firsts = dict.fromkeys(names, Step.PREPROCESS)
        behind = _run(opened, firsts, Step.RESULTS, portion(progress, 0.25, 0.85))
    if report is not None:
        export_report(project, report, pumps=names, progress=portion(progress, 0.85, 1))
    return Outcome(tuple(names), (*intake.findings, *behind))


def add_files(
    project: AnyPath, files: Sequence[FileToAdd], *, progress: Progress = silent
) -> Outcome:
    """Add files to learn from. The steps become stale, and nothing is run."""
    with editing(Path(project), create=True) as opened:
        intake = add_batch(opened, files, progress, adds_pumps=True)
    return Outcome(tuple(intake.periods), tuple(intake.findings))


def run_steps(
    project: AnyPath,
    pump: str | None = None,
    last: Step = Step.RESULTS,
    *,
    first: Step | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Run the stale steps up to `last`, for one pump or all. `first` reruns from there at least."""
    with editing(Path(project)) as opened:
        names = _with_readings(opened, opened.chosen(pump))
        firsts = {}
        for name in names:
            record = opened.pump(name).stale_from(first)
            if not all(map(opened.parts.is_sound, record.result_parts())):
                record = record.stale_from(Step.PREPROCESS)
            if record.next_step is not None and record.next_step <= last:
                firsts[name] = record.next_step
        # A model comes into use together with its results, never ahead of them.
        behind = _run(opened, firsts, Step.RESULTS if last == Step.TRAIN else last, progress)
    return Outcome(tuple(names), behind)


def restore_model(
    project: AnyPath, pump: str | None = None, *, progress: Progress = silent
) -> None:
    """Swap the model in use with the one before it, settings and review decisions included."""
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        if (model := record.earlier_model) is None:
            raise InputError(f"{record.name} has no earlier model.", "It has been trained once.")
        prepared = opened.parts.read(Prepared, model.prepared)
        restored = record.replace(
            model=model,
            earlier_model=record.model,
            settings=model.settings,
            decisions=model.decisions,
            decision_findings=(),
            prepared=model.prepared,
            clustering=model.clustering,
            review=model.review,
            next_step=None if prepared.history.teaches_as(record.history) else Step.PREPROCESS,
        )
        opened.put(updated_results(opened, restored, progress))


def study_health(project: AnyPath, pump: str | None = None, *, progress: Progress = silent) -> None:
    """Run the M-CMBI paper's analyses. `load_pump(...).study` then holds them."""
    from pumpdiag.analysis.health import study

    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        if record.model is None:
            raise InputError(f"{record.name} has no model yet.", "Run all steps first.")
        prepared = opened.parts.read(Prepared, record.model.prepared)
        readings = stored_readings(opened, record, prepared.sampling)
        made = study.study_health(readings, prepared, record.history, record.settings, progress)
        opened.put(record.replace(study=opened.parts.write(made)))


def _with_readings(project: Project, names: Sequence[str]) -> Sequence[str]:
    """Pumps that only have a name so far wait for their data, unless no other has any."""
    return [name for name in names if project.pump(name).tags] or names


def _run(
    project: Project, firsts: Mapping[str, Step], last: Step, progress: Progress
) -> tuple[Finding, ...]:
    prepared_before = {name: project.pump(name) for name in firsts}
    fresh = [name for name, first in firsts.items() if first == Step.PREPROCESS]
    with Crew(len(firsts)) as crew:
        if len(firsts) > 1 and fresh and last > Step.PREPROCESS:
            # Sisters learn from each other's windows, so all of those come first.
            work = partial(_run_pump, firsts, Step.PREPROCESS)
            crew.do(work, project, fresh, portion(progress, 0, 0.3))
            firsts = {name: max(first, Step.CLUSTER) for name, first in firsts.items()}
            progress = portion(progress, 0.3, 1)
        crew.do(partial(_run_pump, firsts, last), project, list(firsts), progress)
    teachers = [name for name in fresh if _has_new_lessons(project, prepared_before[name])]
    return _mark_sisters_behind(project, teachers, firsts)


def _load_steps() -> ModuleType:
    """Late, as it brings in scikit-learn, which a process that only adds files does not need."""
    from pumpdiag.workflows import steps

    return steps


def _run_pump(
    firsts: Mapping[str, Step], last: Step, project: Project, name: str, progress: Progress
) -> PumpRecord:
    return _load_steps().run_pump(project, name, firsts[name], last, progress)


def _has_new_lessons(project: Project, before: PumpRecord) -> bool:
    """Rerunning a pump whose failures are the same teaches its sisters nothing new."""
    taught = History()
    if before.prepared and project.sisters_of(before):
        with suppress(DamagedPartError):
            taught = project.parts.read(Prepared, before.prepared).history
    return not taught.teaches_as(before.history)


def _mark_sisters_behind(
    project: Project, teachers: Sequence[str], just_run: Collection[str]
) -> tuple[Finding, ...]:
    behind = {
        sister.name: sister
        for name in teachers
        for sister in project.sisters_of(project.pump(name))
        if sister.name not in just_run and sister.model and sister.settings.method == "default"
    }
    for sister in behind.values():
        project.put(sister.stale_from(Step.CLUSTER))
    text = (
        f"{', '.join(behind)} can learn from the failures of {', '.join(teachers)}. Run all steps "
        "for the fleet again (`pumpdiag learn PROJECT`) to pass them on."
    )
    return (Finding(code="sisters_behind", text=text),) if behind else ()
