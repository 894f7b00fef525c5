"""A pump's performance, reading again only the samples that are new."""

from dataclasses import replace
from datetime import datetime, timedelta

from pumpdiag import __version__
from pumpdiag.analysis.hydraulics.figures import performance_of
from pumpdiag.analysis.hydraulics.operating_log import (
    OperatingLog,
    carried_on,
    memory_of,
    operating_log,
)
from pumpdiag.analysis.hydraulics.sources import Candidates, candidates_in
from pumpdiag.analysis.running.rule import is_running, running_without_model
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import StoredSamples
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.performance import Performance
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.value import Value
from pumpdiag.presentation.performance_findings import performance_findings
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpData, PumpRecord, digest
from pumpdiag.workflows.readings import stored_readings
from pumpdiag.workflows.step_results import StepResults


class _Logged(Value):
    files: tuple[StoredSamples, ...]
    log: OperatingLog


def with_performance(
    results: PumpResults, project: Project, until: datetime | None = None
) -> PumpResults:
    """With its findings among the observations, in place of any from another time."""
    try:
        performance = current_performance(project, project.pump(results.name), until)
    except InputError:  # Damaged samples and wrong settings have findings of their own.
        return results
    old, new = (
        performance_findings(each, results.energy_price) if each else ()
        for each in (results.performance, performance)
    )
    others = (finding for finding in results.observations if finding not in old)
    return replace(results, performance=performance, observations=(*others, *new))


def current_performance(
    project: Project, pump: PumpRecord, until: datetime | None = None
) -> Performance | None:
    """None for a pump without the tags for it. `until` gives it as it stood at that time."""
    data = pump.data
    candidates = candidates_in(data.tag_table, pump.settings.ignore, pump.data_sheet)
    if not candidates:
        return None
    periods = [file.period for file in data.files]
    start, end = (
        min(p.start for p in periods),
        min(max(p.end for p in periods), data.until or datetime.max),
    )
    is_latest = until is None or until >= end
    asked = (each.model_dump_json() for each in (data, pump.data_sheet))
    name, stamp = f"performance-{pump.name_id}", _stamp(pump, *asked)
    if is_latest and (performance := project.cache.load(Performance, name, stamp)):
        return performance
    end = min(end, until or end)
    log, period = _log_of(project, pump, data, candidates), Interval(start=min(start, end), end=end)
    performance = performance_of(log, data.tag_table, pump.data_sheet, data.history, period)
    if is_latest:
        project.cache.save(name, stamp, performance)
    return performance


def _stamp(pump: PumpRecord, *inputs: str) -> str:
    model = pump.model.ids[Step.PREPROCESS] if pump.model else ""
    return f"{__version__} {digest([*inputs, model, pump.settings.model_dump_json()])}"


def _log_of(
    project: Project, pump: PumpRecord, data: PumpData, candidates: Candidates
) -> OperatingLog:
    tags = data.model_dump_json(exclude={"files", "history"})
    asked = [tags, str(candidates)]
    if not pump.model:
        asked.append(data.history.model_dump_json())
    name, stamp = f"hours-{pump.name_id}", _stamp(pump, *asked)
    old = project.cache.load(_Logged, name, stamp)
    if old and old.files == data.files:
        return old.log
    if pump.model:
        prepared = StepResults(project, pump, pump.model).prepared
        log = _logged_by_model(project, data, candidates, prepared, old)
    else:
        log = _logged_without_model(project, pump, data, candidates)
    project.cache.save(name, stamp, _Logged(files=data.files, log=log))
    return log


def _logged_by_model(
    project: Project,
    data: PumpData,
    candidates: Candidates,
    prepared: Prepared,
    old: _Logged | None,
) -> OperatingLog:
    """With the model's clock and running rule, so that all pages agree on when the pump ran."""
    rule, sampling, trained_until = prepared.running, prepared.sampling, prepared.period.end
    tags = {*rule.thresholds, *rule.fallback}.union(*candidates.values())
    if old and data.files[: len(old.files)] == old.files:
        start = min(file.period.start for file in data.files[len(old.files) :])
        if start > trained_until:
            memory = memory_of(old.log, sampling.step)
            seam = min(start, max(file.period.end for file in old.files)) - memory
            readings = stored_readings(project, data, sampling, tags=tags, since=seam - memory)
            return carried_on(old.log, readings, is_running(readings, rule), seam)
    readings = stored_readings(project, data, sampling, tags=tags)
    learn_until = trained_until + timedelta(microseconds=1)
    return operating_log(readings, candidates, is_running(readings, rule), learn_until)


def _logged_without_model(
    project: Project, pump: PumpRecord, data: PumpData, candidates: Candidates
) -> OperatingLog:
    telling = (t.name for t in data.tag_table.values() if t.quantity in ("running", "vibration"))
    tags = {*telling, *filter(None, [pump.settings.running_tag])}.union(*candidates.values())
    readings = stored_readings(project, data, tags=tags)
    running = running_without_model(readings, data.history, pump.settings)
    return operating_log(readings, candidates, running)
