"""Which rows are failures, which are one failure, and what is asked."""

import pytest

from pumpdiag import api


@pytest.fixture
def read(tmp_path):
    def write_and_read(*lines, project=None, **settings):
        (tmp_path / "log.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return api.inspect_file(tmp_path / "log.csv", "failures", settings, project=project)

    return write_and_read


def days(log):
    return {pump: [f.start.day for f in own] for pump, own in log.failures.items()}


def asked(read, *lines, **settings):
    with pytest.raises(api.InputError) as question:
        read(*lines, **settings)
    return question.value.setting, question.value.choices


def dated(header, *rows):
    return (f"Date,{header}", *(f"2024-01-{day:02},{row}" for day, row in enumerate(rows, 1)))


ORDERS = dated("Work type,Status,Fault", "CM,Done,Leak", "PM,Done,", "CM,Open,Leak", "CM,CAN,Leak")


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({}, [1, 3]),
        ({"failure_rows": "all"}, [1, 2, 3]),
        ({"failure_rows": "PM"}, [2]),
        ({"failure_rows": "Status=Done"}, [1]),
        ({"failure_rows": "Work type=PM,CM; Status=Done,CAN"}, [1, 2, 4]),
        ({"failure_rows": "Fault=(blank)"}, [2]),
        ({"other_rows": "Status=Open"}, [1]),
    ],
)
def test_the_site_chooses_by_the_values_of_any_column(read, settings, kept):
    log = read(*ORDERS, **settings)
    assert (days(log), log.rows) == ({None: kept}, 4)


def test_a_rule_on_another_column_does_not_vouch_for_order_codes(read):
    log = read(*dated("Order type,Status", "PM01,Done", "PM02,Done"), failure_rows="Status=Done")
    assert "log_work_types" in [finding.code for finding in log.findings]


def test_a_rule_that_fits_no_row_is_a_question(read):
    assert asked(read, *ORDERS, failure_rows="Work type=MC")[0] == "log.failure_rows"


@pytest.mark.parametrize(
    ("lines", "first_choice"),
    [
        (dated("Severity,Message", "Info,a", "Alarm,b", "Info,c", "Alarm,d"), "Severity=Alarm"),
        (dated("Reason", "Breakdown", "No orders", "No orders"), "Reason=No orders"),
        (dated("Motivo", "Setup", "Quebra", "Setup", "Setup"), "Motivo=Setup"),
        (dated("Event", "Failure", "Oil change"), "Event=Failure"),
        (
            dated("Maintenance performed", "Oil change", "Painted"),
            "Maintenance performed=Oil change",
        ),
        (dated("Xx,Fault", "ZM01,Leak", "ZM02,Leak"), "Xx=ZM01"),
    ],
)
def test_events_stoppages_and_order_codes_are_asked_about(read, lines, first_choice):
    setting, choices = asked(read, *lines)
    assert (setting, choices[0], choices[-1]) == ("log.failure_rows", first_choice, "all")


def test_a_column_that_always_says_pm_is_no_work_type(read):
    assert days(read(*dated("Module,Fault", "PM,Leak", "PM,Noise"))) == {None: [1, 2]}


def test_a_routine_visit_is_a_job_unless_it_found_something(read):
    rows = (
        "motor,Routine check: no issues",
        "casing,Routine inspection found a crack",
        "gland,Repacked",
    )
    log = read(*dated("Component,Notes", *rows))
    assert (days(log), len(log.jobs[None])) == ({None: [2, 3]}, 1)


def test_numbered_rows_are_no_pumps_but_numbered_units_are(read):
    assert days(read(*dated("ID,Fault", "F1,Leak", "F2,Leak"))) == {None: [1, 2]}
    assert days(read(*dated("Unit,Fault", "1,Leak", "2,Leak"))) == {"1": [1], "2": [2]}


def test_a_sort_of_machine_beside_their_numbers_is_a_question(read):
    lines = dated("Asset,Ref,Fault", "Pump,R23,Leak", "Pump,R27,Leak", "Motor,R23,Hot")
    assert asked(read, *lines) == ("log.pump_column", ("Asset", "Ref", "none"))


def test_the_projects_own_pumps_show_which_column_names_them(read, tmp_path):
    lines = dated("Xx,Yy,Fault", "Anna,East,Leak", "Olaf,West,Leak", "Anna,West,Hot")
    assert asked(read, *lines) == ("log.pump_column", ("Xx", "Yy", "none"))
    api.add_pump(project := api.create_project(tmp_path / "project"), "West")
    assert asked(read, *lines, project=project) == ("log.site_column", ("Xx", "none"))
    assert days(read(*lines, project=project, site_column="none")) == {"East": [1], "West": [2, 3]}


