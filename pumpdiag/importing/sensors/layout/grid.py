"""Some of a table's rows with each cell's kind, and the row at which the samples start."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.columns import mentions_time
from pumpdiag.importing.sensors.layout.plan import BLANK, CLOCK, DATE, NUMBER, STAMP, TEXT, Source
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.time_columns import counts_time
from pumpdiag.importing.times.shapes import shape_of, study
from pumpdiag.importing.vocabulary import means

_KEY = re.compile(r"(?i):(\s|$)|^(start|end|stop)\W")
"""As in the preamble `Start time: 9:00`."""
_NUMBER = re.compile(r"""['="(]*[+−-]?\s*[.,]?0[0.,'’\s]*(?:[eE][+-]?0+)?[-)"]?\s*(.*)""")


class NoSamplesError(InputError):
    """The table holds something other than samples, as a workbook's cover sheet does."""


class Grid:
    def __init__(self, source: Source, rows: list[list[str]]) -> None:
        self.source, self.table, self.rows = source, source.table, rows
        self.mapping, self.remembered = source.mapping, source.remembered
        self.kinds = np.array(list(map(_kinds_of, rows)), np.int8, ndmin=2)
        self.kinds[: source.mapping.skip_rows or 0] = BLANK
        self.width = self.kinds.shape[1]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def shares(self, first_row: int) -> NDArray[np.float64]:
        """For each column, the share of each kind among its filled cells."""
        counts = (self.kinds[first_row:, :, None] == np.arange(TEXT + 1)).sum(axis=0)
        return counts / np.maximum(counts[:, NUMBER:].sum(axis=1, keepdims=True), 1)

    def no_samples(
        self, cause: str, remedy: str, setting: str = "", *others: str
    ) -> NoSamplesError:
        file, place = self.table.file, self.table.place()
        alternatives = [(other, "") for other in others]
        return NoSamplesError(cause, remedy, file, place, setting, alternatives=alternatives)


def kind_of(cell: str) -> int:
    return _kind_of_shape(shape_of(cell))


def _kinds_of(row: list[str]) -> list[int]:
    shapes = shape_of("\0".join(row)).split("\0")  # Several times faster than cell by cell.
    return list(map(_kind_of_shape, shapes) if len(shapes) == len(row) else map(kind_of, row))


@lru_cache(maxsize=20_000)
def _kind_of_shape(shape: str) -> int:
    time = study(shape)
    if time and not time.number:
        return CLOCK if not time.has_date else STAMP if time.has_clock else DATE
    number = _NUMBER.fullmatch(shape)
    if number and (not number[1] or is_unit(number[1].replace("0", "2"))):
        return NUMBER
    return TEXT if shape else BLANK


def find_samples(grid: Grid) -> tuple[int, int]:
    """The first row of samples, and a column that dates them."""
    if not grid.kinds.any():
        raise grid.no_samples("It is empty.", "Export it again.")
    column, dated = _dated_rows(grid)
    numeric = (grid.kinds[dated] == NUMBER).any(axis=0) & (np.arange(grid.width) != column)
    others = np.delete(grid.kinds, column, axis=1)
    filled = (grid.kinds[:, numeric] == NUMBER) if numeric.any() else others != BLANK
    samples = dated & filled.any(axis=1)
    starts = np.flatnonzero(samples if samples.any() else dated).tolist()
    unheaded = (row for row in starts if not _header_follows(grid, row, dated, numeric))
    first = next(unheaded, starts[0])
    for row in range(first - 1, -1, -1):
        if grid.kinds[row].any():
            if not _is_sample_without_numbers(grid, row, column, dated, numeric):
                break
            first = row
    return first, column


