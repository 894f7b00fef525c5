"""What a pump's saved model says of its readings, computing only what has changed."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from hashlib import sha256

import numpy as np

from pumpdiag import __version__
from pumpdiag.analysis.comparison.repairs import CheckedRepairs
from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.health.rises import risen_before
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.limits.breaches import check_limits
from pumpdiag.analysis.limits.joining import joined, outside, timeline_with
from pumpdiag.analysis.limits.time_to_limit import with_times_to_limit
from pumpdiag.analysis.quality.data_check import compare_new_data
from pumpdiag.analysis.running.rule import is_running
from pumpdiag.analysis.spans import moment
from pumpdiag.analysis.steps.diagnose import diagnose, diagnose_prepared, rediagnose
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import Health, HealthTrace
from pumpdiag.domain.results.limit_check import LimitCheck
from pumpdiag.domain.value import Value
from pumpdiag.plant.formulas import as_learned
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpData, PumpRecord
from pumpdiag.workflows.alarm_records import Records, recorded
from pumpdiag.workflows.comparisons import repairs_of
from pumpdiag.workflows.limit_checks import limits_of, unmodelled_alarms
from pumpdiag.workflows.readings import between, data_of, stored_readings
from pumpdiag.workflows.standby import partner_of
from pumpdiag.workflows.step_results import StepResults


class Results(Value):
    data: PumpData
    judged_by: str
    """The models and settings that were applied to `data`."""
    modelled: Diagnosis
    """What the model alone found."""
    limit_check: LimitCheck
    alarms: tuple[Alarm, ...]
    """The model's, the limits' and the record's, joined."""
    records: tuple[AlarmRecord, ...]
    health: Health
    repairs: CheckedRepairs
    findings: tuple[Finding, ...]
    left_out: int = 0
    """Only as saved: the first so many windows are the Preprocess step's, and are not repeated."""

    @property
    def diagnosis(self) -> Diagnosis:
        timeline = timeline_with(self.modelled, self.limit_check.alarms)
        alarms, watches = (
            with_times_to_limit(found, self.modelled, self.limit_check.limits)
            for found in (self.alarms, outside(self.modelled.watches, self.alarms))
        )
        return self.modelled.replace(alarms=alarms, watches=watches, timeline=timeline)


def with_alarms_recorded(
    project: Project,
    pump: PumpRecord,
    progress: Progress = silent,
    steps: StepResults | None = None,
) -> PumpRecord:
    """Brings the pump's results up to date, and enters their alarms in its record."""
    if not pump.model:
        return pump.replace(alarms=unmodelled_alarms(project, pump)[1])
    return pump.replace(alarms=current_results(project, pump, progress, steps)[0].records)


def current_results(
    project: Project,
    pump: PumpRecord,
    progress: Progress = silent,
    steps: StepResults | None = None,
) -> tuple[Results, HealthTrace]:
    """For a pump that has a model. `steps` are that model's, if the caller holds them."""
    assert pump.model
    steps, data = steps or StepResults(project, pump, pump.model), data_of(project, pump)
    cache = _Cache(steps)
    judged_by = f"{pump.model.ids[Step.TRAIN]} {steps.health_stamp} {pump.settings.unlogged_stops}"
    partner = partner_of(project, pump)
    judged_by += f" partner {partner and partner.stamp}"
    old = cache.load_results()
    trace = cache.load_trace(old.data) if old else None
    limits = limits_of(pump, data)
    same_limits = old and (old.limit_check.limits, old.data.tag_table) == (limits, data.tag_table)
    check = old.limit_check if old and same_limits else None
    if old and trace and check and (old.data, old.judged_by) == (data, judged_by):
        records, alarms = _joined(pump, steps, old.modelled, check)
        if alarms == old.alarms:
            return old.replace(records=records), trace
    progress(0, f"{pump.name}: diagnosing")
    learned, repairs = steps.learned, old.repairs if old else CheckedRepairs()
    if old and trace and _same_readings(old.data, data):
        diagnosis, findings = rediagnose(learned, old.modelled, data.history), old.findings
        readings = None
    else:
        if not (old and _carries_on(project, old, data, learned.prepared.sampling)):
            old = trace = check = None
        diagnosis, trace, readings = _follow(steps, data, old, trace, progress)
        findings = _check_latest_data(pump, readings, learned.prepared)
        cache.save_trace(data, trace)
    if check is None and (readings is None or old):
        readings = stored_readings(project, data, learned.prepared.sampling)
    if readings is not None:
        readings = replace(readings, tag_table=data.tag_table)
        running = is_running(readings, learned.prepared.running)
        check = check_limits(readings, running, limits, check)
    assert check
    records, alarms = _joined(pump, steps, diagnosis, check)
    health = judge_outages(
        learned.health_model,
        trace,
        data.history,
        alarms,
        pump.settings,
        partner.runs if partner else None,
        partial(risen_before, diagnosis.windows, data.tag_table),
    )
    results = Results(
        data=data,
        judged_by=judged_by,
        modelled=diagnosis,
        limit_check=check,
        alarms=alarms,
        records=records,
        health=health,
        repairs=repairs_of(pump, learned, diagnosis.replace(alarms=alarms), health, repairs),
        findings=findings,
    )
    cache.save_results(results)
    return results, trace


def has_results(project: Project, pump: PumpRecord) -> bool:
    """Whether any are saved that this release can carry on from."""
    return pump.model is not None and _Cache(StepResults(project, pump, pump.model)).has_results()


