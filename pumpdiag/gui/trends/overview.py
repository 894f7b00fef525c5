"""All of a pump's data in one strip, with a window on the stretch that the chart shows."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from pumpdiag.gui.plots.frame import Frame, margin_of
from pumpdiag.gui.plots.ink import RIGHT, Ink, faded, write
from pumpdiag.gui.plots.lane import Trace
from pumpdiag.gui.plots.scale import Scale
from pumpdiag.gui.plots.strips import REACH, Span, Spans
from pumpdiag.gui.plots.time_axis import time_ticks
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.plots.trace_pixels import Line

_EVENTS_HEIGHT = 6
_DATES_HEIGHT = 14


class Overview(QWidget):
    def __init__(self, chart: TimeChart) -> None:
        super().__init__()
        self._chart = chart
        self._trace: Trace | None = None
        self._spans = Spans()
        self._picture: QPixmap | None = None
        """The cached background, since only the frame over it moves while panning."""
        self._held: tuple[float, tuple[bool, bool], tuple[float, float]] | None = None
        """Where a drag began, which of the window's edges it moves, and the span at that time."""
        self.setFixedHeight(46)
        self.setMouseTracking(True)
        self.setAccessibleName("Overview")
        self.setToolTip("All of the data. Click to go there, or drag the window or its edges.")
        chart.range_changed.connect(self._follow)

    def show_events(self, spans: Sequence[Span]) -> None:
        self._spans, self._picture = Spans(spans), None
        self.update()

    def show_trace(self, trace: Trace | None) -> None:
        if trace is not self._trace:
            self._trace, self._picture = trace, None
            self.update()

    def frame(self) -> Frame:
        left, _, right, _ = self._chart.margins
        width, ratio = self.width() - left - right, self.devicePixelRatioF()
        return Frame(*self._chart.limits, left, width, ratio, self._chart.theme)

    def _follow(self) -> None:
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._picture = None

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self.frame()
        if self._picture is None or self._picture.devicePixelRatio() != frame.ratio:
            self._picture = self._drawn(frame)
        left, right = map(frame.x, self._chart.span)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(Ink("", frame.theme.accent).pen(2))
            painter.setBrush(faded(frame.theme.accent, 0.14))
            painter.drawRect(
                QRectF(left, 2, max(right - left, 3), self.height() - _DATES_HEIGHT - 3)
            )

    def _drawn(self, frame: Frame) -> QPixmap:
        picture = QPixmap(self.size() * frame.ratio)
        picture.setDevicePixelRatio(frame.ratio)
        picture.fill(QColor(frame.theme.surface))
        box = QRectF(frame.left, 3, frame.width, self.height() - _DATES_HEIGHT - 5)
        with QPainter(picture) as painter:
            painter.setFont(self._chart.small_font)
            painter.fillRect(box, faded(frame.theme.muted, 0.07))
            write(painter, margin_of(box), "Overview", frame.theme.muted, RIGHT)
            for position, label in time_ticks(frame.start, frame.end, frame.width / 90):
                x = frame.x(position)
                painter.fillRect(QRectF(x, box.bottom(), 1, 8), QColor(frame.theme.border))
                if (
                    place := QRectF(x + 3, box.bottom() + 2, 70, _DATES_HEIGHT)
                ).right() < self.width():
                    write(painter, place, label, frame.theme.muted)
            self._paint_trace(painter, box.adjusted(0, _EVENTS_HEIGHT + 1, 0, 0), frame)
            box.setHeight(_EVENTS_HEIGHT)
            for span, place in self._spans.boxes(box, frame, least=3):
                painter.fillRect(place, QColor(span.ink.colour))
        return picture

    def _paint_trace(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        if self._trace is None:
            return
        columns = frame.columns(self._trace.times)
        envelope = columns.envelope(self._trace.pyramid)
        if scale := Scale.around(envelope.extremes()):
            height = round(box.height() * frame.ratio)
            painter.save()
            painter.setOpacity(0.5)
            painter.translate(box.topLeft())
            painter.scale(1 / frame.ratio, 1 / frame.ratio)
            Line(columns, envelope, scale, height, self._trace.longest_pause).paint(painter, frame)
            painter.restore()

    def _edges_at(self, point: QPointF) -> tuple[bool, bool]:
        """Both edges move together, but for a drag on one edge of a window that is wide enough."""
        left, right = map(self.frame().x, self._chart.span)
        at_left, at_right = abs(point.x() - left) <= REACH, abs(point.x() - right) <= REACH
        wide = right - left > 3 * REACH
        return (at_left, at_right) if wide and (at_left or at_right) else (True, True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, (start, end) = self.frame().position(event.position().x()), self._chart.span
        edges = self._edges_at(event.position())
        if all(edges) and not start <= at <= end:
            self._chart.set_span(at - (end - start) / 2, at + (end - start) / 2)
        self._held = (at, edges, self._chart.span)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            whole = all(self._edges_at(event.position()))
            self.setCursor(Qt.CursorShape.OpenHandCursor if whole else Qt.CursorShape.SizeHorCursor)
            return
        began, edges, span = self._held
        shift = self.frame().position(event.position().x()) - began
        start, end = sorted(edge + shift * moves for edge, moves in zip(span, edges, strict=True))
        if not all(edges):
            start, end = max(start, self._chart.limits[0]), min(end, self._chart.limits[1])
        self._chart.set_span(start, end)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
