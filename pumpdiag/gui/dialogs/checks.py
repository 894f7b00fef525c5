"""The project's own recommended checks for each failure mode."""

import json
import tomllib
from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from pumpdiag.domain.records.history import UNKNOWN, name_key
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, column, row
from pumpdiag.presentation.recommended_checks import GENERAL, INSTRUMENT, advice_for


class ChecksDialog(FormDialog):
    def __init__(self, modes: Sequence[str], catalogue: str | None, parent: QWidget) -> None:
        hint = (
            "What this project's alarms and reports recommend. Put in your site's own procedures."
        )
        super().__init__("Recommended checks", hint, "Save", parent)
        self._own: dict[str, dict[str, Any]] = tomllib.loads(catalogue or "")
        names = (*modes, UNKNOWN, INSTRUMENT, GENERAL, *self._own)
        self.modes = QListWidget()
        # The project's own entries keep their names as typed, so that they still match.
        self.modes.addItems(list({name_key(name): name for name in names}.values()))
        self.modes.setFixedWidth(190)
        self.action = QPlainTextEdit(tabChangesFocus=True)
        self.action.setFixedHeight(4 * self.fontMetrics().height())
        self.checks = QPlainTextEdit(tabChangesFocus=True)
        self.reset = button("Use the standard text", self._reset)
        fields = column(
            PlainLabel("Recommended action", "heading"),
            self.action,
            PlainLabel("Checks, one on each line", "heading"),
            (self.checks, 1),
            row(self.reset, STRETCH),
        )
        self.body.addLayout(row(self.modes, (fields, 1), gap=12), 1)
        self.resize(860, 480)
        self._showing = False
        self.action.textChanged.connect(self._store_entry)
        self.checks.textChanged.connect(self._store_entry)
        self.modes.currentRowChanged.connect(self._show)
        self.modes.setCurrentRow(0)

    def catalogue(self) -> str | None:
        """As TOML; None where every mode has the standard text."""
        lines = []
        for name, entry in self._own.items():
            lines += [f"[{_toml(name)}]", *(f"{k} = {_toml(v)}" for k, v in entry.items()), ""]
        return "\n".join(lines) or None

    def objection(self) -> str:
        lacking = [name for name, entry in self._own.items() if not entry["action"]]
        return f"Give a recommended action for {lacking[0]}." if lacking else ""

    @property
    def _mode(self) -> str:
        return self.modes.currentItem().text()

    def _show(self) -> None:
        usable = None if self.objection() else self.catalogue()
        entry = self._own.get(self._mode) or dict(advice_for(self._mode, usable))
        self._showing = True
        self.action.setPlainText(entry["action"])
        self.checks.setPlainText("\n".join(entry.get("checks", ())))
        self._showing = False
        self.reset.setEnabled(self._mode in self._own)

    def _store_entry(self) -> None:
        if not self._showing:
            lines = map(str.strip, self.checks.toPlainText().splitlines())
            action = " ".join(self.action.toPlainText().split())
            self._own.setdefault(self._mode, {}).update(
                action=action, checks=[*filter(None, lines)]
            )
            self.reset.setEnabled(True)

    def _reset(self) -> None:
        del self._own[self._mode]
        self._show()


def _toml(value: str | list[str]) -> str:
    """JSON strings and lists of them are valid TOML, except for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "")
