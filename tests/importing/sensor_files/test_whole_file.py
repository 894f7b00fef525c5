"""What only the later rows of a file show."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.tables import delimited
from tests.importing.sensor_files.views import times, values

TIMES = [datetime(2024, 3, 14) + timedelta(minutes=n) for n in range(2000)]


def text(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def graded(heading, grades):
    return text(
        f"Tag,Time,Value,{heading}",
        [("FT", t, 1.5, g) for t, g in zip(TIMES, grades, strict=False)],
    )


def bad_rows(file, tag):
    return [row for row, value in enumerate(values(file)[tag]) if value is None]


@pytest.mark.parametrize("seed", range(12))
def test_a_bad_sample_is_found_wherever_it_lies(read, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(delimited, "CHUNK_BYTES", chance.choice([20_000, 4_000_000]))
    heading = ["Flow Status", "Flow Quality", "Status"][seed % 3]
    good, bad = [("", "Bad"), ("", "U"), ("OK", "Bad"), (192, 0)][seed % 4]
    where = sorted(chance.sample(range(500, 2000), 2))
    rows = [(t, 1.5, bad if n in where else good) for n, t in enumerate(TIMES)]
    file = read(text(f"Time,Flow,{heading}", rows))
    assert (list(values(file)), bad_rows(file, "Flow")) == (["Flow"], where)


def test_a_flow_that_starts_at_zero_is_not_a_quality_code(read):
    rows = [(t, 0 if n < 500 else 80 + n % 7 / 2, 2.5) for n, t in enumerate(TIMES)]
    assert values(read(text("Time,Q,Value", rows)))["Q"][-1] == 82


def test_an_unnamed_column_that_starts_late_is_a_tag(read):
    rows = [(t, 1.5, 2.5 if n > 1900 else "") for n, t in enumerate(TIMES)]
    assert values(read(text("", rows)))["column 3"][-1] == 2.5


@pytest.mark.parametrize("workbook", [False, True])
def test_a_pump_column_that_starts_blank(read, workbook):
    rows = [[t, "" if n < 450 else f"P-{n % 2}", 1.5] for n, t in enumerate(TIMES)]
    content = (
        {"Data": [["Time", "Pump", "Flow"], *rows]} if workbook else text("Time,Pump,Flow", rows)
    )
    assert [each.pump for each in read(content).pumps] == ["P-0", "P-1"]


def test_a_time_of_day_that_starts_blank(read):
    rows = [(t.date(), t.time() if n >= 450 else "", 1.5) for n, t in enumerate(TIMES)]
    assert times(read(text("Date,Time,Flow", rows))) == list(map(str, TIMES[450:]))


def test_tags_listed_one_after_another_under_an_unknown_heading_are_not_joined(read):
    rows = [(t, name, 1.5) for at, name in enumerate(["FT-1", "PT-2"]) for t in TIMES[at::2]]
    assert list(values(read(text("Aika,Positio,Arvo", rows)))) == ["FT-1", "PT-2"]


def test_a_decimal_comma_that_shows_late(read, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 20_000)
    rows = [f"{t};0;0" if n < 1200 else f"{t};1.480;2,5" for n, t in enumerate(TIMES)]
    assert values(read("\n".join(["Time;Speed;Flow", *rows, ""])))["Speed"][-1] == 1480


def test_codes_that_fit_two_schemes_are_a_question(read):
    content = graded("Quality", [0] * 170 + [1] * 30)
    with pytest.raises(InputError, match=r"0 \(170\), 1 \(30\)") as question:
        read(content)
    assert (question.value.setting, question.value.choices) == (
        "quality",
        ("aveva", "wincc", "ignore"),
    )
    answered = read(content, quality="wincc")
    assert bad_rows(answered, "FT") == list(range(170))
    assert values(read(content, remembered=answered.mapping)) == values(answered)


def test_a_sites_own_codes_are_a_question(read):
    content = graded("Quality", [300, 300, 301, 999])
    with pytest.raises(InputError, match="which codes"):
        read(content)
    assert bad_rows(read(content, quality="300,301"), "FT") == [3]


@pytest.mark.parametrize("stray", [1, 2, 100, 128, 133, 516, 600, 1026, 2**31])
@pytest.mark.parametrize(("good", "bad"), [(192, 0), (128, 0), (0, 2**31)])
def test_one_stray_code_never_changes_how_the_rest_are_read(read, good, bad, stray):
    try:
        file = read(graded("Quality", [good] * 170 + [bad] * 30 + [stray]))
    except InputError as question:
        assert question.setting == "quality"
    else:
        assert bad_rows(file, "FT")[:30] == list(range(170, 200))


def test_a_tag_that_is_bad_throughout_goes_by_the_others_scheme(read):
    file = read(text("Time,A,A Quality,B,B Quality", [(t, 1.5, 192, 0.5, 0) for t in TIMES[:3]]))
    assert values(file) == {"A": [1.5] * 3, "B": [None] * 3}
    remembered = SensorMapping(quality="opc_da")
    assert values(read(graded("Quality", [0]), remembered=remembered)) == {"FT": [None]}


def test_a_later_block_in_another_unit_is_refused(read):
    content = "Time,Press\n,bar\n2024-03-14 10:00,6.1\n,kPa\n2024-03-14 10:10,605\n"
    with pytest.raises(InputError, match="second header starts here, with `kPa`"):
        read(content)


def test_times_of_day_in_an_unknown_spelling_are_not_midnight(read):
    with pytest.raises(InputError, match="10:00:00 xy"):
        read(text("Date,Time,Flow", [("2024-03-14", f"1{n}:00:00 xy", 1.5) for n in range(3)]))


@pytest.mark.parametrize("odd", ["NaN", "inf", "Bad Input", "", "+7.5", " 7.5", "7,500.5", "1e50"])
def test_a_late_odd_cell_among_plain_numbers_reads_as_an_early_one(read, monkeypatch, odd):
    cells = [f'"{odd}"' if n == 900 else f"{n / 7:.2f}" for n in range(1000)]
    rows = (f"2024-03-14 {n // 60:02}:{n % 60:02},{cell},1.5\n" for n, cell in enumerate(cells))
    at_once = read(text := "Time,a,b\n" + "".join(rows))
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 15_000)
    in_parts = read(text)
    assert in_parts.findings == at_once.findings
    one, other = (file.pumps[0].blocks[0].values["a"] for file in (at_once, in_parts))
    np.testing.assert_array_equal(one, other)
