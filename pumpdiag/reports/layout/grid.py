"""A worksheet that is filled from the top down, and set up for printing on A4."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.utils.units import pixels_to_EMU
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties

from pumpdiag.presentation.formats import looks_like_formula
from pumpdiag.reports.layout.styles import Style, Stylist
from pumpdiag.reports.layout.text_size import text_height
from pumpdiag.reports.safe_text import cell_text


class Paper(NamedTuple):
    """Its printable size in pixels."""

    orientation: str
    width: int
    height: int


PORTRAIT, LANDSCAPE = Paper("portrait", 696, 985), Paper("landscape", 1024, 660)
ROW_HEIGHT = 20
_TALLEST_ROW, _MOST_BREAKS = 545, 1023
"""Excel's limits."""
_PIXELS_PER_DIGIT = 7
_MOST_FROZEN = 260
_FIRST_DATE = datetime(1900, 3, 1)
"""Excel shows earlier dates wrongly, so those are written as text."""


class Entry(NamedTuple):
    value: Any
    style: Style
    span: int = 1
    link: str | None = None
    """The name of the sheet that it leads to."""


class Grid:
    def __init__(self, sheet: Any, stylist: Stylist, widths: Sequence[float], paper: Paper) -> None:
        self.sheet, self.row = sheet, 1
        self.columns = len(widths)
        self._stylist, self._paper = stylist, paper
        self._edges = [0.0, *accumulate(widths)]
        self._page_height = paper.height * max(self._edges[-1] / paper.width, 1)
        self._used = 0.0
        self.repeated_height = 0.0
        """Of the header that every later page starts with."""
        for column, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width / _PIXELS_PER_DIGIT

    @property
    def width(self) -> float:
        return self._edges[-1]

    def add_row(self, entries: Sequence[Entry], least_height: float = ROW_HEIGHT) -> float:
        """Returns the row's height."""
        height = max(self.height_of(entries), least_height)
        self.keep_together(height)
        column = 1
        for entry in entries:
            self._put(entry, column)
            column += entry.span
        self.skip(height)
        return height

    def add_text(self, text: str, style: Style, least_height: float = 0) -> None:
        self.add_row([Entry(text, style, self.columns)], least_height)

    def add_drawings(self, drawings: Sequence[Any], height: int, places: int = 0) -> None:
        """Charts side by side, across the whole width or in the first of so many `places`."""
        self.keep_together(height)
        top, share = self.row - 1, self.width / (places or len(drawings))
        rows = height // ROW_HEIGHT
        for _ in range(rows):
            self.skip(height / rows)
        for place, drawing in enumerate(drawings):
            left, right = place * share, (place + 1) * share - 4
            corners = self.marker(left, top), self.marker(right, self.row - 1)
            drawing.anchor = TwoCellAnchor("oneCell", *corners)
            self.sheet.add_chart(drawing)

    @property
    def used(self) -> float:
        """The share of the present page that is filled."""
        return self._used / self._page_height

    @property
    def near_top(self) -> bool:
        """Freezing the rows so far would leave most of a laptop's screen to scroll."""
        return not self.sheet.row_breaks.brk and self._used <= _MOST_FROZEN

    def spans_of(self, least: float) -> list[int]:
        """The columns in groups that are each at least this wide."""
        spans, first = [], 0
        for after in range(1, self.columns + 1):
            if self._edges[after] - self._edges[first] >= least:
                spans.append(after - first)
                first = after
        return spans

    def marker(self, x: float, row: int) -> AnchorMarker:
        column = bisect_right(self._edges, x) - 1
        return AnchorMarker(col=column, colOff=pixels_to_EMU(x - self._edges[column]), row=row)

    def skip(self, height: float) -> None:
        self.sheet.row_dimensions[self.row].height = round(min(height, _TALLEST_ROW) * 0.75, 1)
        self.row, self._used = self.row + 1, self._used + height

    def keep_together(self, height: float) -> bool:
        """Start a new page unless this much fits on the present one. Returns whether it did."""
        if overflows := self._used + height > self._page_height:
            self.new_page()
        return overflows

    def new_page(self) -> None:
        if self._used > self.repeated_height:
            # Under a repeated header only rows follow, and Excel breaks those by itself.
            if not self.repeated_height and len(self.sheet.row_breaks.brk) < _MOST_BREAKS:
                self.sheet.row_breaks.append(Break(self.row - 1))
            self._used = self.repeated_height

    def height_of(self, entries: Sequence[Entry]) -> float:
        height, column = 0.0, 0
        for value, style, span, _ in entries:
            if isinstance(value, str) and style.wrap:
                width = self._edges[column + span] - self._edges[column]
                height = max(height, text_height(value, style, width))
            column += span
        return min(height, _TALLEST_ROW)

    def finish(self, footer: str, one_page: bool = False) -> None:
        sheet = self.sheet
        sheet.sheet_view.showGridLines = False
        sheet.print_area = f"A1:{get_column_letter(self.columns)}{max(self.row - 1, 1)}"
        sheet.page_setup.orientation = self._paper.orientation
        sheet.page_setup.paperSize = sheet.PAPERSIZE_A4
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = 1, int(one_page)
        sheet.page_margins = PageMargins(0.5, 0.5, 0.5, 0.7, header=0.3, footer=0.35)
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = footer, "&A, page &P of &N"
        sheet.oddFooter.left.size = sheet.oddFooter.right.size = 8
        if one_page:
            sheet.row_breaks.brk = []

    def _put(self, entry: Entry, column: int) -> None:
        cell = put(self.sheet, self._stylist, self.row, column, entry.value, entry.style)
        if entry.link:
            cell.hyperlink = Hyperlink(cell.coordinate, f"{quote_sheetname(entry.link)}!A1")
        if entry.span > 1:
            # Not `merge_cells`, whose time grows with the square of the number of merges.
            last = column + entry.span - 1
            self.sheet.merged_cells.ranges.add(CellRange(None, column, self.row, last, self.row))
            for covered in range(column + 1, last + 1) if entry.style.ruled else ():
                put(self.sheet, self._stylist, self.row, covered, None, entry.style)


def put(sheet: Any, stylist: Stylist, row: int, column: int, value: Any, style: Style) -> Any:
    """The one way into a cell, so that no text becomes a formula."""
    cell = sheet.cell(row, column)
    if isinstance(value, datetime) and value < _FIRST_DATE:
        value = value.isoformat(" ", "minutes")
    if isinstance(value, str):
        cell.value = cell_text(value) or None
        cell.data_type = "s" if value else "n"
        style = style.but(quoted=True) if looks_like_formula(cell.value or "") else style
    elif value is not None:
        cell.value = value
    stylist.apply(cell, style)
    return cell
