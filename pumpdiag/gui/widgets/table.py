"""The table that every page uses: it sorts, filters and copies into Excel."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets import layout
from pumpdiag.gui.widgets.table_model import Index, TableModel, is_left_aligned
from pumpdiag.presentation.table import Column, Table

_FEWEST_ROWS_TO_FILTER = 9
_ROWS_MEASURED = 60
_PADDING, _DOT = 16, 20
_NARROWEST_TEXT, _WIDEST_TEXT, _MOST_EXTRA_WIDTH = 130, 900, 40
_INDENT = "  "


class TableView(QWidget):
    """Rows are numbered as in `table.rows`, however they are sorted."""

    row_selected = Signal(int)
    """By the user or by `select_row`; not when `set_table` keeps the selection."""
    row_activated = Signal(int)

    def __init__(self, filterable: bool = True) -> None:
        super().__init__()
        self.model = TableModel()
        self.view = _Grid(self.model)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter rows")
        self.setLayout(layout.column(self.filter, (self.view, 1), gap=4))
        self.filter.hide()
        self._filterable, self._restoring = filterable, False
        self._selected: int | None = None
        self.filter.textChanged.connect(self.model.keep_rows_with)
        self.model.modelReset.connect(self._restore_selection)
        self.view.selectionModel().selectionChanged.connect(self._selection_changed)
        self.view.activated.connect(self._activated)
        self._add_action("Copy", self.copy).setShortcut(QKeySequence.StandardKey.Copy)
        self._add_action("Copy whole table", self.copy_all)
        self._add_action("Filter…", self._start_filter)

    @property
    def table(self) -> Table:
        return self.model.table

    @property
    def selected_row(self) -> int | None:
        return self._selected if self._selected in self.model.order else None

    @property
    def selected_key(self) -> Any:
        row = self.selected_row
        return self.table.keys[row] if row is not None and self.table.keys else None

    def set_table(self, table: Table, modes: Sequence[str] = ()) -> None:
        """`modes` are the project's, which decide each mode's colour."""
        key, scrolled = self.selected_key, self.view.verticalScrollBar().value()
        self._selected = table.keys.index(key) if key in table.keys else None
        self.model.set_table(table, modes)
        self.view.setAccessibleName(table.title)
        self.view.measure_columns()
        self.view.verticalScrollBar().setValue(scrolled)
        is_long = self._filterable and len(table.rows) >= _FEWEST_ROWS_TO_FILTER
        self.filter.setVisible(is_long or bool(self.filter.text()))

    def fit_height(self) -> None:
        """For a short table: always as tall as its rows."""
        self.limit_height()
        self.setMinimumHeight(self.maximumHeight())

    def limit_height(self) -> None:
        """No taller than its rows, under a heading of up to two lines."""
        rows = max(len(self.table.rows), 1) * self.view.verticalHeader().defaultSectionSize()
        filtering = 0 if self.filter.isHidden() else self.filter.sizeHint().height() + 4
        self.setMaximumHeight(filtering + rows + 2 * self.fontMetrics().height() + 16)

    def select_row(self, row: int) -> None:
        if row not in self.model.order:
            self.filter.clear()
        if row in self.model.order:
            index = self.model.index(self.model.order.index(row), 0)
            flags = QItemSelectionModel.SelectionFlag
            self.view.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def select_key(self, key: Any) -> None:
        if key in self.table.keys:
            self.select_row(self.table.keys.index(key))

    def copy(self) -> None:
        rows = sorted(index.row() for index in self.view.selectionModel().selectedRows())
        QApplication.clipboard().setText(self.model.as_text(rows or range(self.model.rowCount())))

    def copy_all(self) -> None:
        QApplication.clipboard().setText(self.model.as_text(range(self.model.rowCount())))

    def _start_filter(self) -> None:
        self.filter.show()
        self.filter.setFocus()

    def _add_action(self, text: str, slot: Any) -> QAction:
        action = QAction(text, self.view)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(slot)
        self.view.addAction(action)
        return action

    def _activated(self, index: Any) -> None:
        self.row_activated.emit(self.model.order[index.row()])

    def _selection_changed(self) -> None:
        if self._restoring:
            return
        rows = [index.row() for index in self.view.selectionModel().selectedRows()]
        current = self.view.currentIndex().row()
        self._selected = self.model.order[current if current in rows else rows[0]] if rows else None
        if self._selected is not None:
            self.row_selected.emit(self._selected)

    def _restore_selection(self) -> None:
        if (row := self.selected_row) is not None:
            self._restoring = True
            self.select_row(row)
            self._restoring = False


def ranked(table: Table, rank: Callable[[Any], Any]) -> Table:
    """With its rows in the order of their keys' rank."""
    order = sorted(range(len(table.rows)), key=lambda row: rank(table.keys[row]))
    rows, keys = (tuple(part[row] for row in order) for part in (table.rows, table.keys))
    return replace(table, rows=rows, keys=keys)


