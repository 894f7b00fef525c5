from datetime import timedelta

import numpy as np
import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, AlarmVerdict, Failure, History, Mark
from tests.analysis.simulated import Pump, day, learn, readings_of, worn_model, worn_pump


def modes_of(alarms):
    return [alarm.mode for alarm in alarms]


def outcomes_of(learned, mode):
    found = learned.training.track_record.outcomes
    return [(outcome.outcome, outcome.called) for outcome in found if outcome.mode == mode]


def on_every_pattern_of(named, **decision):
    patterns = worn_model().review.patterns
    return [PatternDecision(pattern=p.pattern, **decision) for p in patterns if p.proposed == named]


@pytest.mark.parametrize("classifier", ["svm", "neural_network", "logistic_regression"])
def test_each_classifier_names_later_failures(classifier):
    pump = worn_pump().fail("Leak", 350).fail("Bearing", 390)
    assert modes_of(pump.new_alarms(pump.learn(330, classifier=classifier))) == ["Leak", "Bearing"]


def test_ordinary_running_is_never_proposed_as_a_mode():
    review = worn_model().review
    assert list(review.counts.columns) == ["Bearing", "Leak", NORMAL]
    assert {p.proposed for p in review.patterns} == {"Bearing", "Leak", None}
    assert sum(p.healthy_share for p in review.patterns if p.proposed) < 0.02


def test_each_modes_run_up_is_learned():
    pump = Pump(400).fail("Bearing", 100, 300, shows=18).fail("Leak", 200, 380, shows=4)
    run_ups = pump.learn().training.run_ups
    assert timedelta(days=10) < run_ups["Bearing"] <= timedelta(days=18)
    assert timedelta(days=2) < run_ups["Leak"] <= timedelta(days=4.5)


def test_a_veto_changes_the_alarms_and_the_track_record():
    pump = worn_pump().fail("Leak", 350).fail("Bearing", 390)
    learned = pump.learn(330, decisions=on_every_pattern_of("Leak", action="veto"))
    assert "Leak" not in modes_of(pump.diagnose(learned).alarms)
    assert not any(a.overlaps(day(346), day(350)) for a in pump.new_alarms(learned))
    assert pump.new_alarms(learned)[-1].mode == "Bearing"
    assert outcomes_of(worn_model(), "Leak")[1:] == [("named", "Leak")] * 2
    # Before the first leak, the back-test's model has no such pattern to veto.
    assert outcomes_of(learned, "Leak")[1:] == [("missed", None)] * 2


def test_a_mode_whose_patterns_are_all_vetoed_is_not_learned_from_shared_ones():
    pump = Pump(400).fail("Bearing", 60, 160, 260, 360).fail("Leak", 110, 210, 310)
    pump.failures[3] = pump.failures[3].replace(mode="Leak")
    theirs = [p.pattern for p in pump.learn().review.patterns if p.proposed == "Leak"]
    learned = pump.learn(decisions=[PatternDecision(pattern=p, action="veto") for p in theirs])
    assert list(learned.training.model.detectors) == ["Bearing"]


def test_a_veto_does_not_silence_a_different_fault():
    learned = worn_pump().learn(330, decisions=on_every_pattern_of("Leak", action="veto"))
    pump = worn_pump().shift(["seal"], 350, 360, 25).shift(["flow"], 350, 360, -15)
    assert modes_of(pump.new_alarms(learned)) == [UNKNOWN]


def test_a_reassignment_changes_the_alarms_and_the_track_record():
    pump = worn_pump().fail("Leak", 350)
    decisions = on_every_pattern_of("Leak", action="reassign", mode="Bearing")
    learned = pump.learn(330, decisions=decisions)
    assert modes_of(pump.new_alarms(learned)) == ["Bearing"]
    assert outcomes_of(learned, "Leak")[1:] == [("warned", "Bearing")] * 2


def test_accepting_what_was_proposed_changes_nothing():
    learned = worn_pump().learn(
        330, decisions=on_every_pattern_of("Leak", action="accept", mode="Leak")
    )
    assert learned.training.track_record == worn_model().training.track_record


def test_faults_that_nobody_logged_are_not_learned_as_healthy():
    pump = worn_pump().fail("Leak", 370)
    learned = pump.learn(330, History())
    (alarm,) = pump.new_alarms(learned)
    assert alarm.mode == UNKNOWN
    assert alarm.start < day(368)
    assert "unexplained_departures" in {finding.code for finding in learned.prepared.findings}


