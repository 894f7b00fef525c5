"""A row that is one cell short has either no last value, or all its later values misplaced."""

import math
from collections.abc import Sequence

import numpy as np

_CLEARLY_CLOSER = 10


def rows_missing_a_cell(rows: Sequence[Sequence[str]]) -> list[int]:
    """Short rows among whole ones, whose last cell belongs under the column after it."""
    widths = np.array([len(row) for row in rows])
    short = (widths[:-2] == widths[2:]) & (widths[1:-1] == widths[2:] - 1) & (widths[1:-1] > 1)
    return [at for at in (np.flatnonzero(short) + 1).tolist() if _has_slid(*rows[at - 1 : at + 2])]


def _has_slid(above: Sequence[str], row: Sequence[str], below: Sequence[str]) -> bool:
    own, following = (
        min(_distance(row[-1], above[column]), _distance(row[-1], below[column]))
        for column in (-2, -1)
    )
    # Beside blank or bad cells, only the very same text as in the next column is a sign.
    margin = own / _CLEARLY_CLOSER if own < math.inf else 0
    return bool(row[-1].strip()) and own > 0 and following <= margin


def _distance(cell: str, other: str) -> float:
    try:
        return abs(float(cell.replace(",", ".")) - float(other.replace(",", ".")))
    except ValueError:
        return 0 if cell == other else math.inf
