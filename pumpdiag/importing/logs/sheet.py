"""Finding the headings and the rows of a log among titles, rules and repeated headers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.times.columns import Holds
from pumpdiag.importing.times.shapes import shape_of_cell
from pumpdiag.importing.vocabulary import means, plain, rank

_READING = re.compile(r"-?[0.,]*[1-9][0-9.,]*")
_ROWS_SEARCHED = 60
_LONGEST_HEADING = 60
_PARTS = ("start", "end", "pump", "mode", "cause", "description", "number", "work_type", "status")


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str
    name: str
    """The heading, made unique: what a mapping calls this column."""
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[str]:
        """An even sample of the cells that hold something."""
        cells = [cell for cell in self.cells if cell]
        return [cell for cell in cells[:: 1 + len(cells) // 500] if not is_blank(cell)]

    @cached_property
    def holds(self) -> Holds:
        kinds = Counter(map(_kind, self.filled))
        if kinds["dates"] and 3 * kinds["dates"] >= len(self.filled):
            return "dates"
        return kinds.most_common(1)[0][0] if kinds else "nothing"


@dataclass(frozen=True)
class Sheet:
    table: CellTable
    header_row: int
    columns: Sequence[Column]
    row_numbers: Sequence[int]
    """Of each row under the header, as a spreadsheet counts."""

    @cached_property
    def is_blank_form(self) -> bool:
        """No rows, or only a remark such as `No records found`, or row numbers written ahead."""
        used = [column for column in self.columns if any(column.cells)]
        return not used or (
            len(self.columns) > 2 and used == self.columns[:1] and used[0].holds != "dates"
        )

    def find(self, name: str) -> Column | None:
        exact = (column for column in self.columns if column.name == name.strip())
        loose = (column for column in self.columns if plain(column.name) == plain(name))
        return next(exact, None) or next(loose, None)

    def named(self, name: str, key: str) -> Column:
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        raise self.table.missing_column(name, key, names, self.header_row)

    def text_of(self, row: int) -> str:
        return " | ".join(filter(None, (column.cells[row] for column in self.columns)))[:200]


def sheet_of(table: CellTable, rows: Sequence[Sequence[str]], skip_rows: int | None) -> Sheet:
    if skip_rows is None and _lies_on_its_side(rows):
        raise table.error(
            "Its headings run down the first column, so each failure is a column.",
            "Give each failure a row: in Excel, copy the table and use Paste Special > Transpose.",
        )
    header_row = _header_row(rows) if skip_rows is None else skip_rows
    headings, first = _headings(rows, header_row)
    body = [
        (number, row)
        for number, row in enumerate(rows[first:], first + 1)
        if any(map(str.isalnum, "".join(row))) and row not in rows[header_row:first]
    ]
    seen: Counter[str] = Counter()
    columns = []
    for index, heading in enumerate(headings):
        cells = [row[index] for _, row in body]
        if heading or any(cells):
            name = heading or f"Column {index + 1}"
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            columns.append(Column(index, heading, name, cells))
    return Sheet(table, header_row, columns, [number for number, _ in body])


def is_blank(cell: str) -> bool:
    """Also `-`, `n/a` and SAP's `00.00.0000`."""
    if _READING.fullmatch(cell):  # Most of a sensor export, which is tried as a log too.
        return False
    return not plain(cell).strip("0") or means(cell, "log_cells.nothing")


def called(columns: Iterable[Column], part: str) -> list[Column]:
    """Those whose heading names the part, the most telling first."""
    ranks = {column: rank(column.heading, f"log_columns.{part}") for column in columns}
    named = {column: place for column, place in ranks.items() if place is not None}
    return sorted(named, key=lambda column: named[column])


def _kind(cell: str) -> Holds:
    shape = shape_of_cell(cell.removeprefix("-"))
    if shape is None:
        return "text"
    return "numbers" if shape.number else "dates" if shape.has_date else "clocks"


def _is_dated(row: Sequence[str]) -> bool:
    return any(_kind(cell) == "dates" for cell in row)


def _width(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _parts_named(row: Sequence[str]) -> int:
    headings = [cell for cell in row if 0 < len(cell) <= _LONGEST_HEADING]
    named = sum(any(means(cell, f"log_columns.{part}") for part in _PARTS) for cell in headings)
    timed = any(means(cell, "log_columns.start", "log_columns.end") for cell in headings)
    return named if timed else named // 2


def _lies_on_its_side(rows: Sequence[Sequence[str]]) -> bool:
    """No row could be the header, and each row with dates starts with a heading for times."""
    if len(rows) > _ROWS_SEARCHED or any(_parts_named(row) >= 2 for row in rows):
        return False
    labels = [row[0] for row in rows if _is_dated(row[1:])]
    timed = (
        means(label, "log_columns.start", "log_columns.end", "log_columns.date") for label in labels
    )
    return bool(labels) and all(timed) and _parts_named([row[0] for row in rows]) >= 2


def _header_row(rows: Sequence[Sequence[str]]) -> int:
    """The row that names most parts of a log, or else the one above the first full, dated row."""
    rows = rows[:_ROWS_SEARCHED]
    widths = sorted(_width(row) for row in rows if _is_dated(row))
    usual = widths[len(widths) // 2] if widths else 0
    merits = [
        (_parts_named(row), _width(row))
        if 2 * _width(row) > usual and all(_kind(cell) == "text" for cell in row)
        else (0, 0)
        for row in rows
    ]
    if merits and max(merits)[0] >= min(2, max(usual, 1)):
        best = merits.index(max(merits))
        grouped = best and _only_dates_and_times(rows[best]) and merits[best - 1][0] >= 2
        return best - 1 if grouped else best
    first = next((n for n, row in enumerate(rows) if _is_dated(row) and _width(row) >= usual), 0)
    above = next((n for n in reversed(range(first)) if _width(rows[n])), None)
    return above if above is not None and 2 * _width(rows[above]) > usual else first


def _only_dates_and_times(row: Sequence[str]) -> bool:
    return _width(row) >= 2 and all(
        means(c, "log_columns.date", "log_columns.clock") for c in row if c
    )


def _headings(rows: Sequence[Sequence[str]], header_row: int) -> tuple[list[str], int]:
    """The headings, and the first row under them."""
    if header_row >= len(rows):
        return [], header_row
    headings = [" ".join(cell.split()) for cell in rows[header_row]]
    if _is_dated(headings):
        return [""] * len(headings), header_row
    below = rows[header_row + 1] if header_row + 1 < len(rows) else []
    if not _only_dates_and_times(below):
        return headings, header_row + 1
    # `Start` in a merged cell over `Date` and `Time`.
    groups = [h or before for before, h in zip(["", *headings], headings, strict=False)]
    joined = zip(headings, groups, below, strict=True)
    return [f"{group} {part}".strip() if part else h for h, group, part in joined], header_row + 2
