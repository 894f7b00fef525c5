"""Pan and zoom in the time-series view, beside stock pyqtgraph with peak downsampling.

    python -m tests.benchmarks.panning

Both draw the same simulated traces with their expected bands, through the same views, taking
turns. A frame is a change of range and a full repaint, measured in CPU time.
"""

import argparse
import os
import time
from functools import partial

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from pumpdiag.gui.plots.envelope import Pyramid
from pumpdiag.gui.plots.frame import Steps
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import Band, Lane, Trace
from pumpdiag.gui.plots.time_axis import DAY, all_seconds
from pumpdiag.gui.plots.time_chart import TimeChart

SIZE = (1600, 900)
TRACES = 8
DAYS = 764
WINDOW = DAY // 4
HALF_BAND = 1.5


def simulate(points):
    """More points sample the same days more often."""
    random = np.random.default_rng(0)
    step = np.timedelta64(DAYS * DAY * 10**9 // points, "ns")
    times = np.datetime64("2023-01-01", "ns") + np.arange(points) * step
    starts = all_seconds(times[:1])[0] + np.arange(0, DAYS * DAY, WINDOW)
    window_of = np.arange(points) * len(starts) // points
    tags = []
    for _ in range(TRACES):
        expected = (50 + random.normal(0, 0.2, len(starts)).cumsum()).astype(np.float32)
        tags.append(
            (expected[window_of] + random.standard_normal(points, np.float32) / 2, expected)
        )
    return times, starts, tags


def ours(times, starts, tags):
    pause = 3 * DAYS * DAY / len(times)
    ink = Ink("Expected", "#0b62b8", "band")
    lanes = [
        Lane(
            f"Tag {number}",
            Trace(times, Pyramid(values), pause),
            band=Band(Steps(starts, starts + WINDOW, expected), HALF_BAND, ink),
        )
        for number, (values, expected) in enumerate(tags)
    ]
    chart = TimeChart()
    chart.set_rows(lanes, (starts[0], starts[-1]))
    return chart, chart.set_span


def stock(times, starts, tags, bands=True):
    widget, x, plots = pg.GraphicsLayoutWidget(), all_seconds(times), []
    for number, (values, expected) in enumerate(tags):
        plot = widget.addPlot(number, 0, axisItems={"bottom": pg.DateAxisItem(utcOffset=0)})
        plot.showAxis("bottom", number == len(tags) - 1)
        plot.plot(x, values)
        plot.setDownsampling(auto=True, mode="peak")
        plot.setClipToView(True)
        if bands:
            edges = [pg.PlotCurveItem(starts, expected + side) for side in (-HALF_BAND, HALF_BAND)]
            plot.addItem(pg.FillBetweenItem(*edges, brush=(11, 98, 184, 90)))
        if plots:
            plot.setXLink(plots[0])
        plots.append(plot)
    return widget, partial(plots[0].setXRange, padding=0)


def views(first, last, count):
    """A pan across half of the data, then a zoom from all of it down to a day."""
    whole = last - first
    lefts = np.linspace(first, first + whole / 2, count)
    lengths = np.geomspace(whole, DAY, count)
    return {
        "pan": [(left, left + whole / 2) for left in lefts],
        "zoom": [(first + (whole - size) / 2, first + (whole + size) / 2) for size in lengths],
    }


def frame_ms(set_span, span):
    before = time.process_time()
    set_span(*span)
    # A scene asks for its repaint a turn of the event loop later. Unless the queue is drained,
    # one plot's drawing is charged to the next.
    for _ in range(4):
        QApplication.processEvents()
    return (time.process_time() - before) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, default=1_100_000, help="in each trace")
    parser.add_argument("--frames", type=int, default=30, help="of panning, and of zooming")
    options = parser.parse_args()
    app = pg.mkQApp()
    usual = simulate(options.points)
    plots = {
        "stock pyqtgraph": stock(*usual),
        "stock, without bands": stock(*usual, bands=False),
        "pumpdiag": ours(*usual),
        "pumpdiag, 10x the points": ours(*simulate(options.points * 10)),
    }
    for widget, _ in plots.values():
        widget.resize(*SIZE)
        widget.show()
    for _ in range(3):
        app.processEvents()
    print(f"{TRACES} simulated traces of {options.points:,} points, {SIZE[0]}x{SIZE[1]}")
    for motion, spans in views(usual[1][0], usual[1][-1], options.frames).items():
        taken = np.array([[frame_ms(move, span) for _, move in plots.values()] for span in spans])
        means = taken.mean(axis=0)
        for name, mean, worst in zip(plots, means, taken.max(axis=0), strict=True):
            figures = f"{mean:6.1f} ms a frame, worst {worst:6.1f}, {means[0] / mean:4.1f}x stock"
            print(f"{motion:5}{name:26}{figures}")
    for widget, _ in plots.values():
        widget.close()


if __name__ == "__main__":
    main()
