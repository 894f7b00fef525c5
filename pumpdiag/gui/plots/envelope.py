"""The lowest and highest value in each pixel column, at a cost set by pixels and not by samples.

pyqtgraph's own downsampling reads every visible sample on each frame, assumes even spacing, and
loses a spike that lies beside a NaN or in the last bin.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats, Times

Indices = NDArray[np.intp]
_FAN, _BLOCKS_AT_ONCE = 4, 16_384


class Pyramid:
    """A tag's values, with the extremes of each block of 4, 16, 64... samples."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self.lows = _levels(values, np.fmin)
        self.highs = _levels(values, np.fmax)


def _levels(values: Floats, extreme: np.ufunc) -> Floats:
    levels = np.empty(len(values) // (_FAN - 1), values.dtype)
    below, filled = values, 0
    while size := len(below) // _FAN:
        level = levels[filled : filled + size]
        for first in range(0, size, _BLOCKS_AT_ONCE):
            # Taking every neighbouring pair is quicker than every other: it runs without strides.
            part = below[first * _FAN : min(first + _BLOCKS_AT_ONCE, size) * _FAN]
            pairs = extreme(part[:-1], part[1:])
            extreme(pairs[::_FAN], pairs[2::_FAN], out=level[first : first + _BLOCKS_AT_ONCE])
        below, filled = level, filled + size
    return levels[:filled]


@dataclass(frozen=True)
class Envelope:
    """An entry for each column that holds samples. NaN where none of them is good."""

    lows: Floats
    highs: Floats
    firsts: Floats
    lasts: Floats

    def extremes(self, columns: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        return np.concatenate([self.lows[columns], self.highs[columns]])


class Columns:
    """Which samples fall in which pixel column. Tags on one clock share it.

    A sample is drawn at most half a pixel late. The nearest sample beyond each side gets a column
    of its own, outside 0..width, so that lines run to the edge of the plot.
    """

    def __init__(self, times: Times, start: float, end: float, width: int) -> None:
        clock = times.view(np.int64)
        pixel = (end - start) / width
        halves = np.linspace(start - pixel / 2, end, 2 * width + 2) * 1e9
        found = np.searchsorted(clock, halves.astype(np.int64))
        edges = _roundest(found[0::2], found[1::2])
        edges[-1] = found[-1]
        edges = np.concatenate([[edges[0] - 1], edges, [edges[-1] + 1]]).clip(0, len(clock))
        held = np.flatnonzero(np.diff(edges))
        self.firsts, self.lasts = edges[held], edges[held + 1] - 1
        self.pauses = (clock[self.firsts[1:]] - clock[self.lasts[:-1]]) / 1e9
        """The seconds between each column's last sample and the next column's first."""
        self.x = held - 1.0
        for at in np.flatnonzero((held == 0) | (held > width)):
            true_x = np.floor((clock[self.firsts[at]] / 1e9 - start) / pixel)
            self.x[at] = max(true_x, width) if held[at] else min(true_x, -1)
        self._plan(len(clock))

    def _plan(self, count: int) -> None:
        """Cover each column with the fewest whole blocks, as a segment tree does."""
        left, right = self.firsts, self.lasts + 1
        column = np.arange(len(left))
        picks, owners, offset = [], [], 0
        while True:
            inner_left = np.minimum(-(-left // _FAN) * _FAN, right)
            inner_right = np.maximum(right // _FAN * _FAN, inner_left)
            starts = np.concatenate([left, inner_right])
            sizes = np.concatenate([inner_left, right]) - starts
            picks.append(offset + _ranges(starts, sizes))
            owners.append(np.concatenate([column, column]).repeat(sizes))
            rest = inner_left < inner_right
            if not rest.any():
                break
            left, right, column = inner_left[rest] // _FAN, inner_right[rest] // _FAN, column[rest]
            # Single samples are the values themselves; the pyramid begins with blocks of four.
            offset += count if len(picks) > 1 else 0
            count //= _FAN
        self._samples, self._blocks = picks[0], np.concatenate([picks[0][:0], *picks[1:]])
        owner = np.concatenate(owners)
        self._order = np.argsort(owner, kind="stable")
        self._groups = np.searchsorted(owner[self._order], np.arange(len(self.firsts)))

    def envelope(self, pyramid: Pyramid) -> Envelope:
        samples = pyramid.values[self._samples]

        def extremes(levels: Floats, extreme: np.ufunc) -> Floats:
            parts = np.concatenate([samples, levels[self._blocks]])[self._order]
            return extreme.reduceat(parts, self._groups)

        return Envelope(
            lows=extremes(pyramid.lows, np.fmin),
            highs=extremes(pyramid.highs, np.fmax),
            firsts=pyramid.values[self.firsts],
            lasts=pyramid.values[self.lasts],
        )


def _roundest(least: Indices, most: Indices) -> Indices:
    """In each range, the index divisible by the highest power of two: a large block's edge."""
    differing = np.frexp(np.maximum(least - 1, 0) ^ most)[1]
    spare = np.maximum(differing - 1, 0)
    return np.where(least == 0, 0, most >> spare << spare)


def _ranges(starts: Indices, sizes: Indices) -> Indices:
    offsets = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return offsets + np.arange(len(offsets))