def test_a_location_with_several_machines_names_none_of_them(read):
    lines = dated("Equipment,Functional Loc.,Notification", "1001,FL1,5", "1002,FL1,6", ",FL1,7")
    assert asked(read, *lines)[0] == "log.failure_rows"
    assert days(read(*lines, failure_rows="all")) == {"1001": [1], "1002": [2], "FL1": [3]}


def test_an_unexplained_earlier_date_is_a_question(read):
    lines = dated("Xx,Fault", "2023-12-20,Leak", "2023-12-24,Leak")
    assert asked(read, *lines) == ("log.start_column", ("Date", "Xx"))


def test_a_failure_entered_twice_counts_and_costs_once(read):
    rows = ("08:00,Leak,100", "10:00,Leak,100", "22:00,Leak,70")
    log = read("Start,Fault,Cost", *(f"2024-01-01 {row}" for row in rows))
    assert [(f.start.hour, f.cost) for f in log.failures[None]] == [(8, 100), (22, 70)]


def test_a_second_order_for_one_failure_adds_its_cost(read):
    log = read(
        "Order,Start,Fault,Cost", "1,2024-01-01 08:00,Leak,100", "2,2024-01-01 09:00,Leak,100"
    )
    assert [f.cost for f in log.failures[None]] == [200]


def test_an_order_left_open_swallows_no_later_failure(read):
    log = read("Order,Start,Closed,Fault", "1,2024-01-01,2024-06-01,Leak", "2,2024-01-20,,Leak")
    assert days(log) == {None: [1, 20]}


def test_rows_that_an_unexplained_column_tells_apart_are_not_merged(read):
    log = read("Xx,Start,Fault", "a,2024-01-01,Leak", "b,2024-01-01,Leak", pump_column="none")
    assert days(log) == {None: [1, 1]}


@pytest.mark.parametrize(
    ("cells", "costs"),
    [
        (['"$1,200"', '"$12,000.50"'], [1200, 12000.5]),
        (["1.200", '"12.000,50 €"'], [1200, 12000.5]),
        (["1.250", "0.5"], [1.25, 0.5]),
        (['"1 200,5"', "-30"], [1200.5, -30]),
        (["1.2.3", "9" * 400], [None, None]),
        (["unknown", "0"], [None, 0]),
        (["#DIV/0!", "EUR 12"], [None, 12]),
    ],
)
def test_costs_as_people_type_them(read, cells, costs):
    log = read(*dated("Fault,Cost", *(f"Leak,{cell}" for cell in cells)))
    assert [failure.cost for failure in log.failures[None]] == costs


def test_the_actual_total_is_the_cost_or_else_the_sum_of_its_shares(read):
    shares = read(*dated("Fault,Planned cost,Labour cost,Material cost", "Leak,9,100,30"))
    total = read(*dated("Fault,Labour cost,Total cost,Cost center", "Leak,100,150,4711"))
    assert [log.failures[None][0].cost for log in (shares, total)] == [130, 150]


@pytest.mark.parametrize(
    ("header", "day"),
    [
        ("Request Date,Date Started", 1),
        ("Reported,Start date", 1),
        ("Start date,Reported", 1),
        ("Reported,Failure date", 3),
    ],
)
def test_a_failure_starts_when_it_is_reported_and_not_with_the_work_on_it(read, header, day):
    assert days(read(f"{header},Fault", "2024-01-01,2024-01-03,Leak")) == {None: [day]}


def test_a_site_is_no_mode_and_a_type_names_no_pump(read):
    assert read(*dated("Pump,Facility", "P-1,North", "P-2,South")).mapping.mode_column is None
    log = read(*dated("repair_type", "Vuoto", "Tukos", "Laakeri"))
    assert (log.mapping.pump_column, log.mapping.mode_column) == (None, "repair_type")


def test_stops_of_many_sorts_are_asked_about_by_their_category_and_not_by_a_number(read):
    rows = (f"{n % 2 + 7},M{n % 3},Sort {'ABCDEFGHIJ'[n % 10]}" for n in range(30))
    setting, choices = asked(read, *dated("Batch,Machine,Category", *rows))
    assert (setting, choices[0]) == ("log.failure_rows", "Category=Sort A")


def test_an_entry_repeated_every_day_for_a_week_is_a_question(read):
    lines = dated("Pump,Fault", *["P-1,Leak"] * 9, "P-1,Noise", *["P-1,Leak"] * 2)
    assert asked(read, *lines) == ("log.daily_rows", ("first", "last", "each"))
    for answer, kept in (("first", [1]), ("last", [9]), ("each", range(1, 10))):
        log = read(*lines, daily_rows=answer)
        assert (days(log), log.rows) == ({"P-1": [*kept, 10, 11, 12]}, 12)


