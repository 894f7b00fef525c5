"""Choosing a tag of any pump."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from pumpdiag.domain.records.tags import TagTable
from pumpdiag.gui.widgets.layout import choice, row
from pumpdiag.gui.workspace import Workspace


class TagPicker(QWidget):
    picked = Signal()

    def __init__(self, workspace: Workspace, name: str, first_choice: str = "") -> None:
        """`first_choice` is offered above the tags, and picks the tag None."""
        super().__init__()
        self._workspace, self._first_choice = workspace, first_choice
        self.pumps, self.tags = choice([]), choice([])
        self.pumps.setAccessibleName(f"{name}: pump")
        self.tags.setAccessibleName(name)
        self.tags.setMaxVisibleItems(20)
        self.setLayout(row(self.pumps, (self.tags, 1), gap=4))
        self.pumps.activated.connect(self._pump_picked)
        self.tags.activated.connect(self.picked)

    @property
    def pump(self) -> str:
        return self.pumps.currentText()

    @property
    def tag(self) -> str | None:
        return self.tags.currentData()

    def show_tag(self, pump: str, tag: str | None) -> None:
        names = [results.name for results in self._workspace.fleet() if results.tags]
        self.pumps.clear()
        self.pumps.addItems(names)
        self.pumps.setCurrentIndex(names.index(pump))
        self.pumps.setVisible(len(names) > 1)
        self.tags.clear()
        if self._first_choice:
            self.tags.addItem(self._first_choice, None)
        add_tags(self.tags, self._workspace.results(pump).tag_table)
        self.tags.setCurrentIndex(max(self.tags.findData(tag), 0))

    def _pump_picked(self) -> None:
        self.show_tag(self.pump, self.tag)
        self.picked.emit()


def add_tags(box: QComboBox, table: TagTable) -> None:
    for tag in table.values():
        box.addItem(tag.label, tag.name)
