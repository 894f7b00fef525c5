"""Load, season and the like, read from the way in which tags move together."""

import numpy as np

from pumpdiag.analysis.methods.default.departures import Conditions
from pumpdiag.analysis.patterns.inference import chunks
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats

_MOST_CONDITIONS = 6
_LEAST_STRENGTH = 5.0
"""A condition moves the tags this many times as much as chance would, in variance."""
_WINDOWS_PER_TERM = 20
_FAR_OUTSIDE = 8.0


def learn_conditions(levels: Floats) -> Conditions:
    """Factor analysis of healthy windows x tags, which may hold NaN."""
    windows, tags = levels.shape
    present = np.isfinite(levels)
    counts = np.maximum(present.sum(axis=0), 1)
    centres = np.nansum(levels, axis=0) / counts
    centred = np.where(present, levels - centres, 0)
    spreads = np.sqrt(np.sum(centred**2, axis=0) / counts)
    spreads[spreads == 0] = 1
    correlation = _correlation(centred / spreads, present)
    own = 1 / np.diag(np.linalg.inv(correlation + (1e-3 + tags / windows / 2) * np.eye(tags)))
    strengths, axes = np.linalg.eigh(correlation / np.sqrt(np.outer(own, own)))
    strong = np.count_nonzero(strengths > _LEAST_STRENGTH * (1 + np.sqrt(tags / windows)) ** 2)
    count = min(int(strong), _MOST_CONDITIONS, (tags - 1) // 2, windows // _WINDOWS_PER_TERM)
    kept = slice(tags - count, tags)
    unbounded = Conditions(
        centres=centres,
        scales=spreads * np.sqrt(own),
        loadings=axes[:, kept] * np.sqrt(strengths[kept] - 1),
        low=np.full(count, -np.inf),
        high=np.full(count, np.inf),
        curved=windows >= _WINDOWS_PER_TERM * (count + 1) * (count + 2),
    )
    seen = conditions_in(unbounded, levels)
    return unbounded.replace(low=seen.min(axis=0), high=seen.max(axis=0))


def conditions_in(
    conditions: Conditions,
    levels: Floats,
    trust: Floats | float = 1.0,
    likely: Floats | float = 0.0,
) -> Floats:
    """Windows x conditions. Where tags are missing or have little `trust`, `likely` fills in."""
    loadings = conditions.loadings
    tags, count = loadings.shape
    products = (loadings[:, :, None] * loadings[:, None, :]).reshape(tags, count * count)
    trust, found = np.broadcast_to(trust, levels.shape), np.zeros((len(levels), count)) + likely
    for rows in chunks(np.arange(len(levels))):
        scaled = (levels[rows] - conditions.centres) / conditions.scales
        missing = np.isnan(scaled)
        weights, scaled[missing] = trust[rows] * ~missing, 0
        precision = (weights @ products).reshape(len(rows), count, count) + np.eye(count)
        pull = (scaled * weights) @ loadings + found[rows]
        found[rows] = np.linalg.solve(precision, pull[:, :, None])[:, :, 0]
    return found


def terms_of(conditions: Conditions, found: Floats) -> Floats:
    """What responses are fitted on.

    Straight lines carry on for one more range beyond the conditions seen, and curves not at all.
    What goes further is left unexplained, or a fault that looks like load would never show.
    """
    low, high = conditions.low, conditions.high
    terms = [np.ones((len(found), 1)), found.clip(2 * low - high, 2 * high - low)]
    if conditions.curved:
        seen = found.clip(low, high)
        one, other = np.triu_indices(found.shape[1])
        terms.append(seen[:, one] * seen[:, other])
    return np.hstack(terms)


def beyond_seen(conditions: Conditions, found: Floats) -> Mask:
    margin = 0.15 * (conditions.high - conditions.low)
    return np.any((found < conditions.low - margin) | (found > conditions.high + margin), axis=1)


def outlying(found: Floats, among: Mask) -> Mask:
    """The windows whose conditions lie far outside those of the central three quarters."""
    central, distances = among, np.zeros(len(found))
    for _ in range(4 if found.shape[1] else 0):
        apart = found - found[central].mean(axis=0)
        scatter = apart[central].T @ apart[central] / central.sum() + 1e-3 * np.eye(found.shape[1])
        distances = np.sqrt(np.sum(apart @ np.linalg.inv(scatter) * apart, axis=1))
        central = among & (distances <= np.quantile(distances[among], 0.75))
    return distances > _FAR_OUTSIDE


def _correlation(scores: Floats, present: Mask) -> Floats:
    """From complete windows where there are enough: zeros in gaps would pass for noise."""
    whole = present[:, present.any(axis=0)].all(axis=1)
    if whole.mean() >= 0.3:
        scores = scores[whole]
    correlation = scores.T @ scores / len(scores)
    np.fill_diagonal(correlation, np.where(np.diag(correlation) > 0, np.diag(correlation), 1))
    return correlation
