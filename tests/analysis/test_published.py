import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.analysis.patterns.decisions import anchor, locate
from pumpdiag.analysis.preparation.run_ups import run_ups
from pumpdiag.analysis.steps import diagnose as diagnosing
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import NORMAL, Failure, History, Mark
from pumpdiag.domain.records.settings import Settings
from tests.analysis.simulated import START, learn, plant, readings_of

DAY = timedelta(days=1)
PUBLISHED = Settings(method="published")


def plain_pump(modes=3, failures=6, step="1h", run=240, shows=96):
    """One load and no stops: each mode lifts its own tag for the `shows` rows before it fails."""
    rng = np.random.default_rng(0)
    values = {f"T{n}": 50 + rng.standard_normal(run * (failures + 1)) for n in range(modes + 2)}
    found = []
    for number in range(failures if modes else 0):
        row = run * (number + 1)
        values[f"T{number % modes}"][row - shows : row] += 8
        start = START + row * pd.Timedelta(step).to_pytimedelta()
        found.append(Failure(mode=f"Mode {number % modes}", start=start))
    return readings_of(values, step), History(failures=found)


@cache
def learned_plain(**settings):
    return learn(*plain_pump(), **settings)


def codes(result):
    return {finding.code for finding in result.findings}


def pattern_of(learned, mode):
    return int(learned.review.scores[mode].idxmax())


@pytest.mark.parametrize("classifier", ["svm", "neural_network", "logistic_regression"])
def test_clear_run_ups_are_named_before_each_failure(classifier):
    readings, history = plain_pump()
    learned = learned_plain(classifier=classifier)
    evaluation = learned.training.evaluation
    assert [curve.state for curve in evaluation.curves] == [NORMAL, *history.modes]
    assert min(curve.auc for curve in evaluation.curves) > 0.99
    assert np.trace(evaluation.confusion) == evaluation.confusion.to_numpy().sum() == 69

    alarms = diagnosing.diagnose(learned, readings, history).alarms
    assert [(alarm.mode, alarm.start, alarm.end) for alarm in alarms] == [
        (failure.mode, failure.start - 3.5 * DAY, failure.start + DAY / 4)
        for failure in history.failures
    ]
    (driver,) = alarms[1].drivers
    assert (driver.tag, round(driver.actual), round(driver.expected)) == ("T1", 58, 50)


def test_the_papers_case():
    learned = learn(*plant())
    dropped = [choice.tag for choice in learned.prepared.choices if not choice.kept]
    assert dropped == ["ST-401", "ST-402"]
    assert learned.prepared.windows.length == timedelta(hours=6)
    silhouettes = learned.clustering.silhouettes
    assert list(silhouettes) == list(range(5, 21))
    assert learned.clustering.k == max(silhouettes, key=silhouettes.get)
    evaluation = learned.training.evaluation
    assert len(evaluation.combinations) == 27
    (chosen,) = (score for score in evaluation.combinations if score.chosen)
    assert chosen.aucs == {curve.state: curve.auc for curve in evaluation.curves}
    assert sum(chosen.aucs.values()) == max(sum(s.aucs.values()) for s in evaluation.combinations)
    assert [score.name[:5] for score in evaluation.without_pfiff] == [
        "1 day",
        "2 day",
        "3 day",
        "4 day",
    ]
    assert "paper's protocol" in evaluation.protocol


def test_the_truth_for_auc_comes_from_the_log_and_not_from_the_patterns():
    readings, history = plain_pump()
    early = [failure.replace(start=failure.start - 4.5 * DAY) for failure in history.failures]
    curves = learn(readings, History(failures=early)).training.evaluation.curves
    assert curves[0].state == NORMAL
    assert curves[0].auc < 0.7


def test_results_repeat_exactly():
    one, other = (learn(*plant(), classifier="neural_network") for _ in range(2))
    np.testing.assert_equal(one.clustering.centres, other.clustering.centres)
    np.testing.assert_equal(one.training.model.model_dump(), other.training.model.model_dump())


@pytest.mark.parametrize(
    ("modes", "finding"), [(0, "no_failures"), (1, "single_mode"), (10, "patterns_taught")]
)
def test_any_number_of_modes(modes, finding):
    readings, history = plain_pump(modes, max(modes, 3))
    learned = learn(readings, history)
    diagnosis = diagnosing.diagnose(learned, readings, history)
    assert finding in codes(learned.training) | codes(learned.review)
    assert {alarm.mode for alarm in diagnosis.alarms} == set(history.modes)
    assert (learned.training.evaluation is None) == (modes == 0)
    assert (set(diagnosis.timeline["state"]) == {""}) == (modes == 0)


