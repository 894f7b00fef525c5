"""Boxes in which a number or a mode is typed."""

import math
import re
from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.gui.trends.history_edits import typed_mode

_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class NumberField(QLineEdit):
    def __init__(self, name: str, when_empty: str = "none") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(when_empty)
        self.setMinimumWidth(50)

    def set_number(self, number: float | None) -> None:
        self.setText("" if number is None else f"{number:.10g}")

    def number(self) -> float | None:
        text = "".join(self.text().split()).replace("−", "-")
        if _THOUSANDS_OR_DECIMALS.fullmatch(text):
            remedy = f"Type {text.replace(',', '')} or {text.replace(',', '.')}."
            raise InputError(f"{self.accessibleName()}: “{text}” can be read in two ways.", remedy)
        try:
            number = float(text.replace(",", ".")) if text else None
        except ValueError:
            number = math.nan
        if number is not None and not math.isfinite(number):
            cause = f"{self.accessibleName()}: “{self.text()}” is not a number."
            raise InputError(cause, "Type one such as 7.5, without its unit.")
        return number


class ModeField(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self._modes: Sequence[str] = ()
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setAccessibleName("Failure mode")
        self.setFixedWidth(160)
        # Inline completion would turn a new mode, "Seal", into the known "Seal leak".
        if completer := self.completer():
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        editor = self.lineEdit()
        assert editor
        self.editor = editor
        editor.setPlaceholderText("Failure mode")

    def offer(self, modes: Sequence[str], mode: str | None) -> None:
        """No mode is guessed: a wrong one would teach the model the wrong thing."""
        self._modes = modes
        self.clear()
        self.addItems(list(modes))
        self.setEditText(mode or ("" if set(modes) - {UNSPECIFIED} else UNSPECIFIED))

    def mode(self) -> str:
        return typed_mode(self.currentText(), self._modes)
