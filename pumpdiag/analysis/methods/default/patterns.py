"""Patterns among departures, and which of them PF-IFF ties to a mode."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pumpdiag.analysis.methods.default.cases import Lessons, lessons_of, sister_findings
from pumpdiag.analysis.methods.default.evidence import departure_of, place_in_patterns, shapes_of
from pumpdiag.analysis.methods.default.model import DefaultPrepared
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.clustering import FeatureSpace
from pumpdiag.analysis.patterns.pfiff import pfiff_scores
from pumpdiag.analysis.patterns.review import Documents
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

_CLUSTERED_WINDOWS = 1200
_LEAST_ENRICHMENT = 5.0
_MOST_HEALTHY_SHARE = 0.02


def shapes_to_cluster(lessons: Lessons, seed: int) -> Floats:
    """Healthy running is thinned, so that it cannot take the patterns that faults need."""
    borrowed = [case.values for case in lessons.cases if case.rows is None]
    own = np.flatnonzero(lessons.usable)
    groups = np.concatenate(
        [np.where(lessons.healthy[own] & ~lessons.dismissed[own], 0, 1)]
        + [np.full(len(values), 2) for values in borrowed]
    )
    most = min(_CLUSTERED_WINDOWS, max(300, 3 * int(np.count_nonzero(groups)) // 2))
    chosen = sample_keeping_rare(np.arange(len(groups)), groups, most, seed)
    mine, theirs = own[chosen[chosen < len(own)]], chosen[chosen >= len(own)] - len(own)
    sisters = [np.vstack(borrowed)[theirs]] if borrowed else []
    return shapes_of(np.vstack([lessons.values[mine], *sisters]))


def count_patterns(lessons: Lessons, centres: Floats) -> tuple[pd.DataFrame, Indices]:
    """Pattern by document counts, and how many separate cases each pattern came before."""
    k = len(centres)

    def tally(values: Floats) -> Indices:
        return np.bincount(place_in_patterns(values, centres)[0] - 1, minlength=k)

    counts = {mode: np.zeros(k, np.intp) for mode in lessons.modes}
    cases = np.zeros(k, np.intp)
    for case in lessons.cases:
        found = tally(case.values)
        counts[case.mode] += found
        cases += found > 0
    counts[NORMAL] = tally(lessons.values[lessons.healthy])
    return pd.DataFrame(counts, pd.RangeIndex(1, k + 1, name="pattern")), cases


def propose(counts: pd.DataFrame) -> dict[int, str]:
    """A pattern far commoner before a mode than in healthy running goes to its best such mode."""
    table = counts.to_numpy(float)
    if table.shape[1] < 2:
        return {}
    shares = table / np.maximum(table.sum(axis=0), 1)
    healthy = shares[:, -1:]
    telling = (table[:, :-1] >= 2) & (shares[:, :-1] >= _LEAST_ENRICHMENT * healthy)
    telling &= healthy <= _MOST_HEALTHY_SHARE
    scores = np.where(telling, pfiff_scores(counts).to_numpy()[:, :-1], 0)
    return {
        int(place) + 1: counts.columns[scores[place].argmax()]
        for place in np.flatnonzero(telling.any(axis=1))
    }


def feature_space(
    prepared: DefaultPrepared, sisters: Sequence[Sister], settings: Settings
) -> FeatureSpace:
    """Each mode needs room for a faint and a plain pattern, or a veto would be all or nothing."""
    lessons, judged = lessons_of(prepared, sisters), prepared.healthy.departures.rows
    shapes, lowest = shapes_to_cluster(lessons, settings.seed), 3 * len(lessons.modes) + 3

    def profile(_: Indices, centre: Floats) -> tuple[Floats, Floats]:
        levels, unsteadiness = np.split(departure_of(centre), 2)
        return levels, unsteadiness

    return FeatureSpace(
        rows=judged[lessons.usable],
        features=lambda rows: shapes_of(lessons.values[judged.searchsorted(rows)]),
        swept=shapes,
        settled=shapes,
        ks=range(lowest, lowest + 8),
        profile=profile,
        findings=tuple(sister_findings(prepared, sisters)),
    )


def documents(
    prepared: DefaultPrepared, sisters: Sequence[Sister], clustering: Clustering, settings: Settings
) -> Documents:
    counts, failures = count_patterns(lessons_of(prepared, sisters), clustering.centres)
    return Documents(counts, failures, counts[NORMAL].to_numpy(), propose(counts))
