"""One alarm: the finding, its evidence, and the engineer's verdict."""

from datetime import timedelta
from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import UNKNOWN
from pumpdiag.domain.records.tags import label_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.alarms.handling import HandlingBar
from pumpdiag.gui.alarms.run_up_chart import RunUpChart
from pumpdiag.gui.alarms.run_ups import earlier_run_ups, run_up
from pumpdiag.gui.alarms.verdict import VerdictBar
from pumpdiag.gui.plots.chart import framed
from pumpdiag.gui.plots.events import alarm_span, outage_spans
from pumpdiag.gui.plots.strips import Strip
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.gui.trends import rows
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel
from pumpdiag.gui.widgets.layout import button, card, column, panel, row
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation import alarm_tables, alarms
from pumpdiag.presentation.colours import mode_colour
from pumpdiag.presentation.key_tags import key_tags

_CHARTED = 3


class AlarmDetail(QWidget):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, pump
        self.alarm: Alarm | None = None
        self._store = TraceStore(workspace, pump, self)
        self.finding, self.outlook = PlainLabel(role="heading"), PlainLabel()
        self.finding.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.chart, self.run_up_chart = TimeChart(), RunUpChart()
        self.drivers, self.similar = TableView(filterable=False), TableView(filterable=False)
        self.run_up_tag, self._run_up_text = QComboBox(), ElidedLabel(role="muted")
        self.run_up_tag.setAccessibleName("Tag to compare")
        self.run_up_tag.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.run_up_tag.setMaximumWidth(320)
        self.verdict = VerdictBar(workspace, pump)
        self.handling = HandlingBar(workspace)
        self.trends_button = button("Show in trends", self._show_in_trends)
        self.tabs = self._tabs()
        parts = (self.finding, self.outlook, (self.tabs, 1), self.verdict, self.handling)
        self.setLayout(column(*parts, gap=6))
        self._store.loaded.connect(self._draw_tags)
        self.run_up_tag.activated.connect(self._draw_run_ups)
        self.similar.row_activated.connect(self._show_similar)

    def _tabs(self) -> QTabWidget:
        tabs = QTabWidget()
        chooser = row(self.run_up_tag, (self._run_up_text, 1), margin=4)
        tabs.addTab(framed(self.chart), "Driving tags")
        tabs.addTab(framed(chooser, (self.run_up_chart, 1)), "Earlier failures")
        drivers = card("Tags against their expected values", self.drivers)
        similar = card("Most similar earlier failures", self.similar)
        tabs.addTab(panel(column(drivers, similar)), "Figures")
        self.trends_button.setFlat(True)
        tabs.setCornerWidget(self.trends_button)
        return tabs

    @property
    def _results(self) -> PumpResults:
        return self._workspace.results(self._pump)

    def show_alarm(self, alarm: Alarm) -> None:
        results, modes = self._results, self._workspace.summary.modes
        shown = self.alarm
        another = shown is None or (shown.start, shown.end) != (alarm.start, alarm.end)
        self.alarm = alarm
        self._store.follow(results)
        self.finding.setText(alarms.alarm_sentence(alarm, results))
        at_rest = self._workspace.assessments[self._pump].at_rest
        self.outlook.setText(alarms.outlook(alarm, results, at_rest))
        self.handling.show_record(self._pump, results.record_of(alarm))
        self.drivers.set_table(alarm_tables.drivers_table(alarm.drivers, results))
        self.similar.set_table(alarm_tables.similar_table(alarm), modes)
        self.verdict.show_alarm(alarm)
        index = 0 if another else self.run_up_tag.currentIndex()
        self.run_up_tag.clear()
        self.run_up_tag.addItems([label_of(results.tag_table, d.tag) for d in alarm.drivers])
        self.run_up_tag.setCurrentIndex(min(max(index, 0), len(alarm.drivers) - 1))
        self._draw_tags()
        self._draw_run_ups()
        if another:
            after = 0.15 * (alarm.end - alarm.start + self._lead_in(alarm))
            until = min(seconds(alarm.end + after), self.chart.limits[1])
            self.chart.set_span(seconds(alarm.start - self._lead_in(alarm)), until)

    def _lead_in(self, alarm: Alarm) -> timedelta:
        """Enough before the alarm to show what healthy looked like."""
        usual = timedelta(seconds=rows.run_up_seconds(self._results) / 2)
        return max(alarm.end - alarm.start, usual, timedelta(minutes=1))

    def _draw_tags(self) -> None:
        if not (self.alarm and self._workspace.has_loaded(self._pump) and self._results.period):
            return
        alarm, results, modes = self.alarm, self._results, self._workspace.summary.modes
        traces = self._store.traces(key_tags(results, _CHARTED, alarm))
        lanes = [rows.tag_lane(results, tag, traces[tag], self.chart.theme) for tag in traces]
        (first, last), reach = rows.data_limits(results), 2 * self._lead_in(alarm)
        first = max(first, seconds(alarm.start - reach))
        last = min(last, seconds(alarm.end + reach))
        near = [s for s in outage_spans(results, modes) if s.start <= last and s.end >= first]
        strips = [Strip("Outages", near), Strip("Alarm", [alarm_span(alarm, results, modes, True)])]
        self.chart.set_rows([*strips, *lanes], (first, last))

    def _draw_run_ups(self) -> None:
        alarm, results, workspace = self.alarm, self._results, self._workspace
        assert alarm
        driver = alarm.drivers[self.run_up_tag.currentIndex()] if alarm.drivers else None
        before = timedelta(seconds=rows.run_up_seconds(results) / 2)
        this = driver and run_up(results, driver, alarm.start, alarm.end, before)
        self._run_up_text.clear()
        if not (driver and this):
            self.run_up_chart.show_empty("This alarm has no tag to follow through its run-up.")
            return
        sisters = results.learned.training.sisters if results.learned else ()
        alike = (
            workspace.results(pump.name)
            for pump in workspace.fleet()
            if pump.name in sisters
            and any(f.mode == alarm.mode and f.start < alarm.start for f in pump.history.failures)
        )
        earlier = earlier_run_ups(alarm, driver, chain([results], alike), before)
        colour = mode_colour(alarm.mode, workspace.summary.modes)
        unit = results.units.get(driver.tag, "")
        self.run_up_chart.show_run_ups(this, earlier, driver, unit, colour)
        if alarm.mode == UNKNOWN:
            self._run_up_text.setText("It matches no known mode, so it stands alone.")
        elif earlier:
            self._run_up_text.setText(f"Laid over earlier failures of the mode {alarm.mode}.")
        else:
            self._run_up_text.setText("No earlier failure of this mode has readings before it.")

    def _show_in_trends(self) -> None:
        if alarm := self.alarm:
            tags = tuple(dict.fromkeys(driver.tag for driver in alarm.drivers[:_CHARTED]))
            self._workspace.time_requested.emit(self._pump, alarm.start, alarm.end, tags)

    def _show_similar(self, index: int) -> None:
        failure = self.similar.table.keys[index]
        if failure.pump in self._workspace.summary.pumps:
            self._workspace.time_requested.emit(failure.pump, failure.start, failure.start, ())
