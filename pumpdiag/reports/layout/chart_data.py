"""The sheet of cells to which the charts are bound."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from openpyxl.utils import get_column_letter, quote_sheetname

from pumpdiag.reports.layout.grid import PORTRAIT, Grid, put
from pumpdiag.reports.layout.styles import BODY, HEADER, TITLE, Style, Stylist
from pumpdiag.reports.safe_text import printable

NAME = "Chart data"
_EXPLANATION = (
    "In the workbook, this sheet holds the points of every chart. They are not "
    "printed. Long series are reduced to the lowest and highest value of each stretch of time, so "
    "no peak is lost. An empty cell breaks a line."
)
_FIRST_COLUMN, _LAST_COLUMN, _HEADER_ROWS = 3, 16_384, 2


@dataclass(frozen=True)
class Range:
    """Cells in one column."""

    formula: str
    values: list[Any]


class ChartData:
    def __init__(self, workbook: Any, stylist: Stylist) -> None:
        self._sheet, self._stylist = workbook.create_sheet(NAME), stylist
        self._column, self._top, self._bottom = _FIRST_COLUMN, 1, 1

    def add(self, chart: str, heading: str, values: Iterable[Any], shown: str = "General") -> Range:
        """Write a column. `shown` is its number format; None and NaN leave a cell empty."""
        if self._column > _LAST_COLUMN:
            self._column, self._top = _FIRST_COLUMN, self._bottom + 2
        column, first = self._column, self._top + _HEADER_ROWS
        cells = [_rounded(value) for value in values]
        put(self._sheet, self._stylist, self._top, column, chart, HEADER.but(size=9))
        put(self._sheet, self._stylist, self._top + 1, column, heading, HEADER)
        style = Style(wrap=False, across="general", number_format=shown)
        for row, cell in enumerate(cells, first):
            if isinstance(cell, str) or (cell is not None and shown != "General"):
                put(self._sheet, self._stylist, row, column, cell, style)
            elif cell is not None:
                self._sheet.cell(row, column, cell)
        last, letter = first + max(len(cells), 1) - 1, get_column_letter(column)
        self._column, self._bottom = column + 1, max(self._bottom, last)
        return Range(f"{quote_sheetname(NAME)}!${letter}${first}:${letter}${last}", cells)

    def finish(self, footer: str, hidden: bool = False) -> None:
        """Make it the last sheet, or drop it where there is no chart. Hidden, it is not printed."""
        workbook = self._sheet.parent
        if self._bottom == 1:
            workbook.remove(self._sheet)
            return
        workbook.move_sheet(self._sheet, len(workbook.sheetnames))
        if hidden:  # LibreOffice would print even a hidden sheet if it had a print area.
            self._sheet.sheet_state = "hidden"
            return
        grid = Grid(self._sheet, self._stylist, [340], PORTRAIT)
        grid.add_text(NAME, TITLE, 56)
        grid.add_text(_EXPLANATION, BODY)
        grid.finish(footer, one_page=True)
        self._sheet.column_dimensions["B"].width = 3
        self._sheet.sheet_format.defaultColWidth = 17
        self._sheet.sheet_view.showGridLines = True
        self._sheet.freeze_panes = f"A{_HEADER_ROWS + 1}"


def _rounded(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if value is None or not abs(value) < float("inf"):
        return None
    return float(f"{value:.11g}")
