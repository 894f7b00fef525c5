"""Simulated pumps, taken through the real analysis without a project on disk."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np

from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.analysis.steps.diagnose import diagnose
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from tests.analysis.simulated import learn, plant

DAY = timedelta(days=1)
READINGS, _WHOLE_HISTORY = plant(seed=1, days=700)
*_KNOWN, COMING = _WHOLE_HISTORY.failures
"""The last failure, which no model here has seen."""
HISTORY = History(failures=_KNOWN)
TRAINED_UNTIL = _KNOWN[-1].end + 5 * DAY
UNITS = {tag: {"V": "mm/s", "T": "°C", "Z": "mm", "S": "rpm"}[tag[0]] for tag in READINGS.tags}


def until(end):
    return READINGS.rows(slice(int(np.searchsorted(READINGS.times, np.datetime64(end), "right"))))


def read(pump, tags):
    return replace(READINGS, values={tag: READINGS.values[tag] for tag in tags})


def learned_from(readings, history, method="default"):
    learned = learn(readings, history, method=method)
    return replace(learned, health_model=fit_health(readings, learned.prepared, learned.settings))


@cache
def model():
    return learned_from(until(TRAINED_UNTIL), HISTORY)


def diagnosed(learned, readings, history, name="P-1"):
    diagnosis = diagnose(learned, readings, history)
    trace = trace_health(learned.health_model, learned.prepared, readings)
    health = judge_outages(learned.health_model, trace, history, diagnosis.alarms, learned.settings)
    file = SensorRecord(
        name="export.csv",
        sha256="ab" * 32,
        added=datetime(2024, 1, 1),
        mapping=SensorMapping(layout="wide"),
        period=Interval(start=health.period.start, end=health.period.end),
        rows=len(readings.times),
        tags=readings.tags,
    )
    results = PumpResults(
        name,
        history=history,
        sensor_files=(file,),
        tag_table={tag: Tag(name=tag, unit=unit) for tag, unit in UNITS.items()},
        tags=readings.tags,
        next_step=None,
        prepared=learned.prepared,
        clustering=learned.clustering,
        review=learned.review,
        learned=learned,
        diagnosis=diagnosis,
        trace=trace,
        health=health,
    )
    return replace(results, reliability=reliability([results]))


@cache
def pump_at(end):
    return diagnosed(model(), until(end), HISTORY)


def degrading():
    return pump_at(COMING.start - 2 * DAY)


def down():
    return pump_at(COMING.start + timedelta(hours=4))


@cache
def healthy():
    """Some way past its training, on a day with no stop or instrument fault near it."""
    whole = degrading()
    troubles = (*whole.health.outages, *whole.diagnosis.instrument_faults, *whole.diagnosis.alarms)
    days = (TRAINED_UNTIL + day * DAY for day in range(5, 40))
    return pump_at(next(d for d in days if not any(t.overlaps(d - 2 * DAY, d) for t in troubles)))


@cache
def without_failures():
    readings = until(_KNOWN[0].start - 22 * DAY)
    return diagnosed(learned_from(readings, History()), readings, History())


def project_for(results, age=timedelta(hours=2), **changes):
    return ProjectSummary(
        Path("project"),
        "Project",
        (results.name,),
        HISTORY.modes,
        as_of=results.period.end + age if results.period else None,
        **changes,
    )


def with_diagnosis(results, **changes):
    return replace(results, diagnosis=results.diagnosis.replace(**changes))


def with_alarm(results, **changes):
    *past, last = results.diagnosis.alarms
    return with_diagnosis(results, alarms=(*past, last.replace(**changes)))
