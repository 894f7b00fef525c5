"""What every chart shares: the theme, axis titles, a legend, tooltips and an empty state."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsGridLayout, QGraphicsView, QToolTip

from pumpdiag.gui.plots.ink import CENTRE, Ink, faded
from pumpdiag.gui.plots.legend import Legend
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.gui.widgets.layout import Item, column


class Chart(pg.GraphicsView):
    margins = (4, 8, 12, 2)
    sides: tuple[str, ...] = ("left", "bottom")
    """Those that have an axis."""

    def __init__(self, empty: str = "") -> None:
        self.theme = current_theme()
        self.legend = Legend()
        self.empty_text = ""
        self._exposed: QRegion | None = None
        # pyqtgraph's PlotItem builds a menu of options, which takes longer than drawing the chart.
        self.plot, self._grid = pg.GraphicsWidget(), QGraphicsGridLayout()
        self.box = pg.ViewBox(self.plot, enableMouse=False, enableMenu=False)
        self._grid.setSpacing(0)
        self._grid.addItem(self.box, 0, 1)
        self._grid.setRowStretchFactor(0, 1)
        self._grid.setColumnStretchFactor(1, 1)
        self.plot.setLayout(self._grid)
        self.small_font = QFont(QApplication.font())
        self.small_font.setPointSizeF(max(self.small_font.pointSizeF() * 0.9, 8))
        super().__init__(background=self.theme.surface)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCentralItem(self.plot)
        self.setMinimumSize(200, 120)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.axes = {side: self._new_axis(side) for side in self.sides}
        self.show_empty(empty)

    def _new_axis(self, side: str) -> pg.AxisItem:
        axis = pg.AxisItem(side, self.theme.border, self.theme.muted, parent=self.plot)
        axis.setStyle(tickFont=self.small_font, tickLength=3, maxTickLevel=0, maxTextLevel=0)
        axis.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 2.0)])
        axis.label.setFont(self.small_font)
        # Automatic prefixes would turn kW into "kkW".
        axis.enableAutoSIPrefix(False)
        axis.linkToView(self.box)
        axis.setZValue(0.5)
        self._grid.addItem(axis, *((0, 0) if side == "left" else (1, 1)))
        return axis

    def sizeHint(self) -> QSize:
        return QSize(360, 150)

    def close(self) -> bool:
        # pyqtgraph's own close destroys the viewport in mid-event, which can crash.
        return QGraphicsView.close(self)

    def show_empty(self, text: str) -> None:
        """Show what to do, in place of a plot."""
        self.box.clear()
        self.plot.hide()
        self.empty_text = text
        self.set_legend(())

    def begin(self, x_title: str = "", y_title: str = "") -> None:
        """Start a fresh plot."""
        self.box.clear()
        self.plot.show()
        self.empty_text = ""
        for side, axis in self.axes.items():
            title = y_title if side == "left" else x_title
            axis.setLabel(html.escape(title), color=self.theme.muted)
        line = QFontMetrics(self.small_font).height()
        self.axes["bottom"].setHeight(2 * line + 10 if x_title else line + 6)
        self.setAccessibleName(" against ".join(filter(None, [y_title, x_title])))
        self.set_legend(())

    def set_legend(self, inks: Iterable[Ink]) -> None:
        self.legend = Legend(inks)
        self.make_room()

    def set_ticks(self, side: str, ticks: Iterable[tuple[float, str]], longest: int = 150) -> None:
        metrics = QFontMetrics(self.small_font)
        short = [
            (at, metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, longest))
            for at, text in ticks
        ]
        axis = self.axes[side]
        axis.setTicks([short])
        if side == "left":
            # Left to itself, the axis drops labels that are wider than its last ones.
            widest = max((metrics.horizontalAdvance(text) for _, text in short), default=0)
            axis.setWidth(widest + 12 + (metrics.height() + 4 if axis.labelText else 0))

    def set_categories(self, names: Sequence[str]) -> None:
        """Names along the bottom at 0, 1, 2..., each shortened to its share of the width."""
        share = int(self.box.width() / max(len(names), 1))
        self.set_ticks("bottom", enumerate(names), longest=share - 4)

    def add_line(self, x: Any, y: Any, ink: Ink, width: float = 2) -> None:
        pen = ink.pen(1 if ink.style == "dashed" else width)
        x, y = np.asarray(x, float), np.asarray(y, float)
        self.box.addItem(pg.PlotCurveItem(x, y, pen=pen, antialias=True, connect="finite"))

    def add_dots(self, x: Any, y: Any, ink: Ink, size: int = 7, opacity: float = 1) -> None:
        brush = faded(ink.colour, opacity)
        self.box.addItem(pg.ScatterPlotItem(x, y, pen=None, brush=brush, size=size))

    def add_bars(self, ink: Ink, **extent: Any) -> None:
        """`extent` is as pyqtgraph's BarGraphItem takes it."""
        self.box.addItem(pg.BarGraphItem(brush=ink.brush(), pen=ink.pen(), **extent))

    def add_text(self, x: float, y: float, text: str, anchor: tuple[float, float]) -> None:
        item = pg.TextItem(text, color=self.theme.text, anchor=anchor)
        item.setFont(self.small_font)
        item.setPos(x, y)
        self.box.addItem(item, ignoreBounds=True)

    def fit(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.box.setRange(xRange=tuple(map(float, x)), yRange=tuple(map(float, y)), padding=0)

    def tip_at(self, point: QPointF) -> str:
        """Plain text about what lies at this point of the widget."""
        return ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tip = "" if self.empty_text else self.tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(tip) if tip else "", self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Left to the page, which may scroll."""
        event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph calls this with no event while it is still being built.
        if event is not None:
            self.make_room()

    def make_room(self) -> None:
        metrics = QFontMetrics(self.small_font)
        self._legend_height = self.legend.arrange(metrics, self.width() - 20, self.height() / 4)
        left, top, right, bottom = self.margins
        self._grid.setContentsMargins(left, top, right, bottom + self._legend_height)
        self._grid.activate()
        self.viewport().update()

    def above_legend(self) -> QRect:
        return QRect(0, 0, self.width(), int(self.height() - self._legend_height))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._exposed = event.region()
        super().paintEvent(event)
        self._exposed = None

    def is_exposed(self, part: QRect | QRegion) -> bool:
        """Whether it is among what is being repainted."""
        return self._exposed is None or self._exposed.intersects(part)

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if self.empty_text:
            painter.setPen(QColor(self.theme.muted))
            room = QRectF(self.rect()).adjusted(16, 4, -16, -4)
            painter.drawText(room, CENTRE | Qt.TextFlag.TextWordWrap, self.empty_text)
            return
        painter.setFont(self.small_font)
        if self.is_exposed(QRegion(self.rect()) - QRegion(self.above_legend())):
            self.legend.paint(painter, 10, self.height() - self._legend_height, self.theme.text)
        self.paint_over(painter)

    def paint_over(self, painter: QPainter) -> None:
        """Draw on top of the plot, in the widget's own coordinates."""


def framed(*items: Item) -> QFrame:
    """A card that its charts fill to the border."""
    frame = QFrame()
    frame.setObjectName("card")
    frame.setLayout(column(*items, gap=0, margin=2))
    return frame