@pytest.mark.parametrize(("step", "shows"), [("1s", 48), ("1D", 4)])
def test_a_few_hundred_rows_at_any_sampling(step, shows):
    readings, history = plain_pump(2, 4, step, run=90, shows=shows)
    learned = learn(readings, history, run_up=shows * readings.sampling.step)
    alarms = diagnosing.diagnose(learned, readings, history).alarms
    assert [alarm.mode for alarm in alarms] == [failure.mode for failure in history.failures]


def test_a_long_history_is_sampled_and_says_so():
    readings, history = plain_pump(failures=3, run=2400)
    learned = learn(readings, history, window="2h")
    assert "silhouettes_sampled" in codes(learned.clustering)
    assert "classifier_sampled" in codes(learned.training)
    assert NO_PATTERN not in learned.clustering.labels
    assert min(curve.auc for curve in learned.training.evaluation.curves) > 0.99


def test_tags_are_dropped_with_their_reasons():
    readings, history = plain_pump()
    rng, rows = np.random.default_rng(1), len(readings.times)
    values = dict(readings.values)
    values["speed"] = 3570 + rng.standard_normal(rows)
    values["empty"] = np.full(rows, np.nan)
    values["patchy"] = np.where(np.arange(rows) < 0.4 * rows, np.nan, 9 + rng.random(rows))
    values["T0"] = np.where(np.arange(rows) < 10, np.nan, values["T0"])
    prepared = preprocess("P", readings_of(values), history, PUBLISHED.replace(ignore="T4"))
    reasons = {choice.tag: choice.reason for choice in prepared.choices if not choice.kept}
    assert set(reasons) == {"T4", "speed", "empty", "patchy"}
    assert "barely varies" in reasons["speed"]
    assert "40 %" in reasons["patchy"]
    assert prepared.windows.samples[:3].tolist() == [[0] * 4, [2] * 4, [6] * 4]


@pytest.mark.parametrize(
    ("rows", "changes", "cause"),
    [
        (3, {}, "too few rows"),
        (500, {"window": "30d"}, "too few windows"),
        (500, {"ignore": "T0,T1,T2,T3,T4"}, "No tag is left"),
        (500, {"patterns": 150}, "too many"),
    ],
)
def test_what_cannot_be_learned_is_refused(rows, changes, cause):
    readings, history = plain_pump()
    with pytest.raises(InputError, match=cause):
        learn(readings.rows(slice(rows)), history, **changes)


def test_a_run_up_goes_from_the_previous_repair_to_the_last_whole_window():
    failures = [
        Failure(mode="before the data", start=START - 9 * DAY, end=START + DAY),
        Failure(mode="a", start=START + 10.1 * DAY, end=START + 12.1 * DAY),
        Failure(mode="logged together", start=START + 10.1 * DAY),
        Failure(mode="inside a", start=START + 11 * DAY),
        Failure(mode="b", start=START + 20 * DAY, end=datetime.max),
        Failure(mode="long after the data", start=START + 900 * DAY),
    ]
    prepared = learned_plain().prepared.replace(history=History(failures=failures))
    assert {run_up.failure.mode: run_up.windows for run_up in run_ups(prepared)} == {
        "a": slice(4, 40),
        "logged together": slice(4, 40),
        "b": slice(49, 80),
    }
    assert run_ups(prepared, 2 * DAY)[-1].windows == slice(72, 80)


def test_an_excluded_span_is_diagnosed_but_teaches_nothing():
    readings, history = plain_pump()
    history = history.replace(marks=[Mark(start=START, end=START + 2 * DAY, kind="excluded")])
    spoiled = {tag: np.append(v[:48] * 1.5, v[48:]) for tag, v in readings.values.items()}
    one, other = learn(readings, history), learn(readings_of(spoiled), history)
    np.testing.assert_array_equal(one.clustering.centres, other.clustering.centres)
    assert diagnosing.diagnose_prepared(one, history).timeline["state"].iloc[0] == NORMAL


@pytest.mark.parametrize(
    ("action", "mode", "expected"),
    [("veto", None, NORMAL), ("reassign", "Mode 2", "Mode 2"), ("reassign", NORMAL, NORMAL)],
)
def test_a_decision_changes_the_model(action, mode, expected):
    pattern = pattern_of(learned_plain(), "Mode 0")
    readings, history = plain_pump()
    learned = learn(readings, history, [PatternDecision(pattern=pattern, action=action, mode=mode)])
    timeline = diagnosing.diagnose_prepared(learned, history).timeline
    assert set(timeline["state"][timeline["pattern"] == pattern]) == {expected}


