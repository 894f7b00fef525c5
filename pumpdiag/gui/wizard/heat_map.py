"""The PF-IFF table made narrow enough for a laptop: each score carries its count."""

from dataclasses import dataclass, replace

from pumpdiag.domain.learning.patterns import Review
from pumpdiag.presentation.patterns import pfiff_table
from pumpdiag.presentation.table import Cell, Column, Table


class _Score(float):
    windows: Cell


@dataclass(frozen=True)
class _ScoreColumn(Column):
    def format(self, cell: Cell) -> str:
        return f"{super().format(cell)} ({cell.windows})" if isinstance(cell, _Score) else ""


def heat_map_table(review: Review) -> Table:
    table = pfiff_table(review)
    scores = [at for at, kind in enumerate(table.columns) if kind.heat]
    counts = [at + len(scores) for at in scores]
    others = [at for at in range(len(table.columns)) if at not in (*scores, *counts)]
    columns = [table.columns[at] for at in others]
    columns[1:1] = (
        _ScoreColumn(kind.name, kind.kind, "", kind.tip, decimals=2, heat=True)
        for kind in (table.columns[at] for at in scores)
    )
    rows = []
    for cells in table.rows:
        shown = [cells[at] for at in others]
        shown[1:1] = (_score(cells[at], cells[n]) for at, n in zip(scores, counts, strict=True))
        rows.append(tuple(shown))
    return replace(table, columns=tuple(columns), rows=tuple(rows))


def _score(score: Cell, windows: Cell) -> _Score | None:
    if not isinstance(score, int | float):
        return None
    made = _Score(score)
    made.windows = windows
    return made
