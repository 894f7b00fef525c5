"""Costs and lengths of time, as people type them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pumpdiag.importing.logs.sheet import Column
from pumpdiag.importing.vocabulary import means, section

_AMOUNT = re.compile(r"[^\d-]*(-?)\D{0,3}?(\d[\d.,' \xa0]{0,30})(\D*)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


def costs_of(columns: Sequence[Column], count: int) -> NDArray[np.float64]:
    """The total, or else the sum of the labour, the parts and the like."""
    actual = [column for column in columns if not column.mentions("estimate")]
    totals = [column for column in actual if not column.mentions("cost_share")]
    costs = np.array([_numbers(c, "") for c in totals[:1] or actual] or [np.full(count, np.nan)])
    return np.where(np.isnan(costs).all(axis=0), np.nan, np.nansum(costs, axis=0))


def hours_of(column: Column, unit: float = np.nan) -> NDArray[np.float64]:
    """From `50:30`, `9 hours`, or a number in the heading's unit, which is else `unit` hours."""
    unit = _hours_in(column.heading) or unit

    def clock(cell: str) -> float:
        match = re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", cell)
        return sum(int(n) / 60**k for k, n in enumerate(match.groups("0"))) if match else np.nan

    units = column.each(lambda cell: _hours_in(cell.lstrip("0123456789., ")) or unit, float)
    clocks = column.each(clock, float)
    return np.where(np.isnan(clocks), _numbers(column, ".") * units, clocks)


def _hours_in(text: str) -> float | None:
    named = (s for s in section("log_time_units") if text and means(text, f"log_time_units.{s}"))
    return next((int(seconds) / 3600 for seconds in named), None)


def _numbers(column: Column, usual_mark: str) -> NDArray[np.float64]:
    """1.234 is read with the decimal mark that other cells show, or else with the usual one."""
    if all(re.fullmatch(r"(\d{1,15}(\.\d\d?)?)?", value) for value in column.values):
        return column.each(lambda cell: cell or "nan", float)
    found = [_AMOUNT.fullmatch(value) for value in column.values]
    digits = [re.sub(r"[' \xa0]", "", match[2]).rstrip(".,") if match else "" for match in found]
    shown = [re.sub(r"\d", "", each)[-1:] for each in digits if not _GROUPED.fullmatch(each)]
    mark = max(".,", key=shown.count) if any(shown) else usual_mark
    numbers = np.full(len(digits), np.nan)
    for place, (match, text) in enumerate(zip(found, digits, strict=True)):
        marks = re.sub(r"\d", "", text)
        grouping = _GROUPED.fullmatch(text) and len(set(marks)) == 1 and marks != mark
        whole, _, fraction = (
            text.rpartition(marks[-1]) if marks and not grouping else (text, "", "")
        )
        if match and (grouping or not marks or marks.count(marks[-1]) == 1):
            numbers[place] = float(f"{match[1]}{re.sub('[.,]', '', whole)}.{fraction}")
    return numbers[column.codes]
