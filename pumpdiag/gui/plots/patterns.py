"""Where the patterns lie among the windows, and when each occurred."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering, Review
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.events import failure_span
from pumpdiag.gui.plots.frame import Frame, Row, margin_of
from pumpdiag.gui.plots.ink import CENTRE, RIGHT, Ink, faded, mode_ink, write
from pumpdiag.gui.plots.strips import Strip
from pumpdiag.gui.plots.time_axis import HOUR, all_seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.theme import current_theme
from pumpdiag.presentation.colours import pattern_colour
from pumpdiag.presentation.patterns import describe_pattern
from pumpdiag.presentation.shades import blend

_UNCLUSTERED = "Run the Cluster step to find this pump's patterns."
_NORMAL = "Normal"
_MOST_DOTS = 4000


def pattern_inks(
    clustering: Clustering, review: Review | None, modes: Sequence[str]
) -> dict[int, Ink]:
    """Once reviewed, a pattern has the colour of the mode that it counts as."""
    patterns = range(1, clustering.k + 1)
    if review is None:
        return {pattern: Ink("", pattern_colour(pattern)) for pattern in patterns}
    theme = current_theme()
    assigned = {summary.pattern: summary.assigned for summary in review.patterns}
    normal = Ink(_NORMAL, blend(theme.surface, theme.muted, 0.5))
    return {p: mode_ink(mode, modes) if (mode := assigned.get(p)) else normal for p in patterns}


def pattern_tip(clustering: Clustering, pattern: int, tags: TagTable) -> str:
    return f"Pattern {pattern}: {describe_pattern(clustering, pattern, tags)}"


class PatternScatter(Chart):
    pattern_selected = Signal(int)

    def __init__(self) -> None:
        self._clustering: Clustering | None = None
        self._tags: TagTable = {}
        self._inks: dict[int, Ink] = {}
        self._points: dict[int, np.ndarray] = {}
        self._centres: dict[int, QPointF] = {}
        self._selected: int | None = None
        super().__init__(_UNCLUSTERED)

    def show_patterns(
        self,
        clustering: Clustering,
        tags: TagTable,
        review: Review | None = None,
        modes: Sequence[str] = (),
    ) -> None:
        self._tags = tags
        self._clustering, self._inks = clustering, pattern_inks(clustering, review, modes)
        placed = np.isfinite(clustering.scatter).all(axis=1)
        most, self._points = _MOST_DOTS // clustering.k, {}
        for pattern in self._inks:
            if len(points := clustering.scatter[placed & (clustering.labels == pattern)]):
                # Only common patterns are thinned: the rare ones are the ones that matter.
                self._points[pattern] = points[:: len(points) // max(most, 100) + 1]
        self._centres = {p: QPointF(*np.median(xy, axis=0)) for p, xy in self._points.items()}
        if not self._points:
            self.show_empty("No window of this pump has a pattern.")
            return
        self.empty_text = ""
        self.select(self._selected)

    def select(self, pattern: int | None) -> None:
        self._selected = pattern if pattern in self._points else None
        if self.empty_text:
            return
        self.begin("Direction 1, in which windows differ most", "Direction 2")
        for each, points in sorted(self._points.items(), key=lambda item: item[0] == pattern):
            opacity = 0.75 if self._selected in (None, each) else 0.15
            size = 7 if each == pattern else 5
            self.add_dots(points[:, 0], points[:, 1], self._inks[each], size, opacity)
        self.set_legend(self._inks.values())
        every = np.concatenate(list(self._points.values()))
        spare = np.ptp(every, axis=0) * 0.07 + 1e-6
        x, y = zip(every.min(axis=0) - spare, every.max(axis=0) + spare, strict=True)
        self.fit(x, y)

    def paint_over(self, painter: QPainter) -> None:
        """Each pattern's number, where it covers no other."""
        taken: list[QRectF] = []
        for pattern in sorted(self._centres, key=lambda each: each != self._selected):
            label = QRectF(0, 0, 20, 14)
            label.moveCenter(self.box.mapViewToScene(self._centres[pattern]))
            if not any(label.intersects(other) for other in taken):
                taken.append(label)
                painter.setPen(QColor(self._inks[pattern].colour))
                painter.setBrush(faded(self.theme.surface, 0.85))
                painter.drawRoundedRect(label, 3, 3)
                write(painter, label, str(pattern), self.theme.text, CENTRE)

    def _nearest(self, point: QPointF) -> int | None:
        at, pixel = self.box.mapSceneToView(point), self.box.viewPixelSize()
        distances = {
            pattern: np.hypot(*((points - (at.x(), at.y())) / pixel).T).min()
            for pattern, points in self._points.items()
        }
        nearest = min(distances, key=distances.__getitem__)
        return nearest if distances[nearest] < 15 else None

    def tip_at(self, point: QPointF) -> str:
        if self._clustering and (pattern := self._nearest(point)):
            return pattern_tip(self._clustering, pattern, self._tags)
        return "Each dot is a window. Windows in which the tags behave alike lie close together."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.empty_text and (pattern := self._nearest(event.position())):
            self.select(pattern)
            self.pattern_selected.emit(pattern)


