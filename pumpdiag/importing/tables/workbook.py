"""The sheets of .xlsx, .xls, .xlsb and .ods files."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.limits import MAX_SHEET_CELLS, MAX_UNPACKED_WORKBOOK_BYTES
from pumpdiag.importing.tables.cells import HEAD_ROWS, Batch, Cells, CellTable, Pending
from pumpdiag.importing.times.stamps import DRIFT_SECONDS

_BATCH_CELLS = 500_000
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')
_DAMAGED = (
    "The workbook is cut short or damaged.",
    "Copy it again, or open it in Excel and save it.",
)


class SheetTable(CellTable):
    def __init__(self, file: str, workbook: CalamineWorkbook, sheet: str, hidden: bool) -> None:
        self.file, self._workbook, self.sheet, self.hidden = file, workbook, sheet, hidden

    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        if self._sheet.end is None:
            return
        height, width = (last + 1 for last in self._sheet.end)
        rows = islice(
            self._sheet.iter_rows(preserve_errors=True, empty_as_none=True), first_row, None
        )
        done = first_row
        while some := list(islice(rows, _BATCH_CELLS // width + 1)):
            done += len(some)
            yield done / height, partial(_batch, some, width)

    def _first_rows(self) -> list[list[str]]:
        rows = self._sheet.to_python(
            skip_empty_area=False, nrows=HEAD_ROWS, preserve_errors=True, empty_as_none=True
        )
        return _batch(rows, 0).rows()

    @cached_property
    def _sheet(self) -> CalamineSheet:
        try:
            sheet = self._workbook.get_sheet_by_name(str(self.sheet), load_merged_cells=False)
        except CalamineError as error:
            raise self.error(*_DAMAGED) from error
        self.check_width(sheet.width)
        return sheet


def open_sheets(path: Path) -> list[CellTable]:
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        # From memory, so that the content decides the format and Windows holds no lock.
        workbook = CalamineWorkbook.from_filelike(BytesIO(path.read_bytes()))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        encrypted = "EncryptedPackage".encode("utf-16-le") in path.read_bytes()
        if encrypted or isinstance(error, PasswordError):
            raise password_error(path) from error
        raise InputError(*_DAMAGED, path.name) from error
    return [
        SheetTable(path.name, workbook, sheet.name, sheet.visible != SheetVisibleEnum.Visible)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def password_error(path: Path) -> InputError:
    return InputError("It is protected by a password.", "Save a copy without one.", path.name)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > MAX_UNPACKED_WORKBOOK_BYTES:
            limit = MAX_UNPACKED_WORKBOOK_BYTES / 1e9
            cause = f"The workbook unpacks to {size / 1e9:.1f} GB, and the limit is {limit:g} GB."
            raise InputError(cause, "Save it as CSV.", path.name)
        if any(part.flag_bits & 1 for part in archive.infolist()):
            raise password_error(path)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _check_extent(path, sheet)


def _check_extent(path: Path, sheet: IO[bytes]) -> None:
    """Calamine allocates the whole rectangle, however few of its cells are filled."""
    block = sheet.read(4000)
    declared = _LAST_CELL.search(block)
    if not declared or _column_number(declared[1]) * int(declared[2]) <= MAX_SHEET_CELLS:
        return
    # The declared extent also counts cells that are merely formatted.
    columns, rows = {b"A"}, 0
    while block:
        if cells := _FILLED_CELL.findall(block):
            columns |= {letters for letters, _ in cells}
            rows = int(cells[-1][1])
        last = max(columns, key=_column_number)
        if _column_number(last) * rows > MAX_SHEET_CELLS:
            cause = (
                f"A sheet reaches to cell {last.decode()}{rows}, "
                f"and the limit is {MAX_SHEET_CELLS:,} cells."
            )
            remedy = "Delete the rows and columns beyond the data, or save it as CSV."
            raise InputError(cause, remedy, path.name)
        following = sheet.read(4_000_000)
        block = following and block[-100:] + following


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _batch(rows: Sequence[Sequence[Any]], width: int) -> Batch:
    columns = [_cells(column) for column in zip(*rows, strict=True)]
    # Calamine's row iterator leaves out the empty columns on the left.
    return Batch([Cells.blank(len(rows))] * (width - len(columns)) + columns)


def _cells(column: Sequence[Any]) -> Cells:
    numeric = (float, int)
    kinds = set(map(type, column))
    if kinds <= {*numeric, type(None)}:
        return Cells.of_numbers(np.array(column, np.float64))
    written = ["" if cell is None or type(cell) in numeric else _text(cell) for cell in column]
    stored = None
    if kinds.intersection(numeric):
        stored = np.array([cell if type(cell) in numeric else None for cell in column], np.float64)
    return Cells(pa.array(written, pa.string()), stored)


def _text(cell: Any) -> str:
    if type(cell) is timedelta:
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if type(cell) is datetime and cell.microsecond and cell.year < 9999:
        whole = (cell + timedelta(seconds=0.5)).replace(microsecond=0)
        return str(whole if abs((cell - whole).total_seconds()) <= DRIFT_SECONDS else cell)
    return cell.value if type(cell) is CellError else str(cell)
