"""The Cluster step: windows to patterns."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from pumpdiag.analysis import kmeans
from pumpdiag.analysis.features import departures, features_of, fit_scaling, fit_usual
from pumpdiag.analysis.runs import learnable, run_ups
from pumpdiag.analysis.sampling import sample_rows
from pumpdiag.analysis.scoring import chunks, nearest_patterns
from pumpdiag.analysis.windows import Indices, Mask, mostly_running
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.patterns import NO_PATTERN, Clustering, Scaling
from pumpdiag.domain.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.readings import Floats
from pumpdiag.domain.settings import Settings

_LARGEST_K = 20
_SWEPT_WINDOWS = 4000
_SETTLED_WINDOWS = 20_000


def cluster(
    prepared: Prepared, sisters: Sequence[Prepared], settings: Settings, progress: Progress = silent
) -> Clustering:
    windows = prepared.windows
    chosen = learnable(windows, prepared.history)
    rows = np.flatnonzero(chosen)
    scaling = fit_scaling(windows, chosen)
    ks = _ks_to_try(prepared, len(rows), settings.patterns)
    # Threads add up partial sums in any order, and results must repeat exactly.
    with threadpool_limits(1):
        swept = features_of(windows, scaling, sample_rows(rows, _SWEPT_WINDOWS, settings.seed))
        found = kmeans.sweep(swept, ks, settings.seed, portion(progress, 0, 0.7))
        progress(0.7, "Measuring silhouettes")
        labellings = [nearest_patterns(swept, centres) for centres in found.values()]
        silhouettes = dict(zip(ks, kmeans.mean_silhouettes(swept, labellings), strict=True))
        k = settings.patterns or max(ks, key=silhouettes.__getitem__)
        progress(0.85, "Sorting windows into patterns")
        settled = features_of(windows, scaling, sample_rows(rows, _SETTLED_WINDOWS, settings.seed))
        centres = _commonest_first(settled, kmeans.settle(settled, found[k]))
        labels, scatter = _place(windows, scaling, rows, centres, swept)
    levels, unsteadiness = _profiles(windows, chosen, labels, len(centres))
    return Clustering(
        k=len(centres),
        scaling=scaling,
        silhouettes=silhouettes,
        centres=centres,
        starts=windows.starts,
        labels=labels,
        scatter=scatter,
        levels=levels,
        unsteadiness=unsteadiness,
        findings=tuple(_findings(len(rows), k, len(centres), sisters, settings)),
    )


def _ks_to_try(prepared: Prepared, windows: int, wanted: int | None) -> list[int]:
    """From one more than the number of states, which are the modes and normal."""
    if wanted and wanted > windows // 2:
        raise InputError(
            f"{wanted} patterns are too many for the {windows} windows of {prepared.pump}.",
            f"Ask for at most {windows // 2}, or leave the number unset.",
            setting="patterns",
        )
    lowest = len({run_up.failure.mode for run_up in run_ups(prepared)}) + 2
    highest = min(max(_LARGEST_K, lowest + 4), windows // 2)
    return sorted({*range(min(lowest, highest), highest + 1), wanted or highest})


def _commonest_first(features: Floats, centres: Floats) -> Floats:
    sizes = np.bincount(nearest_patterns(features, centres) - 1, minlength=len(centres))
    return centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _place(
    windows: Windows, scaling: Scaling, rows: Indices, centres: Floats, sample: Floats
) -> tuple[Indices, Floats]:
    """Each window's pattern, and its place along the two directions in which windows vary most."""
    middle = sample.mean(axis=0)
    axes = randomized_svd(sample - middle, 2, n_iter=3, random_state=0)[2].T
    labels = np.full(len(windows.starts), NO_PATTERN)
    scatter = np.full((len(windows.starts), 2), np.nan, np.float32)
    for chunk in chunks(rows):
        features = features_of(windows, scaling, chunk)
        labels[chunk] = nearest_patterns(features, centres)
        scatter[chunk] = (features - middle) @ axes
    return labels, scatter


def _profiles(
    windows: Windows, chosen: Mask, labels: Indices, k: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    running = chosen & mostly_running(windows)
    usual = fit_usual(windows, running if running.any() else chosen)
    patterns = pd.RangeIndex(1, k + 1, name="pattern")
    found = np.array([departures(windows, np.flatnonzero(labels == p), usual) for p in patterns])
    levels, unsteadiness = (pd.DataFrame(found[:, n], patterns, list(windows.tags)) for n in (0, 1))
    return levels, unsteadiness


def _findings(
    windows: int, wanted: int, found: int, sisters: Sequence[Prepared], settings: Settings
) -> Iterator[Finding]:
    if windows > _SWEPT_WINDOWS:
        yield Finding(
            code="silhouettes_sampled",
            text=f"Silhouettes were measured on a random {_SWEPT_WINDOWS:,} of the {windows:,} "
            f"windows, and patterns fitted on {min(windows, _SETTLED_WINDOWS):,} "
            f"(seed {settings.seed}). Every window was then given its nearest pattern.",
        )
    if found < wanted:
        yield Finding(
            code="fewer_patterns",
            text=f"The windows are so alike that they form only {found} of {wanted} patterns.",
        )
    if sisters:
        yield Finding(
            code="sisters_not_used",
            text="The published method learns from one pump, so its sister pumps were not used.",
        )
