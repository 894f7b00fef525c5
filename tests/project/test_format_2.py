"""A project of two simulated pumps, saved in format 2 without its caches. Never edit it."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from pumpdiag import api

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-2"
MANIFEST = json.loads((FIXTURE / "project" / "project.json").read_bytes())
SAVED = next(pump for pump in MANIFEST["pumps"] if pump["name"] == "P-201B")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(FIXTURE / "project", tmp_path / "project")


def assert_whole(project):
    pump = api.load_pump(project, "P-201B")
    assert pump.history == api.History(**SAVED["history"])
    assert pump.history.failures and pump.history.marks and pump.history.references
    assert pump.settings.false_alarms_per_year == 1
    assert pump.data_sheet == api.DataSheet(**SAVED["data_sheet"]) and pump.data_sheet.curve
    assert [(d.action, d.name) for d in pump.decisions] == [("accept", "Starved")]
    assert api.Limits(alert=120, trip=135) in pump.limits.values()
    assert pump.tag_table["Rise"].formula and pump.energy_price
    assert (pump.partner, pump.next_step) == ("P-201A", None)
    (record,) = (record for record in pump.alarm_records if record.work_order == "WO-1")
    assert (record.status, record.due) == ("investigating", date(2025, 2, 3))
    assert record.alarms[0] == api.AlarmRecord(**SAVED["alarms"][-1]).alarms[0]


def test_it_opens_whole_and_takes_a_new_week(project):
    assert_whole(project)
    rows = len(api.load_readings(project, "P-201B").times)
    assert rows == 1812
    api.diagnose(project, sensors=FIXTURE / "next.csv")
    assert len(api.load_readings(project, "P-201B").times) == rows + 42
    assert_whole(project)


def test_it_opens_whole_without_its_models(project):
    shutil.rmtree(project / "models")
    assert_whole(project)
