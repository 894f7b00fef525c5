"""A file's first rows, for showing beside how they were understood."""

from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import RawPreview
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.tables.formats import open_tables

_ROWS = 100


def preview(path: Path, mapping: TableMapping) -> RawPreview:
    """Empty where the file holds no table at all: reading it says why."""
    try:
        tables = open_tables(path, mapping.replace(sheet=None))
        chosen = [table for table in tables if table.sheet == mapping.sheet] or tables
        rows = next((table.head for table in chosen if table.head), [])
    except InputError:
        return RawPreview(())
    sheets = tuple(table.sheet for table in tables if table.sheet)
    return RawPreview(tuple(map(tuple, rows[:_ROWS])), sheets)