class _Occurrences(Row):
    """A line for each pattern, with a mark at each of its windows."""

    def __init__(self, clustering: Clustering, tags: TagTable, inks: Mapping[int, Ink]) -> None:
        self.clustering, self._tags, self._inks = clustering, tags, inks
        self.selected: int | None = None
        starts = all_seconds(clustering.starts)
        self._length = float(np.diff(starts).min()) if len(starts) > 1 else HOUR
        self.limits = (starts[0], starts[-1] + self._length)
        self._starts = {pattern: starts[clustering.labels == pattern] for pattern in inks}

    def pattern_at(self, point: QPointF, box: QRectF) -> int:
        place = int((box.bottom() - point.y()) / box.height() * len(self._inks))
        return min(max(place + 1, 1), len(self._inks))

    def paint(self, painter: QPainter, box: QRectF, frame: Frame) -> None:
        height, theme = box.height() / len(self._inks), frame.theme
        every = next((n for n in (1, 2, 5, 10, 20) if n * height >= 13), 50)
        for pattern in sorted(self._inks, key=lambda each: each == self.selected):
            middle = box.bottom() - (pattern - 0.5) * height
            chosen = pattern == self.selected
            thick = max(height - 1, 8 if chosen else 2)
            line = QRectF(box.left(), middle - thick / 2, box.width(), thick)
            label = margin_of(QRectF(box.left(), middle - 8, 0, 16))
            if chosen:
                painter.fillRect(line.adjusted(0, -1, 0, 1), QColor(theme.selection))
                write(painter, label, f"Pattern {pattern}", theme.text, RIGHT)
            elif pattern % every == 0 and abs(pattern - (self.selected or -99)) * height >= 13:
                named = self.selected is None and pattern + every > len(self._inks)
                write(painter, label, f"{'Pattern ' * named}{pattern}", theme.muted, RIGHT)
            painter.setOpacity(1 if chosen or self.selected is None else 0.4)
            ink = self._inks[pattern]
            ink = Ink("", theme.text) if chosen and ink.name == _NORMAL else ink
            ink.fill(painter, self._marks(self._starts[pattern], line, frame))
            painter.setOpacity(1)

    def _marks(self, starts: np.ndarray, line: QRectF, frame: Frame) -> list[QRectF]:
        seen = starts[(starts + self._length > frame.start) & (starts < frame.end)]
        width = max(self._length / frame.grain, 2)
        lefts = np.unique(frame.x(seen).round()).tolist()
        return [QRectF(left, line.top(), width, line.height()) & line for left in lefts]

    def tip(self, point: QPointF, box: QRectF, frame: Frame) -> str:
        return pattern_tip(self.clustering, self.pattern_at(point, box), self._tags)

    def inks(self) -> list[Ink]:
        return list(self._inks.values())


class PatternTimeline(TimeChart):
    pattern_selected = Signal(int)

    def __init__(self) -> None:
        self._row: _Occurrences | None = None
        super().__init__(_UNCLUSTERED)
        self.clicked.connect(self._choose)

    def show_patterns(
        self,
        clustering: Clustering,
        tags: TagTable,
        review: Review | None,
        history: History,
        modes: Sequence[str] = (),
    ) -> None:
        if (clustering.labels == NO_PATTERN).all():
            self.show_empty("No window of this pump has a pattern.")
            return
        modes, before = modes or history.modes, self._row
        self._row = _Occurrences(clustering, tags, pattern_inks(clustering, review, modes))
        self._row.selected = before.selected if before else None
        failures = Strip("Failures", [failure_span(f, modes) for f in history.failures])
        self.set_rows([failures, self._row], self._row.limits)
        if before and before.limits != self._row.limits:
            self.set_span(*self.limits)

    def select(self, pattern: int | None) -> None:
        if self._row:
            self._row.selected = pattern
            self.viewport().update()

    def _choose(self, point: QPointF) -> None:
        found = self.row_at(point)
        if found and isinstance(row := found[0], _Occurrences):
            pattern = row.pattern_at(point, found[1])
            self.select(pattern)
            self.pattern_selected.emit(pattern)
