"""Statistics down the columns of a table that has missing values."""

from collections.abc import Sequence

import numpy as np

from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats

_TRIMMED = 0.02
_GRID = 2.0**24


def quantiles(table: Floats, shares: Sequence[float]) -> Floats:
    """A row per share; NaN for an empty column. Many times quicker than `np.nanquantile`."""
    shape = (len(shares), *table.shape[1:])
    if not table.size:
        return np.full(shape, np.nan)
    # Along rows, and in the table's own precision, sorting is quickest.
    ranked = table.reshape(len(table), -1).T.copy()
    ranked.sort()
    last = np.maximum(len(table) - 1 - np.isnan(ranked).sum(axis=1), 0)
    places, columns = np.multiply.outer(shares, last), np.arange(len(ranked))
    below, above = (
        ranked[columns, end(places).astype(np.intp)].astype(float) for end in (np.floor, np.ceil)
    )
    return (below + (above - below) * (places % 1)).reshape(shape)


def median(table: Floats) -> Floats:
    return quantiles(table, [0.5])[0]


def spread_of(table: Floats) -> Floats:
    """The standard deviation with the extremes drawn in. Never zero; NaN for an empty column."""
    low, middle, high = quantiles(table, [_TRIMMED, 0.5, 1 - _TRIMMED])
    squares = (np.clip(table, low, high) - middle) ** 2
    counts = np.count_nonzero(~np.isnan(table), axis=0)
    spread = np.sqrt(np.nansum(squares, axis=0) / np.maximum(counts, 1))
    return np.maximum(spread, 1e-6 * np.abs(middle) + 1e-12)


def held(table: Floats) -> Floats:
    """A missing value repeats the one before."""
    missing, filled = np.isnan(table), table.copy()
    for at in np.flatnonzero(missing.any(axis=0)):
        rows = np.where(missing[:, at], 0, np.arange(len(table)))
        filled[:, at] = table[np.maximum.accumulate(rows), at]
    return filled


def moving_mean(table: Floats, length: int, since: Indices) -> Floats:
    """Over `length` rows, of which those before each row's `since` count as zero."""
    # Whole numbers add up exactly, so no mean depends on the row at which the table begins.
    totals = np.cumsum(np.vstack([np.zeros((1, table.shape[1])), np.rint(table * _GRID)]), axis=0)
    after = np.arange(1, len(table) + 1)
    return (totals[after] - totals[np.maximum(after - length, since)]) / (length * _GRID)


def moving_median(table: Floats, length: int, since: Indices) -> Floats:
    """Over an odd `length` of rows, or over as many as there are from each row's `since`."""
    return _ranked(table, length, since)[length // 2]


def moving_midmean(table: Floats, length: int, since: Indices) -> Floats:
    """The mean of the middle half of the same rows: less noisy than their median."""
    return np.mean(_ranked(table, length, since)[length // 4 : length - length // 4], axis=0)


def _ranked(table: Floats, length: int, since: Indices) -> list[Floats]:
    """A table for each rank, NaN last. For so few, an odd-even sort beats `np.sort` fivefold."""
    rows = np.arange(len(table))
    ranks = [table.take(rows - back % (rows - since + 1), axis=0) for back in range(length)]
    for turn in range(length):
        for at in range(turn % 2, length - 1, 2):
            one, other = ranks[at : at + 2]
            ranks[at] = np.fmin(one, other)
            np.maximum(one, other, out=other)
    return ranks
