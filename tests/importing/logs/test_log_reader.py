# ruff: noqa: E501
import csv
import io
from datetime import date, datetime, time, timedelta
from textwrap import dedent

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.domain.inputs.file_contents import LogMemory
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.reader import looks_like_log, read_failure_log
from tests.shared_data import shared

SAP = """\
    Notification;Notifictn type;Description;Equipment;Description;Malfunct. start;Start Malfn (T);\
Malfunct.end;Malfunction end;Damage Code;Prob. code text;Breakdown;System status;Notif.date
    101;M2;Noisy;10004567;Feed pump;03.02.2024;08:15:00;04.02.2024;24:00:00;VIB;Vibration;X;NOCO;05.02.2024
    101;M2;Noisy;10004567;Feed pump;03.02.2024;08:15:00;00.00.0000;00:00:00;OHE;Overheating;X;NOCO;05.02.2024
    102;M2;Twice;10004567;Feed pump;09.03.2024;10:00:00;00.00.0000;00:00:00;VIB;Vibration;X;DLFL NOCO;09.03.2024
    103;M1;Paint;10004567;Feed pump;10.03.2024;10:00:00;;;;;;OSNO;10.03.2024
    104;M2;Shakes;10004568;Spare pump;11.04.2024;00:00:00;00.00.0000;00:00:00;VIB;;X;OSNO;11.04.2024
"""
MAXIMO = """\
    WONUM,DESCRIPTION,ASSETNUM,WORKTYPE,STATUS,FAILURECODE,PROBLEMCODE,REPORTDATE,FAILDATE,ACTSTART,ACTFINISH
    1,Seal,P-1,CM,CLOSE,PUMPS,LEAK,1/15/24 9:00 AM,1/14/24 11:30 PM,1/16/24 7:00 AM,1/16/24 2:00 PM
    2,Grease,P-1,PM,COMP,PUMPS,,2/1/24 9:00 AM,,2/2/24 7:00 AM,2/2/24 8:00 AM
    3,Seal,P-1,CM,CAN,PUMPS,LEAK,3/1/24 9:00 AM,,,
    4,Tripped,P-2,EM,INPRG,PUMPS,BEARING,4/2/24 1:00 PM,,,
    5,Oil,P-3,PM,COMP,PUMPS,,5/1/24 9:00 AM,,,
"""
LEAK = (None, "Leak", "2024-03-15 08:30", "2024-03-16 02:00")


