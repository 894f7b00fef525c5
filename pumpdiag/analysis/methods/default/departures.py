"""How far each window lies from healthy running. No row depends on a later one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pumpdiag.analysis.methods.default.model import Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.residuals import (
    Residuals,
    Slices,
    held_through_losses,
    residuals,
)
from pumpdiag.analysis.preparation.windows import finished_by
from pumpdiag.analysis.robust import median, moving_mean, moving_median
from pumpdiag.analysis.spans import Indices, Mask, latest, row_at
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import History

_LEAST_SLICES = 1 / 3
_WINDOWS_IN_A_WEEK = 28


@dataclass(frozen=True)
class Departures:
    """A row per window that could be judged."""

    rows: Indices
    """Their places among all windows."""
    times: Times
    """When each could first be judged: its end, or that of its first gross slice."""
    readings: Floats
    expected: Floats
    fixed: Floats
    """The residual from the reference, in spreads."""
    recent: Floats
    """Per aspect, from the trailing baseline, so that a change of regime stops counting."""
    gross: Mask
    after_stop: Mask
    week: int
    latest: Floats
    """Per tag, the median residual of the last three slices, of an unfinished window too."""

    @cached_property
    def since(self) -> Indices:
        """For each row, the first since the last stop. A repair may lie behind it."""
        return np.maximum(latest(self.after_stop), 0).astype(np.intp)

    @cached_property
    def averaged(self) -> Floats:
        """Scales x rows x aspects, of `recent`."""
        return np.array([moving_mean(self.recent, n, self.since) for n in PARAMETERS.scales])

    @cached_property
    def lasting(self) -> Floats:
        """Scales x rows x tags: what has lasted of `fixed`."""
        return np.array([lasted(self.fixed, n, self.since) for n in PARAMETERS.scales])

    @cached_property
    def heading(self) -> Floats:
        return carried_on(self.lasting)


def carried_on(medians: Floats) -> Floats:
    """Scales x rows x any: along a steady trend. A step, as after an overhaul, is no trend."""
    slow, rows, lag = medians[-1], np.arange(medians.shape[1]), PARAMETERS.scales[-1]
    then, before = (slow[np.maximum(rows - back, 0)] for back in (lag, 2 * lag))
    # The lesser of the last two moves, if both went the same way.
    trend = np.clip(slow - then, np.minimum(then - before, 0), np.maximum(then - before, 0))
    return medians + PARAMETERS.look_ahead * trend


def lasted(values: Floats, length: int, since: Indices) -> Floats:
    """Only a logged mode can alarm on one window alone."""
    return moving_median(values, max(length, PARAMETERS.fewest_windows), since)


def judged(windows: Windows) -> Mask:
    """The windows with enough settled running for half of the tags."""
    assert windows.slices is not None
    covered = np.isfinite(windows.slices).mean(axis=1) >= _LEAST_SLICES
    return covered.mean(axis=1) >= 0.5


def depart(
    reference: Reference, windows: Windows, last: datetime, step: timedelta, history: History
) -> Departures:
    """`last` is the time of the latest sample. In a back-test, there are windows beyond it."""
    windows = windows.rows(slice(row_at(windows.starts, last + step)))
    readings, times = windows.statistic("mean").astype(float), windows.ends
    rows = np.flatnonzero(judged(windows) & finished_by(windows, last, step))
    slices, found = Slices(reference, windows), residuals(reference, readings, windows.starts)
    slices.mend(found.levels)
    aspects = _aspects(reference, windows, found.levels, rows)
    baselines, tags = _trailing(aspects, week_of(windows.length)), len(windows.tags)
    gross = slices.gross(baselines[rows.searchsorted(slices.windows), :tags], last, step)
    sudden, shown = slices.medians(slices.readings, gross)
    if len(sudden):
        # Judged by its gross slices alone, a window shows their readings and not a diluted mean.
        times[sudden] = slices.ends[gross][slices.windows[gross].searchsorted(sudden)]
        readings[sudden] = shown
        for whole, part in zip(
            found, residuals(reference, shown, windows.starts[sudden]), strict=True
        ):
            whole[sudden] = part
        regular, rows = rows, np.union1d(rows, sudden)
        baselines = baselines[np.append(regular.searchsorted(rows), -1)]
        aspects = _aspects(reference, windows, found.levels, rows)
    found = Residuals(*(whole[rows] for whole in found))
    symptoms = held_through_losses(reference, readings[rows], found)
    is_symptom = np.isfinite(reference.least).any(axis=0)
    pauses = np.diff(windows.starts[rows], prepend=windows.starts[:1])
    after_stop = pauses > np.timedelta64(reference.routine_pause)
    # The log tells of repairs that the readings are too sparse, or too few in kind, to show.
    for end in filter(None, [*(f.end for f in history.failures), *history.rebuilds]):
        after_stop[row_at(windows.starts[rows], end) :][:1] = True
    return Departures(
        rows=rows,
        times=times[rows],
        readings=readings[rows],
        expected=found.expected,
        fixed=np.where(is_symptom, symptoms, aspects[:, :tags]),
        recent=aspects - baselines[:-1],
        week=week_of(windows.length),
        latest=median(slices.levels[-3:]),
        gross=np.isin(rows, sudden),
        after_stop=after_stop,
    )


def _aspects(reference: Reference, windows: Windows, levels: Floats, rows: Indices) -> Floats:
    usual, spread = reference.unsteadiness
    unsteadiness = np.nan_to_num((log_unsteadiness(windows)[rows] - usual) / spread)
    return np.hstack([filled_in_from_others(levels[rows], reference.precision), unsteadiness])


def filled_in_from_others(levels: Floats, precision: Floats) -> Floats:
    """A missing residual gets what the others imply, or the load would show as a departure."""
    missing, filled = np.isnan(levels), np.nan_to_num(levels)
    gapped = np.flatnonzero(missing.any(axis=1))
    kinds = np.unique(np.packbits(missing[gapped], axis=1), axis=0, return_inverse=True)[1].ravel()
    for kind in np.unique(kinds):
        rows = gapped[kinds == kind]
        lost = missing[rows[0]]
        pull = precision[lost] @ filled[rows].T
        filled[np.ix_(rows, lost)] = -np.linalg.solve(precision[np.ix_(lost, lost)], pull).T
    return filled


def log_unsteadiness(windows: Windows) -> Floats:
    assert windows.unsteadiness is not None
    return np.log(np.where(windows.unsteadiness > 0, windows.unsteadiness, np.nan), dtype=float)


def _trailing(fixed: Floats, week: int) -> Floats:
    """A row for each row, and one for the next to come.

    It averages the most typical weeks. A median of each tag alone would upset their relations.
    """
    weeks, whole = PARAMETERS.trailing_weeks, len(fixed) // week
    weekly = fixed[: whole * week].reshape(whole, week, fixed.shape[1]).mean(axis=1)
    # Before there are enough weeks, the reference stands in for them.
    padded = np.vstack([np.zeros((weeks + 1, fixed.shape[1])), weekly])
    spans = sliding_window_view(padded, weeks, axis=0)
    oddness = np.linalg.norm(spans - np.median(spans, axis=2, keepdims=True), axis=1)
    typical = oddness.argsort(axis=1, kind="stable")[:, None, : weeks // 2 + 1]
    baselines = np.take_along_axis(spans, typical, axis=2).mean(axis=2)
    return baselines[np.arange(len(fixed) + 1) // week]


def week_of(window: timedelta) -> int:
    """In windows. Short windows mean a short history, whose weeks are shorter too."""
    return int(np.clip(timedelta(weeks=1) / window, 1, _WINDOWS_IN_A_WEEK))
