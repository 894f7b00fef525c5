"""Costs and lengths of time, as people type them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pumpdiag.importing.decimal_marks import NumberText
from pumpdiag.importing.logs.sheet import Column
from pumpdiag.importing.text_buffers import matching
from pumpdiag.importing.vocabulary import means, section

_CURRENCY = re.compile(r"^[^\d(#-]+|(?<=^-)\D{1,3}")


def costs_of(columns: Sequence[Column], count: int) -> NDArray[np.float64]:
    """The total, or else the sum of the labour, the parts and the like."""
    actual = [column for column in columns if not column.mentions("estimate")]
    totals = [column for column in actual if not column.mentions("cost_share")]
    costs = [np.full(count, np.nan), *(_numbers(c, are_costs=True) for c in totals[:1] or actual)]
    return np.where(np.isnan(costs).all(axis=0), np.nan, np.nansum(costs, axis=0))


def hours_of(column: Column, unit: float = np.nan) -> NDArray[np.float64]:
    """From `50:30`, `9 hours`, or a number in the heading's unit, which is else `unit` hours."""
    unit = _hours_in(column.heading) or unit

    def clock(cell: str) -> float:
        match = re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", cell)
        return sum(int(n) / 60**k for k, n in enumerate(match.groups("0"))) if match else np.nan

    units = column.each(lambda cell: _hours_in(cell.lstrip("0123456789., ")) or unit, float)
    clocks = column.each(clock, float)
    return np.where(np.isnan(clocks), _numbers(column) * units, clocks)


def _hours_in(text: str) -> float | None:
    named = (s for s in section("log_time_units") if text and means(text, f"log_time_units.{s}"))
    return next((int(seconds) / 3600 for seconds in named), None)


def _numbers(column: Column, are_costs: bool = False) -> NDArray[np.float64]:
    """Unless other cells show the decimal mark, 1.234 is thousands as a cost and not as hours."""
    written = NumberText(pa.array([_CURRENCY.sub("", cell) for cell in column.values], pa.string()))
    mark = written.proven() or ("," if are_costs and written.ambiguous(".").any() else ".")
    usable = written.is_number & ~matching(written.unit, r"\d")
    numbers = np.full(len(usable), np.nan)
    numbers[usable] = written.values(usable, mark, float)
    return np.where(np.isfinite(numbers), numbers, np.nan)[column.codes]
