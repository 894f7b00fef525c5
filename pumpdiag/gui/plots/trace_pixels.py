"""A trace's envelope and its expected band, turned into the screen's own pixels."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.gui.plots.envelope import Columns, Envelope
from pumpdiag.gui.plots.frame import Frame
from pumpdiag.gui.plots.ink import BAND_OPACITY, Ink, faded, strokes
from pumpdiag.gui.plots.scale import Scale
from pumpdiag.gui.theme import Theme
from pumpdiag.presentation.shades import blend

_DOTTED_FROM = 15
"""Samples this many pixels apart get a dot, to show where the line was really measured."""


def trace_colour(theme: Theme) -> str:
    return blend(theme.surface, theme.text, 0.78)


class Line:
    """An upright stroke for each column's extremes, and a slanting one to a sample further on."""

    def __init__(
        self, columns: Columns, envelope: Envelope, scale: Scale, height: int, longest_pause: float
    ) -> None:
        self.x, self.height = columns.x, height
        values = np.stack([envelope.highs, envelope.lows, envelope.lasts, envelope.firsts])
        self.tops, self.bottoms, lasts, firsts = scale.y(values, height)
        self.leaving, self.arriving = lasts[:-1], firsts[1:]
        self.joined = (columns.pauses <= longest_pause) & np.isfinite(self.leaving + self.arriving)
        self.apart = np.diff(self.x)
        touching = self.joined & (self.apart <= 1)
        np.minimum(self.tops[1:], self.leaving, out=self.tops[1:], where=touching)
        np.maximum(self.bottoms[1:], self.leaving, out=self.bottoms[1:], where=touching)

    def paint(
        self,
        painter: QPainter,
        frame: Frame,
        band: tuple[Floats, Floats] | None = None,
        ink: Ink | None = None,
        own_colour: str = "",
    ) -> None:
        colour = own_colour or trace_colour(frame.theme)
        self._paint_uprights(painter, frame, band, ink, colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x, slanted = self.x + 0.5, self.joined & (self.apart > 1)
        if slanted.any():
            painter.setPen(Ink("", own_colour or frame.theme.text).pen(0))
            y0, y1 = self.leaving[slanted] + 0.5, self.arriving[slanted] + 0.5
            strokes(painter, x[:-1][slanted], y0, x[1:][slanted], y1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        for index in np.flatnonzero(self._dotted()):
            painter.drawEllipse(QPointF(x[index], self.tops[index] + 0.5), 2, 2)

    def _paint_uprights(
        self,
        painter: QPainter,
        frame: Frame,
        band: tuple[Floats, Floats] | None,
        ink: Ink | None,
        colour: str,
    ) -> None:
        """As one image of a few colours, which is quicker than thousands of strokes."""
        seen = (self.x >= 0) & (self.x < frame.pixels)
        edges = np.full((2, frame.pixels), np.nan)
        edges[:, self.x[seen].astype(int)] = self.tops[seen], self.bottoms[seen]
        pixels = self._between(*edges)
        colours = [0, QColor(colour).rgba()]
        if band and ink:
            inside = self._between(*band)
            pixels += inside
            pixels += inside
            # Within its band a trace is softer, so that what lies outside stands out.
            softer = blend(frame.theme.selection, colour, 0.75)
            colours += [faded(ink.colour, BAND_OPACITY).rgba(), QColor(softer).rgba()]
            # The expected value itself, over the trace, so that a drift inside the band shows.
            (held,) = np.nonzero(np.isfinite(band[0]))
            middle = ((band[0] + band[1])[held] / 2 + 0.5).astype(int).clip(0, self.height - 1)
            pixels[middle, held] = len(colours)
            colours.append(QColor(ink.colour).rgba())
        width = frame.pixels
        image = QImage(pixels.data, width, self.height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(colours)
        # The painter would look up the colours four times as slowly.
        painter.drawImage(0, 0, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))

    def _between(self, tops: Floats, bottoms: Floats) -> NDArray[np.uint8]:
        rows = np.arange(self.height, dtype=np.int16)[:, None]
        top, bottom = (np.fmax(edge + 0.5, -1).astype(np.int16) for edge in (tops, bottoms))
        return ((rows >= top) & (rows <= bottom)).view(np.uint8)

    def _dotted(self) -> NDArray[np.bool_]:
        """A sample that no line touches would otherwise be a single pixel."""
        known = np.isfinite(self.tops)
        crowded = (self.apart <= np.where(self.joined, _DOTTED_FROM, 1)) & known[1:] & known[:-1]
        known[1:] &= ~crowded
        known[:-1] &= ~crowded
        return known
