"""Patterns among departures, and which of them PF-IFF ties to a mode."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pumpdiag.analysis.methods.default.lessons import Lessons, lessons_of, sister_findings
from pumpdiag.analysis.methods.default.model import DefaultPrepared
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.whitening import features_of_shapes
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.clustering import FeatureSpace
from pumpdiag.analysis.patterns.inference import nearest_patterns, tally
from pumpdiag.analysis.patterns.pfiff import pfiff_scores
from pumpdiag.analysis.patterns.review import Documents
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

_CLUSTERED_WINDOWS = 1000
_KS_TRIED = 6
_NEAR_TIE = 0.9
_FAINTEST = 0.4
"""A pattern whose centre is shorter than this is ordinary running, whatever came after it."""


def feature_space(
    prepared: DefaultPrepared, sisters: Sequence[Sister], settings: Settings
) -> FeatureSpace:
    lessons = lessons_of(prepared, sisters)
    departures, features = lessons.departures, features_to_cluster(lessons, settings.seed)
    own = features_of_shapes(lessons.shapes(departures.averaged))
    everyone = np.concatenate(
        [departures.averaged, *(c.departures for c in lessons.cases if c.borrowed)], axis=1
    )
    everyones = features_of_shapes(lessons.shapes(everyone))

    def profiles(labels: Indices, centres: Floats) -> tuple[Floats, Floats]:
        """Sisters' windows count too, as a pattern may be theirs alone."""
        members = np.eye(len(centres))[nearest_patterns(everyones, centres) - 1]
        means = members.T @ everyone[0] / np.maximum(members.sum(axis=0), 1)[:, None]
        levels, unsteadiness = np.hsplit(means, 2)
        return levels, unsteadiness

    # Room for each mode, for ordinary running, and for what came before no failure.
    lowest = len(lessons.modes) + 3
    return FeatureSpace(
        rows=departures.rows,
        features=lambda rows: own[departures.rows.searchsorted(rows)],
        swept=features,
        settled=features,
        ks=range(lowest, lowest + _KS_TRIED),
        profiles=profiles,
        findings=tuple(sister_findings(prepared, sisters)),
    )


def documents(
    prepared: DefaultPrepared, sisters: Sequence[Sister], clustering: Clustering, settings: Settings
) -> Documents:
    return documents_of(lessons_of(prepared, sisters), clustering.centres)


def features_to_cluster(lessons: Lessons, seed: int, known: int | None = None) -> Floats:
    """The run-ups, and as many other windows. `known` counts the pump's own that may be used."""
    own = features_of_shapes(lessons.shapes(lessons.departures.averaged[:, :known]))
    cases = [features_of_shapes(lessons.shapes(case.departures)) for case in lessons.cases]
    features = np.vstack([own, *cases])
    plain, in_case = features.any(axis=1), np.arange(len(features)) >= len(own)
    most = np.clip(2 * np.count_nonzero(plain & in_case), 200, _CLUSTERED_WINDOWS)
    # Half of the sample is the run-ups' departures; the rest are other departures, or none.
    groups = np.where(plain & in_case, np.arange(len(features)) % 2, 2 + plain)
    return features[sample_keeping_rare(np.arange(len(features)), groups, int(most), seed)]


def patterns_in(lessons: Lessons, departures: Floats, centres: Floats) -> Indices:
    return nearest_patterns(features_of_shapes(lessons.shapes(departures)), centres)


def documents_of(lessons: Lessons, centres: Floats) -> Documents:
    """A document for each mode's run-ups, and one for healthy running."""
    k = len(centres)
    counts = {mode: np.zeros(k, np.intp) for mode in lessons.modes}
    failures = np.zeros(k, np.intp)
    for case in lessons.cases:
        found = tally(patterns_in(lessons, case.departures, centres), k)
        counts[case.mode] += found
        failures += found > 0
    healthy = lessons.departures.averaged[:, lessons.healthy]
    counts[NORMAL] = tally(patterns_in(lessons, healthy, centres), k)
    table = pd.DataFrame(counts, pd.RangeIndex(1, k + 1, name="pattern"))
    reasons = dict(zip(table.index, _why_normal(table, centres), strict=True))
    # Ordinary running is the commonest pattern of every run-up, and would flatten all scores.
    abnormal = table.loc[[pattern for pattern, why in reasons.items() if not why], lessons.modes]
    scores = pfiff_scores(abnormal)
    # Modes that look alike all score near the best. The one that followed most often gets it.
    contenders = abnormal.where(scores.ge(_NEAR_TIE * scores.max(axis=1), axis=0))
    proposed = contenders.idxmax(axis=1).to_dict() if len(scores) else {}
    return Documents(table, scores.reindex_like(table), failures, counts[NORMAL], proposed, reasons)


def _why_normal(counts: pd.DataFrame, centres: Floats) -> list[str]:
    """Empty for a pattern that is far commoner before some mode than in healthy running."""
    table = counts.to_numpy(float)
    shares = table / np.maximum(table.sum(axis=0), 1)
    seen = table[:, :-1] >= 2
    telling = seen & (shares[:, :-1] >= PARAMETERS.enrichment * shares[:, -1:])
    reasons = {
        "The tags are much as expected.": np.linalg.norm(centres, axis=1) < _FAINTEST,
        "It hardly ever came before a failure.": ~seen.any(axis=1),
        "It is about as common in healthy running as before a failure.": ~telling.any(axis=1),
    }
    return np.select(list(reasons.values()), list(reasons), "").tolist()
