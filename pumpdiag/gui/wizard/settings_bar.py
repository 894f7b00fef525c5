"""A step's settings: the usual ones in sight, the others folded away."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, Item, card, column, fold_toggle, row
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.wizard.setting_fields import LABELS, field_for
from pumpdiag.gui.workspace import Workspace

_EXPERT_COLUMNS = 4


class SettingsBar(QObject):
    def __init__(self, workspace: Workspace, pump: str, step: Step, usual: Sequence[str]) -> None:
        super().__init__()
        self._workspace, self._pump, self._usual = workspace, pump, usual
        self._expert = [key for key in LABELS if Settings.step_of(key) == step and key not in usual]
        self.fields = {key: field_for(key) for key in (*usual, *self._expert)}
        self.objection = MessageBar(closable=True)
        for key, field in self.fields.items():
            field.entered.connect(partial(self.change, key))

    def top(self, sentence: QWidget) -> QLayout:
        """The head of the page. With no usual settings, the sentence shares their line."""
        grid = QGridLayout()
        grid.setColumnStretch(2 * _EXPERT_COLUMNS, 1)
        for index, key in enumerate(self._expert):
            line, across = divmod(index, _EXPERT_COLUMNS)
            grid.addWidget(self._label(key), line, 2 * across)
            grid.addWidget(self.fields[key], line, 2 * across + 1)
        folded = card("", grid)
        self.toggle = fold_toggle("Expert settings", folded)
        usual = [row(self._label(key), self.fields[key], gap=6) for key in self._usual]
        lines: list[Item]
        if usual:
            lines = [sentence, row(*usual, STRETCH, self.toggle, gap=18)]
        else:
            lines = [row((sentence, 1), self.toggle)]
        return column(*lines, folded, self.objection, gap=6)

    def show_results(self, results: PumpResults) -> None:
        for field in self.fields.values():
            field.show_value(results, self._workspace.fleet())

    def change(self, key: str, value: Any) -> None:
        results, label = self._workspace.results(self._pump), LABELS.get(key, "Tags")
        try:
            settings = results.settings.replace(**{key: value})
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            reason = reason.replace("Input should", "it should").partition(", unable")[0]
            self.objection.show_message(f"{label} was not changed: {reason}.", "error")
        else:
            self.objection.clear()
            self._workspace.edit_settings(self._pump, settings, f"Change {label.lower()}")
        self.show_results(self._workspace.results(self._pump))

    def _label(self, key: str) -> QWidget:
        label, field = PlainLabel(LABELS[key], wrap=False), self.fields[key]
        field.setAccessibleName(LABELS[key])
        for widget in (label, field):
            widget.setToolTip(plain_tooltip(Settings.model_fields[key].description or ""))
        return label
