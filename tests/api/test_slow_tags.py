"""A hand-held route, walked every 20 days, beside half-hourly readings from day 0 to day 200."""

import shutil
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.limits import Limits
from pumpdiag.gui.trends.traces import load_traces
from pumpdiag.presentation.input_tables import all_findings
from tests.analysis.health.small_pump import as_table, day, pump
from tests.small_plant import write

VISITS = [day(each) + timedelta(minutes=617) for each in range(-30, 211, 20)]
VALUES = np.random.default_rng(1).normal(2.5, 0.2, len(VISITS)).round(3)
POINT = "PDE-H"
HISTORIAN = as_table(pump([(45, 46)], days=230))


def route(path, visits=VISITS, values=VALUES):
    columns = {"Date": visits, "Equipment": "P-1", "Point": POINT, "Value": values}
    return write(pd.DataFrame(columns), path)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("route")
    export = write(HISTORIAN[HISTORIAN["Time"] < day(200)], folder / "history.csv")
    api.learn(folder / "plant", pump="P-1", sensors=export)
    return folder / "plant"


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "plant")


def test_a_route_joins_a_trained_pump_and_leaves_its_clock(project, tmp_path):
    before, clock = api.load_pump(project), api.load_readings(project).times
    api.diagnose(project, sensors=route(tmp_path / "route.csv"))
    after, readings = api.load_pump(project), api.load_readings(project)
    assert (after.period, after.health.gaps, after.findings) == (before.period, (), ())
    assert after.learned.trained_at == before.learned.trained_at
    np.testing.assert_array_equal(readings.times, clock)
    np.testing.assert_array_equal(after.health.states, before.health.states)
    held = pd.Series(readings.values[POINT], readings.times)
    assert held[day(30.25)] == held[day(11)] == np.float32(VALUES[2])
    assert held[day(30.5)] == np.float32(VALUES[3])
    points = load_traces(project, "P-1", [POINT])[POINT]
    assert pd.DatetimeIndex(points.times).tolist() == VISITS
    np.testing.assert_allclose(points.pyramid.values, VALUES, rtol=1e-6)


def test_a_reading_lapses_when_the_next_is_overdue(project, tmp_path):
    api.diagnose(project, sensors=route(tmp_path / "route.csv", VISITS[2:5], VALUES[2:5]))
    readings = api.load_readings(project)
    held = pd.Series(readings.values[POINT], readings.times).dropna()
    assert (held.index[0], held.index[-1]) == (
        day(10) + timedelta(hours=10.5),
        day(80) + timedelta(hours=10),
    )


def test_retraining_offers_it_to_the_model(project, tmp_path):
    api.diagnose(project, sensors=route(tmp_path / "route.csv", VISITS[2:], VALUES[2:]))
    api.learn(project)
    prepared = api.load_pump(project).prepared
    assert (prepared.sampling.step, prepared.sampling.resampled) == (timedelta(minutes=30), False)
    assert POINT in prepared.windows.tags
    assert POINT not in prepared.running.thresholds
    assert [check.grade for check in prepared.check.tags if check.tag == POINT] == ["good"]
    api.diagnose(
        project, sensors=write(HISTORIAN[HISTORIAN["Time"] >= day(200)], tmp_path / "b.csv")
    )
    results = api.load_pump(project)
    assert results.diagnosis.period.end > day(229)
    assert not [fault for fault in results.diagnosis.instrument_faults if fault.kind != "missing"]
    assert not [f for f in all_findings(results) if f.level == "warning" and POINT in f.text]
    assert results.diagnosis.alarms == ()


def test_one_visit_is_too_little_to_learn_from(project, tmp_path):
    api.diagnose(project, sensors=route(tmp_path / "route.csv", VISITS[8:9], VALUES[8:9]))
    api.learn(project)
    (choice,) = (each for each in api.load_pump(project).prepared.choices if each.tag == POINT)
    assert not choice.kept
    assert "10 different readings" in choice.reason


def test_a_full_export_of_unknown_tags_is_still_refused(project, tmp_path):
    other = HISTORIAN[-500:].set_index("Time").set_axis(list("uvwxyz"), axis=1).reset_index()
    with pytest.raises(InputError, match="none of the tags"):
        api.diagnose(project, sensors=write(other, tmp_path / "other.csv"))


@pytest.mark.parametrize("visit", [-2, -1], ids=["within the readings", "after them"])
def test_one_reading_past_a_limit_raises_an_alarm_at_once(project, tmp_path, visit):
    visits, values = VISITS[: len(VISITS) + visit + 1], VALUES[: len(VISITS) + visit + 1].copy()
    values[-1] = 9
    api.diagnose(project, sensors=route(tmp_path / "route.csv", visits, values))
    api.set_limits(project, "P-1", {POINT: Limits(alert=6)})
    (alarm,) = api.load_pump(project).diagnosis.alarms
    assert (alarm.active, alarm.breaches[0].tag, alarm.breaches[0].reading) == (True, POINT, 9)
    assert abs(alarm.start - visits[-1]) < timedelta(hours=1)
