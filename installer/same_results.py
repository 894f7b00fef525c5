"""The same jobs on Linux and under Wine must write the same workbooks."""

import math
import shutil
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import zip_longest
from pathlib import Path

import openpyxl
import pandas as pd

TOLERANCE = 1e-4
"""Relative. Readings are float32, and the two systems' libraries round differently."""
LEARN = ("--sensors", "P-101 history.csv", "--failures", "failure log.csv")
JOBS = (
    ("demo", "--report", "sample.xlsx"),
    ("learn", "default", *LEARN, "--report", "default.xlsx"),
    ("diagnose", "default", "--sensors", "newer data.xlsx", "--report", "newer.xlsx"),
    ("learn", "published", *LEARN, "--set", "method=published", "--report", "published.xlsx"),
    ("learn", "fleet", "--sensors", "eight pumps.csv", "--report", "fleet.xlsx"),
    ("report", "fleet", "--sections", "all", "whole fleet.xlsx"),
    ("report", "station", "--sections", "all", "station.xlsx"),
)
"""Each ends with the report that it writes."""


def lay_out_exports(samples: Path, folder: Path) -> None:
    """The samples' exports, with a workbook to read, and enough pumps to need worker processes."""
    shutil.copytree(samples / "three-failure-modes/exports", folder)
    shutil.copytree(samples / "small-fleet", folder / "station")
    newer = pd.read_csv(folder / "P-101 newer data.csv", parse_dates=[0])
    newer.to_excel(folder / "newer data.xlsx", index=False)
    history = pd.read_csv(folder / "P-101 history.csv")
    pumps = {f"P-{n}": history[2000 * (n - 1) : 2000 * n] for n in range(1, 9)}
    fleet = pd.concat(pumps, names=["Pump"]).reset_index(0)
    fleet.to_csv(folder / "eight pumps.csv", index=False)


def compare_workbooks(expected: Path, found: Path) -> int:
    """How many numbers agree. Ends the check where a number, a time or the layout differs."""
    numbers, differences = 0, []
    for (place, one), (other_place, other) in zip_longest(
        _figures(expected), _figures(found), fillvalue=("the end", None)
    ):
        if place == other_place and _agree(one, other):
            numbers += 1
        else:
            differences.append(f"{place} is {one} on Linux; {other_place} is {other} under Wine")
    if differences:
        sys.exit(
            "\n".join([f"{found.name} differs in {len(differences)} cells:", *differences[:9]])
        )
    if not numbers:
        sys.exit(f"{found.name} holds no numbers.")
    return numbers


def _figures(workbook: Path) -> Iterator[tuple[str, float | datetime | None]]:
    """Numbers and times, but for today's, which say when the job ran."""
    book = openpyxl.load_workbook(workbook)
    for sheet in book:
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            is_time = isinstance(cell.value, datetime)
            if is_time and abs(cell.value - datetime.now()) < timedelta(days=1):
                continue
            if is_time or isinstance(cell.value, int | float):
                yield f"{sheet.title}!{cell.coordinate}", cell.value


def _agree(one: object, other: object) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return one == other
