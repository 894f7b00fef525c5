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

from pumpdiag.analysis.steps import diagnose as diagnosing
from pumpdiag.domain.records.history import UNKNOWN, History
from tests.analysis.simulated import Pump, day, learn, plant, readings_of, worn_model, worn_pump


def codes(result):
    return {finding.code for finding in result.findings}


def test_a_known_fault_is_named_early_with_its_tags_and_its_time_to_failure():
    pump = worn_pump().shift(Pump.MODES["Leak"], 395, 400, 4, grows=True)
    (alarm,) = pump.new_alarms(worn_model())
    assert (alarm.mode, alarm.active, alarm.check_instrument) == ("Leak", True, False)
    assert day(395) < alarm.start < day(398)
    assert alarm.confidence > 0.8
    assert alarm.runner_up in ("Bearing", UNKNOWN)
    assert {driver.tag for driver in alarm.drivers} == {"seal", "axial"}
    for driver in alarm.drivers:
        assert driver.actual - driver.expected == pytest.approx(3.6, abs=0.5)
    estimate = alarm.time_to_failure
    assert timedelta(days=4) < estimate.low < estimate.high < timedelta(days=6.5)
    assert {(s.mode, s.start) for s in alarm.similar} == {("Leak", day(n)) for n in (110, 210, 310)}


def test_an_alarm_stands_through_a_stop_and_ends_at_the_stop_that_mends_it():
    pump = worn_pump().fail("Bearing", 370).stop(365, 366)
    (alarm,) = pump.new_alarms(worn_model())
    assert alarm.start < day(365)
    assert day(370) <= alarm.end < day(370.5)


@pytest.mark.parametrize("size", [3, -3, 30])
def test_one_tag_that_departs_alarms_with_the_instrument_as_the_alternative(size):
    (alarm,) = worn_pump().shift(["seal"], 350, 400, size).new_alarms(worn_model())
    assert alarm.check_instrument
    assert alarm.active
    (driver,) = alarm.drivers
    assert driver.tag == "seal"
    assert driver.actual - driver.expected == pytest.approx(size, abs=0.5)


def test_a_departure_like_no_mode_is_unknown_and_has_no_time_to_failure():
    pump = worn_pump().shift(["flow"], 350, 360, -6).shift(["current"], 350, 360, 6)
    (alarm,) = pump.new_alarms(worn_model())
    assert (alarm.mode, alarm.time_to_failure) == (UNKNOWN, None)


def test_unsteadiness_alone_alarms():
    pump = worn_pump()
    rows = pump.rows(350, 360)
    pump.values["flow"][rows] += np.resize([2.0, -2.0], rows.sum())
    (alarm,) = pump.new_alarms(worn_model())
    assert (alarm.drivers[0].tag, alarm.drivers[0].aspect) == ("flow", "unsteadiness")
    assert alarm.drivers[0].expected == pytest.approx(1, abs=0.25)


def test_a_fault_that_grows_for_a_year_is_not_learned_as_healthy():
    pump = Pump(500).shift(["bearing"], 135, 500, 5, grows=True)
    alarms = pump.new_alarms(pump.learn(until=130))
    assert alarms[0].start < day(400)
    assert alarms[-1].active


def test_stops_a_higher_load_and_a_small_step_at_a_repair_raise_no_alarm():
    pump = worn_pump().stop(335, 337).stop(350, 351).shift(["seal"], 351, 400, 1.4)
    for n, tag in enumerate(Pump.TAGS):
        pump.values[tag][pump.rows(380, 400)] += (2 + n) * 1.5
    assert pump.new_alarms(worn_model()) == []
    assert {"outside_training", "new_baseline"} <= codes(pump.diagnose(worn_model()))


def test_a_passing_upset_after_a_start_leaves_the_baseline_as_it_was():
    pump = worn_pump().stop(350, 351).shift(["seal"], 351, 351.75, 1.5)
    assert pump.new_alarms(worn_model()) == []
    assert "new_baseline" not in codes(pump.diagnose(worn_model()))


def test_a_fault_that_begins_at_a_start_and_keeps_growing_alarms():
    pump = worn_pump().stop(350, 351).shift(["seal"], 351, 400, 1.3)
    pump.shift(["seal"], 351, 400, 20, grows=True)
    assert pump.new_alarms(worn_model())[0].start < day(356)


@pytest.mark.parametrize(("cycle", "off"), [(1, 0.55), (0.25, 0.1)])
def test_a_pump_that_starts_often_does_not_take_in_a_fault_start_by_start(cycle, off):
    pump = Pump(200).shift(["bearing"], 150, 200, 5, grows=True)
    for start in np.arange(0, 200, cycle):
        pump.stop(start, start + off)
    alarms = pump.new_alarms(pump.learn(until=140))
    assert day(150) < alarms[0].start < day(172)
    assert len(alarms) <= 3
    assert alarms[-1].active


@pytest.mark.parametrize("stop", [351.5, 352, 352.5, 353, 353.5, 354])
def test_a_stop_early_in_a_run_up_does_not_make_the_fault_the_new_baseline(stop):
    pump = worn_pump().shift(Pump.MODES["Leak"], 350, 400, 10, grows=True).stop(stop, stop + 0.5)
    assert "new_baseline" not in codes(pump.diagnose(worn_model()))
    assert pump.new_alarms(worn_model())[0].start < day(359)


def test_a_repair_that_leaves_the_fault_is_not_taken_as_the_new_baseline():
    pump = worn_pump().fail("Leak", 360).shift(Pump.MODES["Leak"], 361, 400, 1.5)
    assert pump.new_alarms(worn_model())[-1].active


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
            learned, readings.rows(slice(first, cut)), History(), diagnosis
        )
        seen_until = diagnosis.period.end + readings.sampling.step
        due = [(a.start, a.mode) for a in whole.alarms if a.start <= seen_until]
        assert [(a.start, a.mode) for a in diagnosis.alarms] == due
    assert diagnosis.alarms == whole.alarms
    assert diagnosis.instrument_faults == whole.instrument_faults
    pd.testing.assert_frame_equal(diagnosis.timeline, whole.timeline)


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
    (alarm,) = diagnosing.diagnose(learned, readings, History()).alarms
    assert readings.times[400] < np.datetime64(alarm.start) <= readings.times[412]
    assert (alarm.mode, alarm.drivers[0].tag) == (UNKNOWN, "b")
    assert learned.training.track_record.verdict == "too_few_failures"


def test_diagnosing_needs_no_scipy():
    script = "import sys, pumpdiag.analysis.steps.diagnose; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
