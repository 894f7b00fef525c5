"""This run-up laid over earlier failures of its mode."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from pumpdiag.domain.records.alarms import Driver
from pumpdiag.gui.alarms.run_ups import RunUp
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import Ink, write
from pumpdiag.gui.plots.time_axis import DAY, HOUR
from pumpdiag.presentation.formats import format_date
from pumpdiag.presentation.shades import blend


class RunUpChart(Chart):
    def __init__(self) -> None:
        self._ends: list[tuple[QPointF, str]] = []
        super().__init__()

    def show_run_ups(
        self, this: RunUp, earlier: Sequence[RunUp], driver: Driver, unit: str, colour: str
    ) -> None:
        every = [*earlier, this]
        x = np.concatenate([run_up.after_alarm for run_up in every])
        size, size_name = (DAY, "Days") if np.ptp(x) > 3 * DAY else (HOUR, "Hours")
        what = "Standard deviation" if driver.aspect == "unsteadiness" else "Above expected"
        self.begin(f"{size_name} from the alarm", f"{what} ({unit})" if unit else what)
        y = np.concatenate([[0], *(run_up.values for run_up in every)])
        low, high = np.nanmin(y), np.nanmax(y)
        spare = (high - low) * 0.1 or 1
        raised = Ink("Alarm raised", self.theme.muted, "dashed")
        self.add_line([0, 0], [low - spare, high + spare], raised)
        grey = Ink("Earlier run-up", blend(self.theme.surface, self.theme.muted, 0.6), "line")
        failed = Ink("Failure", self.theme.danger, "dot")
        self._ends = []
        for run_up in earlier:
            self.add_line(run_up.after_alarm / size, run_up.values, grey, width=1.3)
            last = np.flatnonzero(np.isfinite(run_up.values))[-1]
            end = QPointF(run_up.after_alarm[last] / size, run_up.values[last])
            self.add_dots([end.x()], [end.y()], failed)
            sister = f"{run_up.pump}, " if run_up.pump != this.pump else ""
            self._ends.append((end, sister + format_date(run_up.end)))
        own = Ink("This alarm", colour, "line")
        self.add_line(this.after_alarm / size, this.values, own, width=3)
        self.set_legend([own, *([grey, failed] if earlier else []), raised])
        first, last = min(x.min(), 0) / size, max(x.max(), 0) / size
        room = (last - first) * (0.2 if earlier else 0.03) or 1
        self.fit((first, last + room), (low - spare, high + spare))

    def paint_over(self, painter: QPainter) -> None:
        taken: list[QRectF] = []
        for end, text in self._ends:
            at = self.box.mapViewToScene(end)
            width = min(
                painter.fontMetrics().horizontalAdvance(text) + 2, self.width() - at.x() - 8
            )
            label = QRectF(at.x() + 6, at.y() - 7, width, 14)
            if not any(label.intersects(other) for other in taken):
                taken.append(label)
                write(painter, label, text, self.theme.text, ground=self.theme.surface)
