"""Which of a file's pumps is the project's: logs often know a pump by an equipment number."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pumpdiag.api import FileToAdd
from pumpdiag.gui.dialogs.form import FormDialog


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
        self.pumps = self.add_choice("The &pump", [file.pump] if file.pump else pumps or ["Pump 1"])
        self.names = self.add_choice("Its &name in the file", names)

    @property
    def file(self) -> FileToAdd:
        settings = {**self._file.settings, "alias": self.names.currentText()}
        return replace(self._file, pump=self.pumps.currentText(), settings=settings)
