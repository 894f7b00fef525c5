"""A pump whose flow wanders and drives every tag, with one repair on day 100."""

from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pumpdiag import api
from pumpdiag.domain.records.history import MaintenanceJob

START, DAYS, REPAIR = datetime(2024, 1, 1), 160, 100
FLOW, VIBRATION, BEARING = "Flow (m3/h)", "DE vibration (mm/s)", "DE bearing temperature (degC)"
FAILURE = api.Failure(mode="Seal leak", start=START + timedelta(REPAIR), end=START + timedelta(101))
DAY = np.arange(DAYS * 24) / 24


def days(first, last):
    return api.Interval(start=START + timedelta(first), end=START + timedelta(last))


def during(first, last=DAYS):
    return (first <= DAY) & (last > DAY)


def project_with(folder, *, load=0, vibration=0, heat=0, named=True, learned=False, seed=0):
    random = np.random.default_rng(seed)
    noise = random.normal(size=(5, len(DAY)))
    load = np.where(load, load, np.sin(DAY / 1.3) + 0.5 * np.sin(DAY / 7))
    table = pd.DataFrame(
        {
            FLOW: 200 + 30 * load + noise[0],
            VIBRATION: 2 + 0.3 * load + 0.05 * noise[1] + vibration,
            BEARING: 60 + 8 * load + 0.3 * noise[2] + heat,
            "Motor current (A)": 90 + 9 * load + 0.5 * noise[3],
            "Discharge pressure (bar)": 8 - 0.6 * load + 0.03 * noise[4],
        },
        pd.date_range(START, periods=len(DAY), freq="h", name="time"),
    )
    table[during(REPAIR, 101) | during(30, 31)] = [0, 0.02, 20, 0, 0.1]
    folder.mkdir(exist_ok=True)
    (table if named else table.set_axis(list("ABCDE"), axis=1)).to_csv(folder / "readings.csv")
    api.create_project(project := folder / "project")
    api.add_files(project, [api.FileToAdd(folder / "readings.csv", pump="P")])
    api.set_history(project, "P", api.History(failures=(FAILURE,)))
    if learned:
        api.run_steps(project)
    return project


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_a_change_of_duty_hides_no_fault_and_makes_none(tmp_path, named, seed):
    load = 1.2 * during(60, 64) - 1.2 * during(80, 84)
    project = project_with(tmp_path, load=load, heat=12 * during(80, 84), named=named, seed=seed)
    first, *others = api.what_changed(project, None, days(80, 84), days(60, 64)).changes
    assert first.tag == ("DE bearing temperature" if named else "C")
    assert first.actual < first.reference - 5
    assert first.change == pytest.approx(12, abs=1.5)
    assert all(other.size == "usual" for other in others if not other.is_condition)


@pytest.mark.parametrize("learned", [False, True])
def test_one_click_finds_slow_wear_and_a_fault_of_hours(tmp_path, learned):
    wear = 1.5 * during(0, REPAIR) * DAY / REPAIR
    slow = project_with(tmp_path / "slow", vibration=wear, learned=learned)
    first = api.what_changed(slow, None, FAILURE).changes[0]
    assert (first.tag, first.change) == ("DE vibration", pytest.approx(1.45, abs=0.3))
    quick = project_with(tmp_path / "quick", heat=30 * during(99.75, REPAIR))
    first = api.what_changed(quick, None, FAILURE).changes[0]
    assert (first.tag, first.size) == ("DE bearing temperature", "large")


def test_short_periods_and_tags_newer_than_the_model_are_compared(tmp_path):
    project = project_with(tmp_path, heat=15 * during(70, 72), learned=True)
    api.set_calculated_tag(project, None, "Twice", "2 * {DE bearing temperature}")
    for period in (days(70, 72), days(70, 70.125)):
        changes = {c.tag: c.change for c in api.what_changed(project, None, period).changes[:2]}
        assert changes == pytest.approx({"Twice": 30, "DE bearing temperature": 15}, rel=0.15)


