"""Finding the headings and the rows of a log among titles, rules and repeated headers."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.domain.inputs.row_kinds import rule_term
from pumpdiag.importing.columns import AnyColumn, Holds, headed
from pumpdiag.importing.tables.cells import Batch, CellTable
from pumpdiag.importing.times.shapes import shape_of_cell
from pumpdiag.importing.vocabulary import means, plain, terms

Rows = NDArray[np.bool_]
NO_COLUMN = "none"
"""In a mapping: the log has no such column, whatever its headings suggest."""
BY_SHEET, BY_FILE, BY_FOLDER = "sheet", "file", "folder"
"""As the site column: the name of the sheet, the file or its folder is the site."""
_ROWS_SEARCHED, _LONGEST_HEADING, FIRST_ROWS, _CELLS_JUDGED = 60, 60, 100, 500
_MOST_LABELS = 50
_MARK = "[[:punct:] –—]"
_PARTS = ("start", "end", "pump", "mode", "cause", "description", "number", "work_type", "status")


@final
class Column(AnyColumn):
    """Held as its distinct values, so that judging a long log costs little more than a short."""

    def __init__(self, index: int, heading: str, name: str, cells: pa.Array) -> None:
        self.index, self.heading, self.cells = index, heading, cells
        self.labels, self.name = (heading,), name
        """The heading, made unique: what a mapping calls this column."""
        coded = cells.dictionary_encode()
        self.codes = coded.indices.to_numpy()
        # Also `-`, `n/a` and SAP's `00.00.0000`. A lone 0 is a flag's answer or a unit's number.
        words = "|".join(terms("log_cells.nothing"))
        nothing = f"^({_MARK}?|(0|{_MARK}){{2,}}|n[/.]?a[.]?|{words})$"
        blank = pc.match_substring_regex(coded.dictionary, nothing, ignore_case=True)
        self.values: list[str] = pc.if_else(blank, "", coded.dictionary).to_pylist()
        self.is_filled: Rows = ~blank.to_numpy(zero_copy_only=False)[self.codes]
        self.distinct = len(self.values) - self.values.count("")
        codes = self.codes[self.is_filled]
        self.filled = [self.values[code] for code in codes[:: 1 + len(codes) // _CELLS_JUDGED]]

    def each(self, read: Callable[[str], Any] = str, dtype: type = object) -> NDArray[Any]:
        """What `read` makes of each row's cell."""
        return np.array(list(map(read, self.values)), dtype)[self.codes]

    def says(self, *meanings: str) -> Rows:
        """`PM - Preventive maintenance` gives a code and its text, and either may say so."""
        paths = [f"log_cells.{meaning}" for meaning in meanings]
        return self.each(lambda c: any(means(p, *paths) for p in re.split(r" [-–] |: ", c)), bool)

    @cached_property
    def holds(self) -> Holds:
        kinds = Counter(map(_kind, self.filled))
        if kinds["dates"] and 3 * kinds["dates"] >= len(self.filled):
            return "dates"
        return kinds.most_common(1)[0][0] if kinds else "nothing"

    @property
    def is_timely(self) -> bool:
        timely = self.is_called("start", "end") or self.mentions("clock", "date")
        return timely and not self.is_called("number", "not_a_date")

    @cached_property
    def is_flag(self) -> bool:
        answers = (means(cell, "log_cells.yes", "log_cells.no") for cell in self.values if cell)
        return bool(self.distinct) and all(answers)

    @cached_property
    def names_symptoms(self) -> bool:
        return self.holds == "text" and self.mostly(lambda cell: means(cell, "log_cells.symptom"))

    @property
    def holds_labels(self) -> bool:
        """Values that are short or recur, as the names of sites, trades and modes do."""
        coded = all(map(str.isdigit, self.filled)) and len(set(map(len, self.filled))) == 1
        recurs = self.distinct <= max(len(self.codes) / 2, 3 * coded)
        named = self.holds == "text" and (recurs or self.mostly(lambda c: len(c.split()) < 5))
        return (named or (coded and recurs)) and self.distinct <= _MOST_LABELS and not self.is_flag

    def splits(self, other: "Column") -> bool:
        """Whether rows that agree in `other` differ in this column."""
        both = self.is_filled & other.is_filled
        pairs = other.codes[both].astype(np.int64) * len(self.values) + self.codes[both]
        return len(np.unique(pairs)) > len(np.unique(other.codes[both]))

    def is_called(self, *parts: str) -> bool:
        return means(self.heading, *(f"log_columns.{part}" for part in parts))

    def mentions(self, *parts: str) -> bool:
        """Whether the heading, or any one word of it, names one of the parts."""
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.heading))
        paths = [f"log_columns.{part}" for part in parts]
        return any(means(word, *paths) for word in (self.heading, *words))


