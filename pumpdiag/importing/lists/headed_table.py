"""A table whose columns are known by their headings."""

import re
from collections.abc import Iterator
from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.tables.formats import open_tables
from pumpdiag.importing.times.shapes import shape_of_cell
from pumpdiag.importing.vocabulary import means, plain, tidy
from pumpdiag.plant.words import vocabulary

_ROWS_SEARCHED = 20
_HEADING = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]])?")


class HeadedTable:
    def __init__(self, table: CellTable, header_row: int, section: str) -> None:
        self.table, self.header_row = table, header_row
        headings = [_split(tidy(cell)) for cell in table.head[header_row]]
        names = [name for name, _ in headings]
        self.columns: dict[str, int] = {}
        """Where each field is."""
        for field, words in vocabulary()[section].items():
            if word := next((word for word in words.split() if word in names), None):
                self.columns[field] = names.index(word)
        self.units = {field: headings[column][1] for field, column in self.columns.items()}

    def is_timed(self, sign: str) -> bool:
        """It has dates, or a heading of the kind `sign` that only an export would have."""
        headings, *rows = self.table.head[self.header_row :][:11]
        shapes = filter(None, (shape_of_cell(cell) for row in rows for cell in row))
        return any(s.has_date for s in shapes) or any(means(h, f"columns.{sign}") for h in headings)

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's place, and its filled cells by field."""
        rows = list(zip(*(column.to_pylist() for column in self.table.columns), strict=True))
        for at, row in enumerate(rows[self.header_row + 1 :], self.header_row + 1):
            cells = {field: tidy(row[column]) for field, column in self.columns.items()}
            cells = {field: cell for field, cell in cells.items() if cell}
            if cells and row != rows[self.header_row]:
                yield at, cells

    def error(self, row: int, field: str, cause: str, remedy: str) -> InputError:
        heading = self.table.head[self.header_row][self.columns[field]]
        return self.table.error(f"{heading}: {cause}", remedy, row)


def headed_tables(path: Path, section: str, fewest: int = 1) -> list[HeadedTable]:
    """Each sheet that has enough of the columns listed in that section of the words."""
    found = []
    for table in open_tables(path, TableMapping()):
        tried = (HeadedTable(table, at, section) for at in range(len(table.head))[:_ROWS_SEARCHED])
        found.append(max(tried, key=lambda headed: len(headed.columns), default=None))
    return [table for table in found if table and len(table.columns) >= fewest]


def _split(heading: str) -> tuple[str, str]:
    """`Rated power (kW)` and `Rated power, kW` as `ratedpower` and `kW`."""
    match = _HEADING.fullmatch(heading)
    assert match
    name, _, last = match[1].replace("_", " ").rpartition(" ")
    if name and not match[2] and is_unit(last):
        return plain(name), last
    return plain(match[1]), (match[2] or "").strip()