@pytest.fixture
def written(tmp_path):
    def write(text):
        path = tmp_path / "log.csv"
        path.write_text(dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def read(written):
    def read_text(text, remembered=None, **mapping):
        return read_failure_log(written(text), LogMapping(**mapping), LogMemory(remembered))

    return read_text


@pytest.fixture
def read_workbook(tmp_path):
    def read_sheets(sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "log.xlsx")
        return read_failure_log(tmp_path / "log.xlsx", LogMapping())

    return read_sheets


def listed(log):
    return [
        (pump, f.mode, f"{f.start:%Y-%m-%d %H:%M}", f.end and f"{f.end:%Y-%m-%d %H:%M}")
        for pump, failures in log.failures.items()
        for f in failures
    ]


def reasons(log):
    return {row.row: row.reason for row in log.left_out}


def warnings(log):
    return [finding.code for finding in log.findings if finding.level == "warning"]


def test_sap_notifications(read):
    log = read(SAP)
    assert listed(log) == [
        ("10004567", "Vibration", "2024-02-03 08:15", "2024-02-05 00:00"),
        ("10004568", "Vibration", "2024-04-11 00:00", None),
    ]
    assert reasons(log) == {
        3: "Part of the failure in row 2",
        4: "Cancelled or deleted (System status is DLFL NOCO)",
        5: "Not marked as a failure (Breakdown is blank)",
    }
    assert log.failures["10004567"][0].note == "Noisy; Also logged as Overheating"
    assert log.failures["10004568"][0].date_only
    assert not warnings(log)


def test_maximo_work_orders(read):
    log = read(MAXIMO)
    assert listed(log) == [
        ("P-1", "LEAK", "2024-01-14 23:30", "2024-01-16 14:00"),
        ("P-2", "BEARING", "2024-04-02 13:00", None),
    ]
    assert log.failures["P-3"] == ()
    assert [row.reason.split(" (")[0] for row in log.left_out] == [
        "Preventive or planned work",
        "Cancelled or deleted",
        "Preventive or planned work",
    ]
    assert "log_start_borrowed" in [finding.code for finding in log.findings]


@pytest.mark.parametrize(
    "text",
    [
        "Failure mode,Start,End\nLeak,2024-03-15 08:30,2024-03-16 02:00",
        "Back in service,What happened,Failed on\n16 Mar 2024 02:00,Leak,15 Mar 2024 08:30",
        "Failure end,Failure start,Failure type\n2024-03-16 02:00,2024-03-15 08:30,Leak",
        "Date,From,To,Fault\n15/03/2024,08:30,02:00,Leak",
        "From,To,Fault,Date\n08:30,02:00,Leak,15/03/2024",
        "Date,Time,Fault,Downtime (h)\n15/03/2024,08:30,Leak,17.5",
        "Start date,End date,Start time,End time,Mode\n15/03/2024,16/03/2024,08:30,02:00,Leak",
        "Start time,Start date,End time,End date,Mode\n08:30,15/03/2024,02:00,16/03/2024,Leak",
        "Start,,End,,Mode\nDate,Time,Date,Time,\n15/03/2024,08:30,16/03/2024,02:00,Leak",
        "Stopped,Started,Reason\n2024-03-15 08:30,2024-03-16 02:00,Leak",
        "Stop time,Restart time,Cause\n2024-03-15 08:30,2024-03-16 02:00,Leak",
        "Date down,Date up,Type\n2024-03-15 08:30,2024-03-16 02:00,Leak",
        "Störung;Beginn;Ende\nLeak;15.03.2024 08:30;16.03.2024 02:00",
        "고장유형,발생일시,복구일시\nLeak,2024-03-15 08:30,2024-03-16 02:00",
        "Vika,Alkoi,Päättyi\nLeak,2024-03-15 08:30,2024-03-16 02:00",
        "Leak,2024-03-15 08:30,2024-03-16 02:00",
        "Repair end,Repair start,Fault\n2024-03-16 02:00,2024-03-15 08:30,Leak",
        "Failure no,Type,Fault,Logged,Closed,Repair cost\n45001,CP,Leak,2024-03-15 08:30,2024-03-16 02:00,45500",
        "AUSVN,AUZTV,AUSBS,AUZTB,FECOD\n20240315,083000,20240316,020000,Leak",
        "Hora do fim,Fim,Hora início,Início,Falha\n02:00,16.03.2024,08:30,15.03.2024,Leak",
        "time_on,time_off,fault\n45366.3541667,45367.0833333,Leak",
        "Mode,Start,End\nLeak,45366.3541667,45367.0833333",
        "Log\nPrinted:,2024-05-01\n\nMode,Start,End\nLeak,2024-03-15 08:30,2024-03-16 02:00",
        "Mode,Due date,Start,End,Cost\nLeak,2024-01-01,2024-03-15 08:30,2024-03-16 02:00,12.50",
    ],
)
def test_hand_kept_sheets(read, written, text):
    log = read(text + "\n")
    assert (listed(log), warnings(log)) == ([LEAK], [])
    assert listed(read(text + "\n", remembered=log.mapping)) == [LEAK]
    assert looks_like_log(written(text + "\n"))


def test_spellings_merge_by_case_and_spacing_only(read):
    modes = ["seal  leak", "Seal leak", "Seal leak ", "SEALLEAK.", "Seal leakage"]
    rows = "".join(f"{mode},2024-0{month}-01\n" for month, mode in enumerate(modes, 1))
    assert [row[1] for row in listed(read(f"Mode,Date\n{rows}"))] == [
        *["Seal leak"] * 4,
        "Seal leakage",
    ]


def test_rows_of_one_failure_merge_and_other_failures_do_not(read):
    log = read("""\
        Pump,Mode,Start,End
        P-1,Leak,2024-03-15,
        P-1,Leak,2024-03-15 08:30,2024-03-15 20:00
        P-1,,2024-03-15 12:00,2024-03-16 02:00
        P-1,Bearing,2024-03-15 13:00,
        P-1,Leak,2024-03-16 09:00,
        P-2,Leak,2024-03-15 08:30,
    """)
    assert listed(log) == [
        ("P-1", *LEAK[1:]),
        ("P-1", "Bearing", "2024-03-15 13:00", None),
        ("P-1", "Leak", "2024-03-16 09:00", None),
        ("P-2", "Leak", "2024-03-15 08:30", None),
    ]


def test_rows_that_cannot_be_used_are_listed_and_warned_of(read):
    log = read("""\
        Pump,Mode,Start,End
        P-1,Leak,2024-03-15 08:30,2024-03-14 02:00
        P-2,Leak,last spring,
        P-2,Leak,1900-01-01,
        ,Leak,2024-05-01,
        Pump,Mode,Start,End
        P-2,Leak,2024-06-01,ongoing
        4 rows,,,
    """)
    assert [row[2:] for row in listed(log)] == [
        ("2024-03-15 08:30", None),
        ("2024-06-01 00:00", None),
    ]
    assert reasons(log) == {
        3: "Start is not a usable date: last spring",
        4: "Start is not a usable date: 1900-01-01",
        5: "Names no pump",
        8: "No start date",
    }
    assert warnings(log) == ["log_rows_unusable", "log_times_unusable"]


def test_modes_never_take_the_names_of_the_models_own_states(read):
    log = read("Mode,Start\nNormal,2024-01-01\nunknown,2024-02-01\n,2024-03-01\nLeak,2024-04-01\n")
    assert [row[1] for row in listed(log)] == ["Unknown cause", "Failure", "Leak"]
    assert list(reasons(log)) == [2]


def test_planned_work_in_the_mode_column_is_left_out(read):
    log = read("Event,Date\nPlanned overhaul,2024-01-01\nUnplanned stop,2024-02-01\n")
    assert [row[1] for row in listed(log)] == ["Unplanned stop"]
    assert log.left_out[0].failure.mode == "Planned overhaul"


@pytest.mark.parametrize("header", ["Failure mode,Start,End", "Date", MAXIMO.split()[0]])
def test_a_header_with_no_rows_means_no_failures(read, header):
    log = read(header + "\n")
    assert (log.failures, log.left_out) == ({}, ())


def test_a_form_that_nobody_filled_in_means_no_failures(read):
    log = read("No.,Pump,Fault,Date\n1,,,\n2,,,\n")
    assert (log.failures, warnings(log)) == ({}, [])


@pytest.mark.parametrize("saved", ['"10,004,567"', "10 004 567", "10.004.567", "10004567.0"])
def test_an_equipment_number_saved_as_a_quantity_is_the_same_pump(read, saved):
    assert list(read(f"Equipment,Fault,Date\n{saved},Leak,2024-03-15\n").failures) == ["10004567"]


def test_spans_of_status_give_only_the_outages(read):
    log = read("""\
        Start,End,Status
        2024-03-01 00:00,2024-03-15 08:30,NORMAL
        2024-03-15 08:30,2024-03-15 09:00,BROKEN
        2024-03-15 09:00,2024-03-16 02:00,RECOVERING
    """)
    assert listed(log) == [(None, "Failure", *LEAK[2:])]


def test_a_flag_on_every_sample_is_a_status(read):
    rows = "".join(f"2024-03-15 {hour:02}:00,{int(8 <= hour < 11)}\n" for hour in range(24))
    log = read(f"timestamp,failure\n{rows}")
    assert listed(log) == [(None, "Failure", "2024-03-15 08:00", "2024-03-15 11:00")]


def test_an_open_date_order_is_asked_for_unless_something_settles_it(read):
    text = "Mode,Start\nLeak,03/04/2024\n"
    with pytest.raises(InputError, match="Choose the date order") as refusal:
        read(text)
    assert (refusal.value.file, refusal.value.choices) == ("log.csv", ("dmy", "mdy"))
    assert refusal.value.setting == "log.date_order"
    settled = [
        read(text, date_order="dmy"),
        read(text, LogMapping(date_order="dmy")),
        read(text.replace("Start", "Start (dd/mm/yyyy)")),
        read("Mode,Start,End\nLeak,03/04/2024,02/05/2024\n"),
    ]
    assert {listed(log)[0][2] for log in settled} == {"2024-04-03 00:00"}


def test_a_corrected_column_is_remembered_but_yields_to_another_kind_of_log(read):
    text = "Fault,Part,Start\nLeak,Seal,2024-03-15\n"
    earlier = read(text, mode_column="part").mapping
    assert listed(read(text, earlier))[0][1] == "Seal"
    assert listed(read(MAXIMO, earlier)) == listed(read(MAXIMO))


def test_a_column_can_be_declared_absent(read):
    log = read(MAXIMO, pump_column="none", end_column="none")
    assert listed(log)[0] == (None, "LEAK", "2024-01-14 23:30", None)


def test_a_named_column_that_is_missing_lists_those_that_are_there(read):
    with pytest.raises(MissingColumnError) as refusal:
        read("Fault,Start\nLeak,2024-03-15\n", mode_column="Cause")
    assert (refusal.value.setting, refusal.value.choices) == ("log.mode_column", ("Fault", "Start"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("hello\n", "when each failure started"),
        ("Time,CH1\n2024-01-01 00:00,+  40.5\n2024-01-01 00:10,+  40.6\n", "sensor readings"),
        ("Mode,Start\nLeak,soon\n", "row 2: `soon` under Start is not a date"),
        ("Mode,Cost\nLeak,12\n", "when each failure started"),
        ("Time,Flow\n2024-01-01 00:00,1.5\n2024-01-01 00:10,1.6\n", "sensor readings"),
        ("Time,Flow,Speed\n2024-01-01 00:00,15,3000\n2024-01-01 00:10,16,3000\n", "readings"),
        ("Tag,Time,Value,Description\nFT1,2024-01-01 00:00,1,Flow\n", "sensor readings"),
    ],
)
def test_what_is_no_log_is_refused_with_its_cause(read, written, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
    assert not looks_like_log(written(text))


def test_a_workbook_with_stored_dates_and_a_sheet_per_year(read_workbook):
    header = ["Date", "Time", "Fault"]
    log = read_workbook(
        {
            "About": [["Kept by the day shift"]],
            "2023": [header, [date(2023, 2, 1), None, "Bearing"]],
            "2024": [["Failures"], header, [date(2024, 3, 15), time(8, 30), "Leak"]],
        }
    )
    assert listed(log) == [(None, "Bearing", "2023-02-01 00:00", None), (*LEAK[:3], None)]
    assert [failure.date_only for failure in log.failures[None]] == [True, False]


def test_a_sheet_per_pump(read_workbook):
    rows = [["Date", "Fault"], [date(2024, 3, 15), "Leak"]]
    assert list(read_workbook({"P-101": rows, "P-102": rows}).failures) == ["P-101", "P-102"]


def test_times_and_a_status_are_read_as_outages(read, written):
    states = ["NORMAL", "NORMAL", "BROKEN", "RECOVERING", "NORMAL"]
    text = "time,status\n" + "".join(f"2024-03-15 0{n}:00,{s}\n" for n, s in enumerate(states))
    assert listed(read(text)) == [(None, "Failure", "2024-03-15 02:00", "2024-03-15 04:00")]
    assert not looks_like_log(written(text))


def test_a_status_recorded_only_when_it_changes(read):
    log = read("""\
        time,status
        2024-01-01 00:00,NORMAL
        2024-01-02 08:00,BROKEN
        2024-01-02 08:05,RECOVERING
        2024-01-09 02:00,NORMAL
    """)
    assert listed(log) == [(None, "Failure", "2024-01-02 08:00", "2024-01-09 02:00")]


@given(
    days=st.lists(st.integers(0, 300), min_size=1, max_size=8, unique=True),
    order=st.permutations(range(5)),
    spelling=st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%d-%b-%y %I:%M %p"]),
    separator=st.sampled_from(",;\t"),
    titles=st.integers(0, 2),
)
def test_every_row_comes_back_as_a_failure_or_as_left_out(
    tmp_path_factory, days, order, spelling, separator, titles
):
    starts = [datetime(2024, 1, 1, 13, 5) + timedelta(days=day) for day in days]
    rows = [["Asset", "Problem", "Failed", "Repaired", "Work type"]]
    for start in starts:
        times = (f"{start + timedelta(hours=hours):{spelling}}" for hours in (0, 3))
        rows.append(["P-1", "Leak, seal", *times, "CM" if start.day % 3 else "PM"])
    text = io.StringIO("Failures\n" * titles)
    text.seek(0, io.SEEK_END)
    csv.writer(text, delimiter=separator).writerows([row[n] for n in order] for row in rows)
    path = tmp_path_factory.mktemp("log") / "log.csv"
    path.write_bytes(text.getvalue().encode())
    log = read_failure_log(path, LogMapping())
    assert [f.start for f in log.failures["P-1"]] == sorted(s for s in starts if s.day % 3)
    assert [row.failure.start for row in log.left_out] == [s for s in starts if not s.day % 3]


def test_the_real_pumps_status_gives_the_published_outages():
    log = read_failure_log(shared("data/kaggle-pump/status_by_minute.csv.gz"), LogMapping())
    minute, failures = timedelta(minutes=1), log.failures[None]
    rows = [(failure.start - datetime(2018, 4, 1)) / minute for failure in failures]
    assert rows == [17155, 24510, 69318, 77790, 128040, 141131, 166440]
    assert [(f.end - f.start) / minute for f in failures] == [945, 3111, 1313, 606, 8391, 42, 76]


@pytest.mark.parametrize(("name", "ends"), [("hourly.csv", 7), ("minutes_52_sensors.csv.gz", 0)])
def test_parts_of_the_real_pumps_data_give_its_seven_failures(name, ends):
    failures = read_failure_log(shared(f"data/kaggle-pump/{name}"), LogMapping()).failures[None]
    assert (len(failures), sum(failure.end is not None for failure in failures)) == (7, ends)


def test_real_work_orders_are_mostly_preventive():
    log = read_failure_log(shared("data/exports/cmms_chiller_work_orders.csv"), LogMapping())
    repeats = sum(row.reason.startswith("Part of") for row in log.left_out)
    failures = sum(map(len, log.failures.values()))
    assert (len(log.failures), failures + repeats, failures + len(log.left_out)) == (11, 720, 4249)
    assert warnings(log) == ["log_only_finish"]


def test_among_the_real_exports_only_the_work_orders_look_like_a_log():
    logs = [path.name for path in shared("data/exports").iterdir() if looks_like_log(path)]
    assert logs == ["cmms_chiller_work_orders.csv"]
