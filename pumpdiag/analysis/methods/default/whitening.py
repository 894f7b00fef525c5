"""Departures as the method compares them: whitened, so that load and season count for little."""

import numpy as np

from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.domain.inputs.readings import Floats


def whitening_of(healthy: Floats, floors: Floats | float = 0) -> Floats:
    """The inverse square root of the second moments, shrunk the more the fewer the windows."""
    count, tags = healthy.shape
    moments = healthy.T @ healthy / max(count, 1)
    variances = np.maximum(np.diag(moments), 1e-3)
    shrinkage = PARAMETERS.shrinkage + tags / max(count, 1)
    values, vectors = np.linalg.eigh(moments + np.diag(shrinkage * variances + floors**2))
    return vectors / np.sqrt(np.maximum(values, 1e-6)) @ vectors.T


def shapes_of(departures: Floats, whitening: Floats, ordinary: Floats) -> Floats:
    """Each window at the scale where it stands out most, in lengths of ordinary running.

    `departures` are scales x windows x tags.
    """
    whitened = departures @ whitening / ordinary[:, None, None]
    clearest = np.linalg.norm(whitened, axis=2).argmax(axis=0)
    return whitened[clearest, np.arange(departures.shape[1])]


def features_of_shapes(shapes: Floats) -> Floats:
    """The direction alone, so that a faint and a plain fault are one pattern; or zero."""
    lengths = np.linalg.norm(shapes, axis=1, keepdims=True)
    return (shapes / np.maximum(lengths, 1e-9) * np.clip(2 * (lengths - 1), 0, 1)).astype(
        np.float32
    )


def directions_of(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def likeness(shapes: Floats, centres: Floats, noise: Floats | float) -> Floats:
    """Shapes x centres: the cosine, leaving aside stray departure up to a squared length."""
    along = np.maximum(shapes @ directions_of(centres).T, 0)
    across = np.maximum((shapes**2).sum(axis=1, keepdims=True) - along**2 - noise, 0)
    return along / np.sqrt(np.maximum(along**2 + across, 1e-12))
