"""Stock classifiers to set beside M-CMBI, and the paper's measures (equations 7 to 10)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from pumpdiag.analysis.evaluation.roc import roc_curve
from pumpdiag.analysis.health.outages import BROKEN, NORMAL, RECOVERING
from pumpdiag.analysis.patterns.subsamples import sample_keeping_rare, sample_rows
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.results.health import HEALTH_STATES

States = NDArray[np.int8]
Rows = NDArray[np.intp]

MOST_TRAINING_ROWS = 4000
_RARE_ROWS = 150
_STATES = (NORMAL, BROKEN, RECOVERING)
_MEASURES = ["accuracy", "precision", "recall", "f1", "auc"]


@dataclass(frozen=True)
class Calls:
    """One model's word on the test samples."""

    states: States
    scores: Floats
    """Samples x NORMAL, BROKEN and RECOVERING."""


def stock_calls(
    readings: Readings, truth: States, training: Rows, test: Rows, seed: int, progress: Progress
) -> tuple[dict[str, Calls], dict[str, float]]:
    """Each stock model's calls, and each tag's importance to gradient boosting.

    BROKEN is one sample per outage, too few to learn. So each model learns outage against NORMAL,
    and the first sample of each outage that it calls is BROKEN, as it is for M-CMBI.
    """
    down = truth != NORMAL
    asked = np.union1d(test, test - 1)
    now = np.searchsorted(asked, test)
    training = np.union1d(
        sample_rows(training, MOST_TRAINING_ROWS - _RARE_ROWS, seed),
        sample_keeping_rare(training, down[training], _RARE_ROWS, seed),
    )
    tags = [tag for tag in readings.tags if np.isfinite(readings.values[tag][training]).any()]
    known, unknown = _standardised(readings, tags, training, asked)
    boosting = GradientBoostingClassifier(random_state=seed)
    models = {"SVM": SVC(), "KNN": KNeighborsClassifier(), "Gradient boosting": boosting}
    calls = {}
    for index, (name, model) in enumerate(models.items()):
        progress(index / len(models), f"Training {name}")
        model.fit(known, down[training])
        if name == "KNN":
            scores = model.predict_proba(unknown)[:, 1] - 0.5
        else:
            scores = model.decision_function(unknown)
        calls[name] = _calls_from(scores[now], scores[now - 1])
    calls["Always NORMAL"] = Calls(np.zeros(len(test), np.int8), np.zeros((len(test), 3)))
    importances = zip(tags, boosting.feature_importances_.tolist(), strict=True)
    return calls, dict(sorted(importances, key=lambda pair: -pair[1]))


def _calls_from(scores: Floats, before: Floats) -> Calls:
    """From the score of an outage, above zero in one, at each sample and at the one before it."""
    states = np.select([scores <= 0, before <= 0], [NORMAL, BROKEN], RECOVERING).astype(np.int8)
    by_state = [-scores, np.minimum(scores, -before), np.minimum(scores, before)]
    return Calls(states, np.column_stack(by_state))


def _standardised(
    readings: Readings, tags: list[str], training: Rows, test: Rows
) -> tuple[Floats, Floats]:
    """A blank becomes the training median, so that no model can key on blanks."""
    known, unknown = (
        np.column_stack([readings.values[tag][rows] for tag in tags]).astype(np.float64)
        for rows in (training, test)
    )
    median, spread = np.nanmedian(known, axis=0), np.nanstd(known, axis=0)
    spread[spread == 0] = 1
    return np.nan_to_num((known - median) / spread), np.nan_to_num((unknown - median) / spread)


def compare(truth: States, calls: Mapping[str, Calls]) -> pd.DataFrame:
    rows = [(name, *row) for name, call in calls.items() for row in _measured(truth, call)]
    return pd.DataFrame(rows, columns=["model", "state", *_MEASURES])


def _measured(truth: States, calls: Calls) -> Iterator[tuple[object, ...]]:
    """Each state against the rest, their plain average, then either outage state against NORMAL."""
    by_state = {
        HEALTH_STATES[state]: _measures(
            truth == state, calls.states == state, calls.scores[:, state]
        )
        for state in _STATES
        if (truth == state).any()
    }
    average = np.mean(list(by_state.values()), axis=0)
    average[0] = np.mean(truth == calls.states)
    outage = _measures(truth != NORMAL, calls.states != NORMAL, -calls.scores[:, NORMAL])
    for state, measures in {**by_state, "Average": average.tolist(), "Outage": outage}.items():
        yield state, *measures


def _measures(actual: Mask, called: Mask, scores: Floats) -> list[float]:
    hits, actuals, calls = (int(np.sum(flags)) for flags in (actual & called, actual, called))
    return [
        float(np.mean(actual == called)),
        hits / max(calls, 1),
        hits / max(actuals, 1),
        2 * hits / max(actuals + calls, 1),
        roc_curve("", actual, scores).auc if 0 < actuals < len(actual) else np.nan,
    ]
