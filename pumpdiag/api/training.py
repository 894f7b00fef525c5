"""Adding history and learning from it: the wizard's jobs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from pumpdiag.api.exports import check_report_target
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.project.folder import Project, editing
from pumpdiag.project.schema import new_id
from pumpdiag.system.helper_process import import_ahead
from pumpdiag.system.paths import AnyPath, paths_of
from pumpdiag.workflows.imports.batch import FileToAdd, add_batch, with_names
from pumpdiag.workflows.loading import health_study
from pumpdiag.workflows.options import changed, sort_options
from pumpdiag.workflows.outcome import Outcome
from pumpdiag.workflows.results import current_results, with_alarms_recorded
from pumpdiag.workflows.wizard_steps import run_wizard

Files = AnyPath | Iterable[AnyPath] | None


def learn(
    project: AnyPath,
    *,
    pump: str | None = None,
    sensors: Files = None,
    failures: Files = None,
    tags: Files = None,
    datasheets: Files = None,
    settings: Mapping[str, Any] | None = None,
    report: AnyPath | None = None,
    replace: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """Create the project if need be, add the files, and run every step."""
    files = [
        FileToAdd(path, "sensors", pump, settings or {}, replace) for path in paths_of(sensors)
    ]
    options = sort_options(settings, with_sensors=bool(files))
    files += [FileToAdd(path, "failures", pump, settings or {}) for path in paths_of(failures)]
    files += [FileToAdd(path, "tags") for path in paths_of(tags)]
    files += [FileToAdd(path, "datasheets", pump) for path in paths_of(datasheets)]
    if report is not None:
        check_report_target(Path(report), [Path(file.path) for file in files])
    with editing(Path(project), create=bool(files)) as opened:
        opened.manifest = opened.manifest.replace(**options.site)
        adding = portion(progress, 0, 0.25)
        meanwhile = partial(_load_ahead, report is not None)
        importer = add_batch(
            opened, files, adding, adds_pumps=True, meanwhile=meanwhile, seeks_units=False
        )
        names = _with_readings(opened, list(importer.periods) or opened.chosen(pump))
        for record in map(opened.pump, names):
            record = record if files else with_names(record, options)
            opened.put(record.replace(settings=changed(record.settings, options.settings)))
        firsts = dict.fromkeys(names, Step.PREPROCESS)
        behind = run_wizard(opened, firsts, Step.RESULTS, portion(progress, 0.25, 0.85))
    if report is not None:
        from pumpdiag.workflows.reporting import report_on

        # From the open project, which still holds what was just learned.
        opened.findings = ()  # Saving has mended the manifest.
        counting = Counting(downtime_price=opened.manifest.downtime_price)
        writing = portion(progress, 0.85, 1)
        report_on(opened, names, Path(report), ReportOptions(), counting, writing)
    return Outcome(tuple(names), (*importer.findings, *behind))


def add_files(
    project: AnyPath,
    files: Sequence[FileToAdd],
    *,
    tags: Sequence[Tag] = (),
    progress: Progress = silent,
) -> Outcome:
    """Add files to learn from. The steps become stale, and nothing is run.

    `tags` are rows for the tag table, such as those of `propose_tags` once corrected.
    """
    with editing(Path(project), create=True) as opened:
        importer = add_batch(opened, files, progress, adds_pumps=True, tags=tags)
        for name in importer.periods:
            with suppress(InputError):  # The pump's own page names the trouble.
                opened.put(with_alarms_recorded(opened, opened.pump(name)))
    return Outcome(tuple(importer.periods), tuple(importer.findings))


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
            if record.next_step == Step.RESULTS:
                continue  # Results follow the model by themselves.
            if record.next_step is not None and record.next_step <= last:
                firsts[name] = record.next_step
        # A model comes into use together with its results, never ahead of them.
        behind = run_wizard(opened, firsts, Step.RESULTS if last == Step.TRAIN else last, progress)
    return Outcome(tuple(names), behind)


def accept_watch(
    project: AnyPath,
    pump: str | None = None,
    watch: Interval | None = None,
    *,
    progress: Progress = silent,
) -> Outcome:
    """Call the running in a Watch, by default the standing one, the new normal, and retrain."""
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        watches = current_results(opened, record)[0].diagnosis.watches if record.model else ()
        if not (watch := watch or next((each for each in watches if each.active), None)):
            raise InputError(f"{record.name} is not on Watch.", "There is nothing to accept.")
        spans = (*record.history.references, Interval(start=watch.start, end=watch.end))
        history = record.history.replace(references=sorted(spans, key=lambda span: span.start))
        opened.put(record.replace(history=history))
        behind = run_wizard(opened, {record.name: Step.PREPROCESS}, Step.RESULTS, progress)
    return Outcome((record.name,), behind)


def restore_model(
    project: AnyPath, pump: str | None = None, *, progress: Progress = silent
) -> None:
    """Swap the model in use with the one before it, settings and review decisions included."""
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        if (model := record.earlier_model) is None:
            raise InputError(f"{record.name} has no earlier model.", "It has been trained once.")
        restored = record.replace(
            model=model,
            earlier_model=record.model,
            settings=model.settings,
            decisions=model.decisions,
            draft=None,
            next_step=None
            if model.data.history.is_same_for_training(record.history)
            else Step.PREPROCESS,
        )
        opened.put(with_alarms_recorded(opened, restored, progress))


def study_health(project: AnyPath, pump: str | None = None, *, progress: Progress = silent) -> None:
    """Run the M-CMBI paper's analyses. `load_pump(...).study` then holds them."""
    with editing(Path(project)) as opened:
        record = opened.pump(pump)
        if record.model is None:
            raise InputError(f"{record.name} has no model yet.", "Run all steps first.")
        opened.put(record := record.replace(study=new_id()))
        health_study(opened, record, progress)


def _load_ahead(reports: bool) -> None:
    import_ahead("sklearn.cluster")
    if reports:
        import_module("pumpdiag.workflows.reporting")


def _with_readings(project: Project, names: Sequence[str]) -> Sequence[str]:
    """Pumps that only have a name or a log wait for their data."""
    with_readings = [name for name in names if project.pump(name).tags]
    if not with_readings and len(names) > 1:
        cause = "No pump has readings to learn from."
        remedy = "Add a historian export, or rank the pumps from their log alone."
        raise InputError(cause, remedy, str(project.folder), command="reliability")
    return with_readings or names
