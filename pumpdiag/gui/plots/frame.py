"""The stretch of time on screen, and the rows that are drawn against it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.gui.plots.envelope import Columns, Indices
from pumpdiag.gui.plots.ink import CENTRE, Ink, write
from pumpdiag.gui.theme import Theme


@dataclass
class Frame:
    start: float
    end: float
    left: float
    width: float
    ratio: float
    """The screen's pixels to one of Qt's."""
    theme: Theme
    cursor: float | None = None
    _columns: dict[tuple[int, int], tuple[Times, Columns]] = field(default_factory=dict)

    @cached_property
    def pixels(self) -> int:
        return max(round(self.width * self.ratio), 1)

    @cached_property
    def grain(self) -> float:
        """The seconds in one of Qt's pixels."""
        return (self.end - self.start) / max(self.width, 1)

    @cached_property
    def edges(self) -> Floats:
        """Of the pixel columns."""
        return np.linspace(self.start, self.end, self.pixels + 1)

    def x(self, position: Any) -> Any:
        return self.left + (position - self.start) / self.grain

    def position(self, x: float) -> float:
        return self.start + (x - self.left) * self.grain

    def columns(self, times: Times) -> Columns:
        # Keyed by memory address, as tags can hold different views of one array of times.
        # Holding the times keeps others from taking their address.
        clock = (times.ctypes.data, len(times))
        if clock not in self._columns:
            self._columns[clock] = times, Columns(times, self.start, self.end, self.pixels)
        return self._columns[clock][1]


class Steps:
    """A value held over each of many stretches of time, which ascend and do not overlap."""

    def __init__(self, starts: Floats, ends: Floats, values: Floats) -> None:
        self.starts, self.ends = starts, ends
        # The spare NaN stands for "no stretch here".
        self.values = np.append(values.astype(float), np.nan)

    def at(self, position: float) -> float:
        index = np.searchsorted(self.starts, position, "right") - 1
        return self.values[index] if index >= 0 and position < self.ends[index] else np.nan

    def extremes(self, frame: Frame) -> tuple[Floats, Floats]:
        """The lowest and highest value in each pixel column."""
        lows, highs = self._in_each_column(frame, np.fmin, np.fmax)
        return lows, highs

    def highest(self, frame: Frame) -> Floats:
        return self._in_each_column(frame, np.fmax)[0]

    def _in_each_column(self, frame: Frame, *extremes: np.ufunc) -> list[Floats]:
        first, beyond = self._held(frame)
        bounds = np.column_stack([first, beyond]).ravel()
        values, held = self.values[: bounds.max() + 1], first < beyond
        return [np.where(held, each.reduceat(values, bounds)[::2], np.nan) for each in extremes]

    def covers(self, frame: Frame) -> NDArray[np.bool_]:
        """Which pixel columns any stretch reaches into."""
        return np.less(*self._held(frame))

    def _held(self, frame: Frame) -> tuple[Indices, Indices]:
        """For each pixel column, its first stretch and the one after its last."""
        edges = frame.edges
        return self.ends.searchsorted(edges[:-1], "right"), self.starts.searchsorted(edges[1:])


class Row:
    """One level of a time chart."""

    height: int | None = None
    """None for a row that shares out the height left by the others."""

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        """`box` spans the plot; the row's labels go in the margin to its left."""
        raise NotImplementedError

    def tip(self, point: QPointF, box: QRectF, frame: Frame) -> str:
        return ""

    def inks(self) -> list[Ink]:
        return []


class Notice(Row):
    """Says what to do, where there is no trace to draw."""

    def __init__(self, text: str) -> None:
        self.text = text

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        write(painter, box, self.text, frame.theme.muted, CENTRE, frame.theme.surface)


def margin_of(box: QRectF) -> QRectF:
    return QRectF(2, box.top(), box.left() - 8, box.height())
