"""How soon the Performance page's charts appear, beside the same from stock pandas and pyqtgraph.

    python -m tests.benchmarks.performance_speed

The large plant has no pressures or flow, so this is a simulated station pump of its length: 760
days at one minute. Each starts from the disk and ends painted. They take turns.
"""

import argparse
import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.performance.curve_chart import CurveChart
from pumpdiag.gui.performance.figure_chart import FigureChart
from pumpdiag.presentation.performance import curve_plot
from tests.analysis import hydraulic_pump as pump
from tests.analysis.hydraulic_pump import DISCHARGE, FLOW, SPEED, SUCTION
from tests.benchmarks import station

CURRENT = "Motor current (A)"
TAGS = {
    "suction": SUCTION,
    "discharge": DISCHARGE,
    "flow": FLOW,
    "speed": SPEED,
    "current": CURRENT,
}
SIZE = (600, 340)


def write_inputs(folder, days):
    rng, day = np.random.default_rng(2718), np.arange(days * 1440) / 1440
    events = station.schedule(rng, days)
    running = station.duty(rng, day, ["P-1"], False, {"P-1": events})["P-1"]
    sheet = {"flow": 400, "head": 60, "efficiency": 0.8, "speed": 1480, "power": 100}
    asked = station.process(rng, day, 1440, True)
    true, _ = station.machine(rng, day, 1440, sheet, asked, 15 + 0 * day, running, events)
    tags = {tag: station.measure(rng, day, 1440, key, true[key]) for key, tag in TAGS.items()}
    times = pd.date_range(station.START, periods=len(day), freq="min")
    readings = pd.DataFrame(tags, dtype="float32").round(3).assign(Time=times)
    readings.to_parquet(folder / "readings.parquet")
    ratings = pump.SHEET | {"Voltage (V)": 690, "Power factor": 0.87, "Motor efficiency (%)": 95}
    return pump.project_of(folder, readings[["Time", *tags]], ratings)


def stock_days(folder):
    rows = pd.read_parquet(folder / "readings.parquet").set_index("Time")
    rows = rows[rows[SPEED] > 300]
    ratio, head = rows[SPEED] / 1480, (rows[DISCHARGE] - rows[SUCTION]) / station.BAR_PER_METRE
    power, flow = 3**0.5 * 0.69 * ratio * rows[CURRENT] * 0.87, rows[FLOW] / ratio
    figures = {
        "head_loss": 100 * (1 - head / ratio**2 / pump.head_at(flow / 400)),
        "bep_share": flow / 4,
        "head": head,
        "efficiency": 998 * 9.81 * rows[FLOW] * head / 3.6e4 / power / 0.95,
        "power": power,
        "speed": rows[SPEED],
        "corrected_flow": flow,
        "corrected_head": head / ratio**2,
    }
    return pd.DataFrame(figures).resample("D").mean().dropna()


def stock_curve(days):
    widget, shares = pg.PlotWidget(), np.linspace(0.2, 1.4, 50)
    widget.addItem(pg.LinearRegionItem((280, 480), movable=False))
    widget.plot(400 * shares, pump.head_at(shares))
    for colour, rows in enumerate(np.array_split(np.arange(len(days)), 5)):
        x, y = days[["corrected_flow", "corrected_head"]].to_numpy()[rows].T
        widget.addItem(pg.ScatterPlotItem(x, y, pen=None, brush=pg.intColor(colour), size=5))
    return widget


def stock_trends(days):
    widget, plots = pg.GraphicsLayoutWidget(), []
    seconds = days.index.to_numpy("datetime64[s]").astype(float)
    for number, name in enumerate(days.columns[:6]):
        plots.append(widget.addPlot(number, 0, axisItems={"bottom": pg.DateAxisItem(utcOffset=0)}))
        plots[-1].showAxis("bottom", number == 5)
        plots[-1].plot(seconds, days[name].to_numpy())
        if number:
            plots[-1].setXLink(plots[0])
    return widget


def our_curve(performance):
    chart = CurveChart()
    chart.show_plot(curve_plot(performance))
    return chart


def our_trends(performance):
    chart = FigureChart()
    chart.show_performance(performance)
    return chart


def uncached(project):
    shutil.rmtree(project / "cache")
    return api.load_performance(project)


def appear_ms(draw, load):
    before = time.process_time(), time.perf_counter()
    widget = draw(load())
    widget.resize(*SIZE)
    widget.show()
    for _ in range(4):
        QApplication.processEvents()
    taken = np.subtract((time.process_time(), time.perf_counter()), before)
    widget.hide()
    return 1000 * taken


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=760)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    pg.mkQApp()
    with tempfile.TemporaryDirectory() as name:
        project = write_inputs(folder := Path(name), args.days)
        days, performance = stock_days(folder), api.load_performance(project)
        starts = {
            "as usual": (partial(stock_days, folder), partial(api.load_performance, project)),
            "with no cache": (partial(stock_days, folder), partial(uncached, project)),
            "drawing alone": (lambda: days, lambda: performance),
        }
        charts = {"curve": (stock_curve, our_curve), "trends": (stock_trends, our_trends)}
        for chart, draws in charts.items():
            for start, loads in starts.items():
                rounds = [list(map(appear_ms, draws, loads)) for _ in range(args.rounds)]
                cpu, clock = (
                    f"{ours:6.1f} ms, stock {stock:6.0f} ms, {stock / ours:4.1f}x"
                    for stock, ours in np.median(rounds, axis=0).T
                )
                print(f"{chart:8}{start:15}CPU {cpu};  clock {clock}")


if __name__ == "__main__":
    main()
