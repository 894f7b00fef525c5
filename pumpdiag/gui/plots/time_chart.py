"""Rows stacked on one time axis, which the mouse and keyboard pan and zoom."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.frame import Frame, Row
from pumpdiag.gui.plots.ink import CENTRE, Ink, faded, width_of, write
from pumpdiag.gui.plots.strips import Span, Spans, Strip
from pumpdiag.gui.plots.time_axis import HOUR, format_position, moment, time_ticks
from pumpdiag.presentation.formats import format_ends
from pumpdiag.presentation.shades import text_colour_on

SHORTEST = 10.0
"""Seconds: the closest zoom."""
_TICK_SPACING = 78
_KEYS = {
    Qt.Key.Key_Left: (-0.2, 1.0),
    Qt.Key.Key_Right: (0.2, 1.0),
    Qt.Key.Key_Plus: (0.0, 0.5),
    Qt.Key.Key_Equal: (0.0, 0.5),
    Qt.Key.Key_Minus: (0.0, 2.0),
}


class Gesture:
    """What a drag does, given the pointer's x in the widget."""

    def move(self, x: float) -> None:
        raise NotImplementedError

    def finish(self, x: float) -> None:
        self.move(x)


class TimeChart(Chart):
    range_changed = Signal(float, float)
    clicked = Signal(QPointF)
    margins = (70, 4, 12, 0)
    sides = ("bottom",)

    def __init__(self, empty: str = "") -> None:
        self.rows: list[Row] = []
        self.data_limits = self.limits = self.span = (0.0, 1.0)
        self.draft: tuple[float, float] | None = None
        """The stretch being dragged out."""
        self._shades = Spans()
        self._frame: tuple[tuple[float, ...], Frame] | None = None
        self._pointer_x: float | None = None
        self._gesture: Gesture | None = None
        self._pressed: QPointF | None = None
        super().__init__(empty)
        self.axes["bottom"].setTicks([])
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_rows(self, rows: Sequence[Row], limits: tuple[float, float]) -> None:
        """The range on screen is kept."""
        if limits == self.data_limits and (changed := self._changed_lanes(rows)):
            self.rows = list(rows)
            for box in changed:
                self.viewport().update(self._across(box))
            return
        if fresh := not self.rows:
            self.begin()
        self.rows = list(rows)
        self._shades = Spans([s for s in self.spans() if s.shaded or s.onset])
        self.set_legend([ink for row in rows for ink in row.inks()])
        spare = max((limits[1] - limits[0]) * 0.01, SHORTEST)
        self.data_limits = limits
        self.limits = (limits[0] - spare, limits[1] + spare)
        self.set_span(*(self.limits if fresh else self.span))

    def _changed_lanes(self, rows: Sequence[Row]) -> list[QRectF]:
        """Empty unless the layout and the legend can stay as they are."""
        if len(rows) != len(self.rows):
            return []
        pairs = zip(rows, self.placed_rows(), strict=True)
        changed = [(new, old, box) for new, (old, box) in pairs if new is not old]
        if any(new.height or old.height or new.inks() != old.inks() for new, old, _ in changed):
            return []
        return [box for _, _, box in changed]

    def _across(self, box: QRectF) -> QRect:
        """A row with its margins, outside which it draws nothing."""
        return QRect(0, int(box.top()), self.width(), int(box.height()))

    def show_empty(self, text: str) -> None:
        self.rows = []
        super().show_empty(text)

    def set_span(self, start: float, end: float) -> None:
        """Show this stretch, moved or cut to lie within the limits."""
        first, last = self.limits
        length = min(max(end - start, SHORTEST), last - first)
        start = min(max((start + end - length) / 2, first), last - length)
        self.span = (start, start + length)
        self.viewport().update(self.above_legend())
        QToolTip.hideText()
        self.range_changed.emit(*self.span)

    def zoom(self, factor: float, around: float) -> None:
        start, end = self.span
        factor = max(factor, SHORTEST / (end - start))
        self.set_span(around + (start - around) * factor, around + (end - around) * factor)

    def frame(self) -> Frame:
        area = self.area()
        ratio = self.devicePixelRatioF()
        place = (*self.span, area.left(), area.width(), ratio)
        # The frame knows which samples fall in which pixel, which holds until the view moves.
        if self._frame is None or self._frame[0] != place:
            self._frame = place, Frame(*place, self.theme)
        frame = replace(self._frame[1])
        frame.cursor = None if self._pointer_x is None else frame.position(self._pointer_x)
        return frame

    def area(self) -> QRectF:
        return QRectF(self.box.geometry().toRect())

    def placed_rows(self) -> list[tuple[Row, QRectF]]:
        area = self.area()
        shared = area.height() - sum(row.height or 0 for row in self.rows)
        share = max(shared / max(sum(row.height is None for row in self.rows), 1), 20)
        placed, top = [], area.top()
        for row in self.rows:
            bottom = top + (row.height or share)
            placed.append(
                (row, QRectF(area.left(), int(top), area.width(), int(bottom) - int(top)))
            )
            top = bottom
        return placed

    def row_at(self, point: QPointF) -> tuple[Row, QRectF] | None:
        return next((pair for pair in self.placed_rows() if pair[1].contains(point)), None)

    def spans(self) -> list[Span]:
        return [span for row in self.rows if isinstance(row, Strip) for span in row.spans.all]

    def format_span(self) -> str:
        start, end = max(self.span[0], self.data_limits[0]), min(self.span[1], self.data_limits[1])
        return " to ".join(format_ends(moment(start), moment(end)))

    def spans_at(self, point: QPointF) -> list[Span]:
        found, frame = self.row_at(point), self.frame()
        if found and isinstance(found[0], Strip):
            return found[0].spans.near(frame.position(point.x()), frame)
        return []

    def tip_at(self, point: QPointF) -> str:
        found = self.row_at(point)
        return found[0].tip(point, found[1], self.frame()) if found else ""

    def paint_over(self, painter: QPainter) -> None:
        frame, placed, area = self.frame(), self.placed_rows(), self.area()
        top = min((box.top() for row, box in placed if row.height is None), default=area.bottom())
        lanes = QRectF(QPointF(area.left(), top), area.bottomRight())
        self._paint_ticks(painter, lanes, frame)
        self._shades.shade(painter, lanes, frame)
        for row, box in placed:
            if self.is_exposed(self._across(box)):
                row.paint(painter, box, frame)
        if self.draft:
            self.outline(painter, min(self.draft), max(self.draft), tint=0.15)
        if frame.cursor is not None:
            self._paint_cursor(painter, frame, frame.cursor)

    def _paint_ticks(self, painter: QPainter, lanes: QRectF, frame: Frame) -> None:
        grid, line = QColor(self.theme.grid), painter.fontMetrics().height()
        for position, label in time_ticks(frame.start, frame.end, frame.width / _TICK_SPACING):
            x = round(frame.x(position))
            painter.fillRect(QRectF(x, lanes.top(), 1 / frame.ratio, lanes.height() + 4), grid)
            if x + width_of(painter, label) / 2 < self.width():
                place = QRectF(x - _TICK_SPACING, lanes.bottom() + 4, 2 * _TICK_SPACING, line)
                write(painter, place, label, self.theme.muted, CENTRE)

    def outline(self, painter: QPainter, start: float, end: float, tint: float = 0) -> None:
        frame, area = self.frame(), self.area()
        if end < frame.start or start > frame.end:
            return
        left, right = max(frame.x(start), area.left()), min(frame.x(end), area.right())
        painter.setPen(Ink("", self.theme.accent).pen(2))
        painter.setBrush(faded(self.theme.accent, tint))
        painter.drawRect(QRectF(round(left), area.top(), round(right - left), area.height()))

    def _paint_cursor(self, painter: QPainter, frame: Frame, position: float) -> None:
        area, x = self.area(), frame.x(position)
        painter.setPen(Ink("", self.theme.muted, "dashed").pen())
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        text = format_position(position, with_seconds=frame.end - frame.start < 12 * HOUR)
        width = width_of(painter, text) + 12
        left = min(max(x - width / 2, 0), self.width() - width)
        label = QRectF(left, area.bottom() + 2, width, painter.fontMetrics().height() + 3)
        painter.fillRect(label, QColor(self.theme.muted))
        write(painter, label, text, text_colour_on(self.theme.muted), CENTRE)

    def gesture_for(self, event: QMouseEvent) -> Gesture:
        x = event.position().x()
        zooming = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        return Sweep(self, x) if zooming else _Pan(self, x)

    # The mouse is handled here, as pyqtgraph's scene drops moves that come close together.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.rows and event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._gesture = event.position(), self.gesture_for(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is not None and abs(point.x() - self._pressed.x()) >= 3:
            self._pressed = None
        if self._gesture and self._pressed is None:
            self._gesture.move(point.x())
        self._pointer_x = point.x() if self.area().contains(point) else None
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        gesture, unmoved = self._gesture, self._pressed is not None
        self.drop_gesture()
        if gesture and unmoved:
            self.clicked.emit(event.position())
        elif gesture:
            gesture.finish(event.position().x())

    def drop_gesture(self) -> None:
        self._gesture = self._pressed = self.draft = None
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer_x = None
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self._shift(-turn.x() / 1200)
        else:
            self.zoom(0.8 ** (turn.y() / 120), self.frame().position(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEYS:
            shift, factor = _KEYS[key]
            self._shift(shift)
            self.zoom(factor, sum(self.span) / 2)
        elif key == Qt.Key.Key_Home:
            self.set_span(*self.limits)
        elif key == Qt.Key.Key_Escape and self._gesture:
            self.drop_gesture()
        else:
            event.ignore()

    def _shift(self, screens: float) -> None:
        start, end = self.span
        self.set_span(start + (end - start) * screens, end + (end - start) * screens)


class _Pan(Gesture):
    def __init__(self, chart: TimeChart, x: float) -> None:
        self._chart, self._frame, self._x = chart, chart.frame(), x

    def move(self, x: float) -> None:
        shift = (self._x - x) * self._frame.grain
        self._chart.set_span(self._frame.start + shift, self._frame.end + shift)


class Sweep(Gesture):
    """Drags out a stretch of time, and zooms to it."""

    def __init__(self, chart: TimeChart, x: float) -> None:
        self.chart, self.frame = chart, chart.frame()
        self.anchor = self.position(x)

    def position(self, x: float) -> float:
        return min(max(self.frame.position(x), self.frame.start), self.frame.end)

    def move(self, x: float) -> None:
        self.chart.draft = (self.anchor, self.position(x))

    def finish(self, x: float) -> None:
        self.swept(*sorted((self.anchor, self.position(x))))

    def swept(self, start: float, end: float) -> None:
        self.chart.set_span(start, end)
