"""The published method on one fold of the back-test."""

from collections.abc import Mapping

import numpy as np

from pumpdiag.analysis.evaluation.backtest import Fold, Trial
from pumpdiag.analysis.methods.published.alarms import persistent_states
from pumpdiag.analysis.methods.published.features import (
    features_of,
    fit_scaling,
    patterns_and_scores,
)
from pumpdiag.analysis.methods.published.patterns import count_patterns
from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.classifiers import Trainer
from pumpdiag.analysis.patterns.inference import strongest_states
from pumpdiag.analysis.patterns.pfiff import pfiff_scores, rank_patterns, top_patterns
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare, sample_rows
from pumpdiag.analysis.preparation.run_ups import learnable
from pumpdiag.analysis.preparation.windows import complete, mostly_running
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

FOLDS = 3
_CLUSTERED_WINDOWS, _TAUGHT_WINDOWS = 1500, 600


def try_fold(
    prepared: Prepared,
    clustering: Clustering,
    sizes: Mapping[str, int],
    decided: Mapping[int, str | None],
    settings: Settings,
    fold: Fold,
) -> Trial | None:
    """k and each mode's number of patterns are those in use; all else is fitted again."""
    windows = prepared.windows
    chosen = learnable(windows, fold.history) & (windows.ends <= np.datetime64(fold.learn_until))
    if len(rows := np.flatnonzero(chosen)) < 2 * clustering.k or not fold.history.failures:
        return None
    scaling = fit_scaling(windows, chosen)
    sample = features_of(windows, scaling, sample_rows(rows, _CLUSTERED_WINDOWS, settings.seed))
    centres = kmeans.fit_once(sample, clustering.k, settings.seed)
    labels, _ = patterns_and_scores(windows, scaling, centres, {}, rows)
    counts, _ = count_patterns(
        prepared.replace(history=fold.history), labels, len(centres), settings
    )
    ranking = rank_patterns(counts, pfiff_scores(counts))
    proposed = top_patterns(ranking, {mode: sizes.get(mode, 1) for mode in ranking})
    taught = sample_keeping_rare(rows, labels[rows], _TAUGHT_WINDOWS, settings.seed)
    pairs = zip(clustering.labels[taught].tolist(), labels[taught].tolist(), strict=True)
    states = np.array([decided.get(today, proposed.get(then)) or NORMAL for today, then in pairs])
    trainer = Trainer(features_of(windows, scaling, taught), settings.classifier, settings.seed)
    modes = sorted(set(states.tolist()) - {NORMAL})
    detectors = {mode: trainer.fit(states == mode) for mode in modes}
    judged = np.flatnonzero(complete(windows) & mostly_running(windows))
    judged = judged[fold.tested(windows.ends[judged])]
    scores = patterns_and_scores(windows, scaling, centres, detectors, judged)[1][judged]
    repairs = np.sort(np.array([f.end for f in prepared.history.failures if f.end], "M8[us]"))
    alarms_found = persistent_states(
        strongest_states(scores), repairs.searchsorted(windows.ends[judged])
    )
    return Trial(
        fold=fold,
        rows=judged,
        alarms=[(raised, after, modes[state - 1]) for _, raised, after, state in alarms_found],
        scores={
            NORMAL: -scores.max(axis=1, initial=-1e6),
            **dict(zip(modes, scores.T, strict=True)),
        },
    )
