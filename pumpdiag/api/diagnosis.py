"""The daily job: new exports in, alarms out, with the saved models."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from pumpdiag.api.exports import check_report_target, export_report, export_states
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import Interval, span_of
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.presentation.formats import listed
from pumpdiag.project.folder import Project, editing, open_project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath, check_target
from pumpdiag.workflows.briefs import Briefs, with_brief_kept
from pumpdiag.workflows.imports.batch import FileToAdd, add_batch, new_files, with_names
from pumpdiag.workflows.limit_checks import limits_of, unmodelled_alarms
from pumpdiag.workflows.options import changed, sort_options
from pumpdiag.workflows.outcome import Outcome
from pumpdiag.workflows.results import current_results, with_alarms_recorded
from pumpdiag.workflows.step_results import StepResults
from pumpdiag.workflows.unit_changes import with_unit_changes
from pumpdiag.workflows.worker_pool import WorkerPool


def diagnose(
    project: AnyPath,
    *,
    pump: str | None = None,
    sensors: AnyPath | Iterable[AnyPath | FileToAdd] | None = None,
    settings: Mapping[str, Any] | None = None,
    report: AnyPath | None = None,
    states: AnyPath | None = None,
    replace: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """Add the files and apply the saved models to the time that they span. Never retrains.

    With no files, it is applied to everything after the training period.
    """
    options = sort_options(settings, with_sensors=True)
    settings_now = _without_retraining(options.settings)
    given = sensors if isinstance(sensors, Iterable) and not isinstance(sensors, str) else [sensors]
    files = [
        file if isinstance(file, FileToAdd) else FileToAdd(file, "sensors", pump, settings or {})
        for file in given
        if file is not None
    ]
    files = [dataclasses.replace(file, replace=True) if replace else file for file in files]
    sources = [Path(file.path) for file in files]
    if report is not None:
        check_report_target(Path(report), sources)
    if states is not None:
        check_target(Path(states), sources)

    opened = open_project(Path(project))
    names = _judged(opened, opened.chosen(pump))
    spans: dict[str, list[Interval]] = {}
    findings: list[Finding] = []
    # With nothing to add, no lock is taken, so that a read-only project can still be asked.
    if files or settings:
        with editing(Path(project)) as opened, WorkerPool() as pool:
            # After one export of many pumps, the next is likely to be another.
            if files and opened.manifest.exports:
                pool.expect(len(names), _keep_brief)
            opened.manifest = opened.manifest.replace(**options.site)
            saved = {record.name: record for record in opened.manifest.pumps}
            importer = add_batch(
                opened, files, portion(progress, 0, 0.2), adds_pumps=False, seeks_units=False
            )
            spans, findings = importer.periods, importer.findings
            names = _judged(opened, list(spans) or names)
            findings += [_untrained(name) for name in spans if not opened.pump(name).model]
            for record in map(opened.pump, names):
                record = record if files else with_names(record, options)
                opened.put(record.replace(settings=changed(record.settings, settings_now)))
            due = [name for name in names if opened.pump(name) != saved[name]]
            added = {name: new_files(saved[name], opened.pump(name)) for name in spans}
            for name in added.keys() - set(due):
                if added[name]:
                    opened.put(with_unit_changes(opened, opened.pump(name), added[name]))
            counts = {name: len(files) for name, files in added.items()}
            pool.expect(len(due))
            pool.update(partial(_update, counts), opened, due, portion(progress, 0.2, 0.8))
            # A pump's brief tells of its spare's alarm, which may just have changed.
            pool.update(_keep_brief, opened, Briefs(opened).outdated(due), silent)
    outcome = _diagnosed(opened, names, spans, findings)
    if states is not None:
        export_states(project, states, outcome.periods)
    if report is not None:
        period = outcome.report_options
        export_report(project, report, names, period, progress=portion(progress, 0.8, 1))
    return outcome


def _without_retraining(settings: Mapping[str, Any]) -> dict[str, Any]:
    # Here `ignore` only says which of a file's columns to read.
    settings = {key: value for key, value in settings.items() if key != "ignore"}
    for key in settings:
        if Settings.step_of(key) < Step.RESULTS:
            cause = f"The setting {key} changes the model, and diagnosing never retrains."
            raise InputError(cause, "Train again to change it.", setting=key, command="learn")
    return settings


def _judged(project: Project, names: Sequence[str]) -> list[str]:
    """The pumps that have a model or a limit."""
    pumps = map(project.pump, names)
    judged = [pump.name for pump in pumps if pump.model or limits_of(pump, pump.data)]
    if not judged:
        cause = f"There is no model yet for {listed(names)}."
        raise InputError(cause, "Run all steps first.", str(project.folder), command="learn")
    return judged


def _untrained(name: str) -> Finding:
    text = f"{name} has no model yet, so its new data was checked only against any limits."
    return Finding(code="not_trained", level="warning", text=text)


def _update(
    added: Mapping[str, int], project: Project, name: str, progress: Progress
) -> PumpRecord:
    """`added` counts each pump's new files, which are its last."""
    pump = project.pump(name)
    if count := added.get(name):
        project.put(pump := with_unit_changes(project, pump, pump.sensor_files[-count:]))
    return with_brief_kept(project, with_alarms_recorded(project, pump, progress))


def _keep_brief(project: Project, name: str, progress: Progress) -> PumpRecord:
    return with_brief_kept(project, project.pump(name))


def _diagnosed(
    project: Project,
    names: Sequence[str],
    spans: Mapping[str, Sequence[Interval]],
    findings: Sequence[Finding],
) -> Outcome:
    outcome = Outcome(tuple(names), tuple(findings))
    briefs = Briefs(project, detailed=True)
    for name in names:
        record = project.pump(name)
        period = span_of(file.period for file in record.sensor_files)
        start, end = period.start, period.end
        brief = outcome.briefs[name] = briefs.of(record)
        if brief.trained_until and brief.diagnosed_until:
            start = brief.trained_until + timedelta(microseconds=1)
            alarms, end = brief.alarms, brief.diagnosed_until
        elif record.model:  # Its brief tells of trouble, which is an error here.
            steps = StepResults(project, record, record.model)
            diagnosis = current_results(project, record, steps=steps)[0].diagnosis
            start = steps.prepared.period.end + timedelta(microseconds=1)
            alarms, end = diagnosis.alarms, diagnosis.period.end
        else:
            alarms = unmodelled_alarms(project, record)[2]
        if files := spans.get(name):
            start, end = span_of(files).start, span_of(files).end
        if start <= end:
            outcome.periods[name] = Interval(start=start, end=end)
        # However old the files are, the result tells how the pump is now.
        in_time = (a for a in alarms if a.active or (start <= end and a.overlaps(start, end)))
        outcome.alarms[name] = tuple(in_time)
    first = min((period.start for period in outcome.periods.values()), default=None)
    return dataclasses.replace(
        outcome, report_options=ReportOptions(start=first, whole_record=True)
    )
