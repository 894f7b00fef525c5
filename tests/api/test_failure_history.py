"""Logs arrive again and again; the engineer's edits outlive them."""

from datetime import UTC, datetime

import pytest

from pumpdiag import api


@pytest.fixture
def project(tmp_path):
    return api.create_project(tmp_path / "project")


def add_log(project, name, *rows):
    path = project.parent / name
    path.write_text("\n".join(["Failure mode,Start,End", *rows]) + "\n")
    api.add_files(project, [api.FileToAdd(path, "failures", "P-1")])


def listed(project):
    return [(f.mode, f"{f.start:%m-%d %H}") for f in api.load_pump(project).history.failures]


JANUARY = "Leak,2024-01-05 10:00,2024-01-06 10:00"
MARCH = "Bearing,2024-03-05 10:00,2024-03-06 10:00"


def test_overlapping_logs_count_a_failure_once(project):
    add_log(project, "a.csv", JANUARY)
    add_log(project, "b.csv", "LEAK ,2024-01-05 13:00,2024-01-06 10:00", MARCH)
    assert listed(project) == [("Leak", "01-05 13"), ("Bearing", "03-05 10")]


def test_a_log_saved_again_corrects_itself(project):
    add_log(project, "log.csv", JANUARY, "Noise,2024-02-01 10:00,", MARCH)
    add_log(project, "log.csv", JANUARY.replace("Leak", "Seal"), MARCH)
    assert listed(project) == [("Seal", "01-05 10"), ("Bearing", "03-05 10")]


def test_monthly_exports_under_one_name_add_up(project):
    add_log(project, "export.csv", JANUARY)
    add_log(project, "export.csv", MARCH)
    assert listed(project) == [("Leak", "01-05 10"), ("Bearing", "03-05 10")]


def test_edits_survive_the_next_log(project):
    add_log(project, "a.csv", JANUARY, MARCH)
    history = api.load_pump(project).history
    moved = history.failures[0].replace(start=datetime(2024, 1, 5, 4))
    api.set_history(
        project, None, history.replace(failures=(moved,)).with_mode_renamed("Leak", "Seal")
    )
    add_log(project, "b.csv", JANUARY, MARCH, "leak,2024-06-01 08:00,")
    assert listed(project) == [("Seal", "01-05 04"), ("Seal", "06-01 08")]


def test_removing_a_log_takes_its_failures_along(project):
    add_log(project, "a.csv", JANUARY)
    add_log(project, "b.csv", MARCH)
    api.remove_file(project, None, "a.csv")
    assert listed(project) == [("Bearing", "03-05 10")]


def test_an_outage_across_two_exports_is_one_failure_and_the_log_names_it(project):
    statuses = ["NORMAL"] * 9 + ["BROKEN"] + ["RECOVERING"] * 20 + ["NORMAL"] * 18
    rows = [f"2024-01-0{5 + n // 24} {n % 24:02}:00,{n % 5}.5,{s}" for n, s in enumerate(statuses)]
    for name, day in (("friday.csv", rows[:24]), ("saturday.csv", rows[24:])):
        (project.parent / name).write_text("\n".join(["Time,vib,status", *day]))
        api.add_files(project, [api.FileToAdd(project.parent / name, pump="P-1")])
    (failure,) = api.load_pump(project).history.failures
    assert (failure.start, failure.end) == (datetime(2024, 1, 5, 9), datetime(2024, 1, 6, 6))
    add_log(project, "log.csv", JANUARY)
    assert listed(project) == [("Leak", "01-05 10")]


@pytest.mark.parametrize("start", [datetime(24, 2, 2), datetime(2024, 2, 2, tzinfo=UTC)])
def test_a_time_that_is_not_the_plants_is_refused(project, start):
    add_log(project, "a.csv", JANUARY)
    history = api.History(failures=(api.Failure(mode="Leak", start=start),))
    with pytest.raises(api.InputError, match="plant's clock"):
        api.set_history(project, None, history)


def test_a_failure_that_ends_before_it_starts_is_refused(project):
    add_log(project, "a.csv", JANUARY)
    wrong = api.Failure(mode="Leak", start=datetime(2024, 2, 2), end=datetime(2024, 2, 1))
    with pytest.raises(api.InputError, match="2024-02-02"):
        api.set_history(project, None, api.History(failures=(wrong,)))


def add_orders(project, name, *rows, **settings):
    path = project.parent / name
    path.write_text("\n".join(["Order,Order type,Description,Start", *rows]) + "\n")
    api.add_files(project, [api.FileToAdd(path, "failures", "P-1", settings)])


ORDERS = ("1,Z1,Leak,2024-01-05", "2,Z2,Overhaul,2024-02-05")


def test_the_choice_of_rows_is_remembered_until_a_new_value_appears(project):
    add_orders(project, "a.csv", *ORDERS, failure_rows="Z1")
    add_log(project, "hand-kept.csv", MARCH)
    add_orders(project, "b.csv", "3,Z2,Grease,2024-04-05", "4,Z1,Leak,2024-05-05")
    assert [day for _, day in listed(project)] == ["01-05 00", "03-05 10", "05-05 00"]
    with pytest.raises(api.InputError, match="Z3: 1"):
        add_orders(project, "c.csv", "5,Z3,Seized,2024-06-05", "6,Z1,Leak,2024-07-05")


def test_jobs_count_once_and_follow_their_logs(project):
    add_orders(project, "a.csv", *ORDERS, failure_rows="Z1")
    add_orders(project, "b.csv", "2,Z2,Overhaul,2024-02-07", "3,Z2,Grease,2024-04-05")
    results = api.load_pump(project)
    assert [(job.order, job.start.day) for job in results.history.jobs] == [("2", 7), ("3", 5)]
    api.remove_file(project, "P-1", "b.csv")
    assert [(job.order, job.start.day) for job in api.load_pump(project).history.jobs] == [("2", 5)]


def test_a_long_log_keeps_its_totals_and_its_lost_rows_but_not_every_row(project):
    rows = [f"{n},PM,Grease,2024-01-05" for n in range(1500)]
    add_orders(project, "a.csv", *rows, "9001,CM,Leak,soon", "9002,CM,Leak,2024-03-01")
    (log,) = api.load_pump(project).logs
    assert (log.rows, len(log.left_out), log.left_out[-1].lost) == (1502, 1000, True)
    assert (log.period.start.month, log.period.end.month) == (1, 3)
