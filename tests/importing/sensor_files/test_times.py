import time
from datetime import datetime

import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping
from tests.importing.sensor_files.views import findings, times, values


def stamped(*stamps):
    return "Time;Flow\n" + "".join(f"{stamp};{row}\n" for row, stamp in enumerate(stamps))


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-05-15T16:30:00",
        "2024/5/15 16:30",
        "15.05.2024 16:30:00",
        "15.05.24 16.30.00",
        "5/15/2024 4:30:00 PM",
        "5/15/24 4:30 p.m.",
        "15-May-24 16:30:00.0",
        "15 mai 2024 16h30",
        "15. Mai 2024 16:30",
        "May 15, 2024, 4:30 PM",
        "Wed May 15 16:30:00 CEST 2024",
        "2024-05-15 오후 4:30:00",
        "2024年5月15日 16時30分",
        "20240515163000",
        "20240515T163000",
        "15MAY2024:16:30:00",
        "45427.6875",
        "45427,68749999",
        "45427687500",
        "1715790600",
        "1715790600000",
        "1715790600000000",
        "1715790600000000000",
        "2024-05-15T16:30:00Z",
        "2024-05-15 16:30:00+02:00",
        "2024-05-15 16:30:00 -0500",
        "'2024-05-15 16:30",
        "16:30:00 15/05/2024",
        "2024-05-15 16:30:00:000",
    ],
)
def test_spellings_of_a_time(read, spelling):
    assert times(read(stamped(spelling))) == ["2024-05-15 16:30:00"]


@pytest.mark.parametrize("decimals", [4, 5, 6, 10])
def test_serials_are_rounded_as_far_as_they_were_cut(read, decimals):
    file = read(stamped(*(round(45365 + minute / 1440, decimals) for minute in range(60))))
    assert times(file) == [f"2024-03-14 00:{minute:02}:00" for minute in range(60)]


def test_midnight_and_noon(read):
    file = read(stamped("5/15/2024", "5/15/2024 12:05 AM", "5/15/2024 12:05 PM", "5/15/2024 24:00"))
    assert [each[8:16] for each in times(file)] == ["15 00:00", "15 00:05", "15 12:05", "16 00:00"]


def test_milliseconds_may_have_a_column(read):
    assert times(read("Date,Time,Millitm,Flow\n5/15/2024,16:30:00,7,1\n")) == [
        "2024-05-15 16:30:00.007000"
    ]


def test_month_names_change_language_with_the_month(read):
    file = read(
        stamped(
            "31-May-24 00:00",
            "01-juin-24 00:00",
            "01-août-24 00:00",
            "01-Okt-24 00:00",
            "01-déc.-24 00:00",
        )
    )
    assert [each[5:7] for each in times(file)] == ["05", "06", "08", "10", "12"]


def test_a_damaged_month_is_read_and_reported(read):
    file = read(stamped("31-juil-13 23:00", "01-ao\ufffdt-13 00:00"))
    assert times(file)[1] == "2013-08-01 00:00:00"
    assert "damaged_month" in findings(file)


@pytest.mark.parametrize(
    ("stamps", "first"),
    [
        (["01/02/2024", "13/02/2024"], "2024-02-01"),
        (["01/02/2024", "01/13/2024"], "2024-01-02"),
        (["01/02/2024 23:00", "02/02/2024 00:00"], "2024-02-01"),
        (["01/02/2024 23:00", "01/03/2024 00:00"], "2024-01-02"),
        (["24/02/14 23:00", "24/02/15 00:00"], "2024-02-14"),
        (["01.02.2024 23:00"], "2024-02-01"),
    ],
)
def test_the_file_decides_the_date_order_whatever_is_remembered(read, stamps, first):
    for remembered in (None, SensorMapping(date_order="dmy"), SensorMapping(date_order="mdy")):
        assert times(read(stamped(*stamps), remembered=remembered))[0][:10] == first


def test_a_doubtful_date_order_is_asked_about(read):
    text = stamped("01/02/2024 10:00", "01/02/2024 11:00")
    with pytest.raises(InputError, match="Choose the date order") as refusal:
        read(text)
    assert (refusal.value.setting, refusal.value.choices) == ("date_order", ("dmy", "mdy"))
    assert times(read(text, date_order="mdy"))[0][:10] == "2024-01-02"
    assert times(read(text, remembered=SensorMapping(date_order="dmy")))[0][:10] == "2024-02-01"