def test_periods_that_cannot_be_compared_are_refused(tmp_path):
    project = project_with(tmp_path)
    for question, cause in (
        ((days(30.1, 30.9),), "no running in the period"),
        ((days(50, 55), days(-20, -10)), "no running in the reference"),
        ((days(0, 5),), "no running before"),
        ((days(50, 55), days(54, 60)), "overlap"),
        ((None, days(1, 2)), "needs a period"),
        ((api.Failure(mode="Old", start=datetime(1990, 1, 1)),), "before the failure"),
        ((api.Failure(mode="New", start=datetime(2100, 1, 1)),), "before the failure"),
    ):
        with pytest.raises(api.InputError, match=cause):
            api.what_changed(project, None, *question)


@pytest.mark.parametrize(
    ("vibration", "verdict", "stands"),
    [
        (0.3 * during(101), "as_healthy", False),
        (3 * during(92, REPAIR), "worked", False),
        (3 * during(92), "not_cured", True),
        (3 * during(101), "worse", True),
        (3 * during(101, 120), "worse", False),
    ],
)
def test_each_repair_is_judged(tmp_path, vibration, verdict, stands):
    (check,) = api.repair_checks(project_with(tmp_path, vibration=vibration))
    assert (check.verdict, check.stands, check.end) == (verdict, stands, FAILURE.end)


def test_the_published_methods_stopped_windows_are_not_taken_for_running(tmp_path):
    project = project_with(tmp_path, vibration=3 * during(92, REPAIR))
    late = FAILURE.replace(start=days(0, 100.9).end)  # Logged late, near the end of the stop.
    api.set_history(project, None, api.History(failures=(late,)))
    api.set_settings(project, None, {"method": "published"})
    api.run_steps(project)
    first = api.what_changed(project, None, late)
    assert (first.period.end, first.changes[0].tag) == (FAILURE.start, "DE vibration")
    assert api.load_pump(project).repairs[0].before.period.end == FAILURE.start


def test_jobs_count_as_repairs_and_those_of_one_stop_as_one(tmp_path):
    project = project_with(tmp_path, vibration=3 * during(31, REPAIR))
    work = (("Overhaul", 30, 31), ("Paint", 100.2, 100.4), ("Old", -50, -49), ("Last", 159.9, 160))
    jobs = [MaintenanceJob(**dict(days(first, last)), text=text) for text, first, last in work]
    api.set_history(project, None, api.History(failures=(FAILURE,), jobs=jobs))
    assert [(c.work, c.verdict, c.stands) for c in api.repair_checks(project)] == [
        ("Overhaul", "worse", False),
        ("Seal leak; Paint", "worked", False),
        ("Last", "not_known", False),
    ]


def test_a_bad_repair_is_a_finding_until_it_is_accepted(tmp_path):
    project = project_with(tmp_path, vibration=1.6 * during(101), learned=True)
    results, options = api.load_pump(project), api.ReportOptions(end=START + timedelta(DAYS))
    found = api.assess(results, api.open_project(project), options)
    said = "The repair of 11 Apr 2024 (Seal leak) left the pump worse"
    assert found.condition != "Healthy" and said in " ".join([found.sentence, *found.observations])
    earlier = api.assess(results, api.open_project(project), api.ReportOptions(end=days(0, 90).end))
    assert "repair" not in " ".join([earlier.sentence, *earlier.observations])
    api.export_report(project, tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert any(said in str(cell) for row in book.worksheets[0].values for cell in row)
    assert any("Left it worse" in row for sheet in book for row in sheet.values)
    api.set_history(project, None, results.history.replace(references=(days(150, DAYS),)))
    assert not [f for f in api.load_pump(project).observations if f.code.startswith("repair")]


def test_an_alarm_after_a_bad_repair_names_that_repair_once(tmp_path):
    project = project_with(tmp_path, vibration=6 * during(101), learned=True)
    results, options = api.load_pump(project), api.ReportOptions(end=START + timedelta(DAYS))
    found = api.assess(results, api.open_project(project), options)
    assert found.condition == "Alarm" and "left the pump worse" in found.sentence
    assert " ".join([found.sentence, *found.observations]).count("repair of 11 Apr") == 1
