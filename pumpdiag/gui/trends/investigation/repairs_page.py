"""Did the repair work? Each repair's result, with its tags before and after."""

from functools import partial

from PySide6.QtCore import Signal

from pumpdiag import api
from pumpdiag.domain.results.comparison import RepairCheck
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.frame import Row
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import Lane, Level
from pumpdiag.gui.plots.strips import Span, Strip
from pumpdiag.gui.plots.time_axis import DAY, seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.trends.investigation.tool_page import ToolPage
from pumpdiag.gui.trends.rows import data_limits, tag_lane
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import button, column, row, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.colours import OVERLAY_COLOURS, state_colour
from pumpdiag.presentation.comparisons import repair_sentence, repairs_table, rounded
from pumpdiag.presentation.formats import format_period

_LANES = 3


class RepairsPage(ToolPage):
    changes_requested = Signal(object)

    def __init__(self, workspace: Workspace, pump: str, store: TraceStore) -> None:
        super().__init__(workspace, pump)
        self._store = store
        self.sentence, self._note = PlainLabel(role="heading"), PlainLabel(role="muted")
        self.table, self.chart = TableView(filterable=False), TimeChart()
        self.changes_button = button(
            "What changed?",
            self._ask_for_changes,
            tip="Every tag, after the repair against before.",
        )
        body = split((framed(self.chart), 5), (self.table, 3), vertical=True)
        bar = row(self.back, (self.sentence, 1), self.changes_button)
        self.setLayout(column(bar, (body, 1), self._note, gap=6))
        self.table.row_selected.connect(self._show_selected)
        self.table.row_activated.connect(self._ask_for_changes)
        store.loaded.connect(self._draw)

    def refresh(self) -> None:
        self.sentence.setText("Comparing…")
        self.changes_button.setEnabled(False)
        ask = partial(api.repair_checks, self.workspace.folder, self.results)
        self.read(ask, self._show, self.sentence.setText)

    def _show(self, checks: tuple[RepairCheck, ...]) -> None:
        self.table.set_table(table := repairs_table(checks, self.results.tag_table))
        self._note.setText(table.note if checks else "")
        if not checks:
            self.sentence.setText("Did the repair work?")
            self.chart.show_empty("Import a failure log, or add a failure on the trends.")
        elif self.table.selected_key is None:
            self.table.select_key(next((check for check in checks if check.stands), checks[-1]))
        else:
            self._show_selected()

    def _show_selected(self) -> None:
        check: RepairCheck = self.table.selected_key
        self.sentence.setText(repair_sentence(check, self.results.tag_table))
        self.changes_button.setEnabled(True)
        self.chart.show_empty("There is nothing to compare.")
        self._draw()

    def _draw(self) -> None:
        check: RepairCheck | None = self.table.selected_key
        if not (self.isVisible() and check and check.before and check.after):
            return
        results, theme, fresh = self.results, self.chart.theme, not self.chart.rows
        changes = [c for c in check.after.changes if c.tag in results.tags][:_LANES]
        traces = self._store.traces([change.tag for change in changes])
        spans = [
            Span(
                seconds(span.start),
                seconds(span.end),
                ink,
                ink.name,
                format_period(span),
                span,
                True,
            )
            for span, ink in (
                (check.before.period, Ink("Before", OVERLAY_COLOURS[0], "pale")),
                (check, Ink("Repair", state_colour("STOPPED"))),
                (check.after.period, Ink("After", OVERLAY_COLOURS[1], "pale")),
            )
        ]
        stack: list[Row] = [Strip("Compared", spans)]
        for change in changes:
            lane: Lane = tag_lane(results, change.tag, traces[change.tag], theme)
            healthy = Ink("Healthy", theme.good, "dashed")
            lane.band, lane.levels = None, (Level(rounded(change.expected, change), healthy),)
            stack.append(lane)
        self.chart.set_rows(stack, data_limits(results))
        if fresh:
            start, end = spans[0].start, spans[-1].end
            around = min(end - start, 14 * DAY)
            self.chart.set_span(start - around, end + around)

    def _ask_for_changes(self) -> None:
        self.changes_requested.emit(self.table.selected_key)
