import csv
import errno
import io
import os
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Failure, History, Mark
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.reports.charts.downsampling import extremes
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.reports.layout import tables
from pumpdiag.reports.safe_text import sheet_name
from pumpdiag.system import atomic_files
from tests.presentation.pumps import healthy, project_for
from tests.reports.sheets import main_table, report, text_of, write

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1"]
TIME = datetime(2024, 1, 1)
EMPTY = PumpResults("P-1")


def logged(*modes, name="P-1", **failure):
    failures = [Failure(mode=mode, **{"start": TIME, **failure}) for mode in modes]
    return PumpResults(name, history=History(failures=failures))


def test_text_that_looks_like_a_formula_or_an_error_stays_text(tmp_path):
    results = logged(*FORMULAS, "#N/A", name="=A1")
    note = Mark(start=TIME, end=TIME, kind="note", text="=B2")
    results = replace(results, history=results.history.replace(marks=[note]))
    book = report(tmp_path, results, project=project_for(results, site="=C3"))
    assert main_table(book["Failures"])["Mode"] == [*FORMULAS, "#N/A"]
    assert main_table(book["Notes"])["Text"] == ["=B2"]
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert {cell.data_type for cell in cells}.isdisjoint("fe")
    assert all(cell.quotePrefix for cell in cells if cell.value in FORMULAS)


def test_awkward_text_and_dates_do_not_break_the_workbook(tmp_path):
    results = logged(
        "a\x00b\x1bc\uffff", name="P\x07&1", note="x" * 40_000, start=datetime(1, 1, 1)
    )
    book = report(tmp_path, results, project=project_for(results, site="R&D " * 200))
    failures = main_table(book["Failures"])
    assert (failures["Mode"], failures["Onset"]) == (["a b c "], ["0001-01-01 00:00"])
    assert failures["Note"][0].endswith("x…")
    assert len(str(book["Summary"].oddFooter)) <= 255


def test_each_pump_of_a_fleet_gets_a_legal_sheet_and_keeps_its_name(tmp_path):
    names = ["P/1", "P:1", "Alarms", "history", "'A' pump's", "L" * 40 + "1", "L" * 40 + "2"]
    fleet = [replace(healthy(), name="펌프 [1]\x01"), *map(PumpResults, names)]
    book = report(tmp_path, *fleet, sections=("alarms",))
    links = [cell.hyperlink for row in book["Fleet"].rows for cell in row if cell.hyperlink]
    targets = [link.location.removesuffix("!A1")[1:-1].replace("''", "'") for link in links]
    titles = {book[target]["A1"].value for target in targets}
    assert titles >= {f"Pump diagnosis: {name}" for name in [*names, "펌프 [1] "]}


@given(st.lists(st.text(max_size=40) | st.sampled_from(["a" * 40, "A" * 40, "'", "😀" * 20])))
def test_sheet_names_are_always_legal_and_distinct(wanted):
    names = []
    for name in wanted:
        names.append(sheet_name(name, names))
    assert len({name.lower() for name in names}) == len(names)
    for name in names:
        assert 0 < len(name.encode("utf-16-le")) <= 62
        assert not set(name) & set("[]:*?/\\\n\t\0")
        assert "'" not in (name[0], name[-1])


def test_rows_past_the_limit_are_not_dropped_silently(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS", 3)
    sheet = report(tmp_path, logged(*"abcde"))["Failures"]
    assert "Only 3 of 5 rows are shown" in text_of(sheet)


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        (lambda path, patch: path.chmod(0o444), "read-only"),
        (lambda path, patch: patch.setattr(os, "fsync", failing(errno.ENOSPC)), "disk is full"),
        # As Windows answers while Excel has the file open.
        (
            lambda path, patch: patch.setattr(Path, "replace", failing(errno.EACCES)),
            "open in Excel",
        ),
    ],
)
@pytest.mark.parametrize(
    "export",
    [lambda path: write(path, EMPTY), lambda path: write_csv(path, [pd.DataFrame({"a": [1]})])],
)
def test_a_failed_save_says_why_and_keeps_the_old_file(
    tmp_path, monkeypatch, export, sabotage, cause
):
    path = tmp_path / "report.xlsx"
    path.write_bytes(b"old")
    monkeypatch.setattr(atomic_files, "PATIENCE_SECONDS", 0.02)
    sabotage(path, monkeypatch)
    with pytest.raises(InputError, match=cause):
        export(path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


def test_nothing_is_on_disk_until_the_workbook_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    fractions = []

    def progress(fraction, doing):
        assert not list(tmp_path.iterdir())
        fractions.append(fraction)

    write(path := tmp_path / "report.xlsx", healthy(), progress=progress)
    assert list(tmp_path.iterdir()) == [path]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def csv_rows(*frames):
    content = io.BytesIO()
    write_csv(content, frames)
    return list(csv.reader(io.StringIO(content.getvalue().decode(), newline="")))


def test_csv_has_iso_times_plain_numbers_and_text_that_is_no_formula():
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime(["2024-03-01", "2024-03-02", None, "2024-03-04"]),
            "=tag": pd.Categorical(FORMULAS),
            "value": np.array([-1.5, 0.1, np.nan, 3], np.float32),
        }
    )
    assert csv_rows(frame[:0], frame[:3], frame[3:]) == [
        ["time", "'=tag", "value"],
        ["2024-03-01T00:00:00", "'=1+1", "-1.5"],
        ["2024-03-02T00:00:00", "'+SUM(A1)", "0.1"],
        ["", "'-2+3", ""],
        ["2024-03-04T00:00:00", "'@A1", "3"],
    ]
    fine = pd.DataFrame({"time": pd.to_datetime(["2024-03-01 00:00:00.25"]), "text": ["a;=1"]})
    assert csv_rows(fine)[1] == ["2024-03-01T00:00:00.250", "a;'=1"]


@given(st.lists(st.text(' ,;"\n=+-@aé펌', max_size=6), min_size=1))
def test_csv_text_reads_back_but_for_its_apostrophes(texts):
    written = [row[0] for row in csv_rows(pd.DataFrame({"text": texts, "n": 1}))[1:]]
    assert [text.replace("'", "") for text in written] == texts
    assert not any(text.strip().startswith(tuple("=+-@")) for text in written)


@given(st.integers(2, 3000), st.integers(0, 2**16))
def test_reducing_keeps_the_extremes_beside_missing_values_and_breaks_at_a_gap(rows, seed):
    random = np.random.default_rng(seed)
    minutes = np.r_[np.arange(rows), 5 * rows + 60 + np.arange(rows)]
    times = np.datetime64("2024-01-01", "ns") + minutes * np.timedelta64(1, "m")
    values = np.where(random.random(2 * rows) < 0.3, np.nan, random.normal(size=2 * rows))
    values[-1], values[random.integers(rows)] = 99, -99
    kept_times, kept = extremes(times, values, 20)
    assert (np.nanmin(kept), np.nanmax(kept)) == (-99, 99)
    assert len(kept) <= 45
    assert np.isnan(kept[np.searchsorted(kept_times, times[rows]) - 1])


@pytest.mark.parametrize(("pause", "breaks"), [(60, 0), (61, 1)])
def test_a_line_breaks_only_where_the_data_check_sees_a_gap(pause, breaks):
    minutes = np.r_[np.arange(10), 9 + pause + np.arange(10)]
    times = np.datetime64("2024-01-01", "ns") + minutes * np.timedelta64(1, "m")
    assert np.isnan(extremes(times, np.ones(20), 20)[1]).sum() == breaks