def test_an_accepted_pattern_is_in_every_combination():
    before = learned_plain()
    unused = next(
        p
        for p in before.review.patterns
        if p.proposed and p.pattern not in before.training.pattern_modes
    )
    learned = learn(*plain_pump(), [PatternDecision(pattern=unused.pattern, action="accept")])
    assert learned.training.pattern_modes[unused.pattern] == unused.proposed


def test_a_decision_for_a_mode_that_left_the_history_lapses():
    decision = PatternDecision(pattern=1, action="reassign", mode="Gone", name="Idle")
    review = learn(*plain_pump(), [decision]).review
    assert "decision_lapsed" in codes(review)
    assert review.patterns[0].decision == PatternDecision(pattern=1, name="Idle")


@pytest.mark.parametrize("changes", [{"seed": 5, "patterns": 4}, {"window": "12h", "patterns": 4}])
def test_a_decision_follows_its_windows_to_the_new_pattern(changes):
    old, new = learned_plain(), learned_plain(**changes)
    veto = PatternDecision(pattern=pattern_of(old, "Mode 1"), action="veto", name="Hot")
    carried, _ = locate([anchor(veto, old.clustering)], new.clustering)
    assert carried == (veto.replace(pattern=pattern_of(new, "Mode 1")),)


def test_a_decision_lapses_when_its_pattern_is_merged_into_another():
    old, new = learned_plain(patterns=4), learned_plain(patterns=2)
    veto = PatternDecision(pattern=pattern_of(old, "Mode 1"), action="veto")
    located, findings = locate([anchor(veto, old.clustering)], new.clustering)
    assert located == (veto.replace(pattern=NO_PATTERN),)
    assert [finding.code for finding in findings] == ["decision_lapsed"]


def test_a_decision_passes_to_the_pieces_of_a_split_pattern():
    old, new = learned_plain(patterns=4).clustering, learned_plain(patterns=10).clustering
    for pattern in range(1, 5):
        located, _ = locate([anchor(PatternDecision(pattern=pattern, action="veto"), old)], new)
        vetoed = np.isin(new.labels, [decision.pattern for decision in located])
        assert set(old.labels[vetoed]) == {pattern}
        assert vetoed.sum() > 0.8 * np.sum(old.labels == pattern)


@cache
def diagnosed_plant():
    readings, history = plant()
    learned = learn(readings, history)
    return learned, diagnosing.diagnose(learned, readings, history)


@settings(max_examples=10)
@given(st.lists(st.integers(1, 7199), min_size=1, max_size=4, unique=True))
def test_pieces_give_the_same_diagnosis_and_no_alarm_is_backdated(cuts):
    (readings, history), (learned, whole) = plant(), diagnosed_plant()
    so_far = None
    for cut in [*sorted(cuts), None]:
        first = readings.times.searchsorted(np.datetime64(so_far.resume_from)) if so_far else 0
        so_far = diagnosing.diagnose(learned, readings.rows(slice(first, cut)), history, so_far)
        known = so_far.period.end + readings.sampling.step
        assert [a.start for a in so_far.alarms] == [
            a.start for a in whole.alarms if a.start <= known
        ]
    assert whole.alarms
    assert so_far.alarms == whole.alarms
    pd.testing.assert_frame_equal(so_far.timeline, whole.timeline)


def test_the_shortcuts_agree_with_a_full_diagnosis():
    learned, whole = diagnosed_plant()
    assert diagnosing.diagnose_prepared(learned, plant()[1]).alarms == whole.alarms
    assert diagnosing.rediagnose(learned, whole, plant()[1]).alarms == whole.alarms


def test_an_alarm_stands_until_the_repair_or_the_last_sample():
    readings, history = plain_pump()
    readings = readings.rows(slice(230))
    (alarm,) = diagnosing.diagnose(learned_plain(), readings, History()).alarms
    assert (alarm.active, alarm.end) == (True, START + timedelta(hours=229))
    repaired = history.failures[0].replace(start=START + 8 * DAY, end=START + 8.1 * DAY)
    first, _ = diagnosing.diagnose(learned_plain(), readings, History(failures=[repaired])).alarms
    assert (first.active, first.end) == (False, repaired.end)


def test_new_data_without_a_needed_tag_is_not_called_normal():
    readings, history = plain_pump()
    values = {tag: column for tag, column in readings.values.items() if tag != "T3"}
    later = replace(readings, times=readings.times + np.timedelta64(100, "D"), values=values)
    diagnosis = diagnosing.diagnose(learned_plain(), later, history)
    assert set(diagnosis.timeline["state"]) == {""}
    assert [(f.code, f.level) for f in diagnosis.findings] == [("windows_not_judged", "warning")]


def test_diagnosing_needs_no_scikit_learn():
    check = "import sys, pumpdiag.analysis.steps.diagnose; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