def test_a_serial_beside_the_time_settles_its_order(read):
    file = read(
        '"VarName";"TimeString";"VarValue";"Time_ms"\n"FT";"01/02/2024 12:00:00";1;45323500000\n'
    )
    assert (values(file), times(file)) == ({"FT": [1]}, ["2024-02-01 12:00:00"])


def test_both_orders_in_one_column_are_refused(read):
    with pytest.raises(InputError, match="month first"):
        read(stamped("13/01/2024", "14/01/2024", "01/15/2024", "01/16/2024"))


def test_days_that_excel_swapped_are_swapped_back(read):
    rows = [
        ["Time", "Flow"],
        [datetime(2024, 11, 3, 8), 1],
        [datetime(2024, 12, 3, 8), 2],
        ["13/03/2024 08:00", 3],
    ]
    file = read({"Data": rows}, "a.xlsx")
    assert [each[:10] for each in times(file)] == ["2024-03-11", "2024-03-12", "2024-03-13"]
    assert "swapped_dates" in findings(file)


def test_offsets_move_to_the_plants_zone(read):
    text = stamped("2024-01-15T10:00:00Z", "2024-07-15T12:00:00+02:00")
    assert times(read(text, time_zone="America/Chicago")) == [
        "2024-01-15 04:00:00",
        "2024-07-15 05:00:00",
    ]
    with pytest.raises(InputError, match="not a time zone"):
        read(text, time_zone="Mars")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's zone")
def test_the_laptops_zone_changes_nothing(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        file = read(stamped("1715790600"))
    time.tzset()
    assert times(file) == ["2024-05-15 16:30:00"]
    assert "universal_time" in findings(file)


@pytest.mark.parametrize("second_pass", [("02:10", "02:40"), ("02:05", "02:35")])
def test_both_passes_of_a_clock_change_are_kept(read, second_pass):
    file = read(
        stamped(
            *(f"2024-10-27 {clock}" for clock in ("01:40", "02:10", "02:40", *second_pass, "03:10"))
        )
    )
    assert sorted(values(file)["Flow"]) == [0, 1, 2, 3, 4, 5]
    assert times(file) == sorted(times(file))
    assert "2024-10-27" in findings(file)["clock_change"]


@pytest.mark.parametrize(
    ("days", "expected", "code"),
    [([3, 2, 1], [2, 1, 0], "newest_first"), ([3, 4, 1, 2], [2, 3, 0, 1], "unsorted")],
)
def test_rows_are_put_in_order(read, days, expected, code):
    file = read(stamped(*(f"2024-05-0{day} 12:00" for day in days)))
    assert (values(file)["Flow"], list(findings(file))) == (expected, [code])


@pytest.mark.parametrize(
    "stray",
    [
        "1900-01-01 00:00",
        "1970-01-01 00:00",
        "2099-12-31 00:00",
        "9999-12-31 00:00",
        "2042-05-01 00:00",
    ],
)
@pytest.mark.parametrize("row", [0, 5, 20])
def test_a_stray_time_is_reported_and_left_out(read, stray, row):
    stamps = [f"2024-05-01 {hour:02}:00" for hour in range(20)]
    file = read(stamped(*stamps[:row], stray, *stamps[row:]))
    assert [each[:16] for each in times(file)] == stamps
    assert list(findings(file)) == ["stray_times"]


@pytest.mark.parametrize("damaged", ["2024-05-01 25:61", "2024-02-31 10:00", "########", ""])
def test_an_unreadable_time_is_reported(read, damaged):
    file = read(stamped(damaged, "2024-05-01 10:00", "2024-05-01 11:00"))
    assert values(file) == {"Flow": [1, 2]}
    assert "rows_without_time" in findings(file)


def test_times_of_day_alone_are_refused(read):
    with pytest.raises(InputError, match="The date is missing"):
        read(stamped("오후 4:27:17.0", "오후 4:27:22.0"))
