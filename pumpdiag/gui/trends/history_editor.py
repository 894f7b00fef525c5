"""The bar under the chart, which turns drags and clicks into undoable changes to the history."""

from typing import Literal

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Failure, Mark
from pumpdiag.domain.results.health import Outage
from pumpdiag.gui.plots.events import failure_span, mark_span
from pumpdiag.gui.plots.strips import Span
from pumpdiag.gui.plots.time_axis import moment
from pumpdiag.gui.trends.editable_chart import EditableChart
from pumpdiag.gui.trends.forms import EntryForm, OutageForm
from pumpdiag.gui.trends.history_edits import Entry, noun_of, replaced, retimed
from pumpdiag.gui.trends.references import Reference
from pumpdiag.gui.watches import ACCEPT, accept_watch
from pumpdiag.gui.widgets.labels import ElidedLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import button, panel, row
from pumpdiag.gui.workspace import Workspace

Tool = Literal["failure", "planned_stop", "excluded", "reference", "note"]
TOOLS: dict[Tool, tuple[str, str]] = {
    "failure": ("Failure", "Drag on the plot from the failure's onset to its recovery."),
    "planned_stop": ("Planned stop", "Drag over a stop that was planned, and so is no failure."),
    "excluded": ("Leave out", "Drag over a span that training should leave out."),
    "reference": ("Healthy", "Drag over running that later running should be compared with."),
    "note": ("Note", "Drag over the span that the note is about."),
}
_IDLE = "Drag to pan, scroll to zoom, Shift+drag to zoom to a span. Click a bar to change it."


class PlotEditor(QStackedWidget):
    tool_changed = Signal(object)
    refused = Signal(str)
    """What is wrong with what was typed; empty once that no longer applies."""

    def __init__(self, chart: EditableChart, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self._chart, self._workspace, self._pump = chart, workspace, pump
        self._tool: Tool | None = None
        self._unsaved = False
        self._hint, self._alarm_text = ElidedLabel(_IDLE, "muted"), ElidedLabel()
        self.entry_form, self.outage_form = EntryForm(), OutageForm(workspace, pump)
        self.alarm_button = button("Open alarm", self._open_alarm, primary=True)
        self.accept_button = button(ACCEPT, self._accept_watch, primary=True)
        self._alarm_form = panel(row((self._alarm_text, 1), self.alarm_button, self.accept_button))
        for page in (self._hint, self.entry_form, self.outage_form, self._alarm_form):
            self.addWidget(page)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.entry_form.saved.connect(self._save)
        self.entry_form.deleted.connect(self._delete)
        self.entry_form.refused.connect(self.refused)
        self.outage_form.refused.connect(self.refused)
        chart.clicked.connect(self._clicked)
        chart.drawn.connect(self._drawn)
        chart.edge_moved.connect(self._edge_moved)
        chart.delete_pressed.connect(self._delete)
        chart.escaped.connect(self.rest)

    def use(self, tool: Tool | None) -> None:
        self._tool, self._chart.drawing = tool, tool is not None
        self._hint.setText(f"{TOOLS[tool][1]} Esc cancels." if tool else _IDLE)
        self.tool_changed.emit(tool)
        if tool:
            self.select(None)
            self._chart.setFocus()

    def rest(self) -> None:
        self.use(None)
        self.select(None)

    def select(self, span: Span | None, unsaved: bool = False) -> None:
        self._unsaved, source = unsaved, span.source if span else None
        self._chart.select(span)
        self.refused.emit("")
        if isinstance(source, Failure | Mark):
            self.entry_form.show_entry(source, self._workspace.summary.modes, unsaved)
            self.setCurrentWidget(self.entry_form)
        elif isinstance(source, Outage):
            self.outage_form.show_outage(source)
            self.setCurrentWidget(self.outage_form)
        elif span and isinstance(source, Alarm):
            self._alarm_text.setText(span.tip.splitlines()[0])
            self._alarm_text.setToolTip(plain_tooltip(span.tip))
            is_watch = source in self._workspace.results(self._pump).watches
            self.alarm_button.setVisible(not is_watch)
            self.accept_button.setVisible(is_watch)
            self.setCurrentWidget(self._alarm_form)
        else:
            self.setCurrentWidget(self._hint)

    def follow_chart(self) -> None:
        """Keep the selection and any typing after a redraw, unless the selected item has gone."""
        if (selected := self._chart.selected) and not self._unsaved:
            if span := self._span_of(selected.source):
                self._chart.select(span)
            else:
                self.select(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.rest()
        else:
            super().keyPressEvent(event)

    def _span_of(self, source: object) -> Span | None:
        return next((span for span in self._chart.spans() if span.source == source), None)

    def _clicked(self, point: QPointF) -> None:
        if self._tool:
            if self._tool in ("failure", "note"):
                self._drawn(*[self._chart.rounded_position(point.x())] * 2)
            return
        # A failure or mark comes before the stop under it, which the next click then reaches.
        spans = sorted(self._chart.spans_at(point), key=lambda s: isinstance(s.source, Outage))
        after = spans.index(self._chart.selected) + 1 if self._chart.selected in spans else 0
        if spans or not self._unsaved:
            self.select(spans[after % len(spans)] if spans else None)

    def _drawn(self, first: float, last: float) -> None:
        tool, start, end = self._tool, moment(first), moment(last)
        assert tool
        self.use(None)
        if tool == "failure":
            self._propose(
                Failure(mode="", start=start, end=end if end > start else None, source="typed")
            )
        elif tool == "note":
            self._propose(Mark(kind=tool, start=start, end=end))
        elif end > start:
            self._change(
                None,
                Reference(start=start, end=end)
                if tool == "reference"
                else Mark(kind=tool, start=start, end=end),
            )

    def _propose(self, entry: Entry) -> None:
        self.select(self._fresh_span(entry), unsaved=True)
        self.entry_form.focus_first_field()

    def _fresh_span(self, entry: Entry) -> Span:
        return failure_span(entry, ()) if isinstance(entry, Failure) else mark_span(entry)

    def _edge_moved(self, start: float, end: float) -> None:
        span = self._chart.selected
        assert span
        # A failure with no logged end keeps none, unless its end is the edge that was dragged.
        open_ended = span.source.end is None and end == span.end
        entry = retimed(span.source, moment(start), None if open_ended else moment(end))
        if self._unsaved:
            self._chart.select(self._fresh_span(entry))
            self.entry_form.show_times(entry)
        else:
            self._change(span.source, entry)

    def _save(self, entry: Entry) -> None:
        if selected := self._chart.selected:
            self._change(None if self._unsaved else selected.source, entry)
            self._chart.setFocus()

    def _delete(self) -> None:
        source = self._chart.selected.source if self._chart.selected else None
        if self._unsaved:
            self.select(None)
        elif isinstance(source, Failure | Mark):
            self._change(source, None)

    def _change(self, old: Entry | None, new: Entry | None) -> None:
        entry = new or old
        assert entry
        verb = "Add" if old is None else "Delete" if new is None else "Change"
        history = replaced(self._workspace.results(self._pump).history, old, new)
        self._workspace.edit_history(self._pump, history, f"{verb} {noun_of(entry)}")
        self.select(self._span_of(new) if new else None)

    def _accept_watch(self) -> None:
        if selected := self._chart.selected:
            accept_watch(self._workspace, self._pump, selected.source)

    def _open_alarm(self) -> None:
        if selected := self._chart.selected:
            self._workspace.alarm_requested.emit(self._pump, selected.source)
