"""The health study's histograms: each tag's readings, by state."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.health import HealthStudy, Histogram
from pumpdiag.presentation.colours import state_colour
from pumpdiag.reports.charts.axes import value_axis
from pumpdiag.reports.charts.excel_chart import Line, xy_chart
from pumpdiag.reports.layout.book import Block, Book, Charts
from pumpdiag.reports.subject import Subject

_ACROSS, _HEIGHT = 2, 220
_STROKES = {
    "NORMAL": (1.5, "solid"),
    "BROKEN": (0.5, "solid"),
    "RECOVERING": (1.75, "sysDash"),
    "STOPPED": (1, "sysDot"),
}


def histogram_blocks(
    book: Book, subject: Subject, study: HealthStudy, most: int
) -> Iterator[Block]:
    ranked = sorted(study.histograms, key=lambda drawn: -study.ranking.get(drawn.tag, 0))
    text = "Where each tag's readings lie in each state. Lines far apart mark a telling tag."
    if len(ranked) > most:
        text += f" Only the first {most} of {len(ranked)} tags are drawn; the app shows them all."
    yield text
    charts = [_chart(book, subject, histogram) for histogram in ranked[:most]]
    for first in range(0, len(charts), _ACROSS):
        yield Charts(charts[first : first + _ACROSS], _HEIGHT, _ACROSS)


def _chart(book: Book, subject: Subject, histogram: Histogram) -> Any:
    """In shares of each state's samples, as outages are too rare to show as counts."""
    name, edges = f"{subject.name}: {histogram.tag}", histogram.edges
    readings = book.data.add(name, "Reading", np.repeat(edges, 2)[1:-1].tolist())
    lines, highest = [], 0.0
    for state, counts in histogram.counts.items():
        shares = np.repeat(counts / counts.sum(), 2).round(4)
        cells, highest = book.data.add(name, state, shares.tolist()), max(highest, shares.max())
        lines.append(Line(state, readings, cells, state_colour(state), *_STROKES[state]))
    x = value_axis(subject.results.units.get(histogram.tag) or "Value", edges, headroom=0)
    y = replace(value_axis("Share of samples", [0, highest], headroom=0), number_format="0%")
    return xy_chart(label_of(subject.results.tag_table, histogram.tag), x, y, lines, "b")
