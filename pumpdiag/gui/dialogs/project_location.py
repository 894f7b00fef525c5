"""Where a project's folder is to be made."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from pumpdiag.gui.dialogs.form import NameDialog
from pumpdiag.gui.dialogs.pickers import Pickers, file_name_for, free_path
from pumpdiag.gui.widgets.layout import button, row


class LocationDialog(NameDialog):
    def __init__(
        self, title: str, hint: str, verb: str, name: str, pickers: Pickers, parent: QWidget
    ) -> None:
        usual = pickers.preferences.last_folder("projects")
        super().__init__(title, hint, verb, free_path(usual, name, "").name, parent)
        self._pickers = pickers
        self.location = QLineEdit(str(usual))
        self.location.setAccessibleName("Inside folder")
        self.add_field("Inside folder", row(self.location, button("Browse…", self._browse)))
        self.setMinimumWidth(560)

    @property
    def folder(self) -> Path:
        return typed_path(self.location.text()) / file_name_for(self.name)

    def objection(self) -> str:
        if not file_name_for(self.name):
            return "Type a name."
        if not self.folder.is_absolute():
            return "Choose the folder that is to hold the project."
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            return f"{self.folder} is in use. Choose another name."
        return ""

    def _browse(self) -> None:
        if chosen := self._pickers.folder("Choose where to keep the project", "projects"):
            self.location.setText(str(chosen))


def typed_path(text: str) -> Path:
    """Explorer's "Copy as path" adds quotes."""
    return Path(text.strip().strip('"')).expanduser()
