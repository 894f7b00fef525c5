"""A result table, sorted and filtered, as Qt's views want it."""

import csv
import io
from collections.abc import Sequence
from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QLocale, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from pumpdiag.gui.icons import untinted
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.presentation.colours import heat_colour, mode_colour, state_colour
from pumpdiag.presentation.formats import looks_like_formula
from pumpdiag.presentation.shades import text_colour_on
from pumpdiag.presentation.table import Cell, Column, Table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()
_SHORTEST_TOOLTIP = 16


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table(when_empty="")
        self.headings: list[str] = []
        self.order: list[int] = []
        """The indices in `table.rows` of the rows shown."""
        self._modes: Sequence[str] = ()
        self._hottest, self._wanted = 1.0, ""
        self._sort_by, self._descending = -1, False

    def set_table(self, table: Table, modes: Sequence[str]) -> None:
        self.beginResetModel()
        self.table, self._modes, self._hottest = table, modes, table.hottest
        self.headings = [column.heading for column in table.columns]
        self.order = self._arranged()
        self.endResetModel()

    def keep_rows_with(self, text: str) -> None:
        self._wanted = text.casefold()
        self._rearrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sort_by, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._rearrange()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        column = self.table.columns[section]
        if role == Role.DisplayRole:
            return self.headings[section]
        if role == Role.ToolTipRole:
            return plain_tooltip(column.tip or column.heading)
        return _alignment(column) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        column = self.table.columns[index.column()]
        cell = self.table.rows[self.order[index.row()]][index.column()]
        if role == Role.DisplayRole:
            return " ".join(column.format(cell).splitlines())
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.ToolTipRole and len(text := column.format(cell)) > _SHORTEST_TOOLTIP:
            return plain_tooltip(text)
        if role == Role.DecorationRole and cell and column.kind in ("mode", "state"):
            is_mode = column.kind == "mode"
            return dot(mode_colour(str(cell), self._modes) if is_mode else state_colour(str(cell)))
        is_shaded = column.heat and role in (Role.BackgroundRole, Role.ForegroundRole)
        if is_shaded and isinstance(cell, int | float):
            fill = heat_colour(cell / self._hottest, current_theme().surface)
            return QColor(fill if role == Role.BackgroundRole else text_colour_on(fill))
        return None

    def as_text(self, rows: Sequence[int]) -> str:
        """These shown rows under their headings, as Excel pastes them."""
        text, columns = io.StringIO(), self.table.columns
        writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
        writer.writerow(kept_as_text(column.heading) for column in columns)
        writer.writerows(map(_pasted, columns, self.table.rows[self.order[row]]) for row in rows)
        return text.getvalue()

    def _rearrange(self) -> None:
        self.beginResetModel()
        self.order = self._arranged()
        self.endResetModel()

    def _arranged(self) -> list[int]:
        rows, indices = self.table.rows, list(range(len(self.table.rows)))
        if words := self._wanted.split():
            lines = [" ".join(cells).casefold() for cells in self.table.formatted()]
            indices = [index for index in indices if all(word in lines[index] for word in words)]
        if not 0 <= self._sort_by < len(self.table.columns):
            return indices
        cells = [row[self._sort_by] for row in rows]
        filled = [index for index in indices if cells[index] not in (None, "")]
        filled.sort(key=lambda index: _sort_key(cells[index]), reverse=self._descending)
        return filled + [index for index in indices if cells[index] in (None, "")]


@cache
def dot(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(8, 8, 32, 32)
    return untinted(pixmap)


def is_left_aligned(column: Column) -> bool:
    return column.is_text or column.kind == "time"


def _alignment(column: Column) -> int:
    side = Qt.AlignmentFlag.AlignLeft if is_left_aligned(column) else Qt.AlignmentFlag.AlignRight
    return (side | Qt.AlignmentFlag.AlignVCenter).value


def _sort_key(cell: Cell) -> tuple[str, Any]:
    """A column of figures may mix kinds of cell, which cannot be compared with each other."""
    if isinstance(cell, int | float):
        return "", cell
    return type(cell).__name__, cell.casefold() if isinstance(cell, str) else cell


def _pasted(column: Column, cell: Cell) -> str:
    if not isinstance(cell, int | float):
        text = column.format(cell)
        return kept_as_text(text) if isinstance(cell, str) else text
    number = f"{100 * cell:.6g}%" if column.kind == "percent" else f"{cell:.10g}"
    return number.replace(".", QLocale().decimalPoint())


def kept_as_text(text: str) -> str:
    return f"'{text}" if looks_like_formula(text) else text
