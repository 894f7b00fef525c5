"""Health states over time, and each outage with the means to confirm or overrule it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from pumpdiag.domain.results.health import HEALTH_STATES, Outage
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.health.charts import DurationChart
from pumpdiag.gui.health.thresholds import ThresholdForm
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.strips import Ribbon, Shade
from pumpdiag.gui.plots.time_axis import all_seconds, seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends import rows
from pumpdiag.gui.trends.forms import OutageForm
from pumpdiag.gui.trends.navigation import show_around
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.labels import ElidedLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, column, fold_toggle, panel, row, split
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.outages import failure_of, outages_table

_STATES = {
    "NORMAL": "Running normally.",
    "STOPPED": "Stopped, and not for a failure.",
    "RECOVERING": "Down after a failure, or not yet back to normal.",
    "BROKEN": "The onset of a failure.",
}
"""Where several states fall in one pixel, the one listed last is drawn."""


def state_ribbon(results: PumpResults) -> Ribbon:
    assert results.health and results.trace and results.learned
    times, states = results.trace.times, results.health.states
    step = results.learned.prepared.sampling.step.total_seconds()
    gaps = np.array([gap.end for gap in results.health.gaps], "datetime64[ns]")
    changes = np.flatnonzero(states[1:] != states[:-1]) + 1
    firsts = np.unique(np.concatenate([[0], changes, np.searchsorted(times[:-1], gaps)]))
    starts = all_seconds(times[firsts])
    ends = all_seconds(times[np.append(firsts[1:], len(times)) - 1]) + step
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    places = np.array([list(_STATES).index(s) if s in _STATES else -1 for s in HEALTH_STATES])
    shades = [
        Shade(Ink(s, state_colour(s), "pale" if s == "NORMAL" else "solid"), s, f"{s}: {meaning}")
        for s, meaning in _STATES.items()
    ]
    return Ribbon("State", starts, ends, places[states[firsts]], shades)


class OutagesPage(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._store = TraceStore(workspace, pump, self)
        self._selected: Outage | None = None
        self.findings, self.refusal = MessageBar(), MessageBar(closable=True)
        self.chart, self.durations, self.table = TimeChart(), DurationChart(), TableView(False)
        self.stops = QCheckBox("List stops too")
        self.form, self.thresholds = OutageForm(workspace, pump), ThresholdForm(workspace, pump)
        self.thresholds_toggle = fold_toggle("Context and thresholds", self.thresholds)
        self._lay_out()
        self._store.loaded.connect(self._draw_states)
        self.stops.toggled.connect(self._list_outages)
        self.table.row_selected.connect(self._row_selected)
        self.table.row_activated.connect(self._show_in_trends)
        self.durations.outage_clicked.connect(self.table.select_key)
        self.chart.clicked.connect(self._chart_clicked)
        for refusing in (self.form, self.thresholds):
            refusing.refused.connect(lambda text: self.refusal.show_message(text, "warning"))

    def _lay_out(self) -> None:
        self._actions = QStackedWidget()
        hint = "Select an outage to confirm or overrule it. Double-click to see it in the trends."
        self._actions.addWidget(ElidedLabel(hint, "muted"))
        self._actions.addWidget(self.form)
        self._actions.setFixedHeight(self.form.sizeHint().height())
        self.whole_button = button("Show all", lambda: self.chart.set_span(*self.chart.limits))
        charts = split((framed(self.chart), 2), (framed(self.durations), 1))
        options = row(self.thresholds_toggle, STRETCH, self.stops, self.whole_button)
        lower = column(options, self.thresholds, (self.table, 1), gap=4)
        body = split((charts, 1), (panel(lower), 1), vertical=True)
        self.setLayout(column(self.findings, (body, 1), self.refusal, self._actions, gap=6))

    def show_results(self, results: PumpResults) -> None:
        if not (results.health and results.learned):
            return  # The view around it is about to show something else.
        self._store.follow(results)
        self.findings.show_findings(results.health.findings + results.learned.health_model.findings)
        self.durations.show_outages(results.health.outages, self.workspace.summary.modes)
        self.thresholds.show_results(results)
        self._draw_states()
        self._list_outages()

    def _draw_states(self) -> None:
        results = self.results if self.workspace.has_loaded(self.pump) else None
        if results and results.learned and results.health:
            magnitude, model = self._store.magnitude(results), results.learned.health_model
            outages = rows.outage_strip(results, self.workspace.summary.modes)
            lane = rows.magnitude_lane(model, magnitude, self.chart.theme)
            self.chart.set_rows([outages, state_ribbon(results), lane], rows.data_limits(results))

    def _list_outages(self) -> None:
        health, before = self.results.health, self._selected
        assert health
        # Overruling replaces the Outage, so the selected one is found again by its times.
        same = [o for o in health.outages if before and o.overlaps(before.start, before.end)]
        self._selected = before if before in same else next(iter(same), None)
        every = self.stops.isChecked()
        usual = [o for o in health.outages if o.kind != "stop" or o.may_be_a_trip]
        listed = [o for o in health.outages if every or o in usual or o == self._selected]
        table = replace(outages_table(listed[::-1]), when_empty="No failure is logged or detected.")
        self.table.set_table(table, self.workspace.summary.modes)
        self._actions.setCurrentIndex(self._selected is not None)
        if self._selected:
            self.table.select_key(self._selected)
            self.form.show_outage(self._selected)

    def _row_selected(self) -> None:
        outage = self.table.selected_key
        if outage != self._selected:
            show_around(self.chart, seconds(outage.start), seconds(outage.end))
        self._selected = outage
        self.form.show_outage(outage)
        self._actions.setCurrentWidget(self.form)
        self.refusal.clear()

    def _chart_clicked(self, point: QPointF) -> None:
        results = self.results
        for source in (span.source for span in self.chart.spans_at(point)):
            for outage in results.health.outages if results.health else ():
                if source in (outage, failure_of(outage, results.history.failures)):
                    self._selected = outage
                    self._list_outages()
                    return

    def _show_in_trends(self, index: int) -> None:
        outage = self.table.table.keys[index]
        self.workspace.time_requested.emit(self.pump, outage.start, outage.end, ())
