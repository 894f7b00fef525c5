"""Simulated pumps as analysis takes them, and the wizard's steps in one call."""

from datetime import datetime
from functools import cache

import numpy as np
import pandas as pd

from pumpdiag.analysis import pipeline
from pumpdiag.domain.history import Failure, History
from pumpdiag.domain.readings import Readings, Sampling
from pumpdiag.domain.results import Learned
from pumpdiag.domain.settings import Settings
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


def learn(readings, history, decisions=(), **settings):
    settings = Settings(**{"method": "published", **settings})
    prepared = pipeline.preprocess("P-1", readings, history, settings)
    clustering = pipeline.cluster(prepared, (), settings)
    review = pipeline.review(prepared, (), clustering, decisions, settings)
    training = pipeline.train(prepared, (), clustering, review, settings)
    return Learned(settings, START, prepared, clustering, review, training, health_model=None)
