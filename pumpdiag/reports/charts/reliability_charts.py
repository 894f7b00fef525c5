"""The charts of failures, their cost and their trend."""

import math
from collections.abc import Sequence
from itertools import accumulate, starmap
from typing import Any

import numpy as np

from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.reliability import Reliability, Trend, WeibullFit
from pumpdiag.presentation.colours import mode_colour, state_colour
from pumpdiag.presentation.outages import OUTAGE_KINDS
from pumpdiag.presentation.reliability import MEASURES, VERDICTS, pump_sizes
from pumpdiag.reports.charts.axes import Axis, day_numbers, time_axis, value_axis
from pumpdiag.reports.charts.excel_chart import Line, add_second_axis, bar_chart, xy_chart
from pumpdiag.reports.charts.result_charts import stored_line, tall_enough
from pumpdiag.reports.layout.book import Book, Charts
from pumpdiag.reports.layout.styles import INK, MUTED, NAVY, TIME_FORMAT
from pumpdiag.reports.layout.tables import unit_for

_MOST_BARS, _MOST_PUMPS, _MOST_MODES, _MOST_POINTS = 25, 10, 8, 200
_MOST_MARKED = 40


def pumps_chart(book: Book, reliability: Reliability) -> Any:
    """The Pareto of pumps, by what they are ranked by."""
    measure, sizes = reliability.ranked_by, pump_sizes(reliability, reliability.ranked_by)
    shown, total = sizes[:_MOST_PUMPS], sum(size for _, size in sizes)
    title = f"{'The worst pumps' if len(sizes) > len(shown) else 'Pumps'} by {measure}"
    labels = book.data.add(title, "Pump", (ranked.pump for ranked, _ in shown))
    values = book.data.add(title, MEASURES[measure], (round(size, 1) for _, size in shown))
    y = _counting_axis(f"{MEASURES[measure]}, bars", shown[0][1])
    colours = [state_colour("Bad actor") if ranked.bad_actor else NAVY for ranked, _ in shown]
    note = " (bad actors in purple)" * any(ranked.bad_actor for ranked, _ in shown)
    chart = bar_chart(title + note, "Pump", y, labels, values, colours, lying=False)
    so_far = accumulate(size / total for _, size in shown)
    line = Line(
        "Cumulative share",
        labels,
        book.data.add(title, "Cumulative", so_far, "0%"),
        MUTED,
        marker="circle",
    )
    add_second_axis(chart, Axis("Cumulative share, line", 0, 1, 0.25, "0%"), line)
    return chart


def trend_chart(book: Book, trend: Trend) -> Any:
    title, count = f"Failures over time: {VERDICTS[trend.verdict].lower()}", len(trend.failure_days)
    shown, days = _thinned(count), np.linspace(0, trend.days, 30)
    lines = [
        stored_line(
            book,
            title,
            "Failures",
            trend.failure_days[shown],
            shown + 1,
            colour=NAVY,
            width=0 if count <= _MOST_MARKED else 2,
            marker="circle" if count <= _MOST_MARKED else "none",
        ),
        stored_line(
            book,
            title,
            "Crow-AMSAA fit",
            days,
            list(map(trend.expected, days)),
            colour=state_colour("Alarm"),
        ),
        stored_line(
            book, title, "Steady rate", [0, trend.days], [0, count], colour=MUTED, dash="dash"
        ),
    ]
    x = value_axis("Days of uptime", [0, trend.days])
    return xy_chart(title, x, _counting_axis("Failures so far", count), lines)


def _counting_axis(title: str, most: float) -> Axis:
    return value_axis(title, [0, most], ticks=min(max(math.floor(most), 1), 5))


def _thinned(count: int) -> Any:
    """The places of no more points than a chart can show."""
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int)


def recovery_chart(book: Book, by_pump: Sequence[tuple[str, Outage]]) -> Charts:
    """A bar for each outage, or a point where there are too many for bars."""
    title, outages = "Recovery durations", [outage for _, outage in by_pump]
    unit, size = unit_for([outage.end - outage.start for outage in outages])
    lengths = [round((outage.end - outage.start) / size, 3) for outage in outages]
    y = value_axis(f"Onset to recovery ({unit})", [0, *lengths])
    if len(outages) > _MOST_BARS:
        return Charts([_recovery_points(book, title, y, outages, lengths)])
    values = book.data.add(title, y.title, lengths)
    labels = book.data.add(title, "Onset", starmap(_outage_label, by_pump))
    colours = [
        mode_colour(o.mode or UNSPECIFIED, book.modes) if o.kind == "logged" else state_colour("")
        for o in outages
    ]
    return tall_enough(bar_chart(title, "Onset", y, labels, values, colours, lying=True), values)


