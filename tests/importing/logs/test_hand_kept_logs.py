"""Logs as people lay them out and mistype them."""

import pytest

from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.reader import looks_like_log, read_failure_log


@pytest.fixture
def read(tmp_path):
    def write_and_read(*lines):
        (tmp_path / "log.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_failure_log(tmp_path / "log.csv", LogMapping())

    return write_and_read


def months(log):
    return {pump: [each.start.month for each in own] for pump, own in log.failures.items()}


def spans(log):
    (own,) = log.failures.values()
    return [(f"{each.start:%m-%d %H:%M}", each.end and f"{each.end:%m-%d %H:%M}") for each in own]


def codes(log):
    return {finding.code for finding in log.findings}


def test_a_pump_named_once_stands_for_the_rows_under_it(read):
    merged = read(
        "Pump,Date,Mode", "P-1,2024-01-15,Seal", ",2024-02-15,Seal", "P-2,2024-03-15,Seal"
    )
    headed = read(
        "Date,Mode", "P-1,", "2024-01-15,Seal", "2024-02-15,Seal", "P-2,", "2024-03-15,Seal"
    )
    assert months(merged) == months(headed) == {"P-1": [1, 2], "P-2": [3]}


def test_a_blank_among_pumps_named_row_by_row_is_not_guessed(read):
    log = read("Pump,Date", "P-1,2024-01-15", "P-2,2024-02-15", ",2024-03-15", "P-1,2024-04-15")
    assert months(log) == {"P-1": [1, 4], "P-2": [2]}
    assert "log_rows_unusable" in codes(log)


def test_dates_that_a_spreadsheet_swapped_are_put_back(read):
    log = read("Date", "15/01/2024", "2024-10-02", "20/02/2024", "2024-11-03", "25/03/2024")
    assert months(log) == {None: [1, 2, 2, 3, 3]}
    assert "swapped_dates" in codes(log)


def test_dates_merely_typed_in_two_ways_are_not_swapped(read):
    log = read("Date", "15/01/2024", "2024-02-10", "20/02/2024", "2024-03-11", "25/03/2024")
    assert months(log) == {None: [1, 2, 2, 3, 3]}
    assert "swapped_dates" not in codes(log)


def test_a_mistyped_year_of_an_end_swallows_no_failure(read):
    log = read("Mode,Start,End", "Seal,2024-03-01,2025-03-02", "Seal,2024-05-01,2024-05-02")
    assert spans(log) == [("03-01 00:00", None), ("05-01 00:00", "05-02 00:00")]


def test_a_repair_in_a_diary_ends_the_failure(read):
    log = read("Time,Event", "2024-01-15 08:00,Seal leak", "2024-01-16 09:00,Back in service")
    assert spans(log) == [("01-15 08:00", "01-16 09:00")]


def test_times_of_day_as_typed_and_a_downtime_only_from_a_known_time(read):
    log = read(
        "Date,Time,Problem,Hours down",
        "15/1/24,8.30,Seal,1",
        "15/2/24,0930,Seal,2",
        "15/3/24,,Seal,3",
    )
    assert spans(log) == [
        ("01-15 08:30", "01-15 09:30"),
        ("02-15 09:30", "02-15 11:30"),
        ("03-15 00:00", None),
    ]


def test_orders_with_only_planned_dates_are_read_with_a_warning(read):
    log = read("Order,Bas. start date,Basic fin. date,Description", "1,15.01.2024,17.01.2024,Leak")
    assert spans(log) == [("01-15 00:00", None)]
    assert "log_planned_start" in codes(log)


def test_evenly_spaced_intervals_are_not_taken_for_a_log(tmp_path):
    rows = [f"2024-03-14 10:0{n},2024-03-14 10:0{n + 1},1.{n}\n" for n in range(8)]
    (tmp_path / "a.csv").write_text("Start Time,End Time,Flow\n" + "".join(rows))
    assert not looks_like_log(tmp_path / "a.csv")


def test_costs_and_hours_do_not_make_a_log_readings(read):
    log = read("Date,Failure,Cost,Downtime h,Labour h", "2024-01-15,Seal,100.5,2.5,1.5")
    assert months(log) == {None: [1]}


def test_a_note_of_several_lines_is_one_cell(read):
    log = read("Mode,Start,Notes", 'Seal,2024-01-15,"Stripped.\nNew seal 2, sleeve, gasket, bolts"')
    assert log.failures[None][0].note == "Stripped. New seal 2, sleeve, gasket, bolts"


def test_blank_equipment_goes_by_its_location_and_its_name_is_no_mode(read):
    log = read(
        "Functional Loc.,Description,Equipment,Notification,Description,Malfunct. start",
        "FL1,Feed pump,1001,11,Leak,2024-01-15",
        "FL1,Feed pump,,12,Leak,2024-02-15",
        "FL2,Fan,,13,Noise,2024-03-15",
    )
    assert months(log) == {"1001": [1, 2], "FL2": [3]}
    assert log.failures["1001"][0].mode == "Leak"


@pytest.mark.parametrize("heading", ["Downtime (h)", "Duration (h)"])
def test_a_downtime_is_counted_back_from_the_only_date_if_that_is_the_finish(read, heading):
    lines = (f"Back in service,Fault,{heading}", "2024-01-15 14:00,Leak,20")
    log = read(*lines)
    assert spans(log) == [("01-14 18:00", "01-15 14:00")]
    assert "log_only_finish" not in codes(log)
    assert "log_only_finish" in codes(read(*lines, "2024-02-15 14:00,Leak,"))


def test_the_duration_of_a_finished_order_is_no_downtime_and_the_warning_says_so(read):
    rows = "WO1,2024-01-15 14:00,Leak,3:00"
    log = read("Order,Actual finish,Fault,Duration", rows)
    assert spans(log) == [("01-15 14:00", None)]
    assert any("Duration is taken as the time allowed" in each.text for each in log.findings)
    assert spans(read("Order,Actual finish,Fault,Downtime", rows)) == [
        ("01-15 11:00", "01-15 14:00")
    ]


def test_a_downtime_with_no_unit_is_not_dropped_in_silence(read):
    log = read("Start,Fault,Downtime", "2024-01-15 14:00,Leak,20")
    assert spans(log) == [("01-15 14:00", None)] and "log_downtime_without_unit" in codes(log)
    assert "log_downtime_without_unit" not in codes(read("Start,Downtime", "2024-01-15 14:00,2 h"))
