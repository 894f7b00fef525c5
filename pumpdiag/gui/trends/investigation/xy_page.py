"""An X-Y plot of any two tags, over the stretch that Trends shows."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox

from pumpdiag import api
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.time_axis import all_seconds
from pumpdiag.gui.plots.xy_chart import Points, XYChart
from pumpdiag.gui.trends.investigation.tag_picker import TagPicker
from pumpdiag.gui.trends.investigation.tool_page import ToolPage
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import column, row
from pumpdiag.gui.workspace import Workspace

Axis = tuple[PumpResults, str]


class XYPage(ToolPage):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._period: Interval | None = None
        self.chart = XYChart()
        self.y_tag, self.x_tag = TagPicker(workspace, "Up"), TagPicker(workspace, "Across")
        self.running, self.whole = QCheckBox("Running only"), QCheckBox("All dates")
        self.running.setChecked(True)
        self.whole.setToolTip("Otherwise, the stretch that the trends show.")
        tags = ((self.y_tag, 1), PlainLabel("against", "muted", wrap=False), (self.x_tag, 1))
        self.setLayout(
            column(row(self.back, *tags, self.running, self.whole), (framed(self.chart), 1))
        )
        for signal in (
            self.x_tag.picked,
            self.y_tag.picked,
            self.running.clicked,
            self.whole.clicked,
        ):
            signal.connect(self.refresh)

    def plot(self, y: str, x: str, period: Interval | None) -> None:
        self._period = period
        self.whole.setVisible(period is not None)
        self.y_tag.show_tag(self.pump, y)
        self.x_tag.show_tag(self.pump, x)
        self.refresh()

    def refresh(self) -> None:
        x, y = map(self._axis, (self.x_tag, self.y_tag))
        period = None if self.whole.isChecked() else self._period
        self.chart.show_empty("Loading…")
        load = partial(load_points, self.workspace.folder, x, y, period, self.running.isChecked())
        self.read(load, partial(self._show, x, y), self.chart.show_empty)

    def _axis(self, picker: TagPicker) -> Axis:
        picker.show_tag(
            picker.pump if self.workspace.has_loaded(picker.pump) else self.pump, picker.tag
        )
        return self.workspace.results(picker.pump), picker.tag or ""

    def _show(self, x: Axis, y: Axis, points: Points) -> None:
        if len(points.x):
            self.chart.show_points(points, self._title(*x), self._title(*y))
        else:
            advice = " Untick “Running only”, or" if self.running.isChecked() else ""
            advice += " choose other tags or dates." if advice else " Choose other tags or dates."
            self.chart.show_empty(f"These tags have no readings at the same time.{advice}")

    def _title(self, results: PumpResults, name: str) -> str:
        tag, pump = results.tag_table[name], "" if results.name == self.pump else results.name
        return ", ".join(filter(None, [pump, tag.label, tag.unit]))


def load_points(folder: Path, x: Axis, y: Axis, period: Interval | None, running: bool) -> Points:
    def load(results: PumpResults, *tags: str) -> Readings:
        if running:
            return api.load_running(folder, results, tags, period)
        return api.load_readings(folder, results.name, tags, **dict(period or {}))

    one_pump = x[0].name == y[0].name
    across = load(*x, y[1]) if one_pump else load(*x)
    up = across if one_pump else load(*y)
    if x[1] not in across.values or y[1] not in up.values or not len(up.times):
        return Points(*np.empty((3, 0)))
    xs, ys = across.values[x[1]], up.values[y[1]]
    if not one_pump:  # Each reading is paired with the other pump's latest, if that is recent.
        latest = np.searchsorted(up.times, across.times, "right") - 1
        recent = (latest >= 0) & (
            across.times - up.times[latest] < np.timedelta64(up.sampling.step)
        )
        ys = np.where(recent, ys[latest], np.nan)
    known = np.isfinite(xs) & np.isfinite(ys)
    return Points(all_seconds(across.times[known]), xs[known], ys[known])
