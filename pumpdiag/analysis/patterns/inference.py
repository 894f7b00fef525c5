"""Applying what was learned. It needs numpy alone, so that a diagnosis starts quickly."""

from collections.abc import Iterator

import numpy as np

from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector, Kernel

_CHUNK_ROWS = 4096


def chunks(rows: Indices) -> Iterator[Indices]:
    """Pieces small enough that their features and kernels take little memory."""
    return (rows[first : first + _CHUNK_ROWS] for first in range(0, len(rows), _CHUNK_ROWS))


def squared_distances(points: Floats, others: Floats) -> Floats:
    distances = (-2 * points) @ others.T
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    distances += np.einsum("ij,ij->i", others, others)
    return np.maximum(distances, 0, out=distances)


def nearest_patterns(features: Floats, centres: Floats) -> Indices:
    return squared_distances(features, centres).argmin(axis=1) + 1


def similarities(features: Floats, kernel: Kernel) -> Floats:
    exponents = squared_distances(features, kernel.support)
    exponents *= -kernel.gamma
    # Below this, float32 results are subnormal, and arithmetic on those is many times slower.
    np.maximum(exponents, -60, out=exponents)
    return np.exp(exponents, out=exponents)


def detector_scores(detector: Detector, features: Floats) -> Floats:
    signal = similarities(features, detector.kernel) if detector.kernel else features
    *hidden, last = detector.layers
    for layer in hidden:
        signal = np.maximum(signal @ layer.weights + layer.bias, 0)
    return (signal @ last.weights + last.bias)[:, 0]


def strongest_states(scores: Floats) -> Indices:
    """From windows x modes, each window's state: 0 for normal, or its mode's place from 1."""
    return np.pad(scores, ((0, 0), (1, 0))).argmax(axis=1)


def tally(labels: Indices, k: int) -> Indices:
    """The windows in each of k patterns."""
    return np.bincount(labels, minlength=k + 1)[1:]
