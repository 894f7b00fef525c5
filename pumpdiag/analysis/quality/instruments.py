"""What a working instrument reads, what a frozen or spiking one does, and settling after starts."""

from datetime import timedelta

import numpy as np

from pumpdiag.analysis.preparation.baseline import LARGEST_READING
from pumpdiag.analysis.spans import Indices, Mask, rows_after_gaps, runs_of
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.baseline import Baseline
from pumpdiag.domain.learning.instruments import Screen, TagLimits
from pumpdiag.system.threads import for_each_tag

_STRETCHES, _STRETCH_ROWS = 40, 1000
_USUAL_SETTLING = np.timedelta64(6, "h")
_MOST_STARTS = 40
_LEAST_FROZEN_SAMPLES = 6
FEWEST_REPEATS = 4
_CACHED_ROWS = 32_768
"""Few enough to stay in the processor's cache from one sum to the next."""


def learn_screen(readings: Readings, baseline: Baseline, running: Mask, healthy: Mask) -> Screen:
    step = readings.sampling.step
    rows = sample_stretches(healthy if healthy.any() else np.ones_like(healthy))

    def limits_of(tag: str) -> TagLimits:
        at = baseline.tags.index(tag)
        level, spread = float(baseline.levels[at]), float(baseline.spreads[at])
        return learn_limits(readings.values[tag][rows], level, spread, step)

    limits = for_each_tag(limits_of, baseline.tags, len(healthy))
    for tag in limits.keys() & readings.slow.keys():  # A held value stands still, then jumps.
        limits[tag] = limits[tag].replace(jump=np.inf, spike=np.inf, frozen_after=timedelta(0))
    runs = unbroken_runs(running, rows_after_gaps(readings.times, step))
    return Screen(limits=limits, settling=_settling(readings, baseline, runs))


def unbroken_runs(running: Mask, breaks: Indices) -> Indices:
    """The first row, and the row after the last, of each stretch of running with no gap."""
    inner = breaks[running[breaks] & running[breaks - 1]]
    return np.sort(np.concatenate([runs_of(running).ravel(), inner, inner])).reshape(-1, 2)


def sample_stretches(chosen: Mask) -> Indices:
    """Rows from all over the history, in stretches, so that neighbours stay neighbours."""
    rows = np.flatnonzero(chosen)
    if len(rows) <= _STRETCHES * _STRETCH_ROWS:
        return rows
    firsts = np.linspace(0, len(rows) - _STRETCH_ROWS, _STRETCHES).astype(np.intp)
    return rows[(firsts[:, None] + np.arange(_STRETCH_ROWS)).ravel()]


def learn_limits(samples: Floats, level: float, spread: float, step: timedelta) -> TagLimits:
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
    # Spikes so frequent that they fill the top hundredth are still not the tag's habit.
    large = float(np.min(np.quantile(moves, [0.9, 0.99]) * [30, 1]))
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
        filled_in=float(filled_in(changes).mean()),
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


def frozen_runs(times: Times, changes: Floats, limits: TagLimits) -> tuple[Indices, Indices]:
    """The runs of one value that outlast the tag's habit, and the row at which each first does.

    `changes` holds each sample's distance from the one before.
    """
    # Rounded readings repeat briefly all the time, so short runs are dropped before any is listed.
    lasting = changes == 0 if limits.frozen_after else np.zeros(0, bool)
    for _ in range(FEWEST_REPEATS - 2):
        lasting = lasting[:-1] & lasting[1:]
    runs = runs_of(lasting) + np.array([-1, FEWEST_REPEATS - 2])
    due = times[runs[:, 0]] + np.timedelta64(limits.frozen_after)
    outlast = times[runs[:, 1] - 1] >= due
    known = np.maximum(times.searchsorted(due[outlast]), runs[outlast, 0] + FEWEST_REPEATS - 1)
    return runs[outlast], known


def jumps_and_spikes(column: Floats, changes: Floats, limits: TagLimits) -> tuple[Indices, Indices]:
    """The rows that jump out of calm readings, and those of them that come straight back."""
    jumps = np.flatnonzero(changes > limits.jump)
    jumps = jumps[~(changes[jumps - 1] > limits.jump)]
    inner = jumps[jumps < len(column) - 1]
    came_back = np.abs(column[inner + 1] - column[inner - 1]) < changes[inner] / 3
    return jumps, inner[came_back & (changes[inner] > limits.spike)]


def changes_in(column: Floats, breaks: Indices | Mask, out: Floats | None = None) -> Floats:
    """How far each sample lies from the one before; NaN at the rows in `breaks`."""
    changes = np.empty_like(column) if out is None else out
    np.subtract(column[1:], column[:-1], out=changes[1:])
    changes[:1] = changes[breaks] = np.nan
    return np.abs(changes, out=changes)


def filled_in(changes: Floats) -> Mask:
    """The samples that repeat the last value or the last change, as compression leaves them."""
    filled = changes == 0
    for first in range(0, len(changes), _CACHED_ROWS):
        now = changes[first : first + _CACHED_ROWS]
        before = np.append(changes[first - 1], now[:-1])
        filled[first : first + len(now)] |= np.abs(now - before) < 0.02 * before
    return filled
