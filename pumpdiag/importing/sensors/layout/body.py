"""The rows under the header, and the columns that the settings name."""

import re
from collections.abc import Sequence
from itertools import groupby

from pumpdiag.importing.columns import headed
from pumpdiag.importing.sensors.layout.grid import Grid
from pumpdiag.importing.sensors.layout.plan import Column

_MEASURED = re.compile(r"-?\d*[.,]\d+(\s.*|[eE].*)?|-\d+")


class Body:
    def __init__(self, grid: Grid, first_row: int, columns: Sequence[Column]) -> None:
        self.grid, self.first_row, self.columns = grid, first_row, columns
        self.table, self.rows = grid.table, grid.rows[first_row:]
        self.mapping, self.remembered = grid.mapping, grid.remembered
        self._height = grid.kinds[first_row:].any(axis=1).sum()

    def is_full(self, column: Column) -> bool:
        return len(column.filled) > self._height / 2

    def holds_labels(self, column: Column) -> bool:
        """Anything but measurements: `1A`, `101` and `Running` can all name something."""
        return self.is_full(column) and column.share(_MEASURED.fullmatch) < 0.5

    def repeats(self, indices: set[int]) -> float:
        """The share of rows that equal an earlier row in these columns."""
        rows = [tuple(row[index] for index in indices) for row in self.rows]
        rows = [row for row in rows if any(row)]
        return 1 - len(set(rows)) / len(rows) if rows else 0

    def restarts_with(self, column: Column, date: Column) -> bool:
        """Whether each name in the column has one stretch of rows, over the same days."""
        rows = [(row[column.index], row[date.index].split(" ")[0]) for row in self.rows]
        runs = [{day for _, day in run} for _, run in groupby(rows, key=lambda row: row[0])]
        return len(runs) == len({name for name, _ in rows}) > 1 and len(runs[0] & runs[1]) > 1

    def called(self, name: str | None) -> Column | None:
        return next((each for each in self.columns if name and each.is_called(name)), None)

    def ignores(self, column: Column) -> bool:
        return any(map(column.is_called, self.mapping.ignore))

    def required(self, setting: str) -> Column | None:
        name = getattr(self.mapping, setting)
        column = self.called(name)
        if name and column is None:
            raise self.table.missing_column(name, setting, [each.title for each in self.columns])
        return column


def best(columns: Sequence[Column], kind: str) -> Column | None:
    """The column whose header the vocabulary lists first under `kind`."""
    return next(iter(headed(columns, f"columns.{kind}")), None)
