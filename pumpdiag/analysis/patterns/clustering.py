"""Windows to patterns, by K-means in a method's feature space."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.inference import chunks, nearest_patterns
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.settings import Settings


@dataclass(frozen=True)
class FeatureSpace:
    """How a method sees windows."""

    rows: Indices
    """The windows that get a pattern."""
    features: Callable[[Indices], Floats]
    swept: Floats
    settled: Floats
    """The features on which k is chosen, and those on which the patterns are then fitted."""
    ks: range
    profiles: Callable[[Indices, Floats], tuple[Floats, Floats]]
    """From the windows' labels and the centres: patterns x tags of level, and of unsteadiness."""
    findings: tuple[Finding, ...]


def find_patterns(
    prepared: Prepared, space: FeatureSpace, settings: Settings, progress: Progress
) -> Clustering:
    ks = _ks_to_try(prepared.pump, space, settings.patterns)
    found = kmeans.sweep(space.swept, ks, settings.seed, portion(progress, 0, 0.7))
    progress(0.7, "Measuring silhouettes")
    labellings = [nearest_patterns(space.swept, centres) for centres in found.values()]
    silhouettes = dict(zip(ks, kmeans.mean_silhouettes(space.swept, labellings), strict=True))
    k = settings.patterns or max(ks, key=silhouettes.__getitem__)
    progress(0.85, "Sorting windows into patterns")
    centres = _commonest_first(space.settled, kmeans.settle(space.settled, found[k]))
    labels, scatter = _place(prepared.windows, space, centres)
    levels, unsteadiness = _profiles(prepared.windows, space, labels, centres)
    return Clustering(
        k=len(centres),
        silhouettes=silhouettes,
        centres=centres,
        starts=prepared.windows.starts,
        length=prepared.windows.length,
        labels=labels,
        scatter=scatter,
        levels=levels,
        unsteadiness=unsteadiness,
        findings=(*space.findings, *_fewer_patterns(k, len(centres))),
    )


def _ks_to_try(pump: str, space: FeatureSpace, wanted: int | None) -> list[int]:
    most = min(len(space.rows) // 2, len(space.swept))
    if wanted and wanted > most:
        raise InputError(
            f"{wanted} patterns are too many for the {len(space.rows)} windows of {pump}.",
            f"Ask for at most {most}, or leave the number unset.",
            setting="patterns",
        )
    highest = min(space.ks[-1], most)
    return sorted({*range(min(space.ks[0], highest), highest + 1), wanted or highest})


def _commonest_first(features: Floats, centres: Floats) -> Floats:
    sizes = np.bincount(nearest_patterns(features, centres) - 1, minlength=len(centres))
    return centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _place(windows: Windows, space: FeatureSpace, centres: Floats) -> tuple[Indices, Floats]:
    """Each window's pattern, and its place along the two directions in which windows vary most."""
    from sklearn.utils.extmath import randomized_svd

    middle = space.swept.mean(axis=0)
    axes = randomized_svd(space.swept - middle, 2, n_iter=3, random_state=0)[2].T
    labels = np.full(len(windows.starts), NO_PATTERN)
    scatter = np.full((len(windows.starts), 2), np.nan, np.float32)
    for chunk in chunks(space.rows):
        features = space.features(chunk)
        labels[chunk] = nearest_patterns(features, centres)
        scatter[chunk] = (features - middle) @ axes
    return labels, scatter


def _profiles(
    windows: Windows, space: FeatureSpace, labels: Indices, centres: Floats
) -> Iterator[pd.DataFrame]:
    patterns = pd.RangeIndex(1, len(centres) + 1, name="pattern")
    return (
        pd.DataFrame(each, patterns, list(windows.tags)) for each in space.profiles(labels, centres)
    )


def _fewer_patterns(wanted: int, found: int) -> Iterator[Finding]:
    if found < wanted:
        yield Finding(
            code="fewer_patterns",
            text=f"The windows are so alike that they form only {found} of {wanted} patterns.",
        )
