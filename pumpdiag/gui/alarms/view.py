"""A pump's alarms and instrument faults."""

from dataclasses import replace
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QStackedLayout, QStackedWidget

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.alarms.detail import AlarmDetail
from pumpdiag.gui.alarms.record_list import RecordList
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends.untrained import untrained
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, EmptyState, card, column, panel, scrolling, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarm_tables import alarms_table, instrument_faults_table
from pumpdiag.presentation.alarms import mode_to_act_on
from pumpdiag.presentation.recommended_checks import INSTRUMENT, advice_for, advice_on
from pumpdiag.presentation.table import only_columns

_BESIDE_DETAIL = {"Raised", "Mode", "Status", "Verdict"}
_NOT_SOUGHT = "The published method does not look for instrument faults."


class AlarmsView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._wanted: Alarm | None = None
        self.list, self.every, self.faults = TableView(filterable=False), TableView(), TableView()
        self.detail = AlarmDetail(workspace, pump)
        self.record = RecordList(workspace, pump)
        self.action = PlainLabel()
        self.checks = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.checks.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._every_note, self._faults_note = PlainLabel(role="muted"), PlainLabel(role="muted")
        self._lay_out()
        self.list.row_selected.connect(self._show_selected)
        self.every.row_activated.connect(self._open_row)
        self.faults.row_activated.connect(self._show_fault)

    def _lay_out(self) -> None:
        advice = card(
            "Recommended checks", scrolling(panel(column(self.action, self.checks, STRETCH, gap=4)))
        )
        left = split((self.list, 4), (advice, 5), vertical=True)
        self._alarms = QStackedWidget()
        hint = "Alarms appear here when a new export shows a developing fault."
        self._alarms.addWidget(EmptyState("No alarms", hint))
        self._alarms.addWidget(split((left, 5), (self.detail, 7)))
        every = panel(column((self.every, 1), self._every_note))
        faults = panel(column((self.faults, 1), self._faults_note))
        self.tabs = tabs(
            {
                "Alarm detail": self._alarms,
                "All alarms": every,
                "Instrument faults": faults,
                "Record": self.record,
            }
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(untrained(self.workspace, self.pump, "alarms"))
        self._pages.addWidget(self.tabs)

    def show_results(self, results: PumpResults) -> None:
        self._pages.setCurrentIndex(
            bool(results.diagnosis or results.alarms or results.alarm_records)
        )
        table, modes = alarms_table(results), self.workspace.summary.modes
        self.every.set_table(table, modes)
        self._every_note.setText(f"Double-click an alarm to open it. {table.note}")
        self.list.set_table(only_columns(table, _BESIDE_DETAIL), modes)
        faults = instrument_faults_table(
            results.diagnosis.instrument_faults if results.diagnosis else (), results.tag_table
        )
        is_published = results.learned and results.learned.settings.method == "published"
        self.faults.set_table(replace(faults, when_empty=_NOT_SOUGHT) if is_published else faults)
        self._faults_note.setText(f"{faults.note} Double-click one to see it in the trends.")
        self.tabs.setTabText(1, f"All alarms ({len(table.rows)})")
        self.tabs.setTabText(2, f"Instrument faults ({len(faults.rows)})")
        self._alarms.setCurrentIndex(bool(table.rows))
        self._select(self._wanted or self.detail.alarm)

    def select_alarm(self, alarm: Alarm) -> None:
        self._wanted = alarm
        self.tabs.setCurrentIndex(0)
        if self.isVisible():
            self._select(alarm)

    def _select(self, wanted: Alarm | None) -> None:
        """Select the alarm that overlaps `wanted`, which retraining may move, or the newest."""
        if not (alarms := self.list.table.keys):
            return
        index = 0
        if wanted and (same := [a for a in alarms if a.overlaps(wanted.start, wanted.end)]):
            index = alarms.index(min(same, key=lambda alarm: abs(alarm.start - wanted.start)))
        self._wanted = None
        if index == self.list.selected_row:
            self._show_selected(index)
        else:
            self.list.select_row(index)

    def _show_selected(self, index: int) -> None:
        alarm: Alarm = self.list.table.keys[index]
        self.detail.show_alarm(alarm)
        now, catalogue = self.workspace.assessments[self.pump], self.workspace.summary.checks
        advice = advice_on(alarm, mode_to_act_on(alarm), catalogue, now.at_rest)
        checks = list(advice.checks)
        if alarm.check_instrument:
            checks.insert(0, advice_for(INSTRUMENT, catalogue).action)
        self.action.setText(advice.action)
        items = (f"<tr><td>•&nbsp;</td><td>{escape(check)}</td></tr>" for check in checks)
        self.checks.setText(f"<table cellspacing=2>{''.join(items)}</table>")

    def _open_row(self, index: int) -> None:
        self.select_alarm(self.every.table.keys[index])

    def _show_fault(self, index: int) -> None:
        fault = self.faults.table.keys[index]
        self.workspace.time_requested.emit(self.pump, fault.start, fault.end, (fault.tag,))
