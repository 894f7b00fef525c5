"""Rows from all through a table, gathered while it is read, so that its top decides nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from pumpdiag.importing.tables.cells import Batch, CellTable, Pending, squared

_STRETCHES, _STRETCH_ROWS, _MOST_CODES = 24, 10, 12


class Survey:
    def __init__(self, table: CellTable, first_row: int, coded: Sequence[int] = ()) -> None:
        """In the `coded` columns a rare cell counts, so a row with each of their cells is kept."""
        self._table, self._first_row, self._coded = table, first_row, coded
        self._found: dict[float, list[list[str]]] = {}

    def batches(self) -> Iterator[Pending]:
        start = 0.0
        for end, load in self._table.batches(self._first_row):
            yield end, partial(self._look, load, start, end)
            start = end

    def rows(self) -> list[list[str]]:
        """The rows above `first_row`, then those gathered."""
        found = [row for start in sorted(self._found) for row in self._found[start]]
        return squared(self._table.head[: self._first_row] + found)

    def _look(self, load: Callable[[], Batch], start: float, end: float) -> Batch:
        batch = load()
        filled = np.array([cells.filled() for cells in batch.columns], ndmin=2)
        count = int(np.ceil(end * _STRETCHES) - np.ceil(start * _STRETCHES))
        is_telling = count or self._coded or not filled[:, :1].all()
        if is_telling and len(rows := np.flatnonzero(filled.any(axis=0))):
            starts = np.linspace(0, len(rows), count, endpoint=False, dtype=int)
            kept = {row for at in starts for row in rows[at : at + _STRETCH_ROWS]}
            kept |= set(filled.argmax(axis=1)[filled.any(axis=1)])
            for column in self._coded:
                text = batch.column(column).text()
                kept |= {text.index(cell).as_py() for cell in text.unique()[:_MOST_CODES]}
            self._found[start] = batch.rows(sorted(kept))
        return batch
