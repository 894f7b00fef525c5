import numpy as np
import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.cli import main
from tests.safety.pump import (
    CURRENT,
    DAY,
    FLOW,
    HEAT,
    NOW,
    PRESSURE,
    UNITS,
    VIB,
    assessed,
    printed,
    running,
    saved,
)
from tests.small_plant import contents


def stored(project, tag=VIB, pump=None):
    readings = api.load_readings(project, pump)
    return pd.Series(readings.values[tag], readings.times)


def codes(project):
    return [finding.code for finding in api.load_pump(project).findings]


@pytest.fixture
def sick(project, new, tmp_path):
    """The file that put the pump in alarm."""
    new.loc[NOW - 2 * DAY :, VIB] *= 4
    api.diagnose(project, sensors=saved(new, tmp_path / "sick.csv"))
    return tmp_path / "sick.csv"


def test_a_wholesale_contradiction_needs_a_yes_and_can_be_taken_back(
    project, sick, tmp_path, capsys
):
    other, before = saved(running(10, seed=7), tmp_path / "other.csv"), stored(project)
    files = contents(project)
    assert main(["diagnose", str(project), "--sensors", str(other)]) == 2
    assert "--replace" in capsys.readouterr().err and contents(project) == files
    for way_back in (["undo", project], ["diagnose", project, "--sensors", sick, "--replace"]):
        shown = printed(capsys, "diagnose", project, "--sensors", other, "--replace")
        assert shown["pumps"][0]["state"] != "alarm"
        assert printed(capsys, *way_back)["pumps"][0]["state"] == "alarm"
        assert stored(project).equals(before)
    assert len(api.load_pump(project).alarm_records) == 1


def test_ordinary_corrections_and_other_samplings_need_no_yes(project, new, tmp_path):
    fine = running(10, step="10min")
    first = saved(fine, tmp_path / "fine.csv")
    api.diagnose(project, sensors=first)
    api.diagnose(project, sensors=saved(fine.resample("h").mean()[1:], tmp_path / "means.csv"))
    outcome = api.diagnose(project, sensors=saved(fine * [1, 1, 1.3, 1, 1], tmp_path / "gauge.csv"))
    assert "readings_replaced" in [finding.code for finding in outcome.findings]
    assert stored(project, PRESSURE).iloc[-1] == pytest.approx(1.3 * fine[PRESSURE].iloc[-1])
    api.diagnose(project, sensors=first)
    assert stored(project, PRESSURE).iloc[-1] == pytest.approx(fine[PRESSURE].iloc[-1])
    assert [f.code for f in api.diagnose(project, sensors=first).findings] == ["already_imported"]


@pytest.mark.parametrize(("name", "scale"), [("P-2 week.csv", 1), ("week.csv", 1.4)])
def test_a_sisters_export_is_known_by_its_name_or_its_levels(project, new, tmp_path, name, scale):
    api.learn(project, pump="P-2", sensors=saved(1.4 * running(50, 3), tmp_path / "2.csv"))
    export = saved(scale * new, tmp_path / name)
    with pytest.raises(api.InputError, match="export of P-2"):
        api.diagnose(project, pump="P-1", sensors=export)
    api.diagnose(project, pump="P-1", sensors=export, replace=True)


def test_future_readings_are_set_aside_until_newer_ones_come(project, new, tmp_path):
    mixed = pd.concat([new[:-24], new[-24:].shift(365, freq="D")])
    api.diagnose(project, sensors=saved(mixed, tmp_path / "mixed.csv"))
    found = assessed(project)
    assert found.state == "cannot_tell" and "set aside" in found.sentence
    assert stored(project).index[-1] == NOW - DAY
    api.diagnose(project, sensors=saved(new[-24:], tmp_path / "right.csv"))
    assert assessed(project).state in ("healthy", "no_alarm")


