"""A pump's operating points on its curve, coloured by date."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import Ink, faded
from pumpdiag.gui.plots.scale import Scale
from pumpdiag.presentation.formats import format_date, format_number
from pumpdiag.presentation.performance import CurvePlot

_DOT, _LATEST_DOT, _REACH = 4.5, 7, 10
"""In pixels."""


class CurveChart(Chart):
    def __init__(self) -> None:
        self.shown: CurvePlot | None = None
        super().__init__()

    def show_plot(self, plot: CurvePlot | None) -> None:
        self.shown = plot
        if plot is None:
            self.show_empty("Operating points need flow, with head or power, from a running pump.")
            return
        self.begin(plot.x.heading, plot.y.heading)
        flows, values = plot.extent
        x, y = Scale.around(flows), Scale.around(values)
        assert x and y
        self.fit((x.low, x.high), (y.low, y.high))
        self.set_ticks("bottom", x.ticks(200))
        self.set_ticks("left", y.ticks(200))
        self._curve = Ink(plot.curve_name, self.theme.text, "line")
        self._region = Ink("Preferred region", self.theme.good, "pale")
        guides = [self._curve] * bool(plot.curve) + [self._region] * bool(plot.region)
        self.set_legend([*guides, *(Ink(p.name, p.colour, "dot") for p in plot.periods)])

    def paint_over(self, painter: QPainter) -> None:
        if not (plot := self.shown):
            return
        area = self.box.geometry()
        painter.save()
        painter.setClipRect(area)
        if plot.region:
            left, right = self._placed(np.array(plot.region), np.zeros(2))[0].tolist()
            band = QRectF(left, area.top(), right - left, area.height())
            painter.fillRect(band, faded(self._region.colour, 0.12))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for period in plot.periods:
            size = _LATEST_DOT if period is plot.periods[-1] else _DOT
            painter.setPen(QPen(faded(period.colour, 0.9), size, c=Qt.PenCapStyle.RoundCap))
            x, y = self._placed(plot.flows[period.rows], plot.values[period.rows])
            painter.drawPointsNp(x, y)  # type: ignore[arg-type]
        if plot.curve:
            painter.setPen(self._curve.pen())
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPath(pg.arrayToQPath(*self._placed(*plot.curve), connect="finite"))
        painter.restore()

    def tip_at(self, point: QPointF) -> str:
        if not (plot := self.shown):
            return ""
        x, y = self._placed(plot.flows, plot.values)
        distances = np.hypot(x - point.x(), y - point.y())
        if distances[row := int(np.nanargmin(distances))] > _REACH:
            return ""
        flow = format_number(float(plot.flows[row]), plot.x.unit)
        value = format_number(float(plot.values[row]), plot.y.unit)
        return f"{format_date(plot.times[row].astype('datetime64[D]').item())}: {value} at {flow}"

    def _placed(self, flows: Floats, values: Floats) -> tuple[Floats, Floats]:
        area, ((left, right), (low, high)) = self.box.geometry(), self.box.viewRange()
        x = area.left() + (flows - left) / (right - left) * area.width()
        return x, area.bottom() - (values - low) / (high - low) * area.height()
