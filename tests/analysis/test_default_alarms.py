import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.analysis.methods.default.resuming import first_that_bears_on, settled_windows
from pumpdiag.analysis.spans import row_at
from pumpdiag.analysis.steps import diagnose as diagnosing
from pumpdiag.domain.records.history import UNKNOWN, History
from tests.analysis.simulated import Pump, day, learn, plant, readings_of, worn_model, worn_pump


def codes(result):
    return {finding.code for finding in result.findings}


def test_a_known_fault_is_named_early_with_its_tags_and_its_time_to_failure():
    pump = worn_pump().shift(Pump.MODES["Leak"], 395, 400, 4, grows=True)
    (alarm,) = pump.new_alarms(worn_model())
    assert (alarm.mode, alarm.active, alarm.check_instrument) == ("Leak", True, False)
    assert day(395) < alarm.start < day(398.5)
    assert alarm.confidence > 0.7 and not alarm.calibrated
    assert alarm.runner_up is None
    assert {driver.tag for driver in alarm.drivers} == {"seal", "axial"}
    for driver in alarm.drivers:
        assert driver.actual - driver.expected == pytest.approx(3.6, abs=0.5)
    estimate = alarm.time_to_failure
    assert timedelta(days=4) < estimate.low < estimate.high < timedelta(days=6.5)
    assert {(s.mode, s.start) for s in alarm.similar} == {("Leak", day(n)) for n in (110, 210, 310)}


def test_a_departure_beyond_all_earlier_failures_may_still_last_for_days():
    pump = worn_pump().shift(Pump.MODES["Bearing"], 390, 400, 14, grows=True)
    left = pump.new_alarms(worn_model())[-1].time_to_failure
    assert left.low == timedelta(0)
    assert timedelta(days=2) < left.high < timedelta(days=5)


def test_an_alarm_stands_through_a_stop_and_ends_at_the_stop_that_mends_it():
    pump = worn_pump().fail("Bearing", 370).stop(365, 366)
    (alarm,) = pump.new_alarms(worn_model())
    assert alarm.start < day(365)
    assert day(370) <= alarm.end < day(370.5)


@pytest.mark.parametrize("size", [-8, 30])
def test_a_step_in_one_unknown_tag_alarms_for_weeks_and_is_then_watched(size):
    pump = Pump(480).fail("Bearing", 60, 160, 260).shift(["seal"], 350, 480, size)
    diagnosis = pump.diagnose(pump.learn(330))
    alarm, (driver,) = diagnosis.alarms[-1], diagnosis.alarms[-1].drivers
    assert day(350) < alarm.start < day(351.5) and alarm.end < day(400)
    assert (alarm.check_instrument, driver.tag) == (True, "seal")
    assert driver.actual - driver.expected == pytest.approx(size, abs=1)
    assert (diagnosis.watches[-1].start, diagnosis.watches[-1].active) == (
        pytest.approx(alarm.end, abs=timedelta(hours=6)),
        True,
    )


def test_a_departure_like_no_mode_is_unknown_and_has_no_time_to_failure():
    pump = worn_pump().shift(["flow"], 350, 360, -6).shift(["current"], 350, 360, 6)
    (alarm,) = pump.new_alarms(worn_model())
    assert (alarm.mode, alarm.time_to_failure) == (UNKNOWN, None)


def test_a_growing_change_too_faint_for_an_alarm_is_watched():
    pump = worn_pump().shift(["flow"], 388, 400, -2, grows=True)
    diagnosis = pump.shift(["current"], 388, 400, 2, grows=True).diagnose(worn_model())
    assert not any(alarm.active for alarm in diagnosis.alarms)
    assert [watch.active for watch in diagnosis.watches if watch.end > day(330)] == [True]


def test_noise_alone_is_watched_under_once_in_two_years():
    pumps = [Pump(730, seed) for seed in range(6)]
    assert sum(len(pump.diagnose(pump.learn(330)).watches) for pump in pumps) < len(pumps)


@pytest.mark.parametrize("until", [130, 500])
@pytest.mark.parametrize("cycle", [0, 1])
def test_slow_drift_of_an_unknown_tag_is_watched_before_and_after_retraining(until, cycle):
    pump = Pump(500).shift(["bearing"], 250, 500, 12, grows=True)
    for start in range(500 * cycle):
        pump.stop(start, start + 0.55)
    diagnosis = pump.diagnose(pump.learn(until))
    standing = [each for each in (*diagnosis.alarms, *diagnosis.watches) if each.active]
    assert [each.drivers[0].tag for each in standing] == ["bearing"]


def test_stops_a_higher_load_and_a_small_step_at_a_repair_raise_no_alarm():
    pump = worn_pump().stop(335, 337).stop(350, 351).shift(["seal"], 351, 400, 1.4)
    for n, tag in enumerate(Pump.TAGS):
        pump.values[tag][pump.rows(380, 400)] += (2 + n) * 1.5
    assert pump.new_alarms(worn_model()) == []


def test_a_repair_that_leaves_the_fault_is_not_taken_as_the_new_baseline():
    pump = worn_pump().fail("Leak", 360).shift(Pump.MODES["Leak"], 361, 400, 6)
    diagnosis = pump.diagnose(worn_model())
    assert any(alarm.overlaps(day(363), day(363)) for alarm in diagnosis.alarms)
    assert any(each.active for each in (*diagnosis.alarms, *diagnosis.watches))


