"""Which running counts as healthy, and what each tag reads then."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.failure_stops import logged_end
from pumpdiag.analysis.spans import Mask, rows_within
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.baseline import Baseline
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Settings
from pumpdiag.system.threads import for_each_tag

LONGEST_RUN_UP = timedelta(days=21)
LARGEST_READING = 1e15
"""Some historians write 3.4e38 for a bad sample."""
_MOST_SAMPLES = 100_000
_WILD = 8.0
"""Samples this many 10-to-90 % ranges from the median are spikes, not spread."""


def longest_run_up(times: Times, history: History, settings: Settings) -> timedelta:
    """How long before a failure its signs may show: at most a third of a typical run."""
    if settings.run_up:
        return settings.run_up
    span = timedelta(seconds=float((times[-1] - times[0]) / np.timedelta64(1, "s")))
    starts = np.array([failure.start for failure in history.failures], "datetime64[ns]")
    failures = int(np.count_nonzero((starts >= times[0]) & (starts <= times[-1])))
    return min(LONGEST_RUN_UP, span / (failures + 1) / 3)


def set_aside(history: History) -> list[tuple[datetime, datetime]]:
    """The spans that the engineer's word keeps out of healthy running."""
    marks = [(mark.start, mark.end) for mark in history.marks if mark.kind != "note"]
    return marks + [(v.start, v.end) for v in history.verdicts if v.verdict != "false"]


def healthy_rows(times: Times, running: Mask, history: History, run_up: timedelta) -> Mask:
    """Running time outside failures, their run-ups and what the engineer set aside.

    Where run-ups would leave under a tenth of that time, they are shortened until they do not.
    """
    usable = running & ~rows_within(times, set_aside(history))
    usable &= ~rows_within(times, ((f.start, logged_end(f)) for f in history.failures))
    for shortening in (1, 2, 4, 8):
        run_ups = ((f.start - run_up / shortening, f.start) for f in history.failures)
        healthy = usable & ~rows_within(times, run_ups)
        if healthy.sum() >= usable.sum() / 10:
            return healthy
    return usable


def learn_baseline(
    readings: Readings, tags: Sequence[str], healthy: Mask, run_up: timedelta
) -> Baseline:
    """A tag with no healthy sample gets the level NaN."""
    rows = np.flatnonzero(healthy)
    rows = rows[:: len(rows) // _MOST_SAMPLES + 1]
    by_tag = for_each_tag(lambda t: level_and_spread(readings.values[t][rows]), tags, len(healthy))
    usual = np.array([by_tag[tag] for tag in tags]).reshape(-1, 2)
    return Baseline(tags=tuple(tags), levels=usual[:, 0], spreads=usual[:, 1], run_up=run_up)


def level_and_spread(samples: Floats) -> tuple[float, float]:
    samples = samples[np.abs(samples) < LARGEST_READING].astype(np.float64)
    if not len(samples):
        return np.nan, 1.0
    low, level, high = np.quantile(samples, [0.1, 0.5, 0.9])
    if high > low:
        samples = samples[np.abs(samples - level) <= _WILD * (high - low)]
    return float(level), max(float(samples.std()), 1e-6 * abs(float(level)), 1e-12)
