"""K-means for a range of k, and the mean silhouette of each (equations 4 and 5)."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from pumpdiag.analysis.patterns.inference import squared_distances
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.progress import Progress, silent

_SEARCH_TOLERANCE = 1e-2
_SILHOUETTE_ROWS = 256


def sweep(
    features: Floats, ks: Sequence[int], seed: int, progress: Progress = silent
) -> dict[int, Floats]:
    """The centres for each k, ascending: the best of two fresh starts and the last k's, grown."""
    # The first k seeds of a k-means++ draw are themselves such a draw, so one serves every k.
    draws = [_seeds(features, max(ks), seed + n) for n in range(4)]
    rng = np.random.default_rng(seed)
    found: dict[int, Floats] = {}
    for done, k in enumerate(ks):
        progress(done / len(ks), f"Trying {k} patterns")
        starts = [seeds[:k] for seeds in draws]
        if k - 1 in found:
            starts = [*starts[k % 2 :: 2], _grown(features, found[k - 1], rng)]
        fits = (_fit(features, start, _SEARCH_TOLERANCE) for start in starts)
        found[k] = min(fits, key=lambda fit: fit.inertia_).cluster_centers_
    return found


def fit_once(features: Floats, k: int, seed: int) -> Floats:
    """One rough start, for the folds of a back-test."""
    start = _seeds(features, min(k, len(features)), seed)
    return _fit(features, start, _SEARCH_TOLERANCE).cluster_centers_


def settle(features: Floats, centres: Floats) -> Floats:
    """Carry on until no window changes its pattern."""
    return _fit(features, centres, tolerance=0).cluster_centers_


def mean_silhouettes(features: Floats, labellings: Sequence[Indices]) -> list[float]:
    """One pass over the distances between windows serves every labelling."""
    groups = [np.unique(labels, return_inverse=True)[1] for labels in labellings]
    members = np.hstack([np.eye(group.max() + 1, dtype=np.float32)[group] for group in groups])
    totals = np.empty_like(members)
    for first in range(0, len(features), _SILHOUETTE_ROWS):
        rows = slice(first, first + _SILHOUETTE_ROWS)
        distances = squared_distances(features[rows], features)
        np.fill_diagonal(distances[:, first:], 0)
        totals[rows] = np.sqrt(distances, out=distances) @ members
    edges = np.cumsum([group.max() + 1 for group in groups])[:-1]
    return list(map(_mean_silhouette, np.hsplit(totals, edges), groups))


def _mean_silhouette(totals: Floats, groups: Indices) -> float:
    """`totals` holds each window's summed distance to the members of each group."""
    rows, sizes = np.arange(len(groups)), np.bincount(groups)
    if len(sizes) < 2:
        return 0.0
    inside = totals[rows, groups] / np.maximum(sizes[groups] - 1, 1)
    to_groups = totals / sizes
    to_groups[rows, groups] = np.inf
    outside = to_groups.min(axis=1)
    widest = np.maximum(np.maximum(inside, outside), np.finfo(float).tiny)
    return float(np.mean((outside - inside) / widest * (sizes[groups] > 1)))


def _grown(features: Floats, centres: Floats, rng: np.random.Generator) -> Floats:
    """Add, of a few windows drawn far from the centres, the one that lowers the error most."""
    errors = squared_distances(features, centres).min(axis=1)
    draws = rng.random(16) * errors.sum(dtype=float)
    drawn = features[errors.cumsum(dtype=float).searchsorted(draws).clip(max=len(errors) - 1)]
    remaining = np.minimum(squared_distances(drawn, features), errors).sum(axis=1)
    return np.vstack([centres, drawn[remaining.argmin()]])


def _seeds(features: Floats, k: int, seed: int) -> Floats:
    from sklearn.cluster import kmeans_plusplus

    return kmeans_plusplus(features, k, random_state=seed)[0]


def _fit(features: Floats, start: Floats, tolerance: float) -> Any:
    from sklearn import config_context
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with (
        warnings.catch_warnings(),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        # It warns when repeated windows leave a centre unused; callers drop such centres.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(len(start), init=start, n_init=1, tol=tolerance).fit(features)
