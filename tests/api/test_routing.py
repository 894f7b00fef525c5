"""Files find the right pump, or ask."""

import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.api import FileToAdd
from pumpdiag.workflows.imports.routing import in_file_name
from tests.small_plant import read, write


def export(path, tags=("vib", "temp"), start="2024-01-01", **columns):
    times = pd.date_range(start, periods=48, freq="h")
    values = {tag: [n + i % 7 + 0.5 for i in range(48)] for n, tag in enumerate(tags)}
    return write(pd.DataFrame({"Time": times, **columns, **values}), path)


def log(path, *pumps):
    rows = [(pump, "Leak", f"2024-01-0{day} 10:00") for day, pump in enumerate(pumps, 1)]
    return write(pd.DataFrame(rows, columns=["Pump", "Failure mode", "Start"]), path)


def add(project, sensors=None, failures=None, pump=None, **settings):
    files = [(sensors, "sensors"), (failures, "failures")]
    return api.add_files(project, [FileToAdd(p, kind, pump, settings) for p, kind in files if p])


def failure_counts(project):
    return {pump.name: len(pump.history.failures) for pump in api.load_fleet(project)}


def test_a_pump_column_splits_sensors_and_log(tmp_path):
    sensors = export(tmp_path / "s.csv", Pump=["P-1", "P-2"] * 24)
    outcome = add(tmp_path / "p", sensors, log(tmp_path / "l.csv", "p 1", "P2", "P2", "P-9"))
    assert failure_counts(tmp_path / "p") == {"P-1": 1, "P-2": 2}
    assert any("P-9" in finding.text for finding in outcome.findings)


def test_a_named_pump_takes_only_its_rows(tmp_path):
    sensors = export(tmp_path / "s.csv", Pump=["P-1", "P-2"] * 24)
    add(tmp_path / "p", sensors, log(tmp_path / "l.csv", "P-1", "P-2", "P-2"), pump="P-2")
    assert failure_counts(tmp_path / "p") == {"P-2": 2}
    assert len(api.load_readings(tmp_path / "p").times) == 24


def test_the_log_names_the_first_pump(tmp_path):
    add(tmp_path / "p", export(tmp_path / "s.csv"), log(tmp_path / "l.csv", "P-7"))
    assert failure_counts(tmp_path / "p") == {"P-7": 1}


def test_a_fleet_log_with_an_unlabelled_export_asks(tmp_path):
    with pytest.raises(api.InputError) as raised:
        add(tmp_path / "p", export(tmp_path / "s.csv"), log(tmp_path / "l.csv", "P-1", "P-2"))
    assert raised.value.choices == ("P-1", "P-2")
    assert not (tmp_path / "p").exists()


def test_a_log_with_its_own_names_asks_for_the_alias(tmp_path):
    files = export(tmp_path / "s.csv"), log(tmp_path / "l.csv", "10004567", "10004568")
    with pytest.raises(api.InputError, match="say which") as raised:
        add(tmp_path / "p", *files, pump="P-101")
    assert (raised.value.setting, raised.value.choices) == ("alias", ("10004567", "10004568"))
    add(tmp_path / "p", *files, pump="P-101", alias="10004568")
    assert api.load_pump(tmp_path / "p").history.failures[0].start.day == 2


def test_a_pump_that_never_failed_is_simply_absent_from_the_log(tmp_path):
    add(tmp_path / "p", export(tmp_path / "s.csv"), log(tmp_path / "l.csv", "P-101"), pump="P-103")
    assert failure_counts(tmp_path / "p") == {"P-103": 0}


@pytest.mark.parametrize("in_log", [True, False])
def test_pump_column_applies_to_whichever_file_has_it(tmp_path, in_log):
    sensors = export(tmp_path / "s.csv", **({} if in_log else {"Kennung": ["A"] * 48}))
    rows = read(log(tmp_path / "l.csv", "A"))
    rows = rows.rename(columns={"Pump": "Kennung"}) if in_log else rows.drop(columns="Pump")
    add(tmp_path / "p", sensors, write(rows, tmp_path / "l.csv"), pump_column="Kennung")
    assert failure_counts(tmp_path / "p") == {"A": 1}


def test_a_pump_column_that_no_file_has_is_refused(tmp_path):
    with pytest.raises(api.InputError, match="Kennung"):
        add(tmp_path / "p", export(tmp_path / "s.csv"), pump_column="Kennung")


@pytest.mark.parametrize(
    ("file", "pump"),
    [
        ("P101_week3.csv", "P-101"),
        ("2024-03 p-101a.csv", "P-101A"),
        ("P-10.csv", "P-10"),
        ("P-1011.csv", None),
        ("P-10 and P-101.csv", None),
    ],
)
def test_pump_names_in_file_names(tmp_path, file, pump):
    assert in_file_name(["P-10", "P-101", "P-101A"], tmp_path / file) == pump


def test_tags_in_another_case_are_the_same_tags(tmp_path):
    add(tmp_path / "p", export(tmp_path / "a.csv"))
    add(tmp_path / "p", export(tmp_path / "b.csv", ("VIB", "Temp"), "2024-01-03"))
    readings = api.load_readings(tmp_path / "p")
    assert readings.tags == ("vib", "temp")
    assert pd.notna(readings.values["vib"]).sum() == 96


def test_the_daily_path_matches_by_name_or_tags_and_otherwise_asks(
    learned_project, small_plant, tmp_path
):
    history, week = read(small_plant / "history.csv")[:2000], read(small_plant / "future.csv")[:168]
    other = history.set_index("Timestamp").add_prefix("B.").reset_index()
    api.learn(learned_project, pump="B", sensors=write(other, tmp_path / "b.csv"))
    assert api.diagnose(learned_project, sensors=write(week, tmp_path / "x.csv")).pumps == (
        "P-101",
    )

    both = week.join(week.drop(columns="Timestamp").add_prefix("B."))
    outcome = api.diagnose(learned_project, sensors=write(both, tmp_path / "all.csv"))
    assert set(outcome.pumps) == {"P-101", "B"}
    assert all(tag.startswith("B.") for tag in api.load_pump(learned_project, "B").tags)

    api.learn(learned_project, pump="P-102", sensors=write(history, tmp_path / "c.csv"))
    with pytest.raises(api.InputError) as raised:
        api.diagnose(learned_project, sensors=tmp_path / "x.csv")
    assert set(raised.value.choices) == {"P-101", "P-102"}
    named = write(week, tmp_path / "p102 week 1.csv")
    assert api.diagnose(learned_project, sensors=named).pumps == ("P-102",)
