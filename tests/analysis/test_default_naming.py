"""A logged mode is named only by what it has shown. The pumps are simulated."""

from datetime import timedelta

import numpy as np
import pytest

from pumpdiag.analysis.methods.default.naming import runner_up
from pumpdiag.analysis.methods.default.whitening import directions_of
from pumpdiag.analysis.steps.diagnose import diagnose
from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED, Failure, History
from tests.analysis.simulated import Pump, day, learn, plant, worn_model, worn_pump
from tests.analysis.test_default_roles import DAYS, PER_DAY, diagnosed, healthy, learned_from


def logged():
    return History(failures=[Failure(mode="Fault", start=day(200), end=day(200.5))])


@pytest.mark.parametrize(("head", "modes"), [(1, []), (1.1, ["Fault"])])
def test_one_tag_does_not_raise_a_mode_that_moves_two(head, modes):
    values = healthy()
    for rows in (slice(190 * PER_DAY, 200 * PER_DAY), DAYS >= 300):
        values["bearing"][rows] -= 20
    values["discharge"][190 * PER_DAY : 200 * PER_DAY] *= 1.1
    values["discharge"][DAYS >= 300] *= head
    alarms = diagnosed(values, learned_from(values, history=logged())).alarms
    assert [alarm.mode for alarm in alarms if alarm.start > day(250)] == modes


@pytest.mark.parametrize(("other_end", "mode"), [(1.1, "Fault"), (1.8, UNKNOWN)])
def test_a_leading_symptom_that_a_mode_never_showed_is_another_fault(other_end, mode):
    values = healthy()
    values["vib_de"][190 * PER_DAY : 200 * PER_DAY] *= np.linspace(1, 3, 10 * PER_DAY)
    values["vib_de"][DAYS >= 300] *= 2
    values["vib_nde"][DAYS >= 300] *= other_end
    assert diagnosed(values, learned_from(values, history=logged())).alarms[-1].mode == mode


@pytest.mark.parametrize(("other", "mode"), [("bearing", "Bearing"), ("seal", UNKNOWN)])
@pytest.mark.parametrize("size", [3, 6])
def test_a_departure_that_a_mode_only_half_explains_does_not_get_its_name(other, mode, size):
    pump = worn_pump().shift(["vibration", other], 360, 380, size)
    assert [alarm.mode for alarm in pump.new_alarms(worn_model())] == [mode]


@pytest.mark.parametrize(("vibration", "axial"), [(2, 1), (2, 1.5), (2.5, 1.5), (3, 1.5)])
def test_a_faint_departure_of_no_logged_mode_does_not_keep_a_like_modes_name(vibration, axial):
    pump = worn_pump().shift(["vibration"], 360, 380, vibration).shift(["axial"], 360, 380, axial)
    assert pump.new_alarms(worn_model())[-1].mode == UNKNOWN


@pytest.mark.parametrize(("name", "in_doubt"), [("Bearing", True), (UNSPECIFIED, False)])
def test_a_name_that_a_faint_departure_takes_at_first_is_in_doubt(name, in_doubt):
    pump = worn_pump().shift(["vibration"], 360, 380, 2).shift(["axial"], 360, 380, 1)
    pump.failures = [f.replace(mode=name) if f.mode == "Bearing" else f for f in pump.failures]
    first = pump.new_alarms(pump.learn(until=330))[0]
    assert (first.mode, first.runner_up, first.in_doubt) == (name, UNKNOWN, in_doubt)


@pytest.mark.parametrize(("axial", "mode"), [(2, UNKNOWN), (3, UNKNOWN), (0, "Bearing")])
def test_unlogged_faults_in_the_history_teach_what_is_no_logged_mode(axial, mode):
    pump = worn_pump()
    for fails in (85, 185, 285, 380):
        pump.shift(Pump.MODES["Bearing"], fails - 8, fails, 4)
        pump.shift(["axial"], fails - 8, fails, axial).stop(fails, fails + 1)
    assert [alarm.mode for alarm in pump.new_alarms(pump.learn(until=330))] == [mode]


