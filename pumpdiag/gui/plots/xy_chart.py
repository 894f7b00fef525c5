"""One tag against another, coloured by time. The points are drawn as one image, however many."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import RIGHT, write
from pumpdiag.gui.plots.scale import Scale, format_reading
from pumpdiag.gui.plots.time_axis import format_position, moment
from pumpdiag.presentation.colours import time_colour
from pumpdiag.presentation.formats import counted, format_ends

_SHADES = 64
_MOST_FOR_SCALE = 50_000
_REACH = 6
_KEY_HEIGHT = 22


@dataclass(frozen=True)
class Points:
    """In order of time, and all known."""

    seconds: Floats
    x: Floats
    y: Floats


class XYChart(Chart):
    margins = (4, 8, 12, _KEY_HEIGHT)

    def __init__(self, empty: str = "") -> None:
        self.points: Points | None = None
        self._scales = Scale(0, 1), Scale(0, 1)
        self._latest = np.zeros((0, 0), np.int32)
        """For each of the screen's pixels, the number of the last point on it, counted from 1."""
        self._image, self._beyond = QImage(), 0
        super().__init__(empty)

    def show_points(self, points: Points, x_title: str, y_title: str) -> None:
        self.begin(x_title, y_title)
        self.points, self._latest = points, self._latest[:0]
        x, y = self._scales = _scale_of(points.x), _scale_of(points.y)
        self.set_ticks("left", y.ticks(300))
        self.set_ticks("bottom", x.ticks(300))
        for axis in self.axes.values():
            axis.setGrid(0.4)
        self.fit((x.low, x.high), (y.low, y.high))
        self.make_room()

    def paint_over(self, painter: QPainter) -> None:
        if not self.points:
            return
        area, ratio = self._area(), self.devicePixelRatioF()
        shape = max(round(area.height() * ratio), 1), max(round(area.width() * ratio), 1)
        if self._latest.shape != shape:
            self._draw(self.points, shape, ratio)
        painter.drawImage(area, self._image)
        self._paint_key(painter, self.points)

    def tip_at(self, point: QPointF) -> str:
        at = ((point - self._area().topLeft()) * self.devicePixelRatioF()).toPoint()
        rows, columns = (slice(max(n - _REACH, 0), max(n + _REACH, 0)) for n in (at.y(), at.x()))
        if not (self.points and (number := self._latest[rows, columns].max(initial=0))):
            return ""
        values = self.points.x[number - 1], self.points.y[number - 1]
        x, y = (
            format_reading(v, s.resolution / 10) for v, s in zip(values, self._scales, strict=True)
        )
        return f"{format_position(self.points.seconds[number - 1])}\n{y} at {x}"

    def _area(self) -> QRectF:
        return QRectF(self.box.geometry().toRect())

    def _draw(self, points: Points, shape: tuple[int, int], ratio: float) -> None:
        (height, width), (x, y) = shape, self._scales
        columns = (points.x - x.low) * (width / (x.high - x.low))
        rows = (y.high - points.y) * (height / (y.high - y.low))
        seen = np.flatnonzero((columns >= 0) & (columns < width) & (rows >= 0) & (rows < height))
        self._beyond = len(rows) - len(seen)
        pixels = rows[seen].astype(np.int32) * width + columns[seen].astype(np.int32)
        latest = np.zeros(height * width, np.int32)
        np.maximum.at(latest, pixels, seen.astype(np.int32) + 1)
        self._latest = latest.reshape(shape)
        edges = np.linspace(points.seconds[0], points.seconds[-1], _SHADES + 1)[:-1]
        firsts = np.searchsorted(points.seconds, edges) + 1
        shades, drawn = np.zeros(height * width, np.uint8), np.flatnonzero(latest)
        shades[drawn] = np.searchsorted(firsts, latest[drawn], "right")
        radius = round(ratio * (3 if len(seen) < 1000 else 2 if len(seen) < 10_000 else 1))
        dots = _widened(shades.reshape(shape), radius)
        self._image = QImage(dots.data, width, height, width, QImage.Format.Format_Indexed8).copy()
        colours = (QColor(time_colour(shade / (_SHADES - 1))).rgba() for shade in range(_SHADES))
        self._image.setColorTable([0, *colours])

    def _paint_key(self, painter: QPainter, points: Points) -> None:
        start, end = format_ends(*map(moment, points.seconds[[0, -1]].tolist()))
        line = QRectF(10, self.height() - _KEY_HEIGHT, self.width() - 22, _KEY_HEIGHT - 4)
        left = line.left() + write(painter, line, start, self.theme.text) + 8
        bar = QRectF(left, line.center().y() - 5, min(220, self.width() / 4), 10)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for share in np.linspace(0, 1, 9):
            gradient.setColorAt(share, QColor(time_colour(share)))
        painter.fillRect(bar, gradient)
        line.setLeft(bar.right() + 8)
        line.setLeft(line.left() + write(painter, line, end, self.theme.text) + 8)
        beyond = f", with {self._beyond:,} beyond the axes" if self._beyond else ""
        write(painter, line, counted(len(points.x), "reading") + beyond, self.theme.muted, RIGHT)


def _scale_of(values: Floats) -> Scale:
    """A few wild readings do not squeeze the rest into a corner."""
    wild = np.clip(2 / len(values), 0.001, 0.05)
    low, high = np.quantile(values[:: len(values) // _MOST_FOR_SCALE + 1], [wild, 1 - wild])
    spare = (high - low) / 2
    return Scale.around(values[(values >= low - spare) & (values <= high + spare)]) or Scale(0, 1)


def _widened(shades: NDArray[np.uint8], radius: int) -> NDArray[np.uint8]:
    """Each pixel grown into a dot. A later shade is a higher number, and so lies on top."""
    for step in range(radius):
        grown = shades.copy()
        across = grown if step % 2 else shades  # Crosses and squares in turn make a round dot.
        np.maximum(grown[1:], shades[:-1], out=grown[1:])
        np.maximum(grown[:-1], shades[1:], out=grown[:-1])
        across = across.copy()
        np.maximum(grown[:, 1:], across[:, :-1], out=grown[:, 1:])
        np.maximum(grown[:, :-1], across[:, 1:], out=grown[:, :-1])
        shades = grown
    return shades
