from datetime import timedelta

import pytest
from scipy.stats import binomtest

from pumpdiag.analysis.evaluation.backtest import folds_of
from pumpdiag.analysis.evaluation.binomial import at_least, share_interval
from pumpdiag.analysis.evaluation.track_record import naming_findings
from pumpdiag.domain.records.history import UNKNOWN, Failure, History
from pumpdiag.presentation.track_record import outcomes_table, track_record_line
from tests.analysis.simulated import Pump, day, learn, worn_model, worn_pump


@pytest.mark.parametrize(("hits", "tries"), [(7, 7), (0, 4), (3, 11), (250, 400)])
def test_chances_agree_with_scipy(hits, tries):
    test = binomtest(hits, tries, 0.3, alternative="greater")
    assert at_least(hits, tries, 0.3) == pytest.approx(test.pvalue)
    expected = binomtest(hits, tries).proportion_ci()
    assert share_interval(hits, tries) == pytest.approx(tuple(expected), abs=1e-3)


def test_each_failure_is_judged_by_a_model_that_has_not_seen_it():
    record = worn_model().training.track_record
    assert record.verdict == "good"
    assert [o.called for o in record.outcomes][2:] == ["Bearing", "Leak"] * 2
    assert {o.called for o in record.outcomes[:2]} <= {UNKNOWN, None}
    assert all(timedelta(days=5) < o.lead < timedelta(days=10) for o in record.outcomes[2:])
    assert record.false_alarms <= 1
    assert record.warned_by_chance == pytest.approx(1.2, abs=0.3)
    assert set(record.aucs) == {"Normal", "Bearing", "Leak"}
    for fold in folds_of(worn_model().prepared, 8):
        assert all(f.end <= fold.learn_until < fold.start for f in fold.history.failures)


def test_time_on_standby_is_no_warning():
    pump = Pump(200).fail("Bearing", 60).shift(Pump.MODES["Bearing"], 150, 175, 8).stop(153, 173)
    record = pump.fail("Bearing", 175, shows=1).learn().training.track_record
    assert record.outcomes[-1].lead > timedelta(days=22)
    assert timedelta(days=3) < outcomes_table(record).rows[-1][3] <= timedelta(days=5)
    assert "not counting standby" in track_record_line(record)


def test_what_comes_later_does_not_change_an_earlier_outcome():
    pump = (
        Pump(400).fail("Bearing", 60, 160).fail("Leak", 110, 210).fail("Bearing", 240, 310, shows=2)
    )
    one, other = (p.learn(330, patterns=10).training.track_record for p in (pump, worn_pump()))
    assert one.outcomes[:3] == other.outcomes[:3]


def test_a_log_that_has_nothing_to_do_with_the_readings_is_no_better_than_chance():
    failures = [Failure(mode="Leak", start=day(n)) for n in (75, 130, 185, 232, 285, 305)]
    record = worn_pump().learn(330, History(failures=failures)).training.track_record
    assert record.verdict == "no_better_than_chance"
    assert record.false_alarms >= 2


def test_modes_that_are_mixed_up_in_the_log_are_not_called_good():
    pump = Pump(520).fail("Bearing", *range(50, 500, 100)).fail("Leak", *range(100, 520, 100))
    mixed = [
        f.replace(mode=mode) for f, mode in zip(pump.history().failures, "ABBAABBAAB", strict=True)
    ]
    training = pump.learn(history=History(failures=mixed)).training
    assert training.track_record.verdict == "fair"
    assert "names_no_better_than_chance" in {finding.code for finding in training.findings}


@pytest.mark.parametrize(("right", "doubted"), [(4, False), (3, True)])
def test_the_log_is_not_doubted_where_most_of_a_few_names_were_right(right, doubted):
    record = worn_model().training.track_record
    named = next(outcome for outcome in record.outcomes if outcome.outcome == "named")
    wrong = named.replace(mode="Other", outcome="warned")
    record = record.replace(outcomes=(named,) * right + (wrong,) * (5 - right))
    assert any(naming_findings(record)) == doubted


def test_two_failures_are_too_few_to_tell():
    record = Pump(200).fail("Leak", 80, 160).learn().training.track_record
    assert record.verdict == "too_few_failures"
    assert record.warned_interval == pytest.approx((0.158, 1), abs=0.001)


def test_two_warnings_in_three_are_not_dismissed_as_chance():
    pump = Pump(260).fail("Leak", 80, 160).fail("Leak", 240, shows=0)
    record = pump.learn().training.track_record
    assert [o.outcome for o in record.outcomes] == ["warned", "named", "missed"]
    assert record.verdict != "no_better_than_chance"


def test_a_sisters_failure_helps_in_the_back_test_only_once_it_has_happened():
    pump = Pump(330, seed=5).fail("Leak", 100).fail("Bearing", 130)
    early, late = pump.learn(sisters=[worn_model().prepared]).training.track_record.outcomes
    assert (early.called, late.called) == (UNKNOWN, "Bearing")


def test_the_sensitivity_table_shows_what_each_setting_then_does():
    pump = Pump(330)
    for at in range(60, 330, 40):
        pump.shift(Pump.MODES["Leak"], at - 3, at, 1.9).stop(at, at + 1)
        pump.failures.append(Failure(mode="Leak", start=day(at), end=day(at + 1)))
    options = pump.learn().training.track_record.sensitivity
    assert len(options[0].caught) < len(options[-1].caught)
    assert options[0].false_alarms <= options[-1].false_alarms
    keen = pump.learn(false_alarms_per_year=options[-1].false_alarms_per_year).training.track_record
    assert tuple(o.start for o in keen.outcomes if o.called) == options[-1].caught
    assert keen.false_alarms == options[-1].false_alarms


def test_the_published_method_is_back_tested_too():
    pump = worn_pump(330)
    record = learn(pump.readings(), pump.history()).training.track_record
    assert [o.outcome != "not_tested" for o in record.outcomes] == [False, *[True] * 5]
    assert record.verdict == "no_better_than_chance"


def test_false_alarms_are_counted_against_the_time_in_which_they_could_be():
    learned = worn_model()
    record, run_up = learned.training.track_record, learned.prepared.baseline.run_up
    tested = learned.prepared.period.end - folds_of(learned.prepared, 6)[0].start
    excused = 5 * 1.5 * run_up
    assert 0 < record.running_years < (tested - excused) / timedelta(days=365.25)
