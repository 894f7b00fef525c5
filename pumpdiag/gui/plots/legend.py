"""A legend below the plot, where it hides no data. Names are drawn as plain text."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from pumpdiag.gui.plots.ink import Ink, write

_SWATCH, _GAP, _LONGEST = 14, 14, 220


class Legend:
    def __init__(self, inks: Iterable[Ink] = ()) -> None:
        self.inks = list({ink.name: ink for ink in inks if ink.name}.values())
        self._boxes: list[QRectF] = []
        self._hidden = 0

    def arrange(self, metrics: QFontMetrics, width: float, most_height: float) -> float:
        """Flow the entries into lines, and return the height that they take."""
        line, x, y = metrics.height() + 2, 0.0, 0.0
        self._boxes, self._hidden = [], 0
        for ink in self.inks:
            needed = _SWATCH + 6 + min(metrics.horizontalAdvance(ink.name), _LONGEST)
            if x and x + needed > width:
                x, y = 0, y + line
            if y and y + line > most_height:
                self._hidden = len(self.inks) - len(self._boxes) + 1
                break
            self._boxes.append(QRectF(x, y, min(needed, width), line))
            x += needed + _GAP
        return self._boxes[-1].bottom() + 2 if self._boxes else 0

    def paint(self, painter: QPainter, left: float, top: float, colour: str) -> None:
        for ink, place in zip(self.inks, self._boxes, strict=False):
            box = place.translated(left, top)
            if self._hidden and place is self._boxes[-1]:
                write(painter, box, f"+{self._hidden} more", colour)
                return
            ink.swatch(painter, QRectF(box.left(), int(box.center().y()) - 5, _SWATCH, 10))
            write(painter, box.adjusted(_SWATCH + 4, 0, 0, 0), ink.name, colour)
