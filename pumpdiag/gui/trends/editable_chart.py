"""A time chart on which a span can be selected, drawn, or corrected by its edges."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from pumpdiag.domain.records.history import Failure, Mark
from pumpdiag.gui.plots.strips import REACH, Span
from pumpdiag.gui.plots.time_axis import rounded
from pumpdiag.gui.plots.time_chart import Gesture, Sweep, TimeChart


class EditableChart(TimeChart):
    drawn = Signal(float, float)
    edge_moved = Signal(float, float)
    """The selected span's new start and end."""
    escaped = Signal()
    delete_pressed = Signal()
    selection_changed = Signal()

    def __init__(self, empty: str = "") -> None:
        self.drawing = False
        self.selected: Span | None = None
        super().__init__(empty)

    def select(self, span: Span | None) -> None:
        self.selected = span
        self.selection_changed.emit()
        self.viewport().update()

    def rounded_position(self, x: float) -> float:
        return _Drawing(self, x, self.drawn.emit).anchor

    def _editable(self) -> Span | None:
        span = self.selected
        return span if span and isinstance(span.source, Failure | Mark) else None

    def _fixed_edge(self, point: QPointF) -> float | None:
        """With the pointer on one edge of the selected span, where the other edge lies."""
        if not (span := self._editable()):
            return None
        left, right = map(self.frame().x, (span.start, span.end))
        if min(abs(point.x() - left), abs(point.x() - right)) > REACH:
            return None
        return span.end if point.x() < (left + right) / 2 else span.start

    def gesture_for(self, event: QMouseEvent) -> Gesture:
        point = event.position()
        if self.drawing:
            return _Drawing(self, point.x(), self.drawn.emit)
        if (fixed := self._fixed_edge(point)) is not None:
            return _Drawing(self, point.x(), self.edge_moved.emit, fixed)
        return super().gesture_for(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self.viewport().setCursor(self._pointer_at(event.position()))

    def _pointer_at(self, point: QPointF) -> Qt.CursorShape:
        if self.drawing:
            return Qt.CursorShape.CrossCursor
        if self._fixed_edge(point) is not None:
            return Qt.CursorShape.SizeHorCursor
        if self.spans_at(point):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.ArrowCursor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.draft is None:
            self.escaped.emit()
        elif event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.selected is None or self.draft:
            return
        self.outline(painter, self.selected.start, self.selected.end)
        if span := self._editable():
            frame, middle = self.frame(), self.area().center().y()
            painter.setBrush(QColor(self.theme.surface))
            for edge in (span.start, span.end):
                if frame.start <= edge <= frame.end:
                    painter.drawRoundedRect(
                        QRectF(round(frame.x(edge)) - 3, middle - 12, 6, 24), 2, 2
                    )


class _Drawing(Sweep):
    """Draws a span, snapped to round times since one pixel can cover an hour."""

    def __init__(
        self,
        chart: TimeChart,
        x: float,
        done: Callable[[float, float], object],
        anchor: float | None = None,
    ) -> None:
        super().__init__(chart, x)
        self._done = done
        if anchor is not None:
            self.anchor = anchor

    def position(self, x: float) -> float:
        return rounded(super().position(x), self.frame.grain * 2)

    def swept(self, start: float, end: float) -> None:
        self._done(start, end)
