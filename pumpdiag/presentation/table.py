"""A result table, as the window, the terminal and the workbook all show it."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, TypeVar

from pumpdiag.domain.durations import format_duration
from pumpdiag.presentation.formats import (
    decimals_for,
    format_number,
    format_percent,
    format_roughly,
)

Cell = str | int | float | datetime | timedelta | None
Kind = Literal["text", "mode", "state", "count", "number", "percent", "time", "duration"]
"""`mode` and `state` are text that has a colour. A `percent` is held as a share of 1."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    unit: str = ""
    tip: str = ""
    decimals: int | None = None
    """None shows three significant digits of a number, and whole percents."""
    heat: bool = False
    """Shaded from 0 to the table's `hottest`."""
    rough: bool = False
    """A duration that is rounded to the hour, the day or the tenth of a year."""

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "mode", "state")

    def format(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        if isinstance(cell, datetime):
            return cell.isoformat(" ", "seconds" if cell.second else "minutes")
        if isinstance(cell, timedelta) and self.rough:
            return format_roughly(cell) if cell >= timedelta(hours=1) else "Under 1 h"
        if isinstance(cell, timedelta):
            return format_duration(cell)
        if self.kind == "percent":
            return format_percent(cell, self.decimals or 0)
        return format_number(cell, decimals=self.decimals_of(cell))

    def decimals_of(self, number: float) -> int:
        if self.kind == "count" or isinstance(number, int):
            return 0
        return decimals_for(number) if self.decimals is None else self.decimals


Item = TypeVar("Item")
Columns = dict[Column, Callable[[Item], Any]]
"""Each column, with the function that gives an item's cell in it."""


@dataclass(frozen=True)
class Table:
    title: str = ""
    columns: tuple[Column, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    """None is an empty cell. There is no NaN."""
    note: str = ""
    keys: tuple[Any, ...] = ()
    """What each row stands for (an Alarm, a tag, a pattern's number), where one can be selected."""
    when_empty: str = "None."

    @classmethod
    def of(
        cls,
        title: str,
        columns: Iterable[Column],
        rows: Iterable[Iterable[Any]],
        note: str = "",
        keys: Iterable[Any] = (),
        when_empty: str = "None.",
    ) -> "Table":
        """Takes NumPy's and pandas' scalars too, and NaN for an empty cell."""
        plain = tuple(tuple(map(_plain, row)) for row in rows)
        return cls(title, tuple(columns), plain, note, tuple(keys), when_empty)

    @classmethod
    def listing(
        cls,
        title: str,
        items: Iterable[Item],
        columns: Columns[Item],
        note: str = "",
        when_empty: str = "None.",
    ) -> "Table":
        """A row for each item, which is also that row's key."""
        keys = tuple(items)
        rows = ((cell_of(item) for cell_of in columns.values()) for item in keys)
        return cls.of(title, columns, rows, note, keys, when_empty)

    def column(self, name: str) -> list[Cell]:
        index = [column.name for column in self.columns].index(name)
        return [row[index] for row in self.rows]

    def formatted(self) -> list[list[str]]:
        return [list(map(Column.format, self.columns, row)) for row in self.rows]

    @property
    def hottest(self) -> float:
        indices = [index for index, column in enumerate(self.columns) if column.heat]
        cells = (row[index] for row in self.rows for index in indices)
        return max((cell for cell in cells if isinstance(cell, int | float)), default=0) or 1


def without_columns(table: Table, names: Collection[str]) -> Table:
    kept = [index for index, column in enumerate(table.columns) if column.name not in names]
    rows = tuple(tuple(cells[index] for index in kept) for cells in table.rows)
    return replace(table, columns=tuple(table.columns[index] for index in kept), rows=rows)


def only_columns(table: Table, names: Collection[str]) -> Table:
    return without_columns(table, {column.name for column in table.columns} - set(names))


def without_empty_columns(table: Table, among: Collection[str] | None = None) -> Table:
    names = [column.name for column in table.columns] if among is None else among
    empty = [name for name in names if all(cell in (None, "") for cell in table.column(name))]
    return without_columns(table, empty) if table.rows else table


def _plain(cell: Any) -> Cell:
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    if hasattr(cell, "item"):
        # Times in nanoseconds would come out as integers.
        cell = cell.astype(f"{cell.dtype.kind}8[us]") if cell.dtype.kind in "mM" else cell
        cell = cell.item()
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