def _joined(
    pump: PumpRecord, steps: StepResults, diagnosis: Diagnosis, check: LimitCheck
) -> tuple[Records, tuple[Alarm, ...]]:
    found = joined(diagnosis.alarms, check.alarms, pump.data.tag_table)
    ran = diagnosis.windows.starts[diagnosis.windows.running_share > 0][-1:]
    ran_until = max([check.ran_until, *map(moment, ran)])
    return recorded(pump, found, steps.prepared.period.end, diagnosis.watches, ran_until)


class _Cache:
    """The trace has a file of its own: it is large, and most edits leave it as it is."""

    def __init__(self, steps: StepResults) -> None:
        self._steps = steps
        self._store, self._id = steps.project.cache, steps.run.ids[Step.PREPROCESS]
        self._stamp, self._health_stamp = f"{__version__} {steps.stamp}", steps.health_stamp

    def has_results(self) -> bool:
        return self._store.stamp_on(f"results-{self._id}") == self._stamp

    def load_results(self) -> Results | None:
        saved = self._store.load(Results, f"results-{self._id}", self._stamp)
        if not (saved and saved.left_out):
            return saved
        first = self._steps.prepared.windows.rows(slice(saved.left_out))
        whole = saved.modelled.replace(windows=first.followed_by(saved.modelled.windows))
        return saved.replace(modelled=whole, left_out=0)

    def save_results(self, results: Results) -> None:
        windows, learned = results.modelled.windows, self._steps.prepared.windows
        count = len(learned.starts) - 1  # Later samples may have gone into its last.
        if windows.rows(slice(count)).is_same_as(learned.rows(slice(count))):
            rest = results.modelled.replace(windows=windows.rows(slice(count, None)))
            results = results.replace(modelled=rest, left_out=count)
        self._store.save(f"results-{self._id}", self._stamp, results)

    def load_trace(self, data: PumpData) -> HealthTrace | None:
        return self._store.load(HealthTrace, f"trace-{self._id}", self._trace_stamp(data))

    def save_trace(self, data: PumpData, trace: HealthTrace) -> None:
        self._store.save(f"trace-{self._id}", self._trace_stamp(data), trace)

    def _trace_stamp(self, data: PumpData) -> str:
        readings = data.model_dump_json(exclude={"history"}).encode()
        return f"{__version__} {self._health_stamp} {sha256(readings).hexdigest()}"


def _same_readings(one: PumpData, other: PumpData) -> bool:
    return one.replace(history=other.history) == other


def _carries_on(project: Project, old: Results, data: PumpData, sampling: Sampling) -> bool:
    """Whether `data` only adds to the end. Weekly exports often overlap, but alike."""
    new_files = [file for file in data.files if file not in old.data.files]
    if not set(old.data.files) <= set(data.files) or old.data.tag_names != data.tag_names:
        return False
    if old.data.slow_files != data.slow_files:
        return False
    converted = set(old.data.unit_changes) ^ set(data.unit_changes)
    if any(c.converts_earlier or c.at <= old.modelled.period.end for c in converted):
        return False
    start = min((file.period.start for file in new_files), default=datetime.max)
    if start > (until := old.modelled.period.end):
        return True
    was, now = (
        between(stored_readings(project, each, sampling, since=start), None, until)
        for each in (old.data, data)
    )
    return (
        np.array_equal(was.times, now.times)
        and was.tags == now.tags
        and all(np.array_equal(was.values[t], now.values[t], equal_nan=True) for t in was.tags)
    )


def _follow(
    steps: StepResults,
    data: PumpData,
    old: Results | None,
    trace: HealthTrace | None,
    progress: Progress,
) -> tuple[Diagnosis, HealthTrace, Readings]:
    """Carry the diagnosis and the trace on to the end of the data, or make them from its start."""
    learned, prepared = steps.learned, steps.prepared
    if steps.readings is not None and _same_readings(steps.run.data, data) and steps.trace:
        return diagnose_prepared(learned, data.history), steps.trace, steps.readings
    diagnosis = old.modelled if old else None
    alike = old and old.data.history == data.history and steps.run.ids[Step.TRAIN] in old.judged_by
    since = min(diagnosis.resume_from, trace.resume_from) if diagnosis and trace else None
    readings = stored_readings(steps.project, data, prepared.sampling, since=since)
    rest = between(readings, diagnosis.resume_from if diagnosis else None, None)
    rest = as_learned(rest, prepared.tag_table)
    share = portion(progress, 0, 0.6)
    diagnosis = diagnose(learned, rest, data.history, diagnosis, share, judged_alike=bool(alike))
    progress(0.6, f"{steps.pump.name}: following health states")
    rest = between(readings, trace.resume_from if trace else None, None)
    rest = as_learned(rest, prepared.tag_table)
    return diagnosis, trace_health(learned.health_model, prepared, rest, trace), readings


def _check_latest_data(
    record: PumpRecord, readings: Readings, prepared: Prepared
) -> tuple[Finding, ...]:
    """How the latest import differs from the training data, if it lies after it."""
    seen_until = max(filter(None, (prepared.period.end, record.new_since)))
    latest = between(readings, seen_until, None)
    if len(latest.times) < 2:
        return ()
    latest = as_learned(latest.rows(slice(1, None)), prepared.tag_table)
    running = is_running(latest, prepared.running)
    return compare_new_data(latest, running, prepared.check, prepared.windows.tags)