def _recovery_points(
    book: Book, title: str, y: Axis, outages: Sequence[Outage], lengths: Sequence[float]
) -> Any:
    days, lines = day_numbers([outage.start for outage in outages]), []
    for kind, colour, marker in (("logged", NAVY, "circle"), ("detected", MUTED, "x")):
        if rows := [row for row, outage in enumerate(outages) if outage.kind == kind]:
            name = OUTAGE_KINDS[kind]
            onsets = book.data.add(title, "Onset", days[rows].tolist(), TIME_FORMAT)
            values = book.data.add(title, name, (lengths[row] for row in rows))
            lines.append(Line(name, onsets, values, colour, width=0, marker=marker))
    return xy_chart(title, time_axis(float(days.min()), float(days.max()), 6), y, lines, "b")


def pareto_chart(book: Book, reliability: Reliability) -> Any:
    title, modes = "Pareto of modes", list(reliability.by_mode)[:_MOST_MODES]
    counts = [reliability.by_mode[mode].failures for mode in modes]
    labels = book.data.add(title, "Mode", modes)
    colours = [mode_colour(mode, book.modes) for mode in modes]
    values = book.data.add(title, "Failures", counts)
    total = max(reliability.overall.failures, 1)
    y = Axis("Failures (bars)", 0, total, math.ceil(total / 6), "0")
    chart = bar_chart(title, "Mode", y, labels, values, colours, lying=False)
    shares = book.data.add(title, "Cumulative", (n / total for n in accumulate(counts)), "0%")
    line = Line("Cumulative share", labels, shares, INK, marker="circle")
    add_second_axis(chart, Axis("Cumulative share (line)", 0, 1, 0.25, "0%"), line)
    return chart


def downtime_chart(book: Book, reliability: Reliability) -> Any:
    title = "Downtime by mode"
    ranked = sorted(reliability.by_mode.items(), key=lambda item: item[1].downtime, reverse=True)
    ranked = ranked[:_MOST_MODES]
    unit, size = unit_for([figures.downtime for _, figures in ranked])
    lengths = [round(figures.downtime / size, 3) for _, figures in ranked]
    y = value_axis(f"Downtime ({unit})", [0, *lengths])
    labels = book.data.add(title, "Mode", (mode for mode, _ in ranked))
    colours = [mode_colour(mode, book.modes) for mode, _ in ranked]
    values = book.data.add(title, y.title, lengths)
    return bar_chart(title, "Mode", y, labels, values, colours, lying=False)


def weibull_chart(book: Book, fit: WeibullFit) -> Any:
    title = "Weibull probability plot: points near the line mean a good fit"
    shown = _thinned(len(fit.lives_days))
    lives, heights = fit.lives_days[shown], np.log(-np.log1p(-fit.probabilities[shown]))
    ends = np.array([lives.min(), lives.max()])
    fitted = fit.shape * np.log(ends / fit.scale_days)
    # Excel labels only the powers of the base, and lives seldom span a power of ten.
    low, high = 2 ** np.floor(np.log2(ends[0])), 2 ** np.floor(np.log2(ends[1]) + 1)
    x = Axis("Uptime from repair to failure (days)", low, high, step=2, log_base=2)
    y = value_axis("ln(−ln(share surviving))", [*heights, *fitted])
    lines = [
        stored_line(book, title, "Failures", lives, heights, colour=NAVY, width=0, marker="circle"),
        stored_line(book, title, "Fit", ends, fitted, colour=MUTED, dash="dash"),
    ]
    return xy_chart(title, x, y, lines)


def _outage_label(pump: str, outage: Outage) -> str:
    what = outage.mode if outage.kind == "logged" else "detected"
    return f"{pump} {outage.start.date()} {'' if what == UNSPECIFIED else what}".strip()
