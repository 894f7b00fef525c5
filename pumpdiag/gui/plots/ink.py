"""How a thing is drawn, and the few strokes that every chart is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetrics, QPainter, QPen, QPolygonF

from pumpdiag.presentation.colours import mode_colour

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
Style = Literal["solid", "pale", "hatched", "crossed", "line", "dashed", "dot", "arrow", "band"]
BAND_OPACITY = 0.24
_FILLS = {"hatched": Qt.BrushStyle.BDiagPattern, "crossed": Qt.BrushStyle.DiagCrossPattern}


@dataclass(frozen=True)
class Ink:
    """A colour and a style, with the name that a legend gives them."""

    name: str
    colour: str
    style: Style = "solid"

    def pen(self, width: float = 1) -> QPen:
        dashed = self.style == "dashed"
        line = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = QPen(QColor(self.colour), width, line)
        pen.setCosmetic(True)
        return pen

    def brush(self) -> QBrush:
        colour = faded(self.colour, 0.35 if self.style == "pale" else 1)
        return QBrush(colour, _FILLS.get(self.style, Qt.BrushStyle.SolidPattern))

    def fill(self, painter: QPainter, boxes: list[QRectF]) -> None:
        painter.setPen(Qt.PenStyle.NoPen if self.style == "solid" else self.pen())
        painter.setBrush(self.brush())
        painter.drawRects(boxes)

    def swatch(self, painter: QPainter, box: QRectF) -> None:
        middle = box.center()
        if self.style in ("line", "dashed"):
            painter.setPen(self.pen(2))
            painter.drawLine(QLineF(box.left(), middle.y(), box.right(), middle.y()))
        elif self.style == "dot":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.brush())
            painter.drawEllipse(middle, 4, 4)
        elif self.style == "band":
            painter.fillRect(box, faded(self.colour, BAND_OPACITY))
            painter.fillRect(QRectF(box.left(), middle.y(), box.width(), 1), QColor(self.colour))
        elif self.style == "arrow":
            self.arrows(painter, [middle.x()], middle.y() + 3, down=True)
        else:
            self.fill(painter, [box])

    def arrows(self, painter: QPainter, tips: Iterable[float], y: float, down: bool) -> None:
        back = y - 5 if down else y + 5
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.brush())
        arrow = QPolygonF([QPointF(0, y), QPointF(-3.5, back), QPointF(3.5, back)])
        for x in tips:
            painter.drawConvexPolygon(arrow.translated(x, 0))


def mode_ink(mode: str, modes: Sequence[str], style: Style = "solid") -> Ink:
    return Ink(mode, mode_colour(mode, modes), style)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = LEFT,
    ground: str = "",
) -> float:
    """Draw one line of plain text, shortened to fit, on `ground` if given. Returns its width."""
    if not text:
        return 0
    fitted = " ".join(text.split())
    if (width := width_of(painter, fitted)) > box.width():
        metrics = painter.fontMetrics()
        fitted = metrics.elidedText(fitted, Qt.TextElideMode.ElideRight, int(box.width()))
        width = metrics.horizontalAdvance(fitted)
    painter.setPen(QColor(colour))  # First, as Qt measures nothing with no pen.
    if ground:
        backing = painter.boundingRect(box, align, fitted).adjusted(-2, 0, 2, 0)
        painter.fillRect(backing & box.adjusted(-2, 0, 2, 0), QColor(ground))
    painter.drawText(box, align, fitted)
    return width


def width_of(painter: QPainter, text: str) -> int:
    return _width_in(painter.font(), text)


@lru_cache(maxsize=2000)
def _width_in(font: QFont, text: str) -> int:
    """Each frame writes the same few labels, and measuring one takes as long as drawing it."""
    return QFontMetrics(font).horizontalAdvance(text)


def strokes(painter: QPainter, x0: NDArray, y0: NDArray, x1: NDArray, y1: NDArray) -> None:
    """Draw a straight line for each entry in one call, leaving out those with a NaN."""
    known = np.isfinite(y0 + y1)
    if known.any():
        x = np.column_stack([x0[known], x1[known]]).ravel()
        y = np.column_stack([y0[known], y1[known]]).ravel()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(pg.arrayToQPath(x, y, connect="pairs", finiteCheck=False))
