"""Windows to feature vectors, and how far windows lie from usual running."""

from collections.abc import Mapping

import numpy as np

from pumpdiag.analysis.methods.published.model import Scaling, Usual
from pumpdiag.analysis.patterns.inference import chunks, detector_scores, nearest_patterns
from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.learning.prepared import STATISTICS, Windows

_IS_LEVEL = np.array([name != "std" for name in STATISTICS])
# Far beyond any real reading, and small enough for squared distances to fit in float32.
_LARGEST_FEATURE = 1e6


def fit_scaling(windows: Windows, chosen: Mask) -> Scaling:
    means, deviations = _pooled(windows, chosen)
    return Scaling(means=means, deviations=deviations)


def features_of(windows: Windows, scaling: Scaling, rows: Indices) -> Floats:
    """The statistics that z-scored samples would have given, a row per window."""
    features = windows.statistics[rows]
    features -= (scaling.means[:, None] * _IS_LEVEL).astype(np.float32)
    features /= scaling.deviations[:, None].astype(np.float32)
    features.clip(-_LARGEST_FEATURE, _LARGEST_FEATURE, out=features)
    return features.reshape(len(rows), len(windows.tags) * len(STATISTICS))


def patterns_and_scores(
    windows: Windows,
    scaling: Scaling,
    centres: Floats,
    detectors: Mapping[str, Detector],
    rows: Indices,
) -> tuple[Indices, Floats]:
    """For every window its pattern and its score for each mode, where it is among `rows`."""
    patterns = np.full(len(windows.starts), NO_PATTERN)
    scores = np.full((len(windows.starts), len(detectors)), np.nan)
    for chunk in chunks(rows):
        features = features_of(windows, scaling, chunk)
        patterns[chunk] = nearest_patterns(features, centres)
        for mode, detector in enumerate(detectors.values()):
            scores[chunk, mode] = detector_scores(detector, features)
    return patterns, scores


def fit_usual(windows: Windows, chosen: Mask) -> Usual:
    level, spread = _pooled(windows, chosen)
    inside = windows.statistic("std")[chosen]
    return Usual(
        level=level,
        spread=spread,
        unsteadiness=np.median(inside, axis=0),
        # The floor keeps a tag whose windows are all equally steady from looking extreme.
        unsteadiness_spread=np.maximum(inside.std(axis=0, dtype=np.float64), 0.05 * spread),
    )


def departures(windows: Windows, rows: Indices, usual: Usual) -> tuple[Floats, Floats]:
    """Per tag, how far these windows' level and unsteadiness lie from usual, in usual spreads."""
    level = windows.statistic("mean")[rows].mean(axis=0, dtype=np.float64)
    unsteadiness = windows.statistic("std")[rows].mean(axis=0, dtype=np.float64)
    return (
        (level - usual.level) / usual.spread,
        (unsteadiness - usual.unsteadiness) / usual.unsteadiness_spread,
    )


def _pooled(windows: Windows, chosen: Mask) -> tuple[Floats, Floats]:
    """The mean and standard deviation of the samples behind these windows, without the samples."""
    means, deviations = np.empty((2, len(windows.tags)))
    for tag in range(len(windows.tags)):
        counts = windows.samples[chosen, tag]
        level, spread = (windows.statistic(s)[chosen, tag].astype(float) for s in ("mean", "std"))
        means[tag] = np.average(level, weights=counts)
        squares = (counts - 1) * spread**2 + counts * (level - means[tag]) ** 2
        deviations[tag] = np.sqrt(squares.sum() / max(counts.sum() - 1, 1)) or 1.0
    return means, deviations