def test_undo_takes_back_the_training_too_and_keeps_the_engineers_entries(project, new, tmp_path):
    before = api.load_pump(project)
    new.loc[NOW - 2 * DAY :, VIB] *= 4
    log = tmp_path / "log.csv"
    log.write_text(f"Failure mode,Start,End\nLeak,{NOW - 30 * DAY},{NOW - 29 * DAY}\n")
    api.learn(project, sensors=saved(new, tmp_path / "new.csv"), failures=log)
    pump = api.load_pump(project)
    note = api.Mark(kind="note", start=NOW - 20 * DAY, end=NOW - 20 * DAY, text="Greased")
    api.set_history(project, None, pump.history.replace(marks=[note]))
    api.set_alarm_records(project, None, [pump.alarm_records[0].replace(note="Rang the shift")])
    assert api.undo_import(project) == ("new.csv", "log.csv")
    after = api.load_pump(project)
    assert after.learned.prepared.period == after.period == before.period
    assert (after.history, after.alarms, after.next_step) == (api.History(marks=[note]), (), None)
    assert [(r.withdrawn, r.note) for r in after.alarm_records] == [(True, "Rang the shift")]
    with pytest.raises(api.InputError, match="no import to undo"):
        api.undo_import(project)


def test_undo_removes_a_pump_that_the_import_added(project, new, tmp_path):
    api.add_files(project, [api.FileToAdd(saved(new, tmp_path / "a.csv"), pump="P-9")])
    api.undo_import(project)
    assert api.open_project(project).pumps == ("P-1",)


def test_a_file_that_names_other_units_is_converted(project, new, tmp_path):
    american = new.assign(**{HEAT: new[HEAT] * 1.8 + 32, PRESSURE: new[PRESSURE] * 14.5038})
    units = UNITS | {HEAT: "degF", PRESSURE: "psi"}
    assert not api.diagnose(project, sensors=saved(american, tmp_path / "us.csv", units)).alarms[
        "P-1"
    ]
    for tag in (HEAT, PRESSURE):
        assert stored(project, tag)[new.index].to_numpy() == pytest.approx(new[tag], rel=1e-4)


@pytest.mark.parametrize(
    ("tag", "factor", "offset"),
    [
        (PRESSURE, 100, 0),
        (PRESSURE, 14.504, 0),
        (HEAT, 1.8, 32),
        (FLOW, 1 / 3.6, 0),
        (VIB, 1 / 25.4, 0),
    ],
)
@pytest.mark.parametrize("days", [(40, 0), (40, 25)])
def test_an_unlabelled_change_of_unit_is_converted_wherever_it_lies(
    tmp_path, tag, factor, offset, days
):
    table, project = running(), tmp_path / "project"
    changed, rows = table.copy(), slice(NOW - days[0] * DAY, NOW - days[1] * DAY)
    changed.loc[rows, tag] = changed.loc[rows, tag] * factor + offset
    api.add_files(project, [api.FileToAdd(saved(changed, tmp_path / "all.csv"))])
    in_doubt = tag in (HEAT, FLOW) and not days[1]
    assert set(codes(project)) == {"unit_unconfirmed" if in_doubt else "unit_converted"}
    assert not api.load_pump(project).alarms
    assert stored(project, tag).to_numpy() == pytest.approx(table[tag], rel=1e-3)


def test_the_search_for_changes_of_unit_follows_the_running_tag(tmp_path):
    project, export = tmp_path / "plant", running().assign(Mode=3.0)
    export.loc[NOW - 35 * DAY : NOW - 15 * DAY, "Mode"] = 2.0
    export.loc[NOW - 30 * DAY : NOW - 20 * DAY, PRESSURE] *= 100
    api.learn(project, sensors=saved(export, tmp_path / "all.csv"))
    assert stored(project, PRESSURE).max() < 7
    # What a tag reads in a stop is no change of unit.
    api.learn(project, settings={"running_tag": "Mode", "running_threshold": "2.5"})
    assert stored(project, PRESSURE).max() > 100


def test_a_change_of_unit_in_a_new_or_an_older_export_keeps_the_models_unit(project, new, tmp_path):
    older = running(20, seed=2, end=NOW - 60 * DAY)
    for name, table in (("new", new), ("older", older)):
        export = saved(table.assign(**{PRESSURE: 100 * table[PRESSURE]}), tmp_path / f"{name}.csv")
        assert not api.diagnose(project, sensors=export).alarms["P-1"]
        assert stored(project, PRESSURE).between(5, 7).all()
    assert codes(project) == ["unit_converted"] * 2


