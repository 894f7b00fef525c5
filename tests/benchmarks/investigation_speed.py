"""Each investigation view on the large plant, beside the same plot from stock pandas and pyqtgraph.

    python -m tests.benchmarks.investigation_speed FOLDER

The two take turns, and are timed from the click until the view is painted, in CPU time and by the
clock. Both read their tags from Parquet each time. The plant and its project are kept in FOLDER.
"""

import argparse
import gc
import os
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.runner import JobRunner
from pumpdiag.gui.trends.view import TrendsView
from pumpdiag.gui.workspace import Workspace
from tests.benchmarks.panning import frame_ms
from tests.benchmarks.speed.inputs import Inputs

PUMP, SIZE = "P-1", (1180, 600)
SHOWN, LAID_OVER = ("VT-101", "TT-201", "ZT-301"), "VT-102"
DAYS = timedelta(days=3)


class Stock:
    """Each method does what a script would, and returns its widget."""

    def __init__(self, path, failures):
        self.path, self.failures = path, failures

    def overlay(self):
        table = pd.read_parquet(self.path, columns=[LAID_OVER])
        self.plots[0].plot(_seconds(table), table[LAID_OVER].to_numpy(), pen="y")
        return self.trends

    def pan_overlaid(self):
        _pan(partial(self.plots[0].setXRange, padding=0), *self.plots[0].viewRange()[0])
        return self.trends

    def go_to_a_date(self):
        middle = self.failures[0].start.timestamp()
        self.plots[0].setXRange(middle - 7 * 86400, middle + 7 * 86400, padding=0)
        return self.trends

    def calculated_tag(self):
        table = pd.read_parquet(self.path, columns=SHOWN[:2])
        plot = self.trends.addPlot(len(self.plots), 0)
        _thin(plot).plot(_seconds(table), (table[SHOWN[0]] - table[SHOWN[1]]).to_numpy())
        return self.trends

    def xy_plot(self):
        table = pd.read_parquet(self.path, columns=[*SHOWN[:2], "ST-401"]).dropna()
        table = table[table["ST-401"] > table["ST-401"].median() / 2]
        widget, colours = pg.PlotWidget(), pg.colormap.get("viridis").getLookupTable(nPts=16)
        # An item for each colour is far quicker than a brush for each point.
        for rows, colour in zip(np.array_split(np.arange(len(table)), 16), colours, strict=True):
            x, y = (table[tag].to_numpy()[rows] for tag in SHOWN[:2])
            widget.addItem(pg.ScatterPlotItem(x, y, pen=None, brush=tuple(colour), size=3))
        return widget

    def what_changed(self):
        """It allows for no operating conditions, which only makes it quicker."""
        table, end = pd.read_parquet(self.path), self.failures[-1].start
        period, reference = table[end - DAYS : end], table[end - 20 * DAYS : end - 19 * DAYS]
        moved = ((period.median() - reference.median()) / table.std()).abs().nlargest(3)
        widget = pg.GraphicsLayoutWidget()
        for place, tag in enumerate(moved.index):
            plot = widget.addPlot(place, 0)
            for part, pen in ((period, "w"), (reference, "y")):
                plot.plot(_seconds(part) - _seconds(part)[0], part[tag].to_numpy(), pen=pen)
        return widget

    def repairs(self):
        table = pd.read_parquet(self.path)
        healthy, spread = table.median(), table.std()
        for failure in self.failures:
            end = failure.end or failure.start
            parts = table[failure.start - DAYS : failure.start], table[end : end + DAYS]
            moved = [((part.median() - healthy) / spread).abs() for part in parts]
        widget, around = pg.GraphicsLayoutWidget(), table[end - 4 * DAYS : end + 3 * DAYS]
        for place, tag in enumerate(moved[0].nlargest(3).index):
            _thin(widget.addPlot(place, 0)).plot(_seconds(around), around[tag].to_numpy())
        return widget

    def open_trends(self):
        table, self.trends = pd.read_parquet(self.path, columns=SHOWN), pg.GraphicsLayoutWidget()
        self.plots = [_thin(self.trends.addPlot(place, 0)) for place in range(len(SHOWN))]
        for plot, tag in zip(self.plots, SHOWN, strict=True):
            plot.plot(_seconds(table), table[tag].to_numpy())
            plot.setXLink(self.plots[0] if plot is not self.plots[0] else None)
        return self.trends


