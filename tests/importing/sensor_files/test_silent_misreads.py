"""Files that would give wrong numbers, with no sign of it, if read in the obvious way."""

from datetime import datetime, timedelta

import pytest

from pumpdiag.domain.errors import InputError
from tests.importing.sensor_files.views import findings, times, values


def rows(*patterns, count=2):
    """Each pattern for each time `t`, with the row number `n` and that number's parity `odd`."""
    start = datetime(2024, 3, 14, 10)
    return "".join(
        pattern.format(t=start + timedelta(minutes=10 * n), n=n, odd=n % 2) + "\n"
        for n in range(count)
        for pattern in patterns
    )


@pytest.mark.parametrize("label", ["anomaly", "Machine failure", "machine_status", "RUL", "Hour"])
def test_a_label_is_never_a_tag(read, label):
    wide = read(f"Time,Flow,{label}\n" + rows("{t},1.{n},{odd}.0"))
    long = read("Time,Tag,Value\n" + rows("{t},Flow,1.{n}", f"{{t}},{label},{{odd}}"))
    assert values(wide) == values(long) == {"Flow": [1, 1.1]}
    assert label in findings(wide)["label_columns"]


def test_a_label_can_be_the_status(read):
    file = read("Time,Flow,anomaly\n" + rows("{t},1.{n},{odd}"), status_column="anomaly")
    assert [run.status for run in file.pumps[0].status] == ["normal", "broken"]


def test_measurements_named_like_a_label_or_a_quality_are_tags(read):
    file = read("Time,Target,Q\n" + rows("{t},1480,19{n}", count=3))
    assert values(file) == {"Target": [1480] * 3, "Q": [190, 191, 192]}


def test_a_tags_own_state_is_not_the_pumps(read):
    file = read("Tag,Time,Value,State\n" + rows("A,{t},1.{n},Normal", "B,{t},2.{n},Fault"))
    assert values(file) == {"A": [1, 1.1], "B": [2, 2.1]}
    assert not file.pumps[0].status


@pytest.mark.parametrize("blank", ["", "NULL"])
def test_values_kept_in_a_column_per_type(read, blank):
    body = rows("a,_,2.{n},192,{t}", "b,{n},_,192,{t}").replace("_", blank)
    file = read("tagpath,intvalue,floatvalue,dataintegrity,t_stamp\n" + body)
    assert values(file) == {"a": [2, 2.1], "b": [0, 1]}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("A,A Time,B,B Time", "1.{n},{t},2.{n},2024-03-14 21:0{n}"),
        ("Tag,Time,Value,Tag,Time,Value", "A,{t},1.{n},B,2024-03-14 21:0{n},2.{n}"),
        ("A,,B,\nTimestamp,Value,Timestamp,Value", "{t},1.{n},2024-03-14 21:0{n},2.{n}"),
    ],
)
def test_each_paired_tag_keeps_its_name_and_times(read, header, row):
    file = read(f"{header}\n{rows(row)}")
    assert values(file) == {"A": [1, 1.1], "B": [2, 2.1]}
    assert (times(file, "A")[0], times(file, "B")[0]) == (
        "2024-03-14 10:00:00",
        "2024-03-14 21:00:00",
    )


def test_a_recorders_minimum_and_maximum_go_by_their_channel(read):
    header = (
        ",,Ch.,CH001,,CH002,\n,,Tag,Flow,,Temp,\n,,Unit,m3/h,,C,\nDate,Time,sec,MIN,MAX,MIN,MAX"
    )
    file = read(header + "\n" + rows("{t:%Y/%m/%d,%H:%M:%S},0.000,1,2,3,4"))
    assert list(values(file)) == ["Flow MIN", "Flow MAX", "Temp MIN", "Temp MAX"]


def test_pumps_listed_one_after_another_are_not_averaged(read):
    content = "Time,Unit,Flow\n" + rows("{t},P-1,1.5", count=500) + rows("{t},P-2,9.5", count=500)
    with pytest.raises(InputError, match="told apart by `Unit`"):
        read(content)
    assert [each.pump for each in read(content, pump_column="Unit").pumps] == ["P-1", "P-2"]


def test_tags_named_once_above_blanks_are_not_joined(read):
    body = rows("@,{t},1.{n}", count=6).replace("@", "{}").format("A", "", "", "B", "", "")
    with pytest.raises(InputError, match="Fill each name down"):
        read("Tag,Time,Value\n" + body)


def test_times_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(InputError, match="rounded the times"):
        read("Time,Flow\n" + rows("1.71041E+12,1.{n}"))