def _dated_rows(grid: Grid) -> tuple[int, NDArray[np.bool_]]:
    dated = np.isin(grid.kinds, (DATE, STAMP))
    counts = dated.sum(axis=0)
    if dated.sum(axis=1).max() > max(0.9 * grid.width, 3) and dated.any(axis=1).sum() == 1:
        remedy = "Transpose it in Excel, so that each time has a row."
        raise grid.no_samples("The times run across the columns.", remedy)
    rows_of_numbers = (grid.kinds == NUMBER).any(axis=1).sum()
    clocks = (grid.kinds == CLOCK).sum(axis=0)
    column = int(np.argmax(counts >= 0.5 * counts.max()))
    if counts.max() > 0.3 * rows_of_numbers:
        return column, dated[:, column]
    if counted := _counted_time(grid):
        return counted
    if clocks.max() > 0.3 * rows_of_numbers:
        beside = dated.any(axis=1) & (grid.kinds[:, clocks.argmax()] == CLOCK)
        if beside.any() and (grid.kinds[beside.argmax() :, column] != TEXT).all():
            return column, dated[:, column]  # The date is written once a day.
        timed = int(clocks.argmax())
        example = grid.rows[np.argmax(grid.kinds[:, timed] == CLOCK)][timed]
        cause = f"The date is missing: column {timed + 1} has only times, such as `{example}`."
        raise grid.no_samples(cause, "Export it again with the date in every row.")
    if grid.kinds.any(axis=1).sum() == 1 and not rows_of_numbers:
        raise grid.no_samples("It has a header but no rows of samples.", "Export it again.")
    cause = "No column holds a date and time for each row."
    if counts.any() and rows_of_numbers:
        cause = f"It looks like a report, not an export of samples. {cause}"
    remedy = "Export the samples with a time column, written like 2024-03-01 14:30:00."
    raise grid.no_samples(cause, remedy, "time_column")


def _counted_time(grid: Grid) -> tuple[int, NDArray[np.bool_]] | None:
    """A column of numbers is a time if so headed, or if it comes first and runs one way."""
    numbers = grid.kinds == NUMBER
    candidates = np.flatnonzero(numbers.any(axis=0))
    unnamed = None
    for column in map(int, candidates):
        above = grid.cells(column)[: np.argmax(numbers[:, column]) + 50]
        chosen = grid.mapping.time_column in (*above, f"column {column + 1}")
        named = chosen or any(mentions_time(cell) for cell in above if not _KEY.search(cell))
        if any(means(cell, "columns.year") for cell in above) and any(
            means(cell, "columns.month") for row in grid.rows[: len(above)] for cell in row
        ):
            return column, numbers[:, column]
        if not named and column != candidates[0]:
            continue
        dated = counts_time(grid.cells(column)) & numbers[:, column]
        if dated.sum() <= 0.5 * numbers[:, column].sum():
            continue
        cells = [grid.rows[row][column] for row in np.flatnonzero(dated)]
        if all(re.fullmatch(r"\d([.,]\d{1,5})?E\+\d\d", cell) for cell in cells):
            cause = f"A spreadsheet has rounded the times to numbers such as `{cells[0]}`."
            remedy = "Import the export as it came, without saving it in Excel."
            raise grid.no_samples(cause, remedy)
        ticks = np.array([float(cell.replace(",", ".")) for cell in cells])
        steps, serials = np.diff(ticks), ticks.max() < 1e5
        # Row numbers and elapsed seconds pass through the range of Excel's serials.
        if not chosen and any(means(cell, "columns.elapsed") for cell in above if serials):
            continue
        if named:
            return column, dated
        one_way = (steps >= 0).all() or (steps <= 0).all()
        if one_way and not (serials and (np.abs(steps) >= 1).all()):
            unnamed = column, dated
    return unnamed


def _header_follows(
    grid: Grid, row: int, dated: NDArray[np.bool_], numeric: NDArray[np.bool_]
) -> bool:
    """As after `Exported,2024-03-01,Interval,60`. A repeat of the header above does not count."""
    for below in range(row + 1, min(row + 12, len(dated))):
        if dated[row:below].sum() > 3:
            break
        kinds = grid.kinds[below, numeric]
        labels = not dated[below] and (kinds == TEXT).sum() > len(kinds) / 2
        labels = labels and grid.rows[below] not in grid.rows[:row]
        if labels and dated[below:].sum() > dated[:below].sum():
            return True
    return False


def _is_sample_without_numbers(
    grid: Grid, row: int, time: int, dated: NDArray[np.bool_], numeric: NDArray[np.bool_]
) -> bool:
    """A row of bad states or blanks, or one whose time is damaged, at the top of the samples."""
    cells = [cell for cell, counts in zip(grid.rows[row], numeric, strict=True) if counts and cell]
    kinds = grid.kinds[row, numeric]
    if dated[row]:
        varied = len({cell for cell in cells if not means(cell, "cells.bad")}) == len(cells)
        labels = all(map(is_unit, cells)) or (varied and not grid.kinds[:row].any())
        return not (cells and labels and NUMBER not in kinds)
    damaged = re.match(r"\d|#|$", grid.rows[row][time]) and NUMBER in kinds and TEXT not in kinds
    return bool(damaged and (grid.kinds[:row, numeric] == TEXT).any())
