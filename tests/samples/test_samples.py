"""Each sample must open, and show what its README says."""

import pandas as pd
import pytest

from pumpdiag import api
from tests.samples.__main__ import SAMPLES
from tests.samples.exports import day


def standing_alarms(project):
    pumps = (api.load_pump(project, name) for name in api.open_project(project).pumps)
    return {pump.name: a.mode for pump in pumps for a in pump.diagnosis.alarms if a.active}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_up_to_date_and_labelled_as_simulated(name, tmp_path):
    project = api.open_project(api.copy_sample(name, tmp_path / "copy"))
    assert project.simulated
    assert {api.load_pump(project.folder, pump).next_step for pump in project.pumps} == {None}

    write_exports, _ = SAMPLES[name]
    (tmp_path := tmp_path / "made").mkdir()
    write_exports(tmp_path)
    made = list(tmp_path.rglob("*.csv*"))
    assert len(made) == len(list((project.folder / "exports").rglob("*.csv*")))
    for file in made:
        shipped = project.folder / "exports" / file.relative_to(tmp_path)
        pd.testing.assert_frame_equal(pd.read_csv(shipped), pd.read_csv(file))


def test_the_main_sample_warns_of_the_developing_fault(tmp_path):
    pump = api.load_pump(api.copy_sample("three-failure-modes", tmp_path), "P-101")
    alarm = pump.diagnosis.alarms[-1]
    assert (alarm.active, alarm.mode) == (True, "Bearing damage")
    assert alarm.start > day(805)
    assert alarm.time_to_failure
    assert (len(pump.history.failures), pump.units["TT-201"]) == (11, "°C")


def test_the_status_column_gives_seven_failures(tmp_path):
    pump = api.load_pump(api.copy_sample("status-column", tmp_path), "P-301")
    assert [failure.source for failure in pump.history.failures] == ["status"] * 7
    assert len(pump.prepared.choices) == 52
    assert "PV-536" not in pump.prepared.windows.tags


def test_the_station_knows_its_tags_and_data_sheets(tmp_path):
    project = api.copy_sample("small-fleet", tmp_path)
    assert all(t.description and t.unit and t.quantity and t.pumps for t in api.load_tags(project))
    assert [len(pump.data_sheet.curve) for pump in api.load_fleet(project)] == [7] * 6


def test_next_week_shows_a_leak_on_a_pump_that_never_had_one(tmp_path):
    project = api.copy_sample("small-fleet", tmp_path)
    assert standing_alarms(project) == {"P-201B": "Bearing failure"}
    outcome = api.diagnose(project, sensors=sorted((project / "exports/next-week").iterdir()))
    pump = api.load_pump(project, "P-301")
    assert pump.tag_table[outcome.alarms["P-301"][-1].drivers[0].tag].position == "seal pot"
    assert outcome.alarms["P-301"][-1].mode == "Seal leak"
    assert "Seal leak" not in pump.history.modes
