"""A small simulated pump whose stops lie where a test puts them. Times are in days."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.outages import judge_outages
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Failure, History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.health import HEALTH_STATES, HealthModel

START = datetime(2024, 1, 1)
PER_DAY = 48
TRAINING_DAYS = 60
FAILED = [(10, 11), (25, 26.5), (40, 42), (52, 52.5)]
# Per tag: its level running, its level at rest, its response to load, and its noise.
TAGS = {
    "speed": (1480, 0, 0, 1),
    "flow": (120, 0, 8, 1.5),
    "current": (40, 0.2, 2, 0.5),
    "vibration": (2.5, 0.05, 0.2, 0.08),
    "bearing": (65, 22, 2, 0.6),
    "ambient": (18, 18, 0, 2),
}


def day(days):
    return START + timedelta(days=days)


def rows(first, last):
    return slice(round(first * PER_DAY), round(last * PER_DAY))


def pump(stops=(), days=90, without=(), seed=0):
    rng, count = np.random.default_rng(seed), days * PER_DAY
    running = np.ones(count, bool)
    for stop in stops:
        running[rows(*stop)] = False
    load = np.repeat(rng.uniform(-1, 1, days), PER_DAY)
    values = {
        tag: np.where(running, level + gain * load, rest)
        + rng.normal(0, noise, count) * np.where(running | (level == rest), 1, 0.1)
        for tag, (level, rest, gain, noise) in TAGS.items()
    }
    step = timedelta(days=1) / PER_DAY
    return Readings(
        np.datetime64(START, "ns") + np.arange(count) * np.timedelta64(step),
        {tag: column.astype(np.float32) for tag, column in values.items() if tag not in without},
        Sampling(step=step),
    )


def described(readings):
    """With a tag table."""
    quantities = {"bearing": "bearing_temperature", "ambient": "ambient_temperature"}
    table = {tag: Tag(name=tag, quantity=quantities.get(tag, tag)) for tag in readings.tags}
    return replace(readings, tag_table=table)


def as_table(readings):
    return pd.DataFrame({"Time": readings.times, **readings.values})


def without_rows(readings, first, last):
    kept = np.ones(len(readings.times), bool)
    kept[rows(first, last)] = False
    return readings.rows(kept)


def failure(first, last=None, mode="Seal", **more):
    return Failure(mode=mode, start=day(first), end=day(last) if last else None, **more)


def logged(spans, *more, source="log"):
    return History(failures=(*(failure(*span, source=source) for span in spans), *more))


@dataclass
class Fitted:
    readings: Readings
    prepared: Prepared
    model: HealthModel

    def trace(self, readings=None, earlier=None):
        return trace_health(self.model, self.prepared, readings or self.readings, earlier)

    def health(self, history=None, alarms=(), readings=None, **settings):
        history = history or self.prepared.history
        return judge_outages(
            self.model, self.trace(readings), history, alarms, Settings(**settings)
        )


def fitted(readings, history, **settings):
    past, chosen = readings.rows(rows(0, TRAINING_DAYS)), Settings(**settings)
    prepared = preprocess("P-1", past, history, chosen)
    return Fitted(readings, prepared, fit_health(past, prepared, chosen))


def states(health, first, last):
    return {HEALTH_STATES[state] for state in health.states[rows(first, last)]}


def new_outages(health):
    return [outage for outage in health.outages if outage.start >= day(TRAINING_DAYS)]
