"""How strongly each window points to a fault, and how strongly it must to raise an alarm."""

from datetime import timedelta
from statistics import NormalDist

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import Overrides
from pumpdiag.analysis.patterns.inference import chunks, squared_distances
from pumpdiag.analysis.spans import Indices, Mask, runs_of
from pumpdiag.domain.inputs.readings import Floats

YEAR = timedelta(days=365.25)
CLEARING_SCORE = 0.6
_CHANCES_PER_WINDOW = 2.0
_UNKNOWN_MARGIN = np.array([1.0, 1.15, 1.6])
"""Departures like no known mode need more: real readings stray further than normal ones."""
_MOST_RAISED = 3.0
"""Whatever the healthy history holds, a bar is never raised further than this."""


def shapes_of(values: Floats) -> Floats:
    """What is clustered: departures with their size compressed, so that their direction counts."""
    knee = np.float32(np.sqrt(values.shape[1]))
    sizes = np.maximum(np.linalg.norm(values, axis=1, keepdims=True), np.float32(1e-6))
    return values * (knee * np.arcsinh(sizes / knee) / sizes)


def departure_of(shape: Floats) -> Floats:
    """The departure that has this shape."""
    knee, size = np.sqrt(len(shape)), max(float(np.linalg.norm(shape)), 1e-6)
    return shape * knee * np.sinh(size / knee) / size


def directions_of(values: Floats) -> Floats:
    return values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), np.float32(1e-6))


def place_in_patterns(values: Floats, centres: Floats) -> tuple[Indices, Floats]:
    """Each window's nearest pattern, and its distance from that pattern's centre."""
    patterns, distances = np.empty(len(values), np.intp), np.empty(len(values))
    for rows in chunks(np.arange(len(values))):
        squares = squared_distances(shapes_of(values[rows]), centres)
        patterns[rows], distances[rows] = squares.argmin(axis=1) + 1, np.sqrt(squares.min(axis=1))
    return patterns, distances


def overridden(
    overrides: Overrides, patterns: Indices, distances: Floats
) -> dict[str | None, Mask]:
    """The windows that the engineer's word silences (None) or gives to a mode."""
    masks: dict[str | None, Mask] = {None: np.zeros(len(patterns), bool)}
    for pattern, mode in overrides.modes.items():
        within = (patterns == pattern) & (distances <= overrides.reach[pattern])
        masks[mode] = within | masks.get(mode, False)
    return masks


def evidence_in(values: Floats, filters: Floats) -> Floats:
    """Windows x three kinds: like a known mode, in any one tag, and across all tags."""
    like_a_mode = (values @ filters.T).max(axis=1, initial=0)
    across = np.sqrt(np.einsum("ij,ij->i", values, values))
    return np.column_stack([like_a_mode, np.abs(values).max(axis=1), across])


def scores_of(evidence: Floats, usual: Floats, bars: Floats) -> Floats:
    """0 for usual healthy running, and 1 at the level that raises an alarm."""
    return ((evidence - usual) / (bars - usual)).max(axis=1, initial=0)


def sustained(scores: Floats) -> Floats:
    """The lower of each window's score and the one before: one odd window raises nothing."""
    return np.minimum(scores, np.concatenate([np.zeros_like(scores[:1]), scores[:-1]]))


def bars_for(healthy: Floats, aspects: int, window: timedelta, per_year: float) -> Floats:
    """From the evidence in healthy windows: the bars that keep to so many false alarms a year.

    Each is the higher of what normal scatter calls for and what the history shows.
    """
    chance = min(per_year * (window / YEAR) / _CHANCES_PER_WINDOW, 0.1)
    sigmas = -_UNKNOWN_MARGIN * [NormalDist().inv_cdf(chance / n) for n in (1, 2 * aspects, 1)]
    low, usual, high = np.quantile(healthy[:, 2], [0.16, 0.5, 0.84])
    across = max(usual, np.sqrt(aspects)) + sigmas[2] * max((high - low) / 2, np.sqrt(0.5))
    normal = np.array([sigmas[0], sigmas[1], across])
    allowed = int(per_year * len(healthy) * (window / YEAR))
    seen = [_peak(*pair, allowed) for pair in zip(sustained(healthy).T, normal, strict=True)]
    bars = np.clip(1.02 * np.array(seen), normal, _MOST_RAISED * normal)
    return np.maximum(bars, 1.2 * np.median(healthy, axis=0))


def _peak(evidence: Floats, bar: float, allowed: int) -> float:
    """The highest peak that would be one false alarm too many."""
    peaks = sorted(evidence[first:after].max() for first, after in runs_of(evidence > 0.8 * bar))
    return float(peaks[-allowed - 1]) if len(peaks) > allowed else 0.0
