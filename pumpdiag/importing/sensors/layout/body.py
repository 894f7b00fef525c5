"""What the cells under each header look like."""

import re
from collections.abc import Sequence
from itertools import groupby

from pumpdiag.importing.sensors.layout.grid import NUMBER, TEXT, Grid
from pumpdiag.importing.sensors.layout.plan import Column
from pumpdiag.importing.vocabulary import means

STATUSES = ("status.normal", "status.broken", "status.recovering")
_MEASURED = re.compile(r"-?\d*[.,]\d+(\s.*|[eE].*)?|-\d+")


class Body:
    def __init__(self, grid: Grid, first_row: int, columns: Sequence[Column]) -> None:
        self.grid, self.first_row, self.columns = grid, first_row, columns
        self.table, self.rows = grid.table, grid.rows[first_row:]
        self.mapping, self.remembered = grid.source.mapping, grid.source.remembered

    def cells(self, column: Column) -> list[str]:
        """The filled ones, without repeats of the header."""
        cells = self.grid.cells(column.index, self.first_row)
        return [cell for cell in cells if cell and cell not in column.labels]

    def filled(self, column: Column) -> float:
        return len(self.cells(column)) / max(self.grid.kinds[self.first_row :].any(axis=1).sum(), 1)

    def share(self, column: Column, *kinds: int) -> float:
        return self.grid.share(column.index, self.first_row, *kinds)

    def numeric(self, column: Column) -> float:
        return self.share(column, NUMBER)

    def share_meaning(self, column: Column, *paths: str) -> float:
        """The share of filled cells that match a term under one of `paths`."""
        cells = self.cells(column)
        return sum(means(cell, *paths) for cell in cells) / max(len(cells), 1)

    def holds_names(self, column: Column) -> bool:
        """Text other than states."""
        states = ("cells.on", "cells.off", "cells.bad", *STATUSES)
        return self.share(column, TEXT) > 0.5 and self.share_meaning(column, *states) < 0.5

    def holds_labels(self, column: Column) -> bool:
        """Anything but measurements: `1A`, `101` and `Running` can all name something."""
        cells = self.cells(column)
        measured = sum(bool(_MEASURED.fullmatch(cell)) for cell in cells)
        return self.filled(column) > 0.5 and measured < len(cells) / 2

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
    headed = (each for each in columns if each.is_a(kind))
    return min(headed, key=lambda each: each.rank(kind) or 0, default=None)