def test_daily_entries_that_overlap_are_two_failures_and_the_answer_is_remembered(read, tmp_path):
    rows = (f"2024-01-{day:02},P-1,Leak" for day in (*range(1, 13), *range(5, 20)))
    lines, project = ("Date,Pump,Fault", *rows), tmp_path / "project"
    assert days(read(*lines, daily_rows="first")) == {"P-1": [1, 5]}
    api.rank_pumps(project, failures=tmp_path / "log.csv", settings={"log.daily_rows": "last"})
    assert days(read(*lines, project=project)) == {"P-1": [12, 19]}
    assert days(read(*lines, "2024-01-08,P-1,Leak", project=project)) == {"P-1": [12, 19]}


def test_the_downtime_of_a_failure_known_only_by_its_day_counts_but_gives_no_end(read, tmp_path):
    log = read(*dated("Pump,Fault,Downtime (h)", "P-1,Leak,17", "P-2,Noise,60", "P-1,Hot,3"))
    assert [(f.end, f.downtime_hours) for f in log.failures["P-1"]] == [(None, 17), (None, 3)]
    ranking = api.rank_pumps(
        tmp_path / "project", failures=tmp_path / "log.csv"
    ).reliability.ranking
    hours = [(each.pump, each.figures.downtime.total_seconds() / 3600) for each in ranking]
    assert hours == [("P-2", 60), ("P-1", 20)]


def test_a_value_is_the_same_however_its_accent_is_stored(read):
    lines = dated("Work type,Fault", "Dépannage,Leak", "De\u0301pannage,Hot", "Visite,")
    assert days(read(*lines, failure_rows="Work type=Dépannage")) == {None: [1, 2]}


def test_a_time_of_day_may_have_am_and_pm_or_its_minutes_in_a_further_column(read):
    for lines in (
        ("Date,Time,AM/PM,Fault", "2024-01-15,4:30,PM,Leak"),
        ("Date,Hour,Minute,Fault", "2024-01-15,16,30,Leak"),
    ):
        (failure,) = read(*lines).failures[None]
        assert (f"{failure.start:%d %H:%M}", failure.end) == ("15 16:30", None)


def test_daily_entries_that_overlap_by_only_a_few_days_are_two_failures(read):
    rows = (f"2024-01-{day:02},P-1,Leak" for day in (*range(1, 13), *range(9, 25)))
    assert days(read("Date,Pump,Fault", *rows, daily_rows="last")) == {"P-1": [12, 24]}


def test_daily_entries_are_a_question_whatever_their_time_of_day_unless_each_has_an_end(read):
    starts = [f"2024-01-{day:02} 06:{day:02}" for day in range(1, 10)]
    lines = ("Start,Fault", *(f"{start},Leak" for start in starts))
    assert asked(read, *lines) == ("log.daily_rows", ("first", "last", "each"))
    assert days(read(*lines, daily_rows="last")) == {None: [9]}
    ended = read("Start,End,Fault", *(f"{start},{start[:10]} 09:00,Leak" for start in starts))
    assert days(ended) == {None: list(range(1, 10))}


def test_a_type_that_never_differs_for_a_pump_is_not_taken_for_the_mode(read):
    lines = dated("Pump,Type", "P-1,Piston", "P-2,Screw", "P-1,Piston")
    assert asked(read, *lines) == ("log.mode_column", ("Type", "none"))


def test_machines_may_be_named_in_a_column_for_each_sort(read):
    lines = dated("Fan,Pump,Mixer,Fault", "F7,,,Leak", ",P-1,,Leak", ",,M3,Leak", ",P-2,,Leak")
    assert days(read(*lines)) == {"F7": [1], "P-1": [2], "M3": [3], "P-2": [4]}


def test_a_doubt_about_the_start_offers_the_dates_that_no_heading_explains(read):
    rows = (f"2024-06-01,2024-0{month}-13,2024-0{month}-15,Leak" for month in (1, 2, 3))
    key, choices = asked(read, "Created,Actual,Completed,Fault", *rows)
    assert (key, choices) == ("log.start_column", ("Created", "Completed", "Actual"))


def test_how_a_failure_was_detected_is_no_kind_of_work(read):
    rows = ("P-1,Leak,Scheduled inspection", "P-1,Noise,Alarm", "P-2,Leak,Operator")
    assert days(read(*dated("Pump,Issue type,Detection", *rows))) == {"P-1": [1, 2], "P-2": [3]}
