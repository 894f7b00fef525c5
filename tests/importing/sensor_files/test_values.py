import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping
from tests.importing.sensor_files.views import findings, values


def table(separator=";", **columns):
    rows = [
        [f"2024-03-14 10:{n:02}", *cells]
        for n, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    quoted = [
        [f'"{cell}"' if separator in str(cell) else str(cell) for cell in row] for row in rows
    ]
    return "".join(separator.join(row) + "\n" for row in [["Time", *columns], *quoted])


@pytest.mark.parametrize(
    "word",
    [
        "Bad Input",
        "I/O Timeout",
        "[-11059] No Good Data For Calculation",
        "Error 404",
        "0 Bad",
        "#DIV/0!",
        "Entrée incorrecte",
        "inf",
        "n/a",
        "<0.5",
        "1.2.3",
        "Off",
        "12:30",
    ],
)
def test_text_among_numbers_is_missing_and_counted(read, word):
    file = read(table(Flow=[1.5, word, word, 2.5]))
    assert values(file) == {"Flow": [1.5, None, None, 2.5]}
    assert f"`{word}` (2)" in findings(file)["bad_states"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,673", "12", "1,234"], [0.673, 12, 1.234]),
        (["0.673", "12", "1.234"], [0.673, 12, 1.234]),
        (["1.234,5", "1.234", "-4,3E-04"], [1234.5, 1234, -0.00043]),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\u00a0234,5", "1'234,5"], [1234.5] * 3),
        (["−1.5", "1.5-", "(1.5)"], [-1.5] * 3),
        ([" 1.5 ", "+2.", ".5"], [1.5, 2, 0.5]),
        (["'1.5", "１２", "1e3"], [1.5, 12, 1000]),
        (["12.5", "13.5", "14,5"], [12.5, 13.5, 14.5]),
        (["45%", "46.5 %", "No Data"], [45, 46.5, None]),
    ],
)
def test_spellings_of_numbers(read, cells, expected):
    assert values(read(table(Flow=cells))) == {"Flow": expected}


def test_other_columns_settle_the_decimal_mark(read):
    assert values(read(table(a=["1,234"], b=["0,5"]))) == {"a": [1.234], "b": [0.5]}
    assert values(read(table(a=["1,234"], b=["0.5"]))) == {"a": [1234], "b": [0.5]}
    assert values(read(table(a=["1.480"], b=["0,5"]))) == {"a": [1480], "b": [0.5]}


@pytest.mark.parametrize(
    ("separator", "cells"),
    [(";", ["1,234", "1,250"]), (",", ["1,234", "1,250"]), (";", ["980", "1.020"])],
)
def test_a_doubtful_mark_is_asked_about(read, separator, cells):
    with pytest.raises(InputError, match="Choose the decimal mark") as refusal:
        read(table(separator, Flow=cells))
    assert (refusal.value.setting, refusal.value.choices) == ("decimal", (".", ","))


def test_a_doubtful_mark_is_settled_by_a_setting_or_by_memory(read):
    text = table(Flow=["1,234"])
    assert values(read(text, decimal=".")) == {"Flow": [1234]}
    assert values(read(text, remembered=SensorMapping(decimal=","))) == {"Flow": [1.234]}


def test_a_remembered_comma_does_not_multiply_a_point_file(read):
    text = table(",", a=["1.234", "2.345"], b=["61.250", "62.125"])
    assert values(read(text, remembered=SensorMapping(decimal=",", separator=";")))["a"] == [
        1.234,
        2.345,
    ]


def test_units_in_cells_are_brought_to_one(read):
    file = read(table(Power=["950 W", "1.2 kW", "980 W", "3 bar"]))
    assert (values(file), file.units) == ({"Power": [950, 1200, 980, None]}, {"Power": "W"})
    assert "mixed_units" in findings(file)


def test_states_are_data(read):
    file = read(table(Status=["RUNNING", "Stopped", "Configure"], Valve=["TRUE", "0", "false"]))
    assert values(file) == {"Status": [1, 0, None], "Valve": [1, 0, 0]}
    assert not file.pumps[0].status


def test_sentinels_are_missing_but_a_counter_passes_through(read):
    file = read(table(Flow=[1, -9999, 99999, "3.4e38"], Hours=[99997, 99998, 99999, 100000]))
    assert values(file) == {"Flow": [1, None, None, None], "Hours": [99997, 99998, 99999, 100000]}
    assert "Flow (3)" in findings(file)["sentinels"]


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("OPCQuality", [192, 216, 448], [0, 24, 64]),
        ("StatusCode", [0, 0], [2147483648, 1073741824]),
        ("StatusCode", ["0x00000000"], ["0x80000000"]),
        ("Quality", [0, 0, 0, 133], [1, 16]),
        ("Status", [0] * 20 + [4], [2, 6, 1, 5]),
        ("Validity", [1], [0, 0]),
        ("Confidence", [100], [-1]),
        ("Quality", [192, 200], [512, 516]),
        ("Status", ["", ""], ["D", "E", "U", "S"]),
        ("Data Status", ["Valid"], ["Invalid"]),
        ("Quality", ["Good", "GOOD_LocalOverride"], ["Bad_NotConnected", "Uncertain"]),
        ("Q", [192, 192], [0]),
        ("Good", ["True"], ["False"]),
    ],
)
def test_quality_schemes(read, header, good, bad):
    grades = good + bad
    file = read(table(Tag=["FT"] * len(grades), Value=[7] * len(grades), **{header: grades}))
    assert values(file) == {"FT": [7] * len(good) + [None] * len(bad)}
    assert f"({len(bad)})" in findings(file)["bad_quality"]


