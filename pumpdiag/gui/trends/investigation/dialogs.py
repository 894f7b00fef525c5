"""Going to a date, and typing a calculated tag's formula."""

from datetime import datetime, timedelta
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.tags import Tag
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.trends.investigation.tag_picker import add_tags
from pumpdiag.gui.widgets.layout import button, choice, row
from pumpdiag.gui.widgets.time_field import TimeField
from pumpdiag.gui.workspace import Workspace
from pumpdiag.plant.calculated_tags import calculated_row, check_removal
from pumpdiag.plant.formulas import SYNTAX
from pumpdiag.presentation.formats import format_period


class DateDialog(FormDialog):
    def __init__(self, period: Interval, shown: datetime, parent: QWidget) -> None:
        self._period, self._extent = period, f"The readings run from {format_period(period)}."
        super().__init__("Go to a date", self._extent, "Go", parent)
        self.field = TimeField("Date")
        self.field.setText(f"{shown:%Y-%m-%d}")
        self.field.selectAll()
        self.add_field("&Date", self.field)

    def time(self) -> datetime:
        """Noon, of a date that is given with no time."""
        if (time := self.field.time()) is None:
            raise InputError("The date is missing.", "Type it as 2025-03-01, or 2025-03-01 14:00.")
        has_clock = self.field.has_clock()
        if not self._period.overlaps(time, time if has_clock else time + timedelta(days=1)):
            raise InputError("There are no readings then.", self._extent)
        return time if has_clock else time + timedelta(hours=12)

    def objection(self) -> str:
        self.time()
        return ""


class FormulaDialog(FormDialog):
    def __init__(self, workspace: Workspace, pump: str, tag: str | None, parent: QWidget) -> None:
        super().__init__("Calculated tag", SYNTAX, "Save", parent)
        self._workspace, self._pump = workspace, pump
        self._table = workspace.results(pump).tag_table
        self._old = self._table[tag] if tag else None
        self.name, self.formula, self.unit = QLineEdit(), QLineEdit(), QLineEdit()
        self.insert = choice([])
        self.insert.setAccessibleName("Insert a tag")
        self.insert.setPlaceholderText("Insert a tag")
        self.insert.setMinimumContentsLength(12)
        add_tags(self.insert, self._table)
        self.insert.view().setMinimumWidth(self.insert.view().sizeHintForColumn(0) + 30)
        self.insert.activated.connect(self._insert_tag)
        self.formula.setAccessibleName("Formula")
        self.add_field("&Name", self.name)
        self.add_field("Formula", row((self.formula, 1), self.insert))
        self.add_field("&Unit", self.unit)
        self.setMinimumWidth(600)
        if self._old:
            self.name.setText(self._old.name)
            self.name.setEnabled(False)
            self.formula.setText(self._old.formula)
            self.unit.setText(self._old.unit)
            self.remove = button("Remove", self._remove)
            self._buttons.insertWidget(0, self.remove)

    @property
    def row(self) -> Tag:
        typed = self.name.text(), self.formula.text(), self.unit.text()
        return calculated_row(self._table, self._pump, *typed)

    def objection(self) -> str:
        try:
            name = self.row.name
        except InputError as error:
            return f"{error.cause} {error.remedy}"
        return f"There is already a tag {name}." if name in self._table and not self._old else ""

    def accept(self) -> None:
        if not self.objection():
            self._save(api.set_calculated_tag, self.row.name, self.row.formula, self.row.unit)
        super().accept()

    def _remove(self) -> None:
        assert self._old
        try:
            check_removal(self._table, self._pump, self._old.name)
        except InputError as error:
            self.message.show_message(str(error), "error")
        else:
            self._save(api.remove_calculated_tag, self._old.name)
            self._workspace.notify(f"Removed {self._old.name}, which was {self._old.formula}.")
            self.reject()

    def _save(self, function: Any, *arguments: str) -> None:
        self._workspace.save(function, self._workspace.folder, self._pump, *arguments)

    def _insert_tag(self) -> None:
        tag = self._table[self.insert.currentData()]
        self.formula.insert(f"{{{tag.name}}}")
        self.insert.setCurrentIndex(-1)
        self.formula.setFocus()