def test_a_missing_tag_is_reported_and_the_others_still_warn():
    readings = worn_pump().fail("Bearing", 370).readings()
    values = {tag: column for tag, column in readings.values.items() if tag != "flow"}
    new = replace(readings, values=values).rows(slice(330 * 48, None))
    diagnosis = diagnosing.diagnose(worn_model(), new, History())
    assert [alarm.mode for alarm in diagnosis.alarms] == ["Bearing"]
    assert {(f.tag, f.kind) for f in diagnosis.instrument_faults} == {("flow", "missing")}


def test_with_every_tag_frozen_the_pump_is_not_called_normal():
    pump = worn_pump()
    for column in pump.values.values():
        column[pump.rows(395, 400)] = 50
    diagnosis = pump.diagnose(worn_model())
    assert set(diagnosis.timeline["state"][day(396) :]) == {""}
    assert "windows_not_judged" in codes(diagnosis)


@cache
def diagnosed_plant():
    readings, history = plant(seed=2, days=330)
    readings = replace(
        readings,
        times=readings.times + (readings.times > readings.times[6000]) * np.timedelta64(3, "D"),
    )
    known = History(failures=history.failures[:3])
    learned = learn(readings.rows(slice(5000)), known, method="default")
    return learned, readings, diagnosing.diagnose(learned, readings, known)


@settings(max_examples=6)
@given(st.lists(st.integers(1, 330 * 24 - 1), min_size=1, max_size=6, unique=True))
def test_pieces_give_the_same_diagnosis_and_no_alarm_is_backdated(cuts):
    learned, readings, whole = diagnosed_plant()
    assert whole.alarms
    assert whole.instrument_faults
    diagnosis = None
    for cut in [*sorted(cuts), len(readings.times)]:
        first = (
            readings.times.searchsorted(np.datetime64(diagnosis.resume_from)) if diagnosis else 0
        )
        diagnosis = diagnosing.diagnose(
            learned, readings.rows(slice(first, cut)), History(), diagnosis, judged_alike=True
        )
        seen_until = diagnosis.period.end + readings.sampling.step
        due = [(a.start, a.mode) for a in whole.alarms if a.start <= seen_until]
        assert [(a.start, a.mode) for a in diagnosis.alarms] == due
    assert diagnosis.alarms == whole.alarms
    assert diagnosis.instrument_faults == whole.instrument_faults
    pd.testing.assert_frame_equal(diagnosis.timeline, whole.timeline)


@cache
def troubled_pump():
    """Two years, with a watch that lasts for months and tags that are lost or stuck for as long."""
    pump = worn_pump(730).fail("Leak", 450, 700).shift(["bearing"], 380, 540, 12)
    pump.values["axial"][pump.rows(445, 600)] = np.nan
    pump.values["seal"][pump.rows(620, 640)] = 50
    return pump, pump.diagnose(worn_model())


@settings(max_examples=12)
@given(st.integers(330 * 48, 730 * 48 - 1))
def test_judging_only_the_latest_weeks_gives_what_judging_all_does(cut):
    (pump, whole), learned = troubled_pump(), worn_model()
    assert max(watch.end - watch.start for watch in whole.watches) > timedelta(weeks=8)
    readings, history = pump.readings(), learned.prepared.history
    earlier = diagnosing.diagnose(learned, readings.rows(slice(cut)), history)
    rest = readings.rows(slice(row_at(readings.times, earlier.resume_from), None))
    resumed = diagnosing.diagnose(learned, rest, history, earlier, judged_alike=True)
    pd.testing.assert_frame_equal(resumed.timeline, whole.timeline, rtol=1e-9)
    pd.testing.assert_frame_equal(resumed.expected, whole.expected)
    for kind in ("alarms", "watches", "findings"):
        assert getattr(resumed, kind) == getattr(whole, kind)


def test_a_new_week_needs_only_the_last_few_months():
    learned, diagnosis = worn_model(), worn_pump().diagnose(worn_model())
    kept = settled_windows(diagnosis)
    first = first_that_bears_on(kept, learned.prepared.reference, diagnosis.windows)
    assert diagnosis.windows.starts[first] > np.datetime64(day(400 - 16 * 7))


def test_the_shortcut_after_training_agrees_with_a_full_diagnosis():
    learned = worn_model()
    full = diagnosing.diagnose(learned, worn_pump().readings(330), History())
    assert diagnosing.diagnose_prepared(learned, History()).alarms == full.alarms
    assert [alarm.mode for alarm in full.alarms] == ["Bearing", "Leak"] * 3


@pytest.mark.parametrize("step", ["1s", "1min", "1h", "1D", "7D"])
def test_a_few_hundred_rows_with_no_failures_at_any_sampling(step):
    values = dict(zip("abc", 20 + np.random.default_rng(1).standard_normal((3, 500)), strict=True))
    values["b"][400:] += 9
    readings = readings_of(values, step)
    learned = learn(readings.rows(slice(300)), History(), method="default")
    alarm = diagnosing.diagnose(learned, readings, History()).alarms[0]
    assert readings.times[400] < np.datetime64(alarm.start) <= readings.times[412]
    assert (alarm.mode, alarm.drivers[0].tag) == (UNKNOWN, "b")
    assert learned.training.track_record.verdict == "too_few_failures"


def test_diagnosing_needs_no_scipy():
    script = "import sys, pumpdiag.analysis.steps.diagnose; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