@dataclass(frozen=True, eq=False)
class Sheet:
    table: CellTable
    header_row: int
    columns: Sequence[Column]
    row_numbers: NDArray[np.intp]
    """Of each row under the header, as a spreadsheet counts."""

    @property
    def kind(self) -> str:
        headings = sorted(plain(column.heading) for column in self.columns if column.heading)
        return f"{zlib.crc32(' '.join(headings).encode()):08x}"

    @cached_property
    def is_blank_form(self) -> bool:
        """No rows, or only a remark such as `No records found`, or row numbers written ahead."""
        used = [column for column in self.columns if column.distinct]
        only_first = len(self.columns) > 2 and used == self.columns[:1]
        return not used or (only_first and used[0].holds != "dates")

    @cached_property
    def texts(self) -> NDArray[np.object_]:
        cells = [pc.if_else(pc.equal(c.cells, ""), None, c.cells) for c in self.columns]
        joined = pc.binary_join_element_wise(*cells, " | ", null_handling="skip")
        return pc.utf8_slice_codeunits(joined, 0, 200).to_numpy(zero_copy_only=False)

    def find(self, name: str) -> Column | None:
        exact = (c for c in self.columns if rule_term(c.name) == rule_term(name))
        loose = (column for column in self.columns if plain(column.name) == plain(name))
        return next(exact, None) or next(loose, None)

    def named(self, name: str, key: str) -> Column | None:
        others = (NO_COLUMN, BY_SHEET, BY_FILE, BY_FOLDER) if key == "site_column" else (NO_COLUMN,)
        if (column := self.find(name)) or name.strip().casefold() in others:
            return column
        names = [column.name for column in self.columns]
        raise self.table.missing_column(name, key, names, self.header_row)


def sheet_of(table: CellTable, skip_rows: int | None, *, whole: bool = True) -> Sheet:
    if skip_rows is None and _lies_on_its_side(table.head):
        raise table.error(
            "Its headings run down the first column, so each failure is a column.",
            "Give each failure a row: in Excel, copy the table and use Paste Special > Transpose.",
        )
    header_row = _header_row(table.head) if skip_rows is None else skip_rows
    headings, first = _headings(table.head, header_row)
    head = (cells.written for cells in Batch.of(table.head[: header_row + FIRST_ROWS]).columns)
    cells = [column[first:] for column in (table.columns if whole else head)]
    used = ~np.all([pc.match_substring_regex(each, f"^{_MARK}*$") for each in cells], axis=0)
    for header in table.head[header_row:first]:  # A printed list repeats it on each page.
        used &= ~np.all([pc.equal(*pair) for pair in zip(cells, header, strict=False)], axis=0)
    seen: Counter[str] = Counter()
    columns = []
    for index, (heading, own) in enumerate(zip(headings + [""] * len(cells), cells, strict=False)):
        name = heading or f"Column {index + 1}"
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        columns.append(Column(index, heading, name, own.filter(pa.array(used, pa.bool_()))))
    columns = [column for column in columns if column.heading or column.distinct]
    return Sheet(table, header_row, columns, np.flatnonzero(used) + first + 1)


def called(columns: Iterable[Column], part: str) -> list[Column]:
    """Those whose heading names the part, the most telling first."""
    return headed(columns, f"log_columns.{part}")


def _kind(cell: str) -> Holds:
    shape = shape_of_cell(cell.lstrip("+- "))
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
    """No row could be the header, and most rows with dates start with a heading for times."""
    labels = [row[0] for row in rows if _is_dated(row[1:10])]
    paths = [f"log_columns.{part}" for part in ("start", "end", "date", "other_date")]
    timed = 2 * sum(means(label, *paths) for label in set(labels)) > len(labels)
    down = timed and _parts_named([row[0] for row in rows]) >= 2
    return down and all(_parts_named(row) < 2 for row in rows[:_ROWS_SEARCHED])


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
    full = (n for n, row in enumerate(rows) if _is_dated(row) and 2 * _width(row) > usual)
    first = next(full, 0)
    while first and _is_dated(rows[first - 1]) and not rows[first - 1][0].endswith(":"):
        first -= 1
    above = next((n for n in reversed(range(first)) if _width(rows[n])), None)
    return above if above is not None and 2 * _width(rows[above]) > usual else first


def _only_dates_and_times(row: Sequence[str]) -> bool:
    timed = (means(cell, "log_columns.date", "log_columns.clock") for cell in row if cell)
    return _width(row) >= 2 and all(timed)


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
