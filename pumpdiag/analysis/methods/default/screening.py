"""Learning what a working instrument reads, and how long the pump takes to settle."""

from datetime import timedelta

import numpy as np

from pumpdiag.analysis.preparation.baseline import LARGEST_READING
from pumpdiag.analysis.preparation.windows import Indices, Mask
from pumpdiag.analysis.spans import runs_of
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.baseline import Baseline
from pumpdiag.domain.learning.instruments import Screen, TagLimits

_STRETCHES, _STRETCH_ROWS = 40, 1000
_USUAL_SETTLING = np.timedelta64(6, "h")
_MOST_STARTS = 40
_LEAST_FROZEN_SAMPLES = 6


def learn_screen(
    readings: Readings, baseline: Baseline, running: Mask, healthy: Mask, window: timedelta
) -> Screen:
    step = readings.sampling.step
    rows = _sample_stretches(healthy if healthy.any() else np.ones_like(healthy))
    limits = {
        tag: _limits(readings.values[tag][rows], float(level), float(spread), step)
        for tag, level, spread in zip(baseline.tags, baseline.levels, baseline.spreads, strict=True)
    }
    runs = unbroken_runs(readings.times, running, breaks_in(readings.times, step, window))
    return Screen(limits=limits, settling=_settling(readings, baseline, runs))


def longest_pause(step: timedelta, window: timedelta) -> timedelta:
    """Samples further apart than this have a gap between them, which could hide a stop."""
    return max(window, 3 * step)


def breaks_in(times: Times, step: timedelta, window: timedelta) -> Indices:
    """The rows that follow a gap."""
    return np.flatnonzero(np.diff(times) > np.timedelta64(longest_pause(step, window))) + 1


def unbroken_runs(times: Times, running: Mask, breaks: Indices) -> Indices:
    """The first row, and the row after the last, of each stretch of running with no gap."""
    inner = breaks[running[breaks] & running[breaks - 1]]
    return np.sort(np.concatenate([runs_of(running).ravel(), inner, inner])).reshape(-1, 2)


def _sample_stretches(chosen: Mask) -> Indices:
    """Rows from all over the history, in stretches, so that neighbours stay neighbours."""
    rows = np.flatnonzero(chosen)
    if len(rows) <= _STRETCHES * _STRETCH_ROWS:
        return rows
    firsts = np.linspace(0, len(rows) - _STRETCH_ROWS, _STRETCHES).astype(np.intp)
    return rows[(firsts[:, None] + np.arange(_STRETCH_ROWS)).ravel()]


def _limits(samples: Floats, level: float, spread: float, step: timedelta) -> TagLimits:
    samples = samples[np.abs(samples) < LARGEST_READING].astype(np.float64)
    if len(samples) < 2 or samples.min() == samples.max():
        # Nothing shows what this tag does when it moves, so any reading is believed.
        return TagLimits(
            low=-LARGEST_READING,
            high=LARGEST_READING,
            jump=np.inf,
            spike=np.inf,
            frozen_after=timedelta(0),
        )
    changes = np.abs(np.diff(samples))
    moves = changes[changes > 0]
    large = float(np.quantile(moves, 0.99))
    jump = max(8 * float(np.sqrt(np.mean(np.minimum(changes, large) ** 2))), 2 * large)
    repeats = np.diff(np.flatnonzero(changes), prepend=-1, append=len(changes))
    frozen = max(_LEAST_FROZEN_SAMPLES, 4 * float(np.quantile(repeats, 0.995)))
    reach = max(100 * spread, 20 * abs(level))
    never_negative = np.quantile(samples, 0.001) > 0 and level > 5 * spread
    return TagLimits(
        low=-max(level, 50 * spread) if never_negative else level - reach,
        high=level + reach,
        jump=jump,
        spike=max(jump, 4 * spread),
        frozen_after=step * frozen,
    )


def _settling(readings: Readings, baseline: Baseline, runs: Indices) -> timedelta:
    """At most a quarter of a typical run, or a pump that cycles would never be judged."""
    times = readings.times
    if not len(runs):
        return timedelta(0)
    longest = np.median(times[runs[:, 1] - 1] - times[runs[:, 0]]) / 4
    usual = min(_USUAL_SETTLING, (times[-1] - times[0]) / 200)
    # A temperature that is within one spread after some time is within a tenth after twice that.
    seen = (
        2 * _rows_to_settle(readings, baseline, runs[1:]) * np.timedelta64(readings.sampling.step)
    )
    settling: timedelta = min(max(usual, seen), longest).astype("timedelta64[us]").item()
    return settling


def _rows_to_settle(readings: Readings, baseline: Baseline, runs: Indices) -> int:
    """After a typical start, the rows until every tag is near where it stands much later."""
    if len(runs) < 3:
        return 0
    reach = max(int(np.median(runs[:, 1] - runs[:, 0])) // 8, 1)
    firsts = runs[runs[:, 1] - runs[:, 0] >= reach, 0][-_MOST_STARTS:]
    delays = np.unique(np.geomspace(1, reach, 24).astype(np.intp)) - 1
    slowest = 0
    for tag, spread in zip(baseline.tags, baseline.spreads, strict=True):
        course = np.nan_to_num(readings.values[tag][firsts[:, None] + delays])
        away = np.abs(np.median(course - course[:, -1:], axis=0)) > spread
        slowest = max(slowest, int(delays[away.argmin()]))
    return slowest
