"""A pump's failure history, with what its log left out and what its sensors suggest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.data_check import TimeCorrection
from pumpdiag.domain.records.history import Failure, History, Mark, name_key
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.importing.suggestions import modes_table, still_open
from pumpdiag.gui.trends.fields import ModeField
from pumpdiag.gui.trends.forms import EntryForm
from pumpdiag.gui.trends.history_edits import Entry, noun_of, replaced, retimed, typed_mode
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import button, column, panel, row
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.presentation.input_tables import corrections_table, spans_table
from pumpdiag.presentation.outages import failures_table, left_out_table, marks_table
from pumpdiag.presentation.table import Table

_HINTS = {
    "Failures": "Select a failure to change or delete it.",
    "Modes": "Rename a mode, or give it another mode's name to merge the two.",
    "Times to correct": "The pump stopped at another time than the log says.",
    "Unlogged stops": "The sensors show these stops, and the log does not list them.",
    "Marks": "Planned stops, spans left out of training, and notes.",
    "Rows left out": "These rows of the log were not taken as failures.",
}
_WHEN_EMPTY = (
    "No failures are on record. Drop the failure log on this window, or choose Add a failure.",
    "The modes appear here once there are failures.",
    "No logged time is far from the stop that the sensors show.",
    "Every stop that the sensors show is accounted for.",
    "To add one, open Trends, choose Planned stop, Leave out or Note, and drag on the plot.",
    "No row of a log was left out.",
)
_NOT_CHECKED = Table("", (), (), when_empty="Run Preprocess to check the log against the sensors.")


class FailureEditor(QWidget):
    edited = Signal(object, str)
    """The new history, and what the edit is called under Undo."""

    def __init__(self) -> None:
        super().__init__()
        self._history = History()
        self._modes: Sequence[str] = ()
        self._editing: Entry | None = None
        self.failures, self.modes, self.corrections = TableView(), TableView(), TableView()
        self.stops, self.marks, self.left_out = TableView(), TableView(), TableView()
        self._tables = (
            *(self.failures, self.modes, self.corrections),
            *(self.stops, self.marks, self.left_out),
        )
        self.form, self.message, self.new_name = EntryForm(), MessageBar(), ModeField()
        pages = zip(_HINTS.items(), self._tables, self._controls(), strict=True)
        self.tabs = tabs(
            {
                title: panel(column(row((PlainLabel(hint, "muted"), 1), *controls), (table, 1)))
                for (title, hint), table, controls in pages
            }
        )
        self.setLayout(column((self.tabs, 1), self.message, self.form))
        self._connect()
        self.set_results(PumpResults(""))

    def set_results(self, results: PumpResults, modes: Sequence[str] = ()) -> None:
        """`modes` are the whole project's."""
        self._history = history = results.history
        self._modes = list(dict.fromkeys([*modes, *history.modes]))
        tables = (
            *(failures_table(history.failures), modes_table(history)),
            *_suggestions(results),
            *(marks_table(history.marks), _left_out(results)),
        )
        pages = zip(_HINTS, self._tables, tables, _WHEN_EMPTY, strict=True)
        for place, (title, view, table, nothing) in enumerate(pages):
            is_checked = table is not _NOT_CHECKED
            view.set_table(replace(table, when_empty=nothing) if is_checked else table, self._modes)
            self.tabs.setTabText(place, f"{title} ({len(table.rows):,})" if table.rows else title)
        if self._editing and self._editing not in (*history.failures, *history.marks):
            self._close_form()
        self._enable()

    def _controls(self) -> list[list[QWidget]]:
        self.add = button("Add a failure", self._add_typed, primary=True)
        self.rename = button("Rename or merge", self._rename)
        self.correct = button(
            "Use the stop's time", lambda: self._correct(_selected(self.corrections))
        )
        self.correct_all = button("Use all", lambda: self._correct(self.corrections.table.keys))
        self.stop_failed = button("It was a failure", self._add_stop)
        self.stop_planned = button("It was planned", self._plan_stop)
        self.take_back = button("Add as a failure", self._take_back)
        self.new_name.setFixedWidth(240)
        return [
            [self.add],
            [self.new_name, self.rename],
            [self.correct, self.correct_all],
            [self.stop_failed, self.stop_planned],
            [],
            [self.take_back],
        ]

    def _connect(self) -> None:
        self.form.hide()
        self.form.saved.connect(self._save)
        self.form.deleted.connect(partial(self._save, None))
        self.form.refused.connect(lambda text: self.message.show_message(text, "error"))
        self.tabs.currentChanged.connect(self._close_form)
        self.new_name.editor.returnPressed.connect(self.rename.click)
        self.modes.row_selected.connect(
            lambda: self.new_name.offer(self._modes, self.modes.selected_key)
        )
        for table in (self.failures, self.marks):
            table.row_selected.connect(partial(self._edit_row, table))
            table.view.clicked.connect(partial(self._edit_row, table))
        for table in self._tables:
            table.view.selectionModel().selectionChanged.connect(self._enable)
            table.model.modelReset.connect(self._enable)

    def _enable(self) -> None:
        needs = {
            self.modes: (self.new_name, self.rename),
            self.corrections: (self.correct,),
            self.stops: (self.stop_failed, self.stop_planned),
            self.left_out: (self.take_back,),
        }
        for table, controls in needs.items():
            for control in controls:
                control.setEnabled(table.selected_key is not None)
        self.correct_all.setEnabled(bool(self.corrections.table.rows))

    def _edit_row(self, table: TableView, *_: object) -> None:
        if (entry := table.selected_key) is not None:
            self._open_form(entry, new=False)

    def _open_form(self, entry: Entry, *, new: bool) -> None:
        self._editing = None if new else entry
        self.message.clear()
        self.form.show_entry(entry, self._modes, new)
        self.form.show()
        if new:
            self.form.focus_first_field()

    def _close_form(self) -> None:
        self._editing = None
        self.form.hide()
        self.message.clear()

    def _save(self, entry: Entry | None) -> None:
        old = self._editing
        self._close_form()
        if changed := entry or old:
            verb = "Add" if old is None else "Delete" if entry is None else "Edit"
            self.edited.emit(replaced(self._history, old, entry), f"{verb} {noun_of(changed)}")
        if entry and self.failures.isVisible():
            self.failures.select_key(entry)

    def _add_typed(self) -> None:
        self._open_form(Failure(mode="", start=datetime.min, source="typed"), new=True)
        self.form.start.set_time(None)

    def _add_stop(self) -> None:
        stop = self.stops.selected_key
        self._open_form(
            Failure(mode="", start=stop.start, end=stop.end, source="detected"), new=True
        )

    def _plan_stop(self) -> None:
        history = self._history
        for stop in _selected(self.stops):
            mark = Mark(kind="planned_stop", start=stop.start, end=stop.end)
            history = replaced(history, None, mark)
        self._close_form()
        self.edited.emit(history, "Mark planned stop")

    def _take_back(self) -> None:
        left_out = self.left_out.selected_key
        if left_out.failure:
            self._open_form(left_out.failure.replace(source="typed"), new=True)
        else:
            self._add_typed()
            self.form.note.setText(left_out.text)

    def _rename(self) -> None:
        old = self.modes.selected_key
        others = [mode for mode in self._modes if name_key(mode) != name_key(old)]
        try:
            new = typed_mode(self.new_name.currentText(), others)
        except InputError as error:
            self.message.show_message(str(error), "error")
            return
        self.message.clear()
        if new != old:
            action = "Merge modes" if new in self._history.modes else "Rename mode"
            self.edited.emit(self._history.with_mode_renamed(old, new), action)

    def _correct(self, corrections: Iterable[TimeCorrection]) -> None:
        history = self._history
        for each in corrections:
            history = replaced(
                history, each.failure, retimed(each.failure, each.stop, each.failure.end)
            )
        self.edited.emit(history, "Correct logged time")


def _selected(view: TableView) -> list[Any]:
    shown = (index.row() for index in view.view.selectionModel().selectedRows())
    return [view.table.keys[view.model.order[place]] for place in shown]


def _suggestions(results: PumpResults) -> tuple[Table, Table]:
    if results.prepared is None:
        return _NOT_CHECKED, _NOT_CHECKED
    check = still_open(results.prepared.check, results.history)
    return corrections_table(check), spans_table("Unlogged stops", check.unlogged_stops)


def _left_out(results: PumpResults) -> Table:
    rows = tuple(row for log in results.logs for row in log.left_out)
    return replace(left_out_table(results.logs), keys=rows)
