"""A grid that is edited as a spreadsheet is: many cells at once, copy, paste and undo."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from pumpdiag.domain.errors import InputError
from pumpdiag.gui.widgets.table_model import Index, Role, kept_as_text

Row = TypeVar("Row")
Edit = tuple[int, str, str]
"""A row, a field and the text for it."""
_TOP = QModelIndex()


class GridModel(QAbstractTableModel, Generic[Row]):
    refused = Signal(str)
    """Why an edit was not made; empty after one that was."""
    edited = Signal()

    def __init__(self, headings: Mapping[str, str], rows: Iterable[Row]) -> None:
        super().__init__()
        self.fields, self.headings = list(headings), list(headings.values())
        self.rows = list(rows)
        self._earlier: list[list[Row]] = []

    def text(self, row: Row, field: str) -> str:
        raise NotImplementedError

    def with_edits(self, edits: Sequence[Edit]) -> list[Row]:
        """The rows as they would be. Raises InputError if any of the edits cannot be made."""
        raise NotImplementedError

    def choices(self, field: str) -> Sequence[str]:
        return ()

    def pasted(self, cells: Sequence[Sequence[str]], rows: Sequence[int], left: int) -> list[Edit]:
        """`rows` are those in view, from the selection down."""
        if len(cells) > len(rows) or left + max(map(len, cells)) > len(self.fields):
            raise InputError("What was copied does not fit here.", "Select its first cell.")
        return [
            (row, field, text)
            for row, line in zip(rows, cells, strict=False)
            for field, text in zip(self.fields[left:], line, strict=False)
        ]

    def edit(self, edits: Sequence[Edit]) -> None:
        try:
            rows = self.with_edits(edits)
        except InputError as error:
            self.refused.emit(f"Nothing was changed. {error}")
            return
        if rows != self.rows:
            self._earlier.append(self.rows)
            self._show(rows)

    def undo(self) -> None:
        if self._earlier:
            self._show(self._earlier.pop())

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.headings[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(self.rows[index.row()], self.fields[index.column()])
        return None

    def _show(self, rows: list[Row]) -> None:
        self.rows = rows
        self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self.fields) - 1))
        self.refused.emit("")
        self.edited.emit()


class Grid(QTableView):
    def __init__(self, name: str, model: GridModel[Any]) -> None:
        super().__init__()
        self.cells = model
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setItemDelegate(_Editor(self))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)

    def fill(self, text: str, column: int | None = None) -> None:
        """Every selected cell, or those of one column."""
        chosen = (each for each in self._selected() if column in (None, each.column()))
        self.cells.edit([(each.row(), self.cells.fields[each.column()], text) for each in chosen])

    def paste(self, text: str) -> None:
        cells = list(csv.reader(io.StringIO(text), dialect="excel-tab"))
        cells = [[cell.removeprefix("'") for cell in line] or [""] for line in cells]
        if not cells:
            return
        if len(cells) == len(cells[0]) == 1:
            self.fill(cells[0][0])
            return
        top, left = min(((each.row(), each.column()) for each in self._selected()), default=(0, 0))
        rows = [row for row in range(top, self.cells.rowCount()) if not self.isRowHidden(row)]
        try:
            self.cells.edit(self.cells.pasted(cells, rows, left))
        except InputError as error:
            self.cells.refused.emit(f"Nothing was changed. {error}")

    def copy(self) -> None:
        lines: dict[int, list[str]] = {}
        for each in sorted(self._selected(), key=lambda each: (each.row(), each.column())):
            lines.setdefault(each.row(), []).append(kept_as_text(each.data()))
        text = io.StringIO()
        csv.writer(text, dialect="excel-tab", lineterminator="\n").writerows(lines.values())
        QApplication.clipboard().setText(text.getvalue())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = QKeySequence.StandardKey
        if event.matches(keys.Copy):
            self.copy()
        elif event.matches(keys.Paste):
            self.paste(QApplication.clipboard().text())
        elif event.matches(keys.Undo):
            self.cells.undo()
        elif event.matches(keys.Delete):
            self.fill("")
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.state() != self.State.EditingState and self.currentIndex().isValid():
            self.edit(self.currentIndex())  # Left to the dialog, Enter would close it.

    def _selected(self) -> list[QModelIndex]:
        return [each for each in self.selectedIndexes() if not self.isRowHidden(each.row())]


class _Editor(QStyledItemDelegate):
    """What is entered in one cell goes into every selected cell of its column."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        model = self._grid.cells
        if not (choices := model.choices(model.fields[index.column()])):
            return super().createEditor(parent, option, index)
        box = QComboBox(parent, editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        box.addItems(list(choices))
        box.setMaxVisibleItems(20)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox) and (typing := editor.lineEdit()):
            editor.setCurrentText(index.data())
            typing.selectAll()
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        text = editor.currentText() if isinstance(editor, QComboBox) else editor.property("text")
        grid = self._grid
        if grid.selectionModel().isSelected(index):
            grid.fill(text, index.column())
        else:  # A click elsewhere ended the edit.
            grid.cells.edit([(index.row(), grid.cells.fields[index.column()], text)])
