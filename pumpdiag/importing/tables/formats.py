"""Opens a file by what it holds, whatever it is called."""

import re
from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import RawPreview
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.tables.delimited import DelimitedTable

_EXPORT = "Export the data as CSV or .xlsx."
_OTHER_FORMATS = {
    rb"%PDF": ("a PDF document", _EXPORT),
    rb"\x89PNG|\xff\xd8\xff|GIF8": ("a picture", _EXPORT),
    rb"SQLite format": ("an SQLite database", _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE)": ("an Access database", _EXPORT),
    rb"7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ": ("an archive", "Unpack it and import the files in it."),
    rb"[\x03\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f]...\0": (
        "a dBase table, as FactoryTalk View logs are",
        "Save it as CSV from the FactoryTalk View File Viewer, or from Excel.",
    ),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': ("JSON", _EXPORT),
}
_PREVIEWED_ROWS = 100


def open_tables(
    path: Path, mapping: TableMapping, remembered: TableMapping | None = None
) -> list[CellTable]:
    """The file's tables: one per sheet, empty ones included, or only `mapping.sheet`."""
    try:
        tables = _open(path, mapping, remembered or TableMapping())
    except FileNotFoundError as error:
        remedy = "Check its name and folder."
        raise InputError("There is no such file.", remedy, str(path)) from error
    except OSError as error:
        cause = "It is a folder." if path.is_dir() else f"It cannot be opened ({error.strerror})."
        remedy = "Choose a file that no other program has open."
        raise InputError(cause, remedy, path.name) from error
    sheets = [table.sheet for table in tables if table.sheet]
    if mapping.sheet is None or not sheets:
        return tables
    wanted = mapping.sheet.strip().casefold()
    chosen = [table for table in tables if str(table.sheet).strip().casefold() == wanted]
    if not chosen:
        cause = f"It has no sheet `{mapping.sheet}`, only {', '.join(sheets)}."
        raise InputError(cause, "Choose one of them.", path.name, "", "sheet", sheets)
    return chosen


def _open(path: Path, mapping: TableMapping, remembered: TableMapping) -> list[CellTable]:
    with path.open("rb") as file:
        start = file.read(1000)
    for signature, (what, remedy) in _OTHER_FORMATS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"It is {what}, which is not read.", remedy, path.name)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from pumpdiag.importing.tables.workbook import open_sheets

        return open_sheets(path)
    if start.startswith(b"PAR1") and not start[4:5].isalnum() and start[4:5] not in b",;\t_ -":
        from pumpdiag.importing.tables.parquet import ParquetTable

        return [ParquetTable(path)]
    table = DelimitedTable(path, mapping, start.startswith(b"\x1f\x8b"), remembered)
    if table.is_markup:
        from pumpdiag.importing.tables.markup import MarkupTable

        return [MarkupTable(table)]
    return [table]


def preview(path: Path, mapping: TableMapping) -> RawPreview:
    """A file's first rows. Empty where it holds no table at all: reading it says why."""
    try:
        tables = open_tables(path, mapping.replace(sheet=None))
        chosen = [table for table in tables if table.sheet == mapping.sheet] or tables
        rows = next((table.head for table in chosen if table.head), [])
    except InputError:
        return RawPreview(())
    sheets = tuple(table.sheet for table in tables if table.sheet)
    return RawPreview(tuple(map(tuple, rows[:_PREVIEWED_ROWS])), sheets)