def test_a_symptom_that_comes_only_in_the_last_days_does_not_take_a_modes_name_away():
    values = healthy()
    values["vib_de"][190 * PER_DAY : 200 * PER_DAY] *= np.linspace(1, 3, 10 * PER_DAY)
    values["vib_de"][DAYS >= 370] *= 2
    values["bearing"][DAYS >= 397] += 15
    alarms = diagnosed(values, learned_from(values, history=logged())).alarms
    assert [alarm.mode for alarm in alarms if alarm.start > day(250)] == ["Fault"]


@pytest.mark.parametrize(("rise", "modes"), [(2, []), (12, ["Fault"])])
def test_with_no_flow_tag_a_mode_still_needs_a_change_that_matters(rise, modes):
    values = healthy(np.ones(len(DAYS)))
    del values["flow"]
    values["bearing"][190 * PER_DAY : 200 * PER_DAY] += np.linspace(0, 20, 10 * PER_DAY)
    values["bearing"][DAYS >= 300] += rise
    alarms = diagnosed(values, learned_from(values, history=logged())).alarms
    assert [alarm.mode for alarm in alarms if alarm.start > day(250)] == modes


@pytest.mark.parametrize("twin_failures", [(110,), (110, 210, 310)])
def test_modes_that_look_alike_are_said_to_and_are_each_others_alternative(twin_failures):
    pump = Pump(400).fail("Bearing", 60, 160, 260, *twin_failures).fail("Leak", 85, 185, 285)
    twins = {day(at) for at in twin_failures}
    pump.failures = [
        f.replace(mode="Dry bearing") if f.start in twins else f for f in pump.failures
    ]
    learned = pump.shift(Pump.MODES["Bearing"], 392, 400, 6, grows=True).learn(until=330)
    notes = {finding.code: finding.text for finding in learned.training.findings}
    assert notes["modes_alike"].startswith("Bearing and Dry bearing often look alike")
    assert "mode_without_pattern" not in notes
    alarm = pump.new_alarms(learned)[-1]
    assert {alarm.mode, alarm.runner_up} == {"Bearing", "Dry bearing"} and alarm.in_doubt
    assert not worn_model().training.model.look_alikes


def test_a_mode_shows_its_own_tags_from_the_moment_that_it_is_raised():
    pump = Pump(400).fail("Leak", 60, 160, 260, 390)
    for at in (60, 160, 260, 390):
        pump.shift(["axial"], at - 10, at, -5, grows=True)
    learned = pump.learn(until=330)
    until = (pump.new_alarms(learned)[0].start - day(0)) / timedelta(days=1)
    alarm = diagnose(learned, pump.readings(until), History()).alarms[-1]
    assert (alarm.mode, alarm.active, alarm.check_instrument) == ("Leak", True, False)
    assert {driver.tag for driver in alarm.drivers} == set(Pump.MODES["Leak"])


def test_where_a_fault_raises_most_tags_few_are_called_low():
    readings, history = plant(seed=1, days=600)
    alarms = diagnose(learn(readings, history, method="default"), readings, history).alarms
    ways = [driver.departure > 0 for alarm in alarms for driver in alarm.drivers]
    assert len(ways) >= 3 * len(alarms) > 0 and np.mean(ways) >= 0.9


@pytest.mark.parametrize(("aside", "other"), [(0.2, (None, False)), (0.85, (UNKNOWN, True))])
def test_a_rough_likeness_leaves_a_new_kind_of_fault_open(aside, other):
    model = worn_model().training.model
    whitening, own = model.whitening[0], model.signatures[model.modes.index("Leak")]
    apart = np.linalg.svd(model.pattern_signatures @ whitening)[2][-1]
    whitened = 10 * (directions_of(own @ whitening) + aside * apart)
    departure = np.linalg.solve(whitening, whitened)
    assert runner_up(model, "Leak", departure) == other
    assert runner_up(model, UNKNOWN, departure) == ("Leak", False)
