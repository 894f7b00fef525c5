"""The sheets of .xlsx, .xls, .xlsb and .ods files."""

import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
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
_DAMAGED = "The workbook is cut short or damaged.", "Copy it again, or resave it in Excel."
_PROTECTED = "It is protected by a password.", "Save a copy without one."
_UNREADABLE = CalamineError, BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError


class SheetTable(CellTable):
    def __init__(self, file: str, workbook: CalamineWorkbook, sheet: str, hidden: bool) -> None:
        self.file, self._workbook, self.sheet, self.hidden = file, workbook, sheet, hidden

    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        if self._sheet.end is None:
            return
        height, width = (last + 1 for last in self._sheet.end)
        rows = self._sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        done = len(list(islice(rows, first_row)))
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
    # From memory, so that the content decides the format and Windows holds no lock.
    data = path.read_bytes()
    try:
        if is_zipfile(BytesIO(data)):
            _check_archive(ZipFile(BytesIO(data)), path.name)
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    except _UNREADABLE as error:
        locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data
        cause, remedy = _PROTECTED if locked else _DAMAGED
        raise InputError(cause, remedy, path.name) from error
    return [
        SheetTable(path.name, workbook, sheet.name, sheet.visible != SheetVisibleEnum.Visible)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _check_archive(archive: ZipFile, file: str) -> None:
    if not any(name.startswith(("xl/", "content.xml", "theme/")) for name in archive.namelist()):
        cause = "It is a ZIP archive or a document, not a workbook."
        raise InputError(cause, "Unpack it and import the CSV or .xlsx files in it.", file)
    if (size := sum(part.file_size for part in archive.infolist())) > MAX_UNPACKED_WORKBOOK_BYTES:
        limit = MAX_UNPACKED_WORKBOOK_BYTES / 1e9
        cause = f"The workbook unpacks to {size / 1e9:.1f} GB, and the limit is {limit:g} GB."
        raise InputError(cause, "Save it as CSV.", file)
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise InputError(*_PROTECTED, file)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            _check_extent(archive.open(name), file)


def _check_extent(sheet: IO[bytes], file: str) -> None:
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
            cell = f"{last.decode()}{rows}"
            cause = f"A sheet reaches to cell {cell}, and the limit is {MAX_SHEET_CELLS:,} cells."
            remedy = "Delete the rows and columns beyond the data, or save it as CSV."
            raise InputError(cause, remedy, file)
        following = sheet.read(4_000_000)
        block = following and block[-100:] + following


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _batch(rows: Sequence[Sequence[Any]], width: int) -> Batch:
    columns = list(map(_cells, np.array(rows, object).T))
    # Calamine's row iterator leaves out the empty columns on the left.
    return Batch([Cells.blank(len(rows))] * (width - len(columns)) + columns)


def _cells(column: NDArray[np.object_]) -> Cells:
    cells, numeric = column.tolist(), (float, int)
    kinds = set(map(type, cells))
    if kinds <= {*numeric, type(None)}:
        return Cells.blank(len(cells), column.astype(np.float64))
    written = pa.array(list(map(_text, cells)), pa.string())
    if kinds.isdisjoint(numeric):
        return Cells(written)
    return Cells(written, np.array([c if type(c) in numeric else None for c in cells], np.float64))


def _text(cell: Any) -> str:
    if (kind := type(cell)) is datetime:
        if cell.microsecond and cell.year < 9999:
            whole = (cell + timedelta(seconds=0.5)).replace(microsecond=0)
            cell = whole if abs((cell - whole).total_seconds()) <= DRIFT_SECONDS else cell
        return cell.isoformat(" ")
    if kind is timedelta:
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if cell is None or kind in (float, int):
        return ""
    return cell.value if kind is CellError else str(cell)