def _seconds(table):
    return table.index.to_numpy("datetime64[s]").astype(float)


def _pan(set_span, first, last):
    for start in np.linspace(first, (first + last) / 2, 10):
        frame_ms(set_span, (start, start + (last - first) / 2))


def _thin(plot):
    plot.setDownsampling(auto=True, mode="peak")
    plot.setClipToView(True)
    return plot


def our_actions(failures):
    return {
        "overlay": lambda view: view.tools.overlays.add(PUMP, LAID_OVER, SHOWN[0]),
        "pan_overlaid": lambda view: _pan(view.chart.set_span, *view.chart.span),
        "go_to_a_date": lambda view: view.tools.go_to(failures[0].start),
        "calculated_tag": lambda view: view.choose_tags([*SHOWN, "Difference"]),
        "xy_plot": lambda view: view.tools.show_xy(),
        "what_changed": lambda view: view.tools.explain(failures[-1]),
        "repairs": lambda view: view.tools.show_repairs(),
    }


def shown(widget, workspace):
    widget.resize(*SIZE)
    widget.show()
    while workspace.busy:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(4):
        QApplication.processEvents()
    return widget


def _now():
    return time.process_time(), time.perf_counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, default=9)
    parser.add_argument("--only", nargs="+", metavar="VIEW")
    args = parser.parse_args()
    project, parquet = args.folder / "project", args.folder / "readings.parquet"
    if not parquet.exists():
        plant = Inputs(args.folder, 2718).large()
        api.learn(
            project, pump=PUMP, sensors=plant / "history.csv", failures=plant / "failures.csv"
        )
        readings = api.load_readings(project)
        pd.DataFrame(dict(readings.values), readings.times).to_parquet(parquet)
        api.set_calculated_tag(project, PUMP, "Difference", f"{{{SHOWN[0]}}} - {{{SHOWN[1]}}}")
        api.run_steps(project)
    os.environ["PUMPDIAG_HOME"] = str(args.folder)
    pg.mkQApp()
    jobs, reader = JobRunner(), Reader()
    workspace = Workspace(api.open_project(project), jobs, reader)
    shown(pg.PlotWidget(), workspace).close()
    failures = workspace.results(PUMP).history.failures
    stock = Stock(parquet, failures)
    actions = our_actions(failures)
    for name in args.only or actions:
        taken = []
        for _ in range(args.turns):
            view = TrendsView(workspace, PUMP)
            view.choose_tags(SHOWN)  # Before it opens, so that it has read no other tag.
            shown(view, workspace).tag_panel.evidence.setChecked(False)
            view.chart.set_span(*view.chart.limits)
            widgets = [shown(view, workspace), shown(stock.open_trends(), workspace)]
            if name == "pan_overlaid":
                actions["overlay"](view)
                shown(stock.overlay(), workspace)
            marks = [_now()]
            actions[name](view)
            shown(view, workspace)
            marks.append(_now())
            widgets.append(shown(getattr(stock, name)(), workspace))
            taken.append(np.diff([*marks, _now()], axis=0))
            view.tools.overlays.clear()
            for widget in set(widgets):
                widget.hide()
                widget.deleteLater()
            # Or memory grows with each turn, and both sides time the system's handing it out.
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
        cpu, clock = (
            f"{ours:6.1f} ms, stock {theirs:6.0f} ms, {theirs / ours:4.1f}x"
            for ours, theirs in np.median(taken, axis=0).T * 1000
        )
        print(f"{name:16}CPU {cpu};  clock {clock}", flush=True)
    jobs.close()
    reader.close()


if __name__ == "__main__":
    main()
