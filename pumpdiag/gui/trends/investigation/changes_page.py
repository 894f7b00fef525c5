"""What changed? The tags ranked by how far they moved, with the two periods overlaid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.comparison import Comparison
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import Lane, Level, Overlay, Trace
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.plots.trace_pixels import trace_colour
from pumpdiag.gui.trends.investigation.tool_page import ToolPage
from pumpdiag.gui.trends.traces import trace_of
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, column, row, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.time_field import TimeField
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.colours import OVERLAY_COLOURS
from pumpdiag.presentation.comparisons import changes_sentence, changes_table, rounded
from pumpdiag.presentation.formats import format_period
from pumpdiag.presentation.table import Table

_LANES = 3


@dataclass(frozen=True)
class _Answer:
    comparison: Comparison
    traces: dict[str, tuple[Trace, Trace]]
    """Of the tags to draw: the period, and the reference moved to the same start."""


class ChangesPage(ToolPage):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.comparison: Comparison | None = None
        self._question: tuple[Any, ...] = ()
        self._about = ""
        self.period = TimeField("Start"), TimeField("End")
        self.reference = TimeField("Reference start"), TimeField("Reference end")
        self.sentence, self._method = PlainLabel(role="heading"), PlainLabel(role="muted")
        self.table, self.chart = TableView(filterable=False), TimeChart()
        to, against, until = (PlainLabel(w, "muted", wrap=False) for w in ("to", "against", "to"))
        self.compare_button = button("Compare", self._compare_typed)
        times = (self.period[0], to, self.period[1], against, self.reference[0], until)
        bar = row(self.back, STRETCH, *times, self.reference[1], self.compare_button, gap=6)
        body = split((framed(self.chart), 4), (self.table, 3), vertical=True)
        self.setLayout(column(bar, self.sentence, (body, 1), self._method, gap=6))
        for field in (*self.period, *self.reference):
            field.returnPressed.connect(self._compare_typed)
        self.table.row_selected.connect(self._draw_from)

    def compare(self, about: str, *question: Any) -> None:
        """`question` is the period or event and the reference, as `api.what_changed` takes them."""
        self._about, self._question = about, question
        if not about:  # So that a period which is refused can be corrected.
            self._show_periods(*question)
        self.refresh()

    def refresh(self) -> None:
        self._clear("Comparing…")
        ask = partial(_compared, self.workspace.folder, self.results, self._question)
        self.read(ask, self._show, self._clear)

    def _clear(self, text: str) -> None:
        self.comparison = None
        self.sentence.setText(text)
        self._method.clear()
        self.chart.show_empty(" ")
        self.table.set_table(Table("", (), (), when_empty=""))

    def _compare_typed(self) -> None:
        try:
            period, reference = _typed(*self.period), _typed(*self.reference)
        except InputError as error:
            self._clear(str(error))
        else:
            self.compare("", period, reference)

    def _show_periods(self, period: Interval | None, reference: Interval | None = None) -> None:
        for (start, end), span in ((self.period, period), (self.reference, reference)):
            start.set_time(span.start if span else None)
            end.set_time(span.end if span else None)

    def _show(self, answer: _Answer) -> None:
        self.comparison = comparison = answer.comparison
        self._show_periods(comparison.period, comparison.reference)
        tags = self.results.tag_table
        self.sentence.setText(f"{self._about} {changes_sentence(comparison, tags)}".strip())
        self.table.set_table(table := changes_table(comparison, tags))
        self._method.setText(table.note)
        self._draw(answer)

    def _draw_from(self, place: int) -> None:
        if self.comparison:
            load = partial(
                _with_traces, self.workspace.folder, self.results, self.comparison, place
            )
            self.read(load, self._draw, self.chart.show_empty)

    def _draw(self, answer: _Answer) -> None:
        period, reference, theme = (
            answer.comparison.period,
            answer.comparison.reference,
            self.chart.theme,
        )
        changes = {change.tag: change for change in answer.comparison.changes}
        earlier = Ink(f"Reference, {format_period(reference)}", OVERLAY_COLOURS[0], "line")
        expected = Ink("Expected", theme.accent, "dashed")
        lanes = []
        for name, (own, other) in answer.traces.items():
            tag, change = self.results.tag_table[name], changes[name]
            levels = (
                () if change.is_condition else (Level(rounded(change.expected, change), expected),)
            )
            overlay = Overlay(Lane(name, other), earlier, (1, 0), named=False)
            lanes.append(Lane(name, own, tag.unit, tag.meaning, levels=levels, overlays=(overlay,)))
        length = max(span.end - span.start for span in (period, reference))
        self.chart.show_empty(" ")
        if lanes:
            self.chart.set_rows(lanes, (seconds(period.start), seconds(period.start + length)))
            own_ink = Ink(f"This period, {format_period(period)}", trace_colour(theme), "line")
            self.chart.set_legend([own_ink, earlier])


def _typed(start: TimeField, end: TimeField) -> Interval | None:
    first, last = start.time(), end.time()
    if first is None and last is None:
        return None
    if first is None or last is None or last <= first:
        raise InputError("A period needs a start, and an end after it.", "Type both.")
    return Interval(start=first, end=last)


def _compared(folder: Path, results: PumpResults, question: Sequence[Any]) -> _Answer:
    return _with_traces(folder, results, api.what_changed(folder, results, *question), 0)


def _with_traces(folder: Path, results: PumpResults, comparison: Comparison, first: int) -> _Answer:
    tags = [change.tag for change in comparison.changes[first : first + _LANES]]
    period, reference = comparison.period, comparison.reference
    both = Interval(start=min(period.start, reference.start), end=max(period.end, reference.end))
    readings = api.load_running(folder, results, tags, both)

    def trace(tag: str, span: Interval) -> Trace:
        rows = slice(*np.searchsorted(readings.times, np.array([span.start, span.end], "M8[ns]")))
        times = readings.times[rows] + np.timedelta64(period.start - span.start)
        return trace_of(times, readings.values[tag][rows], readings.sampling.step)

    held = (tag for tag in tags if tag in readings.values)
    return _Answer(comparison, {tag: (trace(tag, period), trace(tag, reference)) for tag in held})
