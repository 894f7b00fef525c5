"""The charts of reliability figures and of the model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, cycle, starmap
from typing import Any

import numpy as np

from pumpdiag.domain.learning.evaluation import Evaluation
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.reliability import Reliability, WeibullFit
from pumpdiag.presentation.colours import mode_colour, state_colour
from pumpdiag.presentation.outages import OUTAGE_KINDS
from pumpdiag.presentation.table import Table
from pumpdiag.reports.charts.axes import Axis, day_numbers, time_axis, value_axis
from pumpdiag.reports.charts.excel_chart import (
    MOST_MODES,
    Line,
    add_second_axis,
    bar_chart,
    xy_chart,
)
from pumpdiag.reports.layout.book import Book, Charts
from pumpdiag.reports.layout.chart_data import Range
from pumpdiag.reports.layout.styles import INK, MUTED, NAVY, TIME_FORMAT
from pumpdiag.reports.layout.tables import unit_for

_DASHES = ("solid", "dash", "sysDot", "dashDot", "lgDash")
_ROC_POINTS, _MOST_BARS, _MOST_RANKED = 60, 25, 15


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
    return _tall_enough(bar_chart(title, "Onset", y, labels, values, colours, lying=True), values)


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
    title, counts = "Pareto of modes", [f.failures for f in reliability.by_mode.values()]
    labels = book.data.add(title, "Mode", reliability.by_mode)
    colours = [mode_colour(mode, book.modes) for mode in reliability.by_mode]
    values = book.data.add(title, "Failures", counts)
    total = max(sum(counts), 1)
    y = Axis("Failures (bars)", 0, total, math.ceil(total / 6), "0")
    chart = bar_chart(title, "Mode", y, labels, values, colours, lying=False)
    shares = book.data.add(title, "Cumulative", (n / total for n in accumulate(counts)), "0%")
    line = Line("Cumulative share", labels, shares, INK, marker="circle")
    add_second_axis(chart, Axis("Cumulative share (line)", 0, 1, 0.25, "0%"), line)
    return chart


def downtime_chart(book: Book, reliability: Reliability) -> Any:
    title = "Downtime by mode"
    ranked = sorted(reliability.by_mode.items(), key=lambda item: item[1].downtime, reverse=True)
    unit, size = unit_for([figures.downtime for _, figures in ranked])
    lengths = [round(figures.downtime / size, 3) for _, figures in ranked]
    y = value_axis(f"Downtime ({unit})", [0, *lengths])
    labels = book.data.add(title, "Mode", (mode for mode, _ in ranked))
    colours = [mode_colour(mode, book.modes) for mode, _ in ranked]
    values = book.data.add(title, y.title, lengths)
    return bar_chart(title, "Mode", y, labels, values, colours, lying=False)


def weibull_chart(book: Book, fit: WeibullFit) -> Any:
    title = "Weibull probability plot: points near the line mean a good fit"
    lives, heights = fit.lives_days, np.log(-np.log1p(-fit.probabilities))
    ends = np.array([lives.min(), lives.max()])
    fitted = fit.shape * np.log(ends / fit.scale_days)
    # Excel labels only the powers of the base, and lives seldom span a power of ten.
    low, high = 2 ** np.floor(np.log2(ends[0])), 2 ** np.floor(np.log2(ends[1]) + 1)
    x = Axis("Running time to failure (days)", low, high, step=2, log_base=2)
    y = value_axis("ln(−ln(share surviving))", [*heights, *fitted])
    lines = [
        _line(book, title, "Failures", lives, heights, colour=NAVY, width=0, marker="circle"),
        _line(book, title, "Fit", ends, fitted, colour=MUTED, dash="dash"),
    ]
    return xy_chart(title, x, y, lines)


def silhouette_chart(book: Book, clustering: Clustering) -> Any:
    title, k = "Silhouette: how well apart the patterns are", clustering.k
    ks, scores = zip(*sorted(clustering.silhouettes.items()), strict=True)
    lines = [_line(book, title, "Tried", ks, scores, colour=NAVY, marker="circle")]
    if k in clustering.silhouettes:
        look = {"colour": state_colour("Alarm"), "width": 0, "marker": "square"}
        lines.append(_line(book, title, f"Chosen: {k}", [k], [clustering.silhouettes[k]], **look))
    x = Axis("Number of patterns, k", ks[0] - 1, ks[-1] + 1, (ks[-1] - ks[0]) // 20 + 1, "0")
    return xy_chart(title, x, value_axis("Mean silhouette", [0, *scores]), lines)


def roc_chart(book: Book, evaluation: Evaluation) -> Any:
    title, lines = "ROC curves: nearer the top left is better", []
    curves = evaluation.curves[: MOST_MODES + 1]
    if len(curves) < len(evaluation.curves):
        title = f"ROC curves of the first {len(curves)} of {len(evaluation.curves)} states"
    for curve, dash in zip(curves, cycle(_DASHES), strict=False):
        x, y = curve.false_positive_rate, curve.true_positive_rate
        if len(x) > _ROC_POINTS:  # Points evenly along the curve keep its knee.
            along = np.searchsorted(x + y, np.linspace(0, 2, _ROC_POINTS)).clip(max=len(x) - 1)
            x, y = x[np.unique(along)], y[np.unique(along)]
        name, colour = f"{curve.state} (AUC {curve.auc:.2f})", mode_colour(curve.state, book.modes)
        lines.append(_line(book, title, name, x, y, colour=colour, width=1.75, dash=dash))
    lines.append(_line(book, title, "Chance", [0, 1], [0, 1], colour=MUTED, width=0.5))
    x_axis = Axis("False positive rate (share of other windows)", 0, 1, 0.2, "0%")
    return xy_chart(title, x_axis, Axis("True positive rate", 0, 1, 0.2, "0%"), lines)


def context_chart(book: Book, sweep: Table) -> Any:
    contexts, *accuracies = zip(*sweep.rows, strict=True)
    lines = [
        _line(book, sweep.title, column.name, contexts, shares, colour=colour, dash=dash)
        for column, shares, colour, dash in zip(
            sweep.columns[1:], accuracies, (MUTED, NAVY), ("dash", "solid"), strict=True
        )
    ]
    y = replace(
        value_axis("Accuracy", np.array(accuracies, float), headroom=0), number_format="0.00%"
    )
    return xy_chart(sweep.title, Axis(sweep.columns[0].heading, 0), y, lines)


def ranking_chart(book: Book, ranking: Table) -> Charts:
    """From a table of tags and one figure, highest first."""
    rows, measure = ranking.rows[:_MOST_RANKED], ranking.columns[1]
    title = "The tags that tell most"
    labels = book.data.add(title, "Tag", (row[0] for row in rows))
    values = book.data.add(title, measure.heading, (row[1] for row in rows))
    y = value_axis(measure.heading, [0, *(value or 0 for value in values.values)])
    y = replace(y, number_format="0%") if measure.kind == "percent" else y
    return _tall_enough(bar_chart(title, "Tag", y, labels, values, [NAVY], lying=True), values)


def _tall_enough(chart: Any, values: Range) -> Charts:
    return Charts([chart], 110 + 16 * len(values.values))


def _line(book: Book, chart: str, name: str, x: Any, y: Any, **look: Any) -> Line:
    xs = book.data.add(chart, f"{name}, x", (float(f"{value:.5g}") for value in x))
    ys = book.data.add(chart, f"{name}, y", (float(f"{value:.5g}") for value in np.array(y, float)))
    return Line(name, xs, ys, **look)


def _outage_label(pump: str, outage: Outage) -> str:
    what = outage.mode if outage.kind == "logged" else "detected"
    return f"{pump} {outage.start.date()} {'' if what == UNSPECIFIED else what}".strip()
