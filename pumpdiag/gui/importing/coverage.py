"""A picture of where each tag has data."""

from datetime import datetime

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.gui.plots.ink import CENTRE, RIGHT, write
from pumpdiag.gui.plots.time_axis import all_seconds, seconds, time_ticks
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.presentation.formats import format_percent, format_time
from pumpdiag.presentation.shades import blend

_TALLEST_ROW, _WIDEST_NAME, _TICK_SPACING = 28, 360, 80


class CoveragePicture(QWidget):
    """A row per tag and time across. Pointing at a spot names it."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(260, 140)
        self.setAccessibleName("Where each tag has data")
        self._theme = current_theme()
        self._present = blend(self._theme.accent, self._theme.surface, 0.3)
        self._check: DataCheck | None = None
        self._failures: list[datetime] = []
        self._labels: list[str] = []
        self._edges = np.zeros(2)

    def set_check(self, check: DataCheck, history: History, tags: TagTable) -> None:
        self._labels = [label_of(tags, tag) for tag in check.coverage.columns]
        self._check = check if check.coverage.size else None
        self._failures = [failure.start for failure in history.failures]
        if self._check:
            starts = all_seconds(check.coverage.index.to_numpy())
            self._edges = np.append(starts, starts[-1] + (np.diff(starts).max(initial=1)))
        self.update()

    def words_at(self, point: QPointF) -> str:
        if self._check is None or not (area := self.picture_area()).contains(point):
            return ""
        coverage = self._check.coverage
        across = (point.x() - area.left()) / area.width() * len(coverage)
        down = (point.y() - area.top()) / area.height() * len(coverage.columns)
        row, column = min(int(across), len(coverage) - 1), min(int(down), len(coverage.columns) - 1)
        share = format_percent(float(coverage.iat[row, column]))
        return f"{self._labels[column]}: {share} present from {format_time(coverage.index[row])}"

    def picture_area(self) -> QRectF:
        assert self._check
        tags, line = self._labels, self.fontMetrics().height()
        names = min(max(map(self.fontMetrics().horizontalAdvance, tags)) + 10, _WIDEST_NAME)
        height = min(self.height() - 2.5 * line - 18, len(tags) * _TALLEST_ROW)
        return QRectF(names, 12, self.width() - names - 8, height)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            words = plain_tooltip(self.words_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), words, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._check is None:
            return
        area = self.picture_area()
        with QPainter(self) as painter:
            painter.drawImage(area, self._shaded(self._check.coverage.to_numpy().T, area.width()))
            self._name_rows(painter, area, self._labels)
            self._mark_times(painter, area)
            self._explain(painter, area.bottom() + 1.4 * self.fontMetrics().height() + 4)

    def _shaded(self, shares: np.ndarray, room: float) -> QImage:
        """Stretches that share a pixel show their worst, so that no gap drops out of sight."""
        firsts = np.linspace(0, shares.shape[1], int(room), endpoint=False).astype(int)
        shares = np.minimum.reduceat(shares, firsts, axis=1)
        colours = (self._theme.warning, self._present)
        missing, present = (np.frombuffer(bytes.fromhex(c[1:]), np.uint8) for c in colours)
        weight = shares[..., None]
        pixels = (weight * present + (1 - weight) * missing).round().astype(np.uint8)
        height, width = shares.shape
        image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
        return image.copy()

    def _name_rows(self, painter: QPainter, area: QRectF, tags: list[str]) -> None:
        """Where rows are too thin for every name, every second or third is named."""
        pitch, line = area.height() / len(tags), self.fontMetrics().height()
        for row in range(0, len(tags), int(np.ceil(0.85 * line / pitch))):
            box = QRectF(0, area.top() + (row + 0.5) * pitch - line / 2, area.left() - 6, line)
            write(painter, box, tags[row], self._theme.text, RIGHT)
        painter.setPen(QColor(self._theme.surface))
        for top in area.top() + pitch * np.arange(1, len(tags) if pitch >= 5 else 0):
            painter.drawLine(QLineF(area.left(), top, area.right(), top))

    def _mark_times(self, painter: QPainter, area: QRectF) -> None:
        first, last, line = self._edges[0], self._edges[-1], self.fontMetrics().height()

        def across(position: float) -> float:
            return area.left() + area.width() * (position - first) / (last - first)

        for position, label in time_ticks(first, last, area.width() / _TICK_SPACING):
            x = across(position)
            left = min(x - _TICK_SPACING / 2, self.width() - 0.85 * _TICK_SPACING)
            box = QRectF(left, area.bottom() + 4, _TICK_SPACING, line)
            write(painter, box, label, self._theme.muted, CENTRE)
            painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + 3))
        for position in map(seconds, self._failures):
            if first <= position <= last:
                painter.fillRect(QRectF(across(position) - 1, 0, 2, 10), QColor(self._theme.text))

    def _explain(self, painter: QPainter, top: float) -> None:
        left, line = 0.0, self.fontMetrics().height()
        keys = [("Present", self._present, 12), ("Missing", self._theme.warning, 12)]
        keys += [("Failure", self._theme.text, 2)] if self._failures else []
        painter.setPen(Qt.PenStyle.NoPen)
        for name, colour, width in keys:
            painter.fillRect(QRectF(left, top + (line - 12) / 2, width, 12), QColor(colour))
            left += width + 5
            left += write(painter, QRectF(left, top, 100, line), name, self._theme.muted) + 14