class _Cells(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        model = index.model()
        if isinstance(model, TableModel) and _is_indented(model.table.columns, index.column()):
            option.text = _INDENT + option.text

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """A heat map's cell keeps its shade when selected: the shade is its value."""
        fill = index.data(Qt.ItemDataRole.BackgroundRole)
        if fill is None:
            super().paint(painter, option, index)
            return
        painter.fillRect(option.rect, fill)
        plain = QStyleOptionViewItem(option)
        plain.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        super().paint(painter, plain, index)


class _Grid(QTableView):
    def __init__(self, model: TableModel) -> None:
        super().__init__()
        self._model = model
        self._widths: list[int] = []
        self.setModel(model)
        self.setItemDelegate(_Cells(self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(14, 14))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)

    def sizeHint(self) -> QSize:
        return QSize(256, 5 * self.verticalHeader().defaultSectionSize())

    def measure_columns(self) -> None:
        """From a sample of rows: Qt's own fitting asks the model for every cell, many times."""
        table, width_of = self._model.table, self.fontMetrics().horizontalAdvance
        rows = table.rows[:: max(1, len(table.rows) // _ROWS_MEASURED)]
        self._widths = []
        for index, column in enumerate(table.columns):
            texts = {column.format(row[index]) for row in rows}
            dot = _DOT if column.kind in ("mode", "state") else 0
            self._widths.append(min(max(map(width_of, texts), default=0) + dot, _WIDEST_TEXT))
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.order:
            table = self._model.table
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(current_theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                text = "No row matches the filter." if table.rows else table.when_empty
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), flags, text)

    def _fit_columns(self) -> None:
        """Where room is short, headings take two lines; then long texts are cut short."""
        columns, room = self._model.table.columns, self.viewport().width()
        if not columns or len(columns) != len(self._widths):
            return
        headings = [column.heading for column in columns]
        if sum(self._needed(headings)) > room:
            headings = list(map(self._wrapped_heading, headings, self._widths))
        widths = _fitted_widths(self._needed(headings), columns, room)
        headings = [
            _INDENT + heading.replace("\n", f"\n{_INDENT}")
            if _is_indented(columns, index)
            else heading
            for index, heading in enumerate(headings)
        ]
        if headings != self._model.headings:
            self._model.headings = headings
            self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)

    def _needed(self, headings: Sequence[str]) -> list[int]:
        columns, indent = self._model.table.columns, self._width_of(_INDENT)
        return [
            max(self._width_of(heading), cells) + _PADDING + indent * _is_indented(columns, index)
            for index, (heading, cells) in enumerate(zip(headings, self._widths, strict=True))
        ]

    def _wrapped_heading(self, heading: str, cells: int) -> str:
        if self._width_of(heading) <= cells:
            return heading
        breaks = (index for index, letter in enumerate(heading) if letter == " ")
        wrappings = (f"{heading[:index]}\n{heading[index + 1 :]}" for index in breaks)
        return min(wrappings, key=self._width_of, default=heading)

    def _width_of(self, text: str) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, text.split("\n")))


def _is_indented(columns: Sequence[Column], index: int) -> bool:
    """Text that follows a right-aligned number would otherwise run into it."""
    return index > 0 and columns[index].kind == "text" and not is_left_aligned(columns[index - 1])


def _fitted_widths(widths: list[int], columns: Sequence[Column], room: int) -> list[int]:
    """Column widths: the widest shrink first, and spare room is shared out up to a limit."""
    spare = room - sum(widths)
    if spare >= 0:
        each = spare // len(widths)
        each = min(each, _MOST_EXTRA_WIDTH) if is_left_aligned(columns[-1]) else each
        spread = [width + each for width in widths[:-1]]
        return [*spread, room - sum(spread)]
    for most in range(max(widths), _NARROWEST_TEXT, -2):
        pairs = zip(columns, widths, strict=True)
        widths = [min(width, most) if column.kind == "text" else width for column, width in pairs]
        if sum(widths) <= room:
            break
    return widths
