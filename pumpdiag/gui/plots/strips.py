"""Thin rows above the traces: strips of events, and ribbons of states."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.gui.plots.frame import Frame, Row, Steps, margin_of
from pumpdiag.gui.plots.ink import CENTRE, RIGHT, Ink, faded, width_of, write
from pumpdiag.presentation.shades import text_colour_on

STRIP_HEIGHT = 18
REACH = 5
"""How many pixels the pointer may be off and still touch a thing."""


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    ink: Ink
    label: str = ""
    tip: str = ""
    source: Any = None
    """The domain value that it stands for."""
    shaded: bool = False
    """Whether it also tints the traces."""
    onset: bool = False
    """Whether a line through the traces marks its start."""


class Spans:
    """Later spans lie on top. Those of one ink are drawn in one call, so thousands stay quick."""

    def __init__(self, spans: Sequence[Span] = ()) -> None:
        self.all = list(spans)
        self._starts = np.array([span.start for span in spans])
        self._ends = np.array([span.end for span in spans])

    def boxes(self, box: QRectF, frame: Frame, least: int) -> list[tuple[Span, QRectF]]:
        (seen,) = ((self._starts <= frame.end) & (self._ends >= frame.start)).nonzero()
        if not len(seen):
            return []
        lefts = np.maximum(frame.x(self._starts[seen]), box.left()).round()
        rights = np.minimum(frame.x(self._ends[seen]), box.right()).round()
        widths = np.maximum(rights - lefts, least)
        top, height = box.top(), box.height()
        return [
            (self.all[index], QRectF(left, top, width, height))
            for index, left, width in zip(
                seen.tolist(), lefts.tolist(), widths.tolist(), strict=True
            )
        ]

    def near(self, position: float, frame: Frame) -> list[Span]:
        """The spans under the pointer, shortest first, as those are the hardest to click."""
        reach = REACH * frame.grain
        hit = (self._starts - reach <= position) & (position <= self._ends + reach)
        return sorted((self.all[i] for i in np.flatnonzero(hit)), key=lambda s: s.end - s.start)

    def shade(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        if not self.all:
            return
        placed = self.boxes(box, frame, least=1)
        painter.setPen(Qt.PenStyle.NoPen)
        for ink, boxes in _by_ink([pair for pair in placed if pair[0].shaded]).items():
            brush = ink.brush()
            patterned = brush.style() != Qt.BrushStyle.SolidPattern
            brush.setColor(faded(ink.colour, 0.4 if patterned else 0.17))
            painter.setBrush(brush)
            painter.drawRects([each.toRect() for each in boxes])  # Whole pixels fill faster.
        for span, place in placed:
            if span.onset and span.start >= frame.start:
                pen = span.ink.pen()
                if span.ink.style == "hatched":
                    pen.setStyle(Qt.PenStyle.DashLine)
                painter.setPen(pen)
                painter.drawLine(QLineF(place.topLeft(), place.bottomLeft()))


def _by_ink(placed: list[tuple[Span, QRectF]]) -> dict[Ink, list[QRectF]]:
    grouped: dict[Ink, list[QRectF]] = {}
    for span, box in placed:
        grouped.setdefault(span.ink, []).append(box)
    return grouped


class Strip(Row):
    height: int | None = STRIP_HEIGHT

    def __init__(self, title: str, spans: Sequence[Span]) -> None:
        self.title, self.spans = title, Spans(spans)

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        write(painter, margin_of(box), self.title, frame.theme.muted, RIGHT)
        bar = box.adjusted(0, 1, 0, -2)
        painter.fillRect(bar, faded(frame.theme.muted, 0.07))
        placed = self.spans.boxes(bar, frame, least=4)
        for ink, boxes in _by_ink(placed).items():
            ink.fill(painter, boxes)
        for span, place in placed:
            if span.label and place.width() > 48:
                _label(painter, place.adjusted(4, 1, -3, 0), span, frame)

    def tip(self, point: QPointF, box: QRectF, frame: Frame) -> str:
        near = self.spans.near(frame.position(point.x()), frame)
        return "\n\n".join(span.tip for span in near[:4])

    def inks(self) -> list[Ink]:
        return [span.ink for span in self.spans.all]


def _label(painter: QPainter, box: QRectF, span: Span, frame: Frame) -> None:
    ink, theme = span.ink, frame.theme
    colour = text_colour_on(ink.colour) if ink.style == "solid" else theme.text
    ground = theme.surface if ink.style in ("hatched", "crossed") else ""
    write(painter, box, span.label, colour, ground=ground)


@dataclass(frozen=True)
class Shade:
    """One of the things that a ribbon can show."""

    ink: Ink
    label: str
    tip: str


class Ribbon(Row):
    """Where shades share a pixel the later one shows, so a brief fault is seen at any zoom."""

    height: int | None = STRIP_HEIGHT

    def __init__(
        self, title: str, starts: Floats, ends: Floats, codes: NDArray, shades: Sequence[Shade]
    ) -> None:
        """`codes` index `shades`; a negative one leaves its stretch blank."""
        self.title, self.shades = title, list(shades)
        self.steps = Steps(starts, ends, np.where(codes < 0, np.nan, codes))
        colours = [shade.ink.brush().color().rgba() for shade in shades]
        self._colours = np.array([*colours, 0], np.uint32)

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        write(painter, margin_of(box), self.title, frame.theme.muted, RIGHT)
        bar = box.adjusted(0, 1, 0, -2)
        codes = np.fmax(self.steps.highest(frame), -1).astype(int)
        pixels = self._colours[codes]
        painter.drawImage(bar, QImage(pixels.data, len(pixels), 1, QImage.Format.Format_ARGB32))
        edges = [0, *(np.flatnonzero(codes[1:] != codes[:-1]) + 1).tolist(), len(codes)]
        ratio = frame.ratio
        for first, after in pairwise(edges):
            if after - first > 18 * ratio and codes[first] >= 0:
                left, width = bar.left() + first / ratio, (after - first) / ratio
                place = QRectF(left, bar.top(), width, bar.height())
                self._name(painter, place, self.shades[codes[first]], frame)

    def _name(self, painter: QPainter, box: QRectF, shade: Shade, frame: Frame) -> None:
        if width_of(painter, shade.label) + 4 < box.width():
            solid = shade.ink.style == "solid"
            colour = text_colour_on(shade.ink.colour) if solid else frame.theme.text
            write(painter, box, shade.label, colour, CENTRE)

    def tip(self, point: QPointF, box: QRectF, frame: Frame) -> str:
        column = int(np.clip((point.x() - box.left()) * frame.ratio, 0, frame.pixels - 1))
        code = self.steps.highest(frame)[column]
        return "" if np.isnan(code) else self.shades[int(code)].tip

    def inks(self) -> list[Ink]:
        return [shade.ink for shade in self.shades]
