"""Readings less what is expected of them, in healthy spreads: of windows, and of their slices."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.methods.default.model import Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.preparation.response import in_own_units, predict, transformed
from pumpdiag.analysis.robust import held, median
from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.prepared import Windows

_LARGEST = 1e4


class Residuals(NamedTuple):
    levels: Floats
    """The least that they can be, after what unfamiliar or missing conditions could explain."""
    lowest: Floats
    highest: Floats
    expected: Floats
    """In the tags' own units."""


def residuals(reference: Reference, readings: Floats, times: Times) -> Residuals:
    *found, predicted = _with_predicted(reference, readings, times)
    return Residuals._make([*found, in_own_units(reference.response, predicted, readings)])


def _with_predicted(reference: Reference, readings: Floats, times: Times) -> tuple[Floats, ...]:
    response, spreads = reference.response, reference.spreads
    predicted, extrapolated, outside = predict(response, readings)
    predicted += reference.levels_at(times)
    values = transformed(response, readings)
    # A response may level off beyond the range seen, so carrying it on must add no departure.
    # But it may be a fault that took a proxy there, and then that departure is what shows it.
    if not response.proxies:
        rows = np.flatnonzero(outside.any(axis=1))
        bounds = np.fmin(extrapolated[rows], 0), np.fmax(extrapolated[rows], 0)
        predicted[rows] -= np.nan_to_num(np.clip(predicted[rows] - values[rows], *bounds))
    misses = np.clip((values - predicted) / spreads, -_LARGEST, _LARGEST)
    # A response may appear only beyond the range seen. But no weather doubles a vibration.
    gentle = np.outer(response.surroundings, response.floors > 0)
    unseen = np.where(gentle, PARAMETERS.surroundings, 1) * response.effects.any(axis=0)
    forgiven = PARAMETERS.extrapolation * outside @ np.fmax(response.effects / spreads, unseen)
    lowest, highest = misses - forgiven, misses + forgiven
    return np.clip(0, lowest, highest), lowest, highest, predicted


def held_through_losses(reference: Reference, readings: Floats, found: Residuals) -> Floats:
    """The loss of a reading clears no symptom: it stays as near as the other readings allow."""
    blind = np.isnan(readings[:, reference.response.conditions]).any(axis=1, keepdims=True)
    before = np.nan_to_num(held(np.where(blind, np.nan, found.levels)))
    allowed = np.clip(before, found.lowest, found.highest)
    return np.nan_to_num(held(np.where(blind, allowed, found.levels)))


class Slices:
    """The parts of windows in which the pump ran, a row each, and their residuals."""

    def __init__(self, reference: Reference, windows: Windows) -> None:
        assert windows.slices is not None
        self._reference, self._shape = reference, windows.slices.shape
        self._places = np.nonzero(np.isfinite(windows.slices).any(axis=2))
        self.windows, self.readings = self._places[0], windows.slices[self._places]
        self._length = np.timedelta64(windows.length, "ns") // self._shape[1]
        starts, response = windows.starts[self.windows], reference.response
        self.ends = starts + self._length * (self._places[1] + 1)
        self.levels = _with_predicted(reference, self.readings, starts)[0]
        # A reading that stands still may have frozen, so it departs no further as conditions move.
        responds = response.effects.any(axis=0) & ~reference.unknown
        still = (np.diff(self.readings, axis=0, prepend=np.nan) == 0) & responds
        tags = still.any(axis=0)
        stuck, levels = still[:, tags], self.levels[:, tags]
        self.levels[:, tags] = np.where(stuck, held(np.where(stuck, np.nan, levels)), levels)
        lost = np.isnan(self.readings)
        lost |= lost[:, response.conditions].any(axis=1, keepdims=True)
        self._patchy = still | responds & lost

    def mend(self, levels: Floats) -> None:
        """A tag's mean over part of a window cannot be set against conditions over all of it."""
        patchy, rows = np.zeros(levels.shape, bool), np.nonzero(self._patchy)
        patchy[self.windows[rows[0]], rows[1]] = True
        table = np.full(self._shape, np.nan)
        table[self._places] = self.levels
        levels[patchy] = median(table.swapaxes(0, 1)[:, patchy])

    def medians(self, values: Floats, chosen: Mask) -> tuple[Indices, Floats]:
        """The windows that hold chosen slices, and the median of those in each."""
        windows, columns = np.unique(self.windows[chosen], return_inverse=True)
        table = np.full((self._shape[1], len(windows), self._shape[2]), np.nan)
        table[self._places[1][chosen], columns] = values[chosen]
        return windows, median(table)

    def gross(self, baselines: Floats, last: datetime, step: timedelta) -> Mask:
        """`baselines`, a row for each slice, count for the tags of unknown role."""
        misses, (rise, fall) = (
            self.levels - baselines * self._reference.unknown,
            self._reference.gross,
        )
        beyond = (misses > rise) | (misses < -fall)
        if np.timedelta64(step) >= self._length:  # One sample alone could be a spike.
            beyond[1:] &= beyond[:-1] & (np.diff(self.ends) <= 2 * self._length)[:, None]
        return beyond.any(axis=1) & (self.ends <= np.datetime64(last + step))
