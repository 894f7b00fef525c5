"""The workbook being built, and the layout of its supporting sheets."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import zip_longest
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from pumpdiag.domain.progress import Progress
from pumpdiag.presentation.table import Table
from pumpdiag.reports.layout.chart_data import ChartData
from pumpdiag.reports.layout.grid import LANDSCAPE, PORTRAIT, ROW_HEIGHT, Entry, Grid, Paper
from pumpdiag.reports.layout.styles import BODY, HEADING, NOTE, TITLE, Stylist
from pumpdiag.reports.layout.tables import Cells, cells_of, fitted
from pumpdiag.reports.safe_text import footer_text

_FILTER_BUTTON = 12
_SHORT_TABLE = 300
"""A table of no more pixels is not split between pages."""
_SHORT_CHAPTER = 0.5
"""A chapter that fills no more of a page shares it with the next."""


@dataclass(frozen=True)
class Charts:
    """A row of charts."""

    charts: Sequence[Any]
    height: int = 240
    places: int = 0
    """How many would fill the row, where that is more than there are."""


@dataclass(frozen=True)
class Chapter:
    """One pump's part of a sheet."""

    title: str


ALL_PUMPS = Chapter("All pumps")

Block = str | Table | Charts | Chapter


class Book:
    def __init__(self, modes: Sequence[str], footer: str) -> None:
        self.workbook = Workbook()
        self.workbook.remove(self.workbook.active)
        self.modes, self.footer = modes, footer_text(footer)
        self.stylist = Stylist()
        self.data = ChartData(self.workbook, self.stylist)

    def grid(self, name: str, widths: Sequence[float], paper: Paper) -> Grid:
        return Grid(self.workbook.create_sheet(name), self.stylist, widths, paper)

    def add_sheet(self, name: str, blocks: Sequence[Block], paper: Paper | None = None) -> None:
        """Excel allows a sheet one filter and one repeated header: a table at its end gets them."""
        parts = [cells_of(b, self.modes) if isinstance(b, Table) else b for b in blocks]
        tables = [part for part in parts if isinstance(part, Cells)]
        widths = _shared_widths(tables)
        paper = paper or (PORTRAIT if sum(widths) <= 1.2 * PORTRAIT.width else LANDSCAPE)
        grid = self.grid(name, fitted(widths, paper.width), paper)
        grid.add_text(name, TITLE)
        chapters = [part for part in parts if isinstance(part, Chapter)]
        listed = parts[-1] if not chapters or chapters[-1] is ALL_PUMPS else None
        for part in parts:
            if isinstance(part, str):
                grid.add_text(part, BODY)
            elif isinstance(part, Chapter):
                if grid.used > _SHORT_CHAPTER:
                    grid.new_page()
                grid.add_text(part.title, HEADING.but(size=14), 30)
            elif isinstance(part, Charts):
                grid.add_drawings(part.charts, part.height, part.places)
            elif part is listed:
                add_list(grid, part, titled=len(tables) > 1)
            else:
                add_titled_table(grid, part)
        grid.finish(self.footer)

    def to_bytes(self, progress: Progress) -> bytes:
        content = BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            _MemoryWriter(self.workbook, archive, progress).write_data()
        return content.getvalue()


def add_list(grid: Grid, table: Cells, titled: bool = False) -> None:
    """A sheet's main table."""
    grid.keep_together(min((len(table.rows) + 5) * ROW_HEIGHT, _SHORT_TABLE))
    if titled:
        grid.add_row([Entry(table.title, HEADING, grid.columns)], 28)
    if table.note:
        grid.add_text(table.note, NOTE if table.rows else BODY)
    if not table.rows:
        return
    top, frozen = grid.row, grid.near_top
    # The filter's buttons sit at the bottom of the header, under its text.
    header = [entry._replace(style=entry.style.but(down="top")) for entry in table.header]
    grid.repeated_height = grid.add_row(header, grid.height_of(header) + _FILTER_BUTTON)
    for row in table.rows:
        grid.add_row(row)
    grid.sheet.auto_filter.ref = f"A{top}:{get_column_letter(len(header))}{grid.row - 1}"
    grid.sheet.print_title_rows = f"{top}:{top}"
    grid.sheet.freeze_panes = f"A{top + 1}" if frozen else None
    grid.skip(ROW_HEIGHT / 2)


def add_titled_table(grid: Grid, table: Cells) -> None:
    named = table.title != grid.sheet.title
    heading = [Entry(table.title, HEADING, grid.columns)] if named else []
    note = [Entry(table.note, NOTE, grid.columns)] if table.note else []
    rows = [_widened(row, grid) for row in (table.header, *table.rows) if row]
    heights = [max(grid.height_of(row), ROW_HEIGHT) for row in (heading, note, *rows)]
    grid.keep_together(min(sum(heights) + 10, _SHORT_TABLE))
    if heading:
        grid.add_row(heading, 28)
    if note:
        grid.add_row(note, 0)
    for row, height in zip(rows, heights[2:], strict=True):
        if grid.keep_together(height):
            grid.add_row(rows[0])
        grid.add_row(row)
    grid.skip(ROW_HEIGHT / 2)


def _shared_widths(tables: Sequence[Cells]) -> list[float]:
    most, needs = max((len(table.widths) for table in tables), default=0), []
    for table in tables:
        spills = 0 < len(table.widths) < most and table.header[-1].style.across == "left"
        needs.append([*table.widths[:-1], min(table.widths[-1], 130)] if spills else table.widths)
    return [max(widths) for widths in zip_longest(*needs, fillvalue=0)]


def _widened(row: list[Entry], grid: Grid) -> list[Entry]:
    """Text in the last column takes the room that wider tables leave it."""
    if row[-1].style.across != "left":
        return row
    return [*row[:-1], row[-1]._replace(span=grid.columns - len(row) + 1)]


class _MemoryWriter(ExcelWriter):
    """openpyxl passes each sheet through a temporary file, which a killed job would leave."""

    def __init__(self, workbook: Any, archive: ZipFile, progress: Progress) -> None:
        super().__init__(workbook, archive)
        self._progress = progress

    def write_worksheet(self, sheet: Any) -> None:
        self._progress(sheet._id / len(self.workbook.sheetnames), "Saving the workbook")
        sheet._drawing = SpreadsheetDrawing()
        sheet._drawing.charts, sheet._drawing.images = sheet._charts, sheet._images
        writer = WorksheetWriter(sheet, BytesIO())
        writer.write()
        sheet._rels = writer._rels
        self._archive.writestr(sheet.path[1:], writer.out.getvalue())
        self.manifest.append(sheet)
