"""Bringing a pump's results up to date with its saved model, doing only what has changed."""

from datetime import datetime

import numpy as np

from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.methods.diagnosis import diagnose, diagnose_prepared, rediagnose
from pumpdiag.analysis.preparation.running_rule import is_running
from pumpdiag.analysis.quality.data_check import compare_new_data
from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.api.loading import PartCache
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import HealthTrace
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError
from pumpdiag.project.schema import PumpRecord, ResultsRecord
from pumpdiag.workflows.readings import between, stored_readings


def updated_results(
    project: Project,
    record: PumpRecord,
    progress: Progress = silent,
    *,
    cache: PartCache | None = None,
    readings: Readings | None = None,
    just_prepared: bool = False,
) -> PumpRecord:
    """`readings`, if the caller already holds all of them, saves loading them again.

    `just_prepared` says that they are the very readings that the model's Preprocess step saw.
    """
    model, old = record.model, record.results
    if model is None:
        return record
    progress(0, f"{record.name}: diagnosing")
    cache = cache or PartCache(project.parts)
    learned = cache.learned(model)
    prepared, history = learned.prepared, record.history
    done = set(old.from_blocks) if old else set()
    new_files = [file for file in record.sensor_files if not done.issuperset(file.blocks)]
    diagnosis, trace = _reusable(project, record, cache, new_files, prepared.sampling)

    if new_files or diagnosis is None or trace is None:
        since = min(diagnosis.resume_from, trace.resume_from) if diagnosis and trace else None
        if readings is None:
            readings = stored_readings(project, record, prepared.sampling, since=since)
        rest = between(readings, diagnosis.resume_from if diagnosis else None, None)
        if just_prepared:
            diagnosis = diagnose_prepared(learned, history)
        else:
            diagnosis = diagnose(learned, rest, history, diagnosis, portion(progress, 0, 0.6))
        progress(0.6, f"{record.name}: following health states")
        rest = between(readings, trace.resume_from if trace else None, None)
        trace = trace_health(learned.health_model, prepared, rest, trace)
        trace_part = cache.write(trace)
        findings = _check_latest_data(record, readings, prepared)
    else:
        assert old
        diagnosis = rediagnose(learned, diagnosis, history)
        trace_part, findings = old.trace, old.findings

    health = judge_outages(learned.health_model, trace, history, diagnosis.alarms, record.settings)
    results = ResultsRecord(
        from_prepared=model.prepared,
        from_health_model=model.health_model,
        from_blocks=record.blocks,
        diagnosis=cache.write(diagnosis),
        trace=trace_part,
        health=cache.write(health),
        reliability=cache.write(reliability([health])),
        findings=findings,
    )
    return record.replace(results=results)


def _reusable(
    project: Project,
    record: PumpRecord,
    cache: PartCache,
    new_files: list[SensorRecord],
    sampling: Sampling,
) -> tuple[Diagnosis | None, HealthTrace | None]:
    old, model = record.results, record.model
    if not (old and model and old.from_prepared == model.prepared):
        return None, None
    if not set(record.blocks).issuperset(old.from_blocks):
        return None, None
    try:
        diagnosis = cache.read(Diagnosis, old.diagnosis)
        trace = cache.read(HealthTrace, old.trace)
    except DamagedPartError:
        return None, None
    if new_files and _rewrites_past(project, record, new_files, sampling, diagnosis.period.end):
        return None, None
    return diagnosis, trace if old.from_health_model == model.health_model else None


def _rewrites_past(
    project: Project,
    record: PumpRecord,
    new_files: list[SensorRecord],
    sampling: Sampling,
    diagnosed_until: datetime,
) -> bool:
    """Weekly exports often overlap. Only an overlap that differs means starting again."""
    start = min(file.period.start for file in new_files)
    if start > diagnosed_until:
        return False
    older = record.replace(sensor_files=tuple(f for f in record.sensor_files if f not in new_files))
    was, now = (
        between(stored_readings(project, pump, sampling, since=start), None, diagnosed_until)
        for pump in (older, record)
    )
    return not (
        np.array_equal(was.times, now.times)
        and was.tags == now.tags
        and all(np.array_equal(was.values[t], now.values[t], equal_nan=True) for t in was.tags)
    )


def _check_latest_data(
    record: PumpRecord, readings: Readings, prepared: Prepared
) -> tuple[Finding, ...]:
    """How the latest import differs from the training data, if it lies after it."""
    seen_until = max(filter(None, (prepared.period.end, record.new_since)))
    latest = between(readings, seen_until, None)
    if len(latest.times) < 2:
        return ()
    latest = latest.rows(slice(1, None))
    running = is_running(latest, prepared.running)
    return compare_new_data(latest, running, prepared.check, prepared.windows.tags)
