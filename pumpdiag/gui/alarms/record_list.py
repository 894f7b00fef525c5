"""The alarm record, of one pump or of the fleet."""

from PySide6.QtWidgets import QCheckBox, QWidget

from pumpdiag.gui.alarms.handling import HandlingBar
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import column, row
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarm_records import records_table
from pumpdiag.presentation.table import without_columns


class RecordList(QWidget):
    def __init__(self, workspace: Workspace, pump: str | None = None) -> None:
        super().__init__()
        self._workspace, self._pump = workspace, pump
        self._selected: tuple[object, ...] = ()
        self.table, self.handling = TableView(), HandlingBar(workspace)
        self.closed_too = QCheckBox("Show closed alarms")
        self.closed_too.setChecked(pump is not None)
        hint = PlainLabel("Alarms that were really raised. Double-click one to open it.", "muted")
        self.setLayout(column(row((hint, 1), self.closed_too), (self.table, 1), self.handling))
        self.table.row_selected.connect(self._show_handling)
        self.table.row_activated.connect(self._open)
        self.closed_too.toggled.connect(self._refresh)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        pumps = [each for each in self._workspace.fleet() if self._pump in (None, each.name)]
        table = records_table(pumps, only_open=not self.closed_too.isChecked())
        identities = [(pump, record.start, record.withdrawn) for pump, record in table.keys]
        index = identities.index(self._selected) if self._selected in identities else 0
        hidden = ["Pump"] if self._pump else []
        self.table.set_table(without_columns(table, hidden), self._workspace.summary.modes)
        if table.rows:
            self.table.select_row(index)
            self._show_handling(index)
        else:
            self.handling.show_record("", None)

    def _show_handling(self, index: int) -> None:
        pump, record = self.table.table.keys[index]
        self._selected = pump, record.start, record.withdrawn
        self.handling.show_record(pump, record)

    def _open(self, index: int) -> None:
        pump, record = self.table.table.keys[index]
        if not record.withdrawn:
            self._workspace.alarm_requested.emit(pump, record.latest)
