"""The charts of the model."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from pumpdiag.domain.learning.evaluation import Evaluation
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.presentation.colours import mode_colour, state_colour
from pumpdiag.presentation.table import Table
from pumpdiag.reports.charts.axes import Axis, value_axis
from pumpdiag.reports.charts.excel_chart import (
    MOST_MODES,
    Line,
    bar_chart,
    xy_chart,
)
from pumpdiag.reports.layout.book import Book, Charts
from pumpdiag.reports.layout.chart_data import Range
from pumpdiag.reports.layout.styles import MUTED, NAVY

_DASHES = ("solid", "dash", "sysDot", "dashDot", "lgDash")
_ROC_POINTS, _MOST_RANKED = 60, 15


def silhouette_chart(book: Book, clustering: Clustering) -> Any:
    title, k = "Silhouette: how well apart the patterns are", clustering.k
    ks, scores = zip(*sorted(clustering.silhouettes.items()), strict=True)
    lines = [stored_line(book, title, "Tried", ks, scores, colour=NAVY, marker="circle")]
    if k in clustering.silhouettes:
        look = {"colour": state_colour("Alarm"), "width": 0, "marker": "square"}
        lines.append(
            stored_line(book, title, f"Chosen: {k}", [k], [clustering.silhouettes[k]], **look)
        )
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
        lines.append(stored_line(book, title, name, x, y, colour=colour, width=1.75, dash=dash))
    lines.append(stored_line(book, title, "Chance", [0, 1], [0, 1], colour=MUTED, width=0.5))
    x_axis = Axis("False positive rate (share of other windows)", 0, 1, 0.2, "0%")
    return xy_chart(title, x_axis, Axis("True positive rate", 0, 1, 0.2, "0%"), lines)


def context_chart(book: Book, sweep: Table) -> Any:
    contexts, *accuracies = zip(*sweep.rows, strict=True)
    lines = [
        stored_line(book, sweep.title, column.name, contexts, shares, colour=colour, dash=dash)
        for column, shares, colour, dash in zip(
            sweep.columns[1:], accuracies, (MUTED, NAVY), ("dash", "solid"), strict=True
        )
    ]
    y = replace(
        value_axis("Accuracy", np.array(accuracies, float), headroom=0), number_format="0.00%"
    )
    return xy_chart(sweep.title, value_axis(sweep.columns[0].heading, [0, *contexts]), y, lines)


def ranking_chart(book: Book, ranking: Table) -> Charts:
    """From a table of tags and one figure, highest first."""
    rows, measure = ranking.rows[:_MOST_RANKED], ranking.columns[1]
    title = "The tags that tell most"
    labels = book.data.add(title, "Tag", (row[0] for row in rows))
    values = book.data.add(title, measure.heading, (row[1] for row in rows))
    y = value_axis(measure.heading, [0, *(value or 0 for value in values.values)])
    y = replace(y, number_format="0%") if measure.kind == "percent" else y
    return tall_enough(bar_chart(title, "Tag", y, labels, values, [NAVY], lying=True), values)


def tall_enough(chart: Any, values: Range) -> Charts:
    return Charts([chart], 110 + 16 * len(values.values))


def stored_line(book: Book, chart: str, name: str, x: Any, y: Any, **look: Any) -> Line:
    xs = book.data.add(chart, f"{name}, x", (float(f"{value:.5g}") for value in x))
    ys = book.data.add(chart, f"{name}, y", (float(f"{value:.5g}") for value in np.array(y, float)))
    return Line(name, xs, ys, **look)
