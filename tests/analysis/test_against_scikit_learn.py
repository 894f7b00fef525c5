"""What is worked out with numpy alone must agree with the library."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import auc, roc_auc_score, silhouette_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from pumpdiag.analysis.evaluation.roc import roc_curve
from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.classifiers import Trainer
from pumpdiag.analysis.patterns.inference import (
    detector_scores,
    nearest_patterns,
    squared_distances,
)

POINTS, BLOBS = make_blobs(600, 8, centers=7, cluster_std=2, random_state=0)
POINTS = (POINTS / 6).astype(np.float32)


def test_silhouettes():
    lonely = np.where(np.arange(600) == 300, 99, BLOBS)
    labellings = [BLOBS, BLOBS % 2, lonely]
    expected = [silhouette_score(POINTS, labels) for labels in labellings]
    assert kmeans.mean_silhouettes(POINTS, labellings) == pytest.approx(expected, abs=1e-5)


def test_the_sweep_is_nearly_as_tight_as_ten_starts_and_finds_the_true_k():
    found = kmeans.sweep(POINTS, range(3, 12), seed=0)
    ratios = [
        squared_distances(POINTS, centres).min(axis=1).sum()
        / KMeans(k, n_init=10, random_state=0).fit(POINTS).inertia_
        for k, centres in found.items()
    ]
    assert np.mean(ratios) < 1.01
    assert max(ratios) < 1.05
    labellings = [nearest_patterns(POINTS, centres) for centres in found.values()]
    assert list(found)[np.argmax(kmeans.mean_silhouettes(POINTS, labellings))] == 7


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("kind", "reference"),
    [
        ("svm", SVC()),
        ("logistic_regression", LogisticRegression()),
        (
            "neural_network",
            MLPClassifier(24, solver="lbfgs", alpha=1, max_iter=100, random_state=0),
        ),
    ],
)
def test_stored_arrays_score_as_the_classifier_does(kind, reference):
    taught, new, shows_mode = POINTS[:400], POINTS[400:], BLOBS[:400] < 2
    scores = detector_scores(Trainer(taught, kind, seed=0).fit(shows_mode), new)
    reference.fit(taught, shows_mode)
    if kind == "neural_network":
        scores, expected = 1 / (1 + np.exp(-scores)), reference.predict_proba(new)[:, 1]
    else:
        expected = reference.decision_function(new)
    np.testing.assert_allclose(scores, expected, atol=5e-3)


@pytest.mark.parametrize("shows_mode", [False, True])
def test_one_kind_of_window_gives_a_constant_answer(shows_mode):
    detector = Trainer(POINTS, "svm", seed=0).fit(np.full(600, shows_mode))
    assert set(detector_scores(detector, POINTS) > 0) == {shows_mode}


@given(st.lists(st.tuples(st.booleans(), st.integers(-5, 5)), max_size=40))
def test_roc_with_ties(pairs):
    actual, scores = map(np.array, zip(*pairs, (True, 0), (False, 1), strict=True))
    curve = roc_curve("a", actual, scores.astype(float))
    assert curve.auc == pytest.approx(roc_auc_score(actual, scores))
    assert curve.auc == pytest.approx(auc(curve.false_positive_rate, curve.true_positive_rate))
