"""The fields in which the engineer records what is being done about an alarm."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.history import UNKNOWN, Failure
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.trends.fields import ModeField
from pumpdiag.gui.trends.history_edits import replaced, retimed
from pumpdiag.gui.widgets.layout import choice, column, row
from pumpdiag.gui.widgets.text_field import EntryLine
from pumpdiag.gui.widgets.time_field import DateField, TimeField
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarms import STATUS_LABELS

_TEXTS = {"owner": "Owner", "work_order": "Work order", "as_found": "As found", "note": "Note"}


class HandlingBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, ""
        self._record: AlarmRecord | None = None
        self.status = choice(list(STATUS_LABELS.values()))
        self.status.setAccessibleName("Status")
        self.fields = {key: EntryLine(name) for key, name in _TEXTS.items()}
        self.due = DateField("Due")
        for key, field in self.fields.items():
            field.typed.connect(partial(self._change, key))
        for field in (*self.fields.values(), self.due):
            field.setAccessibleName(field.placeholderText())
        self.due.typed.connect(self._set_due)
        self.status.activated.connect(self._set_status)
        owner, order, found, note = self.fields.values()
        self.setLayout(column(row(self.status, owner, order, self.due), row(found, note), gap=4))

    def show_record(self, pump: str, record: AlarmRecord | None) -> None:
        another = not (record and self._record and self._record.start == record.start)
        another |= pump != self._pump
        self._pump, self._record = pump, record
        self.setVisible(record is not None)
        if record is None:
            return
        self.status.setCurrentIndex(list(STATUS_LABELS).index(record.status))
        texts = {field: getattr(record, key) for key, field in self.fields.items()}
        for field, text in (texts | {self.due: str(record.due or "")}).items():
            if another or not field.isModified():  # Results arrive while a field is being typed in.
                field.setText(text)

    def _set_due(self) -> None:
        try:
            due = self.due.time()
        except InputError as error:
            self._workspace.notify(str(error), "warning")
        else:
            self._change("due", due.date() if due else None)

    def _set_status(self, index: int) -> None:
        record, status = self._record, list(STATUS_LABELS)[index]
        assert record
        self._change("status", status)
        failures = self._workspace.results(self._pump).history.failures
        is_logged = any(record.start <= (f.end or f.start) for f in failures)
        if status == "closed" != record.status and not is_logged:
            dialog = RepairDialog(self._workspace, self._pump, record, self)
            dialog.ask(dialog.log_repair)

    def _change(self, key: str, value: Any) -> None:
        if not (shown := self._record):
            return
        records = [
            record.replace(**{key: value})
            if (record.start, record.withdrawn) == (shown.start, shown.withdrawn)
            else record
            for record in self._workspace.results(self._pump).alarm_records
        ]
        text = f"Change {key.replace('_', ' ')} of alarm"
        self._workspace.edit_alarm_records(self._pump, records, text)


class RepairDialog(FormDialog):
    def __init__(
        self, workspace: Workspace, pump: str, record: AlarmRecord, parent: QWidget
    ) -> None:
        hint = (
            "If the pump was repaired, log it: the model and the reliability figures learn from it."
        )
        super().__init__(f"Log a repair of {pump}?", hint, "Log the repair", parent)
        self._workspace, self._pump, self._record = workspace, pump, record
        self.cancel.setText("No repair")
        self.mode, self.start, self.end = ModeField(), TimeField("Start"), TimeField("End")
        named = record.latest.mode
        self.mode.offer(workspace.summary.modes, None if named == UNKNOWN else named)
        health = workspace.results(pump).health
        stop = health.stop_at(record.end) if health else None
        self.start.set_time(stop.start if stop else record.end)
        self.end.set_time(stop.end if stop and stop.end_source != "ongoing" else None)
        self.add_field("Failure &mode", self.mode)
        self.add_field("Taken &out of service", self.start)
        self.add_field("&Back in service", self.end)

    def objection(self) -> str:
        self._failure()
        return ""

    def _failure(self) -> Failure:
        if (start := self.start.time()) is None:
            raise InputError("The start is missing.", "Type it as 2025-03-01 14:00.")
        record = self._record
        failure = Failure(
            mode=self.mode.mode(),
            start=start,
            source="typed",
            note=record.as_found,
            order=record.work_order,
        )
        return failure.replace(end=retimed(failure, start, self.end.time()).end)

    def log_repair(self) -> None:
        history = replaced(self._workspace.results(self._pump).history, None, self._failure())
        self._workspace.edit_history(self._pump, history, "Log repair")