@pytest.mark.parametrize(
    "factors",
    [
        {FLOW: 0.01, PRESSURE: 0.01, CURRENT: 0.6},
        {FLOW: 1 / 3.6, PRESSURE: 1.3},
        {VIB: 4},
        {VIB: 10},
    ],
)
def test_a_collapse_or_a_fault_is_no_change_of_unit(project, new, tmp_path, factors):
    new.loc[NOW - 4 * DAY :, list(factors)] *= list(factors.values())
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert np.allclose(stored(project, FLOW)[new.index], new[FLOW], rtol=1e-3)
    assert not api.load_pump(project).findings or factors == {VIB: 10}
    assert assessed(project).state in ("alarm", "watch")


def test_a_recent_conversion_is_not_all_clear_and_can_be_turned_off(project, new, tmp_path):
    new.loc[NOW - 2 * DAY :, VIB] *= 1000
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert assessed(project).severity == "Low" and "change of unit" in assessed(project).sentence
    api.set_settings(project, None, {"convert_units": "no"})
    assert assessed(project).state == "alarm"


def test_a_short_export_in_another_unit_leaves_later_ones_as_read(project, new, tmp_path):
    odd = new[:72].assign(**{PRESSURE: 100 * new[PRESSURE]})
    for name, table in (("odd", odd), ("usual", new[72:])):
        api.diagnose(project, sensors=saved(table, tmp_path / f"{name}.csv"))
    assert stored(project, PRESSURE)[-100:].between(5, 7).all()


FAULTS = [(VIB, 25.4, 0), (VIB, 10, 0), (PRESSURE, 1 / 14.5, 0), (HEAT, 1.8, 32), (FLOW, 0.01, 0)]


def with_fault(table, days, tag, factor, offset):
    table.loc[NOW - days * DAY :, tag] = table.loc[NOW - days * DAY :, tag] * factor + offset
    return table


@pytest.mark.parametrize("fault", FAULTS)
def test_a_sudden_fault_by_a_units_factor_is_not_converted_away(project, new, tmp_path, fault):
    with_fault(new, 9, *fault)
    for name, table in (("first", new[:48]), ("second", new[48:])):
        api.diagnose(project, sensors=saved(table, tmp_path / f"{name}.csv"))
    assert assessed(project).state == "alarm"
    api.learn(project)
    assert assessed(project).state in ("alarm", "cannot_tell")
    assert np.allclose(stored(project, fault[0])[new.index], new[fault[0]], rtol=1e-3)


@pytest.mark.parametrize("fault", [FAULTS[0], *FAULTS[2:]])
def test_such_a_step_long_ago_is_converted_but_in_doubt_until_confirmed(tmp_path, fault):
    project, history = tmp_path / "project", with_fault(running(), 30, *fault)
    api.learn(project, sensors=saved(history, tmp_path / "all.csv"))
    assert assessed(project).severity == "Low" and "change of unit" in assessed(project).sentence
    api.set_settings(project, None, {"units_confirmed": f"{NOW - 30 * DAY:%Y-%m-%d}"})
    assert assessed(project).severity == "None"


def test_confirming_a_new_unit_converts_that_step_and_no_later_one(project, new, tmp_path):
    api.diagnose(project, sensors=saved(with_fault(new, 9, *FAULTS[0])[:-48], tmp_path / "a.csv"))
    api.set_settings(project, None, {"units_confirmed": f"{NOW - 9 * DAY:%Y-%m-%d}"})
    assert stored(project).max() < 3 and assessed(project).state != "alarm"
    api.diagnose(project, sensors=saved(with_fault(new, 1, *FAULTS[0])[-48:], tmp_path / "b.csv"))
    assert assessed(project).state == "alarm" and stored(project).iloc[-1] > 40


def test_a_repair_ends_the_doubt_and_leaves_the_fault_as_read(project, new, tmp_path):
    new.loc[NOW - 9 * DAY : NOW - 2 * DAY, VIB] *= 25.4
    for name, table in (("first", new[:96]), ("second", new[96:])):
        api.diagnose(project, sensors=saved(table, tmp_path / f"{name}.csv"))
    assert not codes(project) and np.allclose(stored(project)[new.index], new[VIB], rtol=1e-3)


def test_a_stop_is_no_change_of_unit(project, new, tmp_path):
    new.loc[NOW - DAY :, [VIB, PRESSURE, FLOW, CURRENT]] *= 0.01
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    assert not codes(project) and assessed(project).state in ("stopped", "down")
