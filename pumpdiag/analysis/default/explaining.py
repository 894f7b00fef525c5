"""What a healthy pump would have read, and the tags that drive an alarm."""

from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.default.conditions import beyond_seen, conditions_in, terms_of
from pumpdiag.analysis.default.expectation import aspects_of
from pumpdiag.analysis.spans import latest
from pumpdiag.analysis.windows import Indices, Mask
from pumpdiag.domain.diagnosis import Driver
from pumpdiag.domain.expectation import Departures, Expectation
from pumpdiag.domain.prepared import Windows
from pumpdiag.domain.readings import Floats

_MOST_DRIVERS = 5
_DOUBT_FROM = 3.0
_REFITS = 4


@dataclass(frozen=True)
class Explained:
    """Judged windows x aspects, with unsteadiness as its logarithm."""

    expectation: Expectation
    tags: tuple[str, ...]
    actual: Floats
    expected: Floats
    unfamiliar: Mask
    """The windows whose conditions lie outside those of healthy training."""

    def drivers(self, rows: Indices) -> tuple[tuple[Driver, ...], bool]:
        """The tags that depart most in these windows, and whether one departs alone."""
        tags, floors = len(self.tags), self.expectation.floors
        present = np.isfinite(self.actual[rows])
        counts = np.maximum(present.sum(axis=0), 1)
        actual = np.nansum(self.actual[rows], axis=0) / counts
        expected = np.sum(self.expected[rows] * present, axis=0) / counts
        sizes = np.nan_to_num((actual - expected) / self.expectation.spreads)
        certain = sizes / np.maximum(self.expectation.noise, 1 / np.sqrt(counts))
        level, unsteadiness = np.abs(certain[:tags]), np.maximum(certain[tags:], 0)
        strength = np.hypot(level, unsteadiness)
        order = np.argsort(-strength, kind="stable")
        alone = strength[order[1:2]].sum() < max(
            strength[order[0]] / 4, min(4, strength[order[0]] * 0.6)
        )
        drivers: list[Driver] = []
        for tag in order[: 1 if alone else _MOST_DRIVERS]:
            if drivers and strength[tag] < strength[order[0]] / 4:
                break
            # A level is easier to check on the spot, so it is shown unless it says much less.
            steady = level[tag] >= unsteadiness[tag] / 2
            place = tag if steady else tag + tags
            pair = np.array([actual[place], expected[place]])
            pair = pair if steady else np.maximum(np.exp(pair) - floors[tag], 0)
            drivers.append(
                Driver(
                    tag=self.tags[tag],
                    actual=float(pair[0]),
                    expected=float(pair[1]),
                    departure=float(sizes[place]),
                    aspect="level" if steady else "unsteadiness",
                )
            )
        return tuple(drivers), bool(alone)


def explain(
    expectation: Expectation, windows: Windows, departures: Departures, shifts: Floats, calm: Mask
) -> Explained:
    """Where the pump is not `calm`, conditions are read from the tags that do not depart.

    Otherwise a fault in some tags would pass for load, and the sound ones would seem low.
    """
    tags, conditions = len(windows.tags), expectation.conditions
    actual = aspects_of(windows, departures.rows, expectation.usual_samples, expectation.floors)
    moved = np.nan_to_num(shifts * expectation.spreads)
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
    expected = terms_of(conditions, found) @ expectation.responses + moved
    return Explained(expectation, windows.tags, actual, expected, unfamiliar)


def sample_spreads(expectation: Expectation) -> Floats:
    """Per tag, the standard deviation of healthy samples around the expected level."""
    tags = len(expectation.floors)
    inside = np.nan_to_num(np.exp(expectation.responses[0, tags:]) - expectation.floors)
    return np.hypot(np.nan_to_num(expectation.spreads[:tags]), inside)
