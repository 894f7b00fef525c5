"""The Cluster step: windows to patterns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from pumpdiag.analysis.methods.default.cases import Sister, lessons_of, sister_findings
from pumpdiag.analysis.methods.default.evidence import departure_of, shapes_of
from pumpdiag.analysis.methods.default.patterns import shapes_to_cluster
from pumpdiag.analysis.methods.published.features import (
    departures,
    features_of,
    fit_scaling,
    fit_usual,
)
from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.inference import chunks, nearest_patterns
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.preparation.run_ups import learnable, run_ups
from pumpdiag.analysis.preparation.windows import Indices, mostly_running
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering, Scaling
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.settings import Settings

_LARGEST_K = 20
_DEFAULT_KS = 8
_SWEPT_WINDOWS = 4000
_SETTLED_WINDOWS = 20_000


@dataclass(frozen=True)
class _Space:
    """How a method sees windows."""

    rows: Indices
    """The windows that get a pattern."""
    features: Callable[[Indices], Floats]
    swept: Floats
    settled: Floats
    """The features on which k is chosen, and those on which the patterns are then fitted."""
    ks: range
    profile: Callable[[Indices, Floats], tuple[Floats, Floats]]
    """From a pattern's windows and its centre: each tag's level and unsteadiness."""
    scaling: Scaling | None
    findings: tuple[Finding, ...]


def cluster(
    prepared: Prepared, sisters: Sequence[Sister], settings: Settings, progress: Progress = silent
) -> Clustering:
    # Threads add up partial sums in any order, and results must repeat exactly.
    with threadpool_limits(1):
        space = (_departures if prepared.healthy else _z_scores)(prepared, sisters, settings)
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
        scaling=space.scaling,
        silhouettes=silhouettes,
        centres=centres,
        starts=prepared.windows.starts,
        labels=labels,
        scatter=scatter,
        levels=levels,
        unsteadiness=unsteadiness,
        findings=(*space.findings, *_fewer_patterns(k, len(centres))),
    )


def _departures(prepared: Prepared, sisters: Sequence[Sister], settings: Settings) -> _Space:
    """Each mode needs room for a faint and a plain pattern, or a veto would be all or nothing."""
    assert prepared.healthy
    lessons, judged = lessons_of(prepared, sisters), prepared.healthy.departures.rows
    shapes, lowest = shapes_to_cluster(lessons, settings.seed), 3 * len(lessons.modes) + 3

    def profile(_: Indices, centre: Floats) -> tuple[Floats, Floats]:
        levels, unsteadiness = np.split(departure_of(centre), 2)
        return levels, unsteadiness

    return _Space(
        rows=judged[lessons.usable],
        features=lambda rows: shapes_of(lessons.values[judged.searchsorted(rows)]),
        swept=shapes,
        settled=shapes,
        ks=range(lowest, lowest + _DEFAULT_KS),
        profile=profile,
        scaling=None,
        findings=tuple(sister_findings(prepared, sisters)),
    )


def _z_scores(prepared: Prepared, sisters: Sequence[Sister], settings: Settings) -> _Space:
    """k starts from one more than the number of states, which are the modes and normal."""
    windows, seed = prepared.windows, settings.seed
    chosen = learnable(windows, prepared.history)
    rows, scaling = np.flatnonzero(chosen), fit_scaling(windows, chosen)
    running = chosen & mostly_running(windows)
    usual = fit_usual(windows, running if running.any() else chosen)
    lowest = len({run_up.failure.mode for run_up in run_ups(prepared)}) + 2
    features = partial(features_of, windows, scaling)
    return _Space(
        rows=rows,
        features=features,
        swept=features(sample_rows(rows, _SWEPT_WINDOWS, seed)),
        settled=features(sample_rows(rows, _SETTLED_WINDOWS, seed)),
        ks=range(lowest, max(_LARGEST_K, lowest + 4) + 1),
        profile=lambda members, _: departures(windows, members, usual),
        scaling=scaling,
        findings=tuple(_published_findings(len(rows), sisters, settings)),
    )


def _ks_to_try(pump: str, space: _Space, wanted: int | None) -> list[int]:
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


def _place(windows: Windows, space: _Space, centres: Floats) -> tuple[Indices, Floats]:
    """Each window's pattern, and its place along the two directions in which windows vary most."""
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
    windows: Windows, space: _Space, labels: Indices, centres: Floats
) -> tuple[pd.DataFrame, pd.DataFrame]:
    patterns = pd.RangeIndex(1, len(centres) + 1, name="pattern")
    found = np.array([space.profile(np.flatnonzero(labels == p), centres[p - 1]) for p in patterns])
    levels, unsteadiness = (pd.DataFrame(found[:, n], patterns, list(windows.tags)) for n in (0, 1))
    return levels, unsteadiness


def _fewer_patterns(wanted: int, found: int) -> Iterator[Finding]:
    if found < wanted:
        yield Finding(
            code="fewer_patterns",
            text=f"The windows are so alike that they form only {found} of {wanted} patterns.",
        )


def _published_findings(
    windows: int, sisters: Sequence[Sister], settings: Settings
) -> Iterator[Finding]:
    if windows > _SWEPT_WINDOWS:
        yield Finding(
            code="silhouettes_sampled",
            text=f"Silhouettes were measured on a random {_SWEPT_WINDOWS:,} of the {windows:,} "
            f"windows, and patterns fitted on {min(windows, _SETTLED_WINDOWS):,} "
            f"(seed {settings.seed}). Every window was then given its nearest pattern.",
        )
    if sisters:
        yield Finding(
            code="sisters_not_used",
            text="The published method learns from one pump, so its sister pumps were not used.",
        )
