"""Simulated pumps as analysis takes them, and the wizard's steps in one call."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd

from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.steps import diagnose as diagnosing
from pumpdiag.analysis.steps import learn as steps
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.history import Failure, History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.pump import Learned
from tests.benchmarks.plant import simulate

START = datetime(2024, 1, 1)


def readings_of(values, step="1h", start=START):
    step = pd.Timedelta(step)
    rows = len(next(iter(values.values())))
    times = pd.date_range(start, periods=rows, freq=step, unit="ns").to_numpy()
    columns = {tag: np.array(column, np.float32) for tag, column in values.items()}
    return Readings(times, columns, Sampling(step=step.to_pytimedelta()))


@cache
def plant(seed=1, days=300, step="1h"):
    frame, log, _ = simulate(seed, days, step)
    readings = readings_of(dict(frame.drop(columns="Timestamp")), step, frame["Timestamp"][0])
    failures = [
        Failure(mode=mode, start=start.to_pydatetime(), end=end.to_pydatetime())
        for mode, start, end, _ in log.itertuples(index=False)
    ]
    return readings, History(failures=failures)


def learn(readings, history, decisions=(), sisters=(), **settings):
    settings = Settings(**{"method": "published", **settings})
    prepared = preprocess("P-1", readings, history, settings)
    sisters = [Sister(sister.pump, method_of(settings).lend(sister)) for sister in sisters]
    clustering = steps.cluster(prepared, sisters, settings)
    review = steps.review(prepared, sisters, clustering, decisions, settings)
    training = steps.train(prepared, sisters, clustering, review, settings)
    return Learned(settings, START, prepared, clustering, review, training, health_model=None)


def day(number):
    return START + timedelta(days=number)


class Pump:
    """A small pump sampled every 30 minutes, whose six tags follow one load. Tests add faults."""

    TAGS = ("vibration", "axial", "bearing", "seal", "flow", "current")
    MODES = {"Bearing": ("vibration", "bearing"), "Leak": ("seal", "axial")}

    def __init__(self, days, seed=0, level=50.0):
        self._rng = np.random.default_rng(seed)
        self.days = np.arange(days * 48) / 48
        load = np.repeat(self._rng.uniform(-1, 1, days // 2 + 1), 96)[: len(self.days)]
        self.values = {
            tag: level + (2 + n) * load + self._rng.standard_normal(len(load))
            for n, tag in enumerate(self.TAGS)
        }
        self.failures = []

    def rows(self, first, last):
        return (first <= self.days) & (self.days < last)

    def shift(self, tags, first, last, size, grows=False):
        rows = self.rows(first, last)
        for tag in tags:
            self.values[tag][rows] += size * (np.linspace(0, 1, rows.sum()) if grows else 1)
        return self

    def stop(self, first, last):
        for column in self.values.values():
            column[self.rows(first, last)] *= 0.01
        return self

    def fail(self, mode, *days, shows=10, stops=True):
        for at in days:
            self.shift(self.MODES[mode], at - shows, at, 8, grows=True).stop(at, at + stops)
            self.failures.append(Failure(mode=mode, start=day(at), end=day(at + stops)))
        return self

    def readings(self, until=np.inf):
        rows = self.rows(0, until)
        return readings_of({tag: column[rows] for tag, column in self.values.items()}, "30min")

    def history(self, until=10_000, **more):
        known = sorted((f for f in self.failures if f.start < day(until)), key=lambda f: f.start)
        return History(failures=known, **more)

    def learn(self, until=10_000, history=None, **options):
        history = history or self.history(until)
        return learn(self.readings(until), history, method="default", **options)

    def diagnose(self, learned):
        return diagnosing.diagnose(learned, self.readings(), learned.prepared.history)

    def new_alarms(self, learned):
        return [a for a in self.diagnose(learned).alarms if a.end > learned.prepared.period.end]


def worn_pump(days=400):
    """Three failures of each mode in its first 330 days."""
    return Pump(days).fail("Bearing", 60, 160, 260).fail("Leak", 110, 210, 310)


@cache
def worn_model():
    return worn_pump().learn(until=330)
