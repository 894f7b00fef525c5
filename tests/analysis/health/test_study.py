import numpy as np
import pytest
from sklearn import metrics

from pumpdiag.analysis.health.comparison import Calls, compare
from pumpdiag.analysis.health.study import study_health
from pumpdiag.domain.records.settings import Settings
from tests.analysis.health.small_pump import FAILED, PER_DAY, day, fitted, logged, pump


def studied(stops, failed):
    readings = pump(stops)
    readings.values["spare"] = np.full(len(readings.times), np.nan, np.float32)
    prepared = fitted(readings, logged([span for span in failed if span[0] < 60])).prepared
    return study_health(readings, prepared, logged(failed), Settings())


def test_the_study_holds_each_analysis_of_the_paper():
    study = studied([*FAILED, (70, 72)], FAILED)
    # The new stop is in no log yet, so the study ends with the training period.
    down = 5 * PER_DAY
    assert study.class_counts == {
        "NORMAL": 60 * PER_DAY - down,
        "BROKEN": 4,
        "RECOVERING": down - 4,
    }
    assert study.empty_tags == ("spare",)
    assert "spare" not in [*study.ranking, *(histogram.tag for histogram in study.histograms)]
    for histogram in study.histograms:
        assert {state: n.sum() for state, n in histogram.counts.items()} == study.class_counts
    assert next(iter(study.ranking)) in ("speed", "flow", "current", "vibration", "bearing")
    assert list(study.context_sweep.index) == list(range(2, 23))
    outage = study.comparison.query("state == 'Outage'").set_index("model")
    assert list(outage.index) == ["M-CMBI", "SVM", "KNN", "Gradient boosting", "Always NORMAL"]
    assert outage.loc[["M-CMBI", "Always NORMAL"], ["f1", "auc"]].values.tolist() == [
        [1, 1],
        [0, 0.5],
    ]
    assert "2 of the 4" in study.protocol


def test_later_logged_failures_are_the_test_and_routine_stops_are_left_out():
    failed = [*FAILED, (70, 72)]
    study = studied([*failed, (5, 6), (18, 19), (33, 34), (80, 81)], failed)
    assert f"before {day(60):%Y-%m-%d %H:%M}" in study.protocol
    assert study.class_counts["STOPPED"] == 4 * PER_DAY
    assert (study.comparison.query("model == 'M-CMBI'")["accuracy"] == 1).all()


@pytest.mark.parametrize("failed", [[], FAILED[:1]])
def test_too_few_outages_give_no_comparison_and_say_so(failed):
    study = studied(failed, failed)
    assert study.comparison.empty and not study.ranking and study.histograms
    assert [finding.code for finding in study.findings] == ["too_few_outages"]


def test_the_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 500, p=[0.7, 0.1, 0.2])
    scores = rng.random((500, 3)) + 0.4 * np.eye(3)[truth]
    scores /= scores.sum(axis=1, keepdims=True)
    called = scores.argmax(axis=1)
    average = compare(truth, {"model": Calls(called, scores)}).set_index("state").loc["Average"]
    assert average[["accuracy", "precision", "recall", "f1", "auc"]].tolist() == pytest.approx(
        [
            metrics.accuracy_score(truth, called),
            *metrics.precision_recall_fscore_support(truth, called, average="macro")[:3],
            metrics.roc_auc_score(truth, scores, multi_class="ovr"),
        ]
    )
