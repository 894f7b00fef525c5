"""The Performance sheet: for each pump with the tags for it, the findings, figures and charts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.performance import Performance
from pumpdiag.presentation import performance as wording
from pumpdiag.presentation.colours import state_colour
from pumpdiag.reports.charts.axes import day_numbers, time_axis, value_axis
from pumpdiag.reports.charts.excel_chart import Line, xy_chart
from pumpdiag.reports.layout.book import Block, Book, Chapter, Charts
from pumpdiag.reports.layout.styles import INK, NAVY, TIME_FORMAT
from pumpdiag.reports.subject import Subject

_MOST_POINTS, _POINTS_A_PERIOD, _CURVE_STRIDE = 120, 40, 7


def performance_blocks(book: Book, subjects: Sequence[Subject]) -> Iterator[Block]:
    for subject in subjects:
        results = subject.results
        if not (performance := results.performance):
            continue
        if len(subjects) > 1:
            yield Chapter(subject.name)
        yield from wording.performance_sentences(performance, results.energy_price)
        times = performance.points.times
        # A day's point is stamped with its midnight, which may lie before the period.
        start = np.datetime64(subject.start, "D" if performance.is_daily else "h")
        rows = slice(int(np.searchsorted(times, start)), None)
        if plot := wording.curve_plot(performance, rows):
            yield Charts([_curve_chart(book, subject.name, plot)], 260)
        figures = wording.trend_figures(performance)[:2] if len(times[rows]) else []
        if trends := [_trend(book, subject.name, performance, rows, each) for each in figures]:
            yield Charts(trends, 180)
        yield wording.standing_table(performance, results.energy_price)
        lacks = wording.lack_sentences(performance, results.energy_price)
        yield " ".join([wording.basis_sentences(performance, results.tag_table), *lacks])


def _curve_chart(book: Book, pump: str, plot: wording.CurvePlot) -> Any:
    def line(name: str, x: Floats, y: Floats, colour: str, width: float, **look: Any) -> Line:
        flows = book.data.add(f"{pump}: {plot.title}", f"{name}, flow", _short(x))
        values = book.data.add(f"{pump}: {plot.title}", name, _short(y))
        return Line(name, flows, values, colour, width, **look)

    flows, values = plot.extent
    x, y = value_axis(plot.x.heading, flows, ticks=8), value_axis(plot.y.heading, values)
    lines = []
    for period in plot.periods:
        rows = period.rows[:: -(-len(period.rows) // _POINTS_A_PERIOD)]
        points = plot.flows[rows], plot.values[rows]
        lines.append(line(period.name, *points, period.colour, 0, marker="circle", size=4))
    if plot.curve:
        curve_flows, curve_values = (each[::_CURVE_STRIDE] for each in plot.curve)
        lines.append(line(plot.curve_name, curve_flows, curve_values, INK, 1.25))
    if plot.region:
        edges = np.repeat(plot.region, 3)[:5], np.array([y.low, y.high, np.nan, y.low, y.high])
        lines.append(line("Preferred region", *edges, state_colour("Healthy"), 1, dash="dash"))
    return xy_chart(plot.title, x, y, lines)


def _trend(
    book: Book, pump: str, performance: Performance, rows: slice, figure: wording.Figure
) -> Any:
    days, values = day_numbers(performance.points.times[rows]), performance.points[figure.key][rows]
    whole, known = days[[0, -1]].tolist(), ~np.isnan(values)
    days, values = days[known], values[known]
    # Counted from the end, so that the latest day is always among them.
    shown = slice(None, None, -(len(days) // _MOST_POINTS + 1))
    chart = f"{pump}: {figure.name}"
    x = book.data.add(chart, "Time", days[shown][::-1].tolist(), TIME_FORMAT)
    y = book.data.add(chart, figure.heading, _short(values[shown][::-1]))
    line = Line(figure.name, x, y, NAVY, 0, marker="circle", size=3)
    axes = time_axis(whole[0], whole[1], 3), value_axis(figure.unit, values)
    return xy_chart(figure.name, *axes, [line], legend=None)


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]
