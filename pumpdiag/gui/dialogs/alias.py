"""Which of a file's pumps is the project's: logs often know a pump by an equipment number."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pumpdiag.api import FileToAdd
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.widgets.layout import choice


class AliasDialog(FormDialog):
    def __init__(
        self, file: FileToAdd, pumps: Sequence[str], names: Sequence[str], parent: QWidget
    ) -> None:
        hint = (
            f"{Path(file.path).name} names its pumps otherwise than this project does. Only the "
            "rows with the name that you choose are imported, and the choice is remembered."
        )
        super().__init__("What does the file call this pump?", hint, "Import", parent)
        self._file = file
        self.pumps = choice([file.pump] if file.pump else pumps or ["Pump 1"])
        self.names = choice(names)
        # A name offered ready-chosen would give the pump another machine's failures.
        self.names.setPlaceholderText("Choose one")
        self.names.setCurrentIndex(-1)
        self.add_field("The &pump", self.pumps)
        self.add_field("Its &name in the file", self.names)
        self.names.setFocus()

    @property
    def file(self) -> FileToAdd:
        settings = {**self._file.settings, "alias": self.names.currentText()}
        return replace(self._file, pump=self.pumps.currentText(), settings=settings)

    def objection(self) -> str:
        return "" if self.names.currentText() else "Choose the pump's name in the file."