def test_the_quality_scheme_can_be_changed(read):
    text = table(Tag=["FT"] * 3, Value=[1, 2, 3], Quality=[0, 0, 1])
    assert values(read(text, quality="wincc")) == {"FT": [None, None, 3]}
    assert values(read(text, quality="ignore")) == {"FT": [1, 2, 3]}
    with pytest.raises(InputError, match="not a quality scheme"):
        read(text, quality="best")


def test_a_quality_column_grades_the_value_before_it(read):
    file = read(table(a=[1, 2], a_quality=[192, 0], b=[3, 4], **{"b Status": ["Bad", "Good"]}))
    assert values(file) == {"a": [1, None], "b": [None, 4]}


def test_an_ignored_tag_takes_its_quality_with_it(read):
    text = "Time,a,b,Quality,c\n2024-03-14 10:00,1,2,Bad,3\n2024-03-14 10:01,4,5,Good,6\n"
    assert values(read(text, ignore="b")) == {"a": [1, 4], "c": [3, 6]}


def test_a_measured_quality_is_a_tag(read):
    columns = {"Flow": [1.5] * 12, "Quality": list(range(80, 92))}
    assert values(read(table(**columns))) == columns


def test_tags_that_only_sound_like_quality_are_data(read):
    columns = {"Pump": [2.5, 0.0], "Pump Status": [1, 0], "Oil Quality": [97, 96], "Status": [1, 0]}
    assert values(read(table(**columns))) == columns


def statuses(file):
    return [
        (run.status, run.mode, run.start.minute, run.end.minute) for run in file.pumps[0].status
    ]


def test_a_status_column_is_a_label(read):
    file = read(
        table(Flow=[1, 2, 3, 4], machine_status=["NORMAL", "broken", "Recovering", "RECOVERING"])
    )
    assert list(values(file)) == ["Flow"]
    assert statuses(file) == [
        ("normal", None, 0, 1),
        ("broken", None, 1, 2),
        ("recovering", None, 2, 4),
    ]


@pytest.mark.parametrize("header", ["machine_status", "P-101 status", "Condition"])
def test_a_healthy_week_has_a_status_too(read, header):
    file = read(table(**{header: ["NORMAL"] * 2}))
    assert (values(file), statuses(file)) == ({}, [("normal", None, 0, 2)])


def test_a_status_column_may_name_modes(read):
    file = read(table(Flow=[1] * 4, Status=["Normal", "Seal leak", "Bad Input", "Normal"]))
    assert [mode for _, mode, _, _ in statuses(file)] == [None, "Seal leak", None]


def test_an_unknown_word_beside_broken_is_no_failure(read):
    file = read(table(Status=["NORMAL", "CALIBRATING", "BROKEN"]))
    assert [status for status, *_ in statuses(file)] == ["normal", "broken"]
    assert "CALIBRATING" in findings(file)["status_unknown"]


def test_numbers_are_a_status_when_set(read):
    file = read(table(Flow=[1, 2], failed=[0, 1]), status_column="failed")
    assert (list(values(file)), [status for status, *_ in statuses(file)]) == (
        ["Flow"],
        ["normal", "broken"],
    )


def test_a_long_file_may_carry_the_status_as_a_tag_or_a_column(read):
    as_tag = read(
        table(Tag=["FT", "machine_status", "machine_status"], Value=[1, "NORMAL", "BROKEN"])
    )
    as_column = read(table(Tag=["FT"] * 3, Value=[1, 2, 3], Status=["NORMAL", "NORMAL", "BROKEN"]))
    assert (values(as_tag), values(as_column)) == ({"FT": [1]}, {"FT": [1, 2, 3]})
    assert statuses(as_tag)[-1] == statuses(as_column)[-1] == ("broken", None, 2, 3)


def test_markers_are_not_tags_and_a_cut_export_is_reported(read):
    text = table(VarName=["FT", "$RT_OFF$"], VarValue=[1, 0]) + "Resize to show all values;;\n"
    file = read(text)
    assert values(file) == {"FT": [1]}
    assert "export_cut_short" in findings(file)


def test_a_quality_column_named_after_its_tag_may_stand_anywhere(read):
    file = read(table(a_quality=[192, 0], b=[3, 4], a=[1, 2]))
    assert values(file) == {"a": [1, None], "b": [3, 4]}
