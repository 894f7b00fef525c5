"""What a healthy pump would have read, and the tags that drive an alarm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.methods.default.conditions import beyond_seen, conditions_in, terms_of
from pumpdiag.analysis.methods.default.departures import Departures, Expectation
from pumpdiag.analysis.methods.default.expectation import aspects_of
from pumpdiag.analysis.patterns.inference import chunks
from pumpdiag.analysis.spans import Indices, Mask, latest
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.alarms import Driver

_MOST_DRIVERS = 5
_DOUBT_FROM = 2.5
_PLAIN, _SCATTER = 5.0, 3.0
_CALM_WINDOWS = 8
_REFITS = 4


@dataclass(frozen=True)
class Explained:
    """Judged windows x aspects, with unsteadiness as its logarithm."""

    expectation: Expectation
    tags: tuple[str, ...]
    actual: Floats
    expected: Floats
    last_calm: NDArray[np.int32]
    """For each window, the latest one that showed no fault; -1 if none."""
    unfamiliar: Mask
    """The windows whose conditions lie outside those of healthy training."""

    def drivers(self, rows: Indices) -> tuple[tuple[Driver, ...], bool]:
        """The tags that depart most in these windows, and whether one departs alone."""
        tags, present = len(self.tags), np.isfinite(self.actual[rows])
        counts = np.maximum(present.sum(axis=0), 1)
        actual = np.nansum(self.actual[rows], axis=0, dtype=float) / counts
        expected = np.sum(self.expected[rows] * present, axis=0) / counts
        sizes = np.nan_to_num((actual - expected) / self.expectation.spreads)
        level, unsteadiness = np.split(sizes / np.maximum(self.expectation.noise, counts**-0.5), 2)
        level, unsteadiness = self._believed(level, actual, rows[0]), unsteadiness.clip(min=0)
        strength = np.hypot(level, unsteadiness)
        order = np.argsort(-strength, kind="stable")
        first, second = strength[order[0]], strength[order[1:2]].sum()
        alone = bool(second < first / 4 or (first > _PLAIN and second < _SCATTER))
        shown = order[: 1 if alone else _MOST_DRIVERS]
        # A level is easier to check on the spot, so it is shown unless it says much less.
        places = shown + tags * (np.abs(level) < unsteadiness / 2)[shown]
        places = places[strength[shown] >= first / 4]
        return tuple(self._driver(p, actual[p], expected[p], sizes[p]) for p in places), alone

    def _believed(self, level: Floats, actual: Floats, row: int) -> Floats:
        """Where many tags rise, part of the rise passes for load, and the least risen seems low.

        So a tag that departs against the rest is believed only if it really moved that way.
        """
        if (calm := self.last_calm[row]) < 0:
            return level
        moved = actual[: len(level)] - self.actual[max(calm - _CALM_WINDOWS, 0), : len(level)]
        against = level * level[np.abs(level).argmax()] < 0
        return np.where(against & (level * moved < 0), 0, level)

    def _driver(self, place: int, actual: float, expected: float, size: float) -> Driver:
        unsteady, tag = divmod(place, len(self.tags))
        if unsteady:
            actual, expected = np.maximum(
                np.exp([actual, expected]) - self.expectation.floors[tag], 0
            )
        return Driver(
            tag=self.tags[tag],
            actual=float(actual),
            expected=float(expected),
            departure=float(size),
            aspect="unsteadiness" if unsteady else "level",
        )


def explain(
    expectation: Expectation, windows: Windows, departures: Departures, shifts: Floats, calm: Mask
) -> Explained:
    """Where the pump is not `calm`, conditions are read from the tags that do not depart.

    Otherwise a fault in some tags would pass for load, and the sound ones would seem low.
    """
    tags, conditions = len(windows.tags), expectation.conditions
    actual = aspects_of(windows, departures.rows, expectation.usual_samples, expectation.floors)
    moved = shifts * np.nan_to_num(expectation.spreads).astype(np.float32)
    levels = actual[:, :tags] - moved[:, :tags]
    found = conditions_in(conditions, levels)
    unfamiliar = beyond_seen(conditions, found)
    rows = np.flatnonzero(~calm)
    before = np.vstack([found, np.zeros(found.shape[1])])[latest(calm)[rows]]
    unsteadiness = np.nan_to_num(departures.values[rows, tags:]).clip(min=0)
    doubt = unsteadiness
    for _ in range(_REFITS):
        trust = 1 / (1 + (doubt / _DOUBT_FROM) ** 4)
        found[rows] = conditions_in(conditions, levels[rows], trust, before)
        errors = levels[rows] - terms_of(conditions, found[rows]) @ expectation.responses[:, :tags]
        doubt = np.hypot(np.nan_to_num(errors / expectation.spreads[:tags]), unsteadiness)
    unfamiliar[rows] &= beyond_seen(conditions, found[rows])
    expected = moved
    for part in chunks(np.arange(len(found))):
        expected[part] += terms_of(conditions, found[part]) @ expectation.responses
    return Explained(expectation, windows.tags, actual, expected, latest(calm), unfamiliar)


def sample_spreads(expectation: Expectation) -> Floats:
    """Per tag, the standard deviation of healthy samples around the expected level."""
    tags = len(expectation.floors)
    inside = np.nan_to_num(np.exp(expectation.responses[0, tags:]) - expectation.floors)
    return np.hypot(np.nan_to_num(expectation.spreads[:tags]), inside)
