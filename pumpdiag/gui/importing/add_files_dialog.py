"""What each file holds, and which pump it is for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCompleter, QGridLayout, QWidget

from pumpdiag.api import FileToAdd
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.importing.preview_dialog import KINDS
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import button, choice, panel, scrolling
from pumpdiag.plant.pump_names import bare

_PUMP_NAME = re.compile(r"(?<![^\W_])PU?[-_ ]?\d{2,5}[A-Z]?(?![^\W_])", re.IGNORECASE)
_MOST_HEIGHT = 320
_KINDS: dict[Any, str] = {**KINDS, "tags": "Tag list", "datasheets": "Data sheets"}


class AddFilesDialog(FormDialog):
    preview_requested = Signal(int)

    def __init__(self, files: Sequence[FileToAdd], pumps: Sequence[str], parent: QWidget) -> None:
        hint = (
            "Choose each file's pump, or type the name of a new one. Leave it empty where the file "
            "has a column that names its pumps, or where there is only one pump."
        )
        super().__init__("Import files", hint, "Import", parent)
        self._files, self._known = list(files), pumps
        self.kinds = [choice(list(_KINDS.values())) for _ in files]
        self.pumps = [choice(["", *pumps]) for _ in files]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for place, heading in enumerate(("File", "Holds", "Pump")):
            grid.addWidget(PlainLabel(heading, "heading"), 0, place)
        for place in range(len(files)):
            self._add_row(grid, place)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(len(files) + 1, 1)
        area = scrolling(rows := panel(grid))
        area.setMinimumHeight(min(rows.sizeHint().height() + 8, _MOST_HEIGHT))
        self.body.addWidget(area)
        self.setMinimumWidth(760)
        next((box for box in self.pumps if not box.currentText()), self.confirm).setFocus()

    @property
    def files(self) -> list[FileToAdd]:
        return [
            replace(
                file,
                kind=list(_KINDS)[kind.currentIndex()],
                pump=_as_known(pump.currentText().strip(), self._known) or None,
            )
            for file, kind, pump in zip(self._files, self.kinds, self.pumps, strict=True)
        ]

    def set_reading(self, place: int, file: FileToAdd) -> None:
        self._files[place] = replace(self._files[place], settings=file.settings)
        self.kinds[place].setCurrentText(KINDS[file.kind])

    def _add_row(self, grid: QGridLayout, place: int) -> None:
        file, kind, pump = self._files[place], self.kinds[place], self.pumps[place]
        name = ElidedLabel(Path(file.path).name)
        name.setToolTip(plain_tooltip(str(file.path)))
        kind.setCurrentText(_KINDS[file.kind])
        kind.setAccessibleName(f"What {name.text()} holds")
        pump.setEditable(True)
        pump.setCompleter(QCompleter(pump))  # Inline completion would turn a new P-10 into P-101.
        pump.setMinimumWidth(170)
        pump.setAccessibleName(f"Pump of {name.text()}")
        pump.setEditText(file.pump or "")
        if typing := pump.lineEdit():
            typing.setPlaceholderText("From the file")
        tip = "See how the file is read, and correct it."
        preview = button("Preview…", partial(self.preview_requested.emit, place), tip=tip)
        kind.currentTextChanged.connect(lambda text: preview.setEnabled(text in KINDS.values()))
        preview.setEnabled(file.kind in KINDS)
        for across, widget in enumerate((name, kind, pump, preview)):
            grid.addWidget(widget, place + 1, across)


def pump_named_by(path: Path, pumps: Sequence[str]) -> str | None:
    """A pump's name, such as P-101, found in the file name; as the project writes it, if known."""
    found = set(_PUMP_NAME.findall(path.name))
    return _as_known(found.pop(), pumps) if len(found) == 1 else None


def _as_known(name: str, pumps: Sequence[str]) -> str:
    alike = [pump for pump in pumps if bare(pump) == bare(name) != ""]
    return alike[0] if len(alike) == 1 else name
