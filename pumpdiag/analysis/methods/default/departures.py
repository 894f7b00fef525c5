"""How far each window lies from healthy running. No row depends on a later one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pumpdiag.analysis.methods.default.model import Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.preparation.response import in_own_units, predict, transformed
from pumpdiag.analysis.preparation.windows import finished_by
from pumpdiag.analysis.robust import held, median, moving_mean, moving_median
from pumpdiag.analysis.spans import Indices, Mask, latest, row_at
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import History

_LEAST_SLICES = 1 / 3
_LARGEST = 1e4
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
    """`last` is the time of the latest sample."""
    readings, times = windows.statistic("mean").astype(float), windows.ends
    rows = np.flatnonzero(judged(windows) & finished_by(windows, last, step))
    levels, aspects, expected = _aspects(reference, windows, readings, rows)
    baselines = _trailing(aspects, week_of(windows.length))
    found, found_at, values = _gross_slices(reference, windows, rows, baselines, last, step)
    if len(found):
        # Judged by its gross slices alone, a window shows their readings and not a diluted mean.
        times[found], readings[found] = found_at, values
        regular, rows = rows, np.union1d(rows, found)
        baselines = baselines[np.append(regular.searchsorted(rows), -1)]
        levels, aspects, expected = _aspects(reference, windows, readings, rows)
    # The loss of a reading clears no symptom.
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
        expected=expected,
        fixed=np.where(is_symptom, np.nan_to_num(held(levels)), aspects[:, : len(windows.tags)]),
        recent=aspects - baselines[:-1],
        week=week_of(windows.length),
        gross=np.isin(rows, found),
        after_stop=after_stop,
    )


def _aspects(
    reference: Reference, windows: Windows, readings: Floats, rows: Indices
) -> tuple[Floats, Floats, Floats]:
    """The rows' residuals with their gaps, departures per aspect, and expected readings."""
    levels, expected = residuals(reference, readings[rows], windows.starts[rows])
    usual, spread = reference.unsteadiness
    unsteadiness = np.nan_to_num((log_unsteadiness(windows)[rows] - usual) / spread)
    return (
        levels,
        np.hstack([filled_in_from_others(levels, reference.precision), unsteadiness]),
        expected,
    )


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


def residuals(reference: Reference, readings: Floats, times: Times) -> tuple[Floats, Floats]:
    """In spreads, less what unfamiliar conditions could explain; and the expected readings."""
    response, spreads = reference.response, reference.spreads
    predicted, outside = predict(response, readings)
    predicted += reference.levels_at(times)
    misses = transformed(response, readings) - predicted
    responds = response.effects.any(axis=0)
    forgiven = PARAMETERS.extrapolation * outside @ np.fmax(response.effects, spreads * responds)
    sizes = np.clip((np.abs(misses) - forgiven) / spreads, 0, _LARGEST)
    return np.copysign(sizes, misses), in_own_units(response, predicted, readings)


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


def _gross_slices(
    reference: Reference,
    windows: Windows,
    rows: Indices,
    baselines: Floats,
    last: datetime,
    step: timedelta,
) -> tuple[Indices, Times, Floats]:
    """The windows that hold gross slices, the end of the first in each, and their mean."""
    assert windows.slices is not None
    count, per_window, tags = windows.slices.shape
    if np.isinf(reference.gross).all():
        return rows[:0], windows.starts[:0], np.empty((0, tags))
    slices, owners = windows.slices.reshape(-1, tags), np.arange(count).repeat(per_window)
    length = np.timedelta64(windows.length, "ns") // per_window
    ends = (windows.starts[:, None] + length * np.arange(1, per_window + 1)).ravel()
    places = np.flatnonzero(np.isfinite(slices).any(axis=1) & (ends <= np.datetime64(last + step)))
    misses = residuals(reference, slices[places], windows.starts[owners[places]])[0]
    misses -= (baselines[:, :tags] * reference.unknown)[rows.searchsorted(owners[places])]
    rise, fall = reference.gross
    beyond = (misses > rise) | (misses < -fall)
    if np.timedelta64(step) >= length:  # One sample alone could be a spike.
        beyond[1:] &= beyond[:-1] & (np.diff(ends[places]) <= 2 * length)[:, None]
    places = places[beyond.any(axis=1)]
    found, firsts = np.unique(owners[places], return_index=True)
    values = [median(slices[own]) for own in np.split(places, firsts[1:]) if len(own)]
    return found, ends[places[firsts]], np.array(values).reshape(len(found), tags)
