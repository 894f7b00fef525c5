"""The values of a log's columns, ticked where they mean a failure."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from pumpdiag.domain.inputs.row_kinds import RowKind, format_rule, parse_rule
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, button, choice, column, row

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class RowPicker(QWidget):
    chosen = Signal(str)
    """The rule that the ticks amount to."""

    def __init__(self) -> None:
        super().__init__()
        self._kinds: Sequence[RowKind] = ()
        self._rule: dict[str, list[str]] = {}
        self.by = choice([])
        self.by.setAccessibleName("The column that tells failures from other rows")
        self.by.currentIndexChanged.connect(self._list_values)
        self.values = QTreeWidget()
        self.values.setAccessibleName("Values that mean a failure")
        self.values.setHeaderLabels(["Failure", "Rows", "Example"])
        self.values.setRootIsDecorated(False)
        # Queued, since a new reading empties the list while Qt still holds the ticked item.
        self.values.itemChanged.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        every = button("Tick all", self._tick_all)
        top = row(PlainLabel("Go by", wrap=False), (self.by, 1), STRETCH, every)
        self.setLayout(column(top, (self.values, 1), gap=6))

    def show_kinds(self, kinds: Sequence[RowKind], rule: str | None, asking: bool = False) -> None:
        """Stays on the column that is being ticked, unless another is asked about."""
        self._kinds, self._rule = kinds, parse_rule(rule)
        names = list(dict.fromkeys(kind.column for kind in kinds))
        shown = "" if asking else self.by.currentText()
        self.by.blockSignals(True)
        self.by.clear()
        self.by.addItems(names)
        self.by.setCurrentIndex(names.index(shown) if shown in names else 0)
        self.by.blockSignals(False)
        self._list_values()

    @property
    def items(self) -> list[QTreeWidgetItem]:
        items = map(self.values.topLevelItem, range(self.values.topLevelItemCount()))
        return [item for item in items if item]

    def _list_values(self) -> None:
        scrolled, current = (
            self.values.verticalScrollBar().value(),
            self.values.currentIndex().row(),
        )
        self.values.clear()
        for kind in self._kinds:
            if kind.column == self.by.currentText():
                item = QTreeWidgetItem([kind.value, f"{kind.rows:,}", kind.example])
                # A value stays ticked even if all its rows are left out for another reason.
                ticked = kind.ticked or kind.value in self._rule.get(kind.column, ())
                item.setCheckState(0, _TICKED if ticked else _UNTICKED)
                item.setSizeHint(1, QSize(60, self.fontMetrics().height() + 8))
                item.setToolTip(2, plain_tooltip(kind.example))
                self.values.addTopLevelItem(item)
        for place in (0, 1):
            self.values.resizeColumnToContents(place)
        self.values.setColumnWidth(0, min(self.values.columnWidth(0) + 16, 260))
        self.values.setCurrentIndex(self.values.model().index(current, 0))
        self.values.verticalScrollBar().setValue(scrolled)

    def _tick_all(self) -> None:
        for item in self.items:
            item.setCheckState(0, _TICKED)

    def _choose(self) -> None:
        ticked = [item.text(0) for item in self.items if item.checkState(0) == _TICKED]
        own = parse_rule(format_rule({self.by.currentText(): ticked}))
        self.chosen.emit(format_rule({name: v for name, v in self._rule.items() if name} | own))