def test_faint_faults_that_stops_mended_do_not_hide_the_next_one():
    pump = Pump(400, seed=1)
    for at in (40, 100, 160, 220, 280, 380):
        size = 3 if at < 330 else 4
        pump.shift(Pump.MODES["Leak"], at - 10, at, size, grows=True).stop(at, at + 1)
    (alarm,) = pump.new_alarms(pump.learn(330))
    assert day(370) < alarm.start < day(379)


def test_a_rare_load_that_recurs_is_learned_as_healthy():
    pump = Pump(300)
    for first in range(20, 300, 40):
        for n, tag in enumerate(Pump.TAGS):
            pump.shift([tag], first, first + 3, (2 + n) * 8)
    assert pump.diagnose(pump.learn(200)).alarms == ()


@pytest.mark.parametrize(
    ("verdict", "later"), [("false", []), ("confirmed", ["Leak"]), ("instrument", [UNKNOWN])]
)
def test_a_verdict_feeds_the_next_training(verdict, later):
    pump = Pump(200).shift(Pump.MODES["Leak"], 90, 96, 8).shift(Pump.MODES["Leak"], 170, 176, 8)
    first = pump.diagnose(pump.learn(85)).alarms[0]
    word = AlarmVerdict(start=first.start, end=first.end, mode="Leak", verdict=verdict)
    assert modes_of(pump.new_alarms(pump.learn(150, History(verdicts=[word])))) == later


@pytest.mark.parametrize("kind", ["excluded", "planned_stop"])
def test_a_marked_span_teaches_nothing(kind):
    pump = Pump(200).fail("Leak", 100).fail("Leak", 180)
    history = pump.history(150, marks=[Mark(start=day(78), end=day(100), kind=kind)])
    assert modes_of(pump.new_alarms(pump.learn(150, history))) == [UNKNOWN]


@pytest.mark.parametrize("end", [day(67), None])
def test_one_failure_that_never_stopped_the_pump_and_showed_only_once_logged(end):
    pump = Pump(200).shift(Pump.MODES["Leak"], 60, 67, 5).shift(Pump.MODES["Leak"], 170, 177, 5)
    learned = pump.learn(150, History(failures=[Failure(mode="Leak", start=day(60), end=end)]))
    (alarm,) = pump.new_alarms(learned)
    assert (alarm.mode, alarm.time_to_failure) == ("Leak", None)
    assert "no_time_to_failure" in {finding.code for finding in learned.training.findings}
    assert outcomes_of(learned, "Leak") == [("missed", None)]
    assert learned.training.track_record.false_alarms == 0


def test_failures_logged_by_date_alone_are_timed_by_their_stops():
    pump = Pump(300).fail("Leak", 70.7, 140.7, 210.7, 280.7)
    failures = [Failure(mode="Leak", start=day(n), date_only=True) for n in (70, 140, 210, 280)]
    outcomes = pump.learn(history=History(failures=failures)).training.track_record.outcomes
    # Alarms start as windows end, and the stops come at 17:00.
    assert {o.lead % timedelta(hours=6) for o in outcomes if o.lead} == {timedelta(hours=5)}


def test_a_sister_warns_of_a_failure_that_this_pump_never_had():
    pump = Pump(200, seed=5, level=80).fail("Leak", 180)
    pump.values = dict(reversed(pump.values.items()))
    learned = pump.learn(150, sisters=[worn_model().prepared.replace(pump="P-2")])
    (alarm,) = pump.new_alarms(learned)
    assert (alarm.mode, alarm.similar[0].pump) == ("Leak", "P-2")
    assert alarm.time_to_failure
    assert learned.training.sisters == ("P-2",)


def test_a_sister_with_other_tags_is_passed_over_and_named():
    pump = Pump(100)
    pump.values = {f"other {tag}": column for tag, column in pump.values.items()}
    learned = pump.learn(sisters=[worn_model().prepared])
    assert learned.training.sisters == ()
    assert [finding.code for finding in learned.clustering.findings] == ["sister_not_used"]


def test_results_repeat_exactly():
    again = worn_pump().learn(330)
    assert again.training.track_record == worn_model().training.track_record
    assert np.array_equal(again.training.model.signatures, worn_model().training.model.signatures)


def test_a_history_with_no_healthy_running_is_refused():
    readings = readings_of({"a": np.random.default_rng(0).normal(9, 1, 300)})
    history = History(marks=[Mark(start=day(0), end=day(20), kind="excluded")])
    with pytest.raises(InputError, match="healthy running"):
        learn(readings, history, method="default")
