"""A pump's recent evidence of a fault, small enough for a table cell. It needs no pyqtgraph."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from pumpdiag.gui.theme import current_theme

ALARM_LEVEL = 1.0
_TOP = 2 * ALARM_LEVEL


def paint_sparkline(painter: QPainter, rect: QRect | QRectF, values: Sequence[float]) -> None:
    """Every pump has the same scale, with the alarm level halfway up. NaN breaks the line."""
    theme, box = current_theme(), QRectF(rect).adjusted(4, 4, -4, -4)
    scores = np.asarray(values, float)
    if len(scores) < 2 or box.width() < 2:
        return
    if len(scores) > box.width():
        firsts = np.linspace(0, len(scores), int(box.width()), endpoint=False).astype(int)
        scores = np.fmax.reduceat(scores, firsts)
    x = np.linspace(box.left(), box.right(), len(scores))
    y = box.bottom() - scores.clip(0, _TOP) / _TOP * box.height()
    painter.save()
    painter.setPen(QPen(QColor(theme.border), 1, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    peaks = np.maximum(scores[:-1], scores[1:])
    for colour, which in ((theme.muted, peaks < ALARM_LEVEL), (theme.danger, peaks >= ALARM_LEVEL)):
        painter.setPen(QPen(QColor(colour), 1.4))
        painter.drawLines([QLineF(x[i], y[i], x[i + 1], y[i + 1]) for i in np.flatnonzero(which)])
    painter.restore()
