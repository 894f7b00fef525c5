"""The paper's patterns, and its documents: the whole runs that ended in each mode."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.methods.published.features import departures, features_of, fit_usual
from pumpdiag.analysis.methods.published.model import PublishedPrepared
from pumpdiag.analysis.patterns.clustering import FeatureSpace
from pumpdiag.analysis.patterns.inference import tally
from pumpdiag.analysis.patterns.pfiff import pfiff_scores, rank_patterns, top_patterns
from pumpdiag.analysis.patterns.review import Documents
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.preparation.run_ups import (
    clear_of_failures,
    default_horizon,
    learnable,
    run_ups,
)
from pumpdiag.analysis.preparation.windows import mostly_running
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.settings import Settings

_LARGEST_K = 20
_SWEPT_WINDOWS = 4000
_SETTLED_WINDOWS = 20_000
_SINGLE_MODE = Finding(
    code="single_mode",
    level="warning",
    text="With one failure mode, PF-IFF only ranks patterns by how common they were "
    "before a failure, and the commonest is usually ordinary running.",
)


def feature_space(
    prepared: PublishedPrepared, sisters: Sequence[Sister], settings: Settings
) -> FeatureSpace:
    """k starts from one more than the number of states, which are the modes and normal."""
    windows, seed = prepared.windows, settings.seed
    chosen = learnable(windows, prepared.history)
    rows = np.flatnonzero(chosen)
    running = chosen & mostly_running(windows)
    usual = fit_usual(windows, running if running.any() else chosen)
    lowest = len({run_up.failure.mode for run_up in run_ups(prepared)}) + 2
    features = partial(features_of, windows, prepared.scaling)

    def profiles(labels: Indices, centres: Floats) -> tuple[Floats, Floats]:
        members = (np.flatnonzero(labels == pattern + 1) for pattern in range(len(centres)))
        found = np.array([departures(windows, rows, usual) for rows in members])
        return found[:, 0], found[:, 1]

    return FeatureSpace(
        rows=rows,
        features=features,
        swept=features(sample_rows(rows, _SWEPT_WINDOWS, seed)),
        settled=features(sample_rows(rows, _SETTLED_WINDOWS, seed)),
        ks=range(lowest, max(_LARGEST_K, lowest + 4) + 1),
        profiles=profiles,
        findings=tuple(_findings(len(rows), sisters, settings)),
    )


def _findings(windows: int, sisters: Sequence[Sister], settings: Settings) -> Iterator[Finding]:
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


def documents(
    prepared: Prepared, sisters: Sequence[Sister], clustering: Clustering, settings: Settings
) -> Documents:
    k, labels = clustering.k, clustering.labels
    counts, failures = count_patterns(prepared, labels, k, settings)
    sizes = dict.fromkeys(counts.columns, settings.top_patterns)
    clear = clear_of_failures(prepared, settings.run_up or default_horizon(prepared))
    return Documents(
        counts=counts,
        scores=(scores := pfiff_scores(counts)),
        failures=failures,
        healthy=tally(labels[clear & mostly_running(prepared.windows)], k),
        proposed=top_patterns(rank_patterns(counts, scores), sizes),
        reasons=dict.fromkeys(counts.index, "It is not among any mode's best by PF-IFF."),
        findings=(_SINGLE_MODE,) if len(sizes) == 1 else (),
    )


def count_patterns(
    prepared: Prepared, labels: Indices, k: int, settings: Settings
) -> tuple[pd.DataFrame, Indices]:
    """Pattern by mode counts, and how many separate failures each pattern came before."""
    counts: dict[str, Indices] = {}
    failures = np.zeros(k, np.intp)
    for run_up in run_ups(prepared, settings.run_up):
        found = tally(labels[run_up.windows], k)
        if found.any():
            counts[run_up.failure.mode] = found + counts.get(run_up.failure.mode, 0)
            failures += found > 0
    patterns = pd.RangeIndex(1, k + 1, name="pattern")
    return pd.DataFrame(counts, patterns, pd.Index(sorted(counts), dtype=str)), failures
