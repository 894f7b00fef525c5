"""The PF-IFF table made narrow enough for a laptop: each score carries its count."""

from dataclasses import dataclass, replace

from pumpdiag.domain.learning.patterns import Review
from pumpdiag.presentation.patterns import pfiff_table
from pumpdiag.presentation.table import Cell, Column, Table


class _Score(float):
    """It sorts and is shaded as a number, and shows the count of windows behind it."""

    windows: Cell


@dataclass(frozen=True)
class _ScoreColumn(Column):
    def format(self, cell: Cell) -> str:
        return f"{super().format(cell)} ({cell.windows})" if isinstance(cell, _Score) else ""


def heat_map_table(review: Review) -> Table:
    table = pfiff_table(review)
    scores = [index for index, column in enumerate(table.columns) if column.heat]
    counts = [index + len(scores) for index in scores]
    others = [index for index in range(len(table.columns)) if index not in (*scores, *counts)]
    columns = [table.columns[index] for index in others]
    columns[1:1] = (
        _ScoreColumn(column.name, column.kind, "", column.tip, decimals=2, heat=True)
        for column in (table.columns[index] for index in scores)
    )
    rows = []
    for cells in table.rows:
        shown = [cells[index] for index in others]
        shown[1:1] = (
            _score(cells[index], cells[n]) for index, n in zip(scores, counts, strict=True)
        )
        rows.append(tuple(shown))
    return replace(table, columns=tuple(columns), rows=tuple(rows))


def _score(score: Cell, windows: Cell) -> _Score | None:
    if not isinstance(score, int | float):
        return None
    cell = _Score(score)
    cell.windows = windows
    return cell
