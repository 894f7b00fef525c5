"""How far two accounts of the same time agree."""

from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.quality.tag_grades import jitter_of
from pumpdiag.domain.inputs.readings import Floats, Readings

_SAMPLES_IN_A_MEAN = 6
"""Means are compared, as another sampling or compression of one signal differs in each sample."""
_FEWEST_MEANS = 4
_DIFFERING_SHARE = 1 / 3


@dataclass(frozen=True)
class Comparison:
    shared: tuple[str, ...]
    """The varying tags that both hold, for long enough to compare."""
    contradicted: tuple[str, ...]
    changed: int
    """How many readings of the same tag and time differ at all."""


def compare(stored: Readings, new: Readings) -> Comparison:
    length = np.timedelta64(_SAMPLES_IN_A_MEAN * max(stored.sampling.step, new.sampling.step), "ns")
    _, was_rows, new_rows = np.intersect1d(stored.times, new.times, True, return_indices=True)
    shared, contradicted, changed = [], [], 0
    for tag in (tag for tag in new.tags if tag in stored.values):
        was, now = stored.values[tag], new.values[tag]
        apart = np.abs(was[was_rows] - now[new_rows]) > 1e-4 * np.abs(was[was_rows])
        changed += int(apart.sum())
        (was_at, was_means), (new_at, new_means) = (_means(r, tag, length) for r in (stored, new))
        _, one, other = np.intersect1d(was_at, new_at, True, return_indices=True)
        was_means, new_means = was_means[one], new_means[other]
        if len(one) < _FEWEST_MEANS or not np.ptp([was_means, new_means]):
            continue
        low, usual, high = np.quantile(was_means, [0.25, 0.5, 0.75])
        jitter = max(jitter_of(np.diff(values[np.isfinite(values)])) for values in (was, now))
        tolerance = max((high - low) / 4, 1.5 * jitter, 0.002 * abs(usual))
        shared.append(tag)
        if np.mean(np.abs(new_means - was_means) > tolerance) > _DIFFERING_SHARE:
            contradicted.append(tag)
    return Comparison(tuple(shared), tuple(contradicted), changed)


def _means(readings: Readings, tag: str, length: np.timedelta64) -> tuple[np.ndarray, Floats]:
    good = np.isfinite(readings.values[tag])
    slots = readings.times[good].view(np.int64) // length.astype(np.int64)
    slots, places, counts = np.unique(slots, return_inverse=True, return_counts=True)
    return slots, np.bincount(places, readings.values[tag][good], len(slots)) / counts