@pytest.mark.parametrize(
    "time", ["{t:%d.%m.%Y;%H.%M}", "{t:%d.%m.%Y;%H.%M.%S}", "{t:%d.%m.%Y;%H:%M} SGT"]
)
def test_spellings_of_a_separate_time_of_day(read, time):
    file = read("Date;Time;Flow\n" + rows(time + ";1.{n}"))
    assert times(file) == ["2024-03-14 10:00:00", "2024-03-14 10:10:00"]
    assert list(values(file)) == ["Flow"]


@pytest.mark.parametrize(
    ("last", "kept"), [("7", []), ("72.5", [72.5]), ("9.5", [9.5]), ("0", [0])]
)
def test_a_last_number_cut_short_is_left_out(read, last, kept):
    file = read("Time,Temp\n" + rows("{t},72.5", count=30) + f"2024-03-14 15:00:00,{last}")
    assert values(file)["Temp"][30:] == kept


def test_a_tag_in_another_case_on_another_sheet_is_the_same_tag(read):
    sheets = {
        "March": [["Time", "FT-101", "P", "p"], [datetime(2024, 3, 14), 1, 5, 6]],
        "April": [["Time", "ft-101", "P", "p"], [datetime(2024, 4, 14), 2, 7, 8]],
    }
    assert values(read(sheets, "a.xlsx")) == {"FT-101": [1, 2], "P": [5, 7], "p": [6, 8]}


@pytest.mark.parametrize(
    ("content", "correction"),
    [
        ("Time,Name,Flow,Temp\n" + rows("{t},Ann,1.{n},5"), {"layout": "wide"}),
        ("Time,Flow,Logged,Temp\n" + rows("{t},1.{n},{t:%F} 21:0{n},5"), {"layout": "wide"}),
        ("Time,Flow,End,Temp\n" + rows("{t},1.{n},{t:%F} 21:0{n},5"), {"layout": "paired"}),
        ("Time~Flow~Temp\n" + rows("{t}~1.{n}~5"), {"separator": "~"}),
    ],
)
def test_a_correction_holds_for_the_next_file_of_that_shape_only(read, content, correction):
    first = read(content, **correction)
    second = read(content, remembered=first.mapping)
    assert values(second) == {"Flow": [1, 1.1], "Temp": [5, 5]}
    assert second.mapping == first.mapping
    other = read("Time;Tag;Value\n" + rows("{t};Flow;1,{n}"), remembered=first.mapping)
    assert values(other) == {"Flow": [1, 1.1]}


def test_an_unused_pen_leaves_the_others_their_own_times(read):
    header = "A Time;A ValueY;B Time;B ValueY;C Time;C ValueY\n"
    file = read(header + rows("{t};1.{n};;;{t:%Y-%m-%d} 21:0{n};3"))
    assert values(file) == {"A": [1, 1.1], "C": [3, 3]}
    assert times(file, "C")[0] == "2024-03-14 21:00:00"


def test_a_status_of_ok_grades_samples_but_an_alarm_keeps_them(read):
    body = rows("{t},1.{n},@", count=3).replace("@", "{}").format("OK", "Comm Fail", "High")
    assert values(read("Time,Flow,Flow Status\n" + body)) == {"Flow": [1, None, 1.2]}


def test_a_twelve_hour_clock_without_am_and_pm_is_refused(read):
    with pytest.raises(InputError, match="AM and PM are missing"):
        read("Time,Flow\n" + rows("{t:%Y-%m-%d %I:%M},1.{n}", count=500))


def test_sheets_of_two_pumps_sampled_at_different_moments_are_not_joined(read):
    sheets = {
        pump: [["Time", "Flow"], *[[datetime(2024, 3, 14, hour, minute), 1.5] for hour in range(5)]]
        for pump, minute in (("P-1", 0), ("P-2", 5))
    }
    with pytest.raises(InputError, match="if each is a pump"):
        read(sheets, "a.xlsx")


def test_a_mistyped_year_does_not_become_the_end_of_the_data(read):
    body = rows("{t},1.5", count=30).replace("2024-03-14 11:00", "2025-03-14 11:00")
    file = read("Time,Flow\n" + body)
    assert times(file)[-1] == "2024-03-14 14:50:00"
    assert "2025" in findings(file)["stray_times"]


def test_an_unknown_word_for_good_quality_is_a_question_that_is_asked_once(read):
    words = ("Dobra", "Dobra", "Zła", "Dobra")
    rows = (f"2024-03-14 0{hour}:00,FT-1,{hour}.5,{word}\n" for hour, word in enumerate(words))
    text = "Time,Tag,Value,Quality\n" + "".join(rows)
    with pytest.raises(InputError) as question:
        read(text)
    assert (question.value.setting, question.value.choices[0]) == ("quality", "good:Dobra")
    answered = read(text, quality="good:Dobra")
    for file in (answered, read(text, remembered=answered.mapping)):
        assert values(file)["FT-1"] == [0.5, 1.5, None, 3.5]
