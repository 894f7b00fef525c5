"""The parts of the installer that need no Wine. `python -m installer.check` tries the whole."""

import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest

from installer.same_results import compare_workbooks
from installer.tools import ROOT
from installer.user_path import edited


@pytest.mark.parametrize("path", ["", "C:\\a", "%HOME%\\a;;C:\\b;"])
def test_path_gains_one_entry_and_is_restored(path):
    added = edited(path, "C:\\Pump\\bin", add=True)
    assert added.split(";")[-1] == "C:\\Pump\\bin"
    assert edited(added, "C:\\Pump\\bin", add=True) == added
    assert edited(added, "c:\\pump\\bin\\", add=False) == path


def test_the_build_names_every_missing_tool(tmp_path):
    command = [sys.executable, "-m", "installer.build"]
    done = subprocess.run(command, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True)
    assert done.returncode == 1
    assert [line.split(b":")[0].strip() for line in done.stderr.splitlines()[1:]] == [
        b"uv",
        b"micromamba",
        b"makensis",
        b"zip",
    ]


def workbook(path, *row):
    book = openpyxl.Workbook()
    book.active.append(row)
    book.save(path)
    return path


def test_workbooks_may_differ_in_rounding_and_in_when_they_were_written(tmp_path):
    linux = workbook(tmp_path / "a.xlsx", 0.5, datetime(2020, 1, 1), datetime.now())
    wine = workbook(tmp_path / "b.xlsx", 0.500001, datetime(2020, 1, 1), datetime.now())
    assert compare_workbooks(linux, wine) == 2


@pytest.mark.parametrize("row", [(0.51, datetime(2020, 1, 1)), (0.5, datetime(2020, 1, 2)), (0.5,)])
def test_a_different_or_missing_figure_fails_the_check(tmp_path, row):
    linux = workbook(tmp_path / "a.xlsx", 0.5, datetime(2020, 1, 1))
    with pytest.raises(SystemExit, match="differs in 1 cell"):
        compare_workbooks(linux, workbook(tmp_path / "b.xlsx", *row))
