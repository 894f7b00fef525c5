"""One-line forms for what is selected on a plot or in a table."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Failure
from pumpdiag.domain.results.health import Outage
from pumpdiag.gui.trends.fields import ModeField
from pumpdiag.gui.trends.history_edits import (
    Entry,
    confirmed_as_failure,
    noun_of,
    overruled_as_planned,
    retimed,
)
from pumpdiag.gui.trends.references import Reference
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import button, row
from pumpdiag.gui.widgets.time_field import TimeField
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.formats import capitalised, format_time
from pumpdiag.presentation.outages import OUTAGE_KINDS, failure_of


class EntryForm(QWidget):
    """A failure or a mark."""

    saved = Signal(object)
    deleted = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._entry: Entry | None = None
        self._title = PlainLabel(role="heading", wrap=False)
        self.mode, self.start, self.end = ModeField(), TimeField("Start"), TimeField("End")
        self.note = QLineEdit(placeholderText="Note")
        self.note.setAccessibleName("Note")
        self.save_button = button("Save", self._save, primary=True)
        self.delete_button = button("Delete", self.deleted.emit)
        for field in (self.mode.editor, self.start, self.end, self.note):
            field.returnPressed.connect(self._save)
        times = (self.start, PlainLabel("to", "muted", wrap=False), self.end)
        buttons = (self.save_button, self.delete_button)
        self.setLayout(row(self._title, self.mode, *times, (self.note, 1), *buttons, gap=6))

    def show_entry(self, entry: Entry, modes: Sequence[str], new: bool = False) -> None:
        self._entry = entry
        self._title.setText(capitalised(noun_of(entry).removeprefix("span ")))
        self.mode.setVisible(isinstance(entry, Failure))
        if isinstance(entry, Failure):
            self.mode.offer(modes, entry.mode)
        self.note.setVisible(not isinstance(entry, Reference))
        self.note.setText(entry.note if isinstance(entry, Failure) else entry.text)
        self.show_times(entry)
        self.save_button.setText("Add" if new else "Save")
        self.delete_button.setText("Cancel" if new else "Delete")

    def show_times(self, entry: Entry) -> None:
        self._entry = entry
        self.start.set_time(entry.start)
        self.end.set_time(entry.end)

    def focus_first_field(self) -> None:
        field = self.mode.editor if isinstance(self._entry, Failure) else self.note
        field.setFocus()
        field.selectAll()

    def _save(self) -> None:
        try:
            self.saved.emit(self._typed())
        except InputError as error:
            self.refused.emit(str(error))

    def _typed(self) -> Entry:
        assert self._entry
        if (start := self.start.time()) is None:
            raise InputError("The start is missing.", "Type it as 2025-03-01 14:00.")
        entry, note = retimed(self._entry, start, self.end.time()), self.note.text().strip()
        if isinstance(entry, Failure):
            return entry.replace(mode=self.mode.mode(), note=note)
        if entry.kind == "note" and not note:
            raise InputError("The note is empty.", "Type what you want to remember.")
        return entry.replace(text=note)


class OutageForm(QWidget):
    """Confirms a detected outage, or overrules what a stop or a failure counts as."""

    refused = Signal(str)

    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, pump
        self._outage: Outage | None = None
        self._text = ElidedLabel()
        self.mode = ModeField()
        self.mode.editor.returnPressed.connect(self._confirm)
        self.confirm_button = button(
            "Confirm as failure",
            self._confirm,
            primary=True,
            tip="Adds it to the failure history, and so to the reliability figures.",
        )
        self.planned_button = button(
            "Mark as planned stop", self._overrule, tip="It then counts as no failure."
        )
        buttons = (self.confirm_button, self.planned_button)
        self.setLayout(row((self._text, 1), self.mode, *buttons, gap=6))

    def show_outage(self, outage: Outage) -> None:
        marks = self._workspace.results(self._pump).history.marks
        planned = any(m.kind == "planned_stop" and m.start <= outage.start < m.end for m in marks)
        self.planned_button.setVisible(outage.kind != "stop" or not planned)
        if outage == self._outage:
            return
        self._outage = outage
        words = f"{OUTAGE_KINDS[outage.kind]}, {format_time(outage.start)}: {outage.reason}."
        self._text.setText(words)
        self._text.setToolTip(plain_tooltip(words))
        self.mode.offer(self._workspace.summary.modes, outage.mode)
        for widget in (self.mode, self.confirm_button):
            widget.setVisible(outage.kind != "logged")

    def _confirm(self) -> None:
        assert self._outage
        try:
            mode = self.mode.mode()
        except InputError as error:
            self.mode.setFocus()
            self.refused.emit(str(error))
            return
        history = self._workspace.results(self._pump).history
        after = confirmed_as_failure(history, self._outage, mode)
        self._workspace.edit_history(self._pump, after, "Confirm outage as failure")

    def _overrule(self) -> None:
        assert self._outage
        history = self._workspace.results(self._pump).history
        logged = failure_of(self._outage, history.failures)
        after = overruled_as_planned(history, self._outage, logged)
        self._workspace.edit_history(self._pump, after, "Mark outage as planned stop")
