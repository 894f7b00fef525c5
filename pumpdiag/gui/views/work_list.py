"""What to do this week, in order."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, card, column, row
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.wording import for_the_window
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.fleet.work_list import OPEN_RECORD, UNLOGGED, WorkItem, work_table
from pumpdiag.presentation.table import without_columns, without_empty_columns


class WorkListView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.table, self._order = TableView(), PlainLabel(role="muted")
        self.action, self.finding = PlainLabel(role="lead"), PlainLabel()
        self._open = button("Open the pump", self._open_pump, primary=True)
        self._detail = card("", self.action, self.finding, row(self._open, STRETCH))
        self.table.view.setWordWrap(True)
        self.table.view.verticalHeader().setDefaultSectionSize(3 * self.fontMetrics().height() + 6)
        self.table.row_selected.connect(self._show_item)
        self.table.row_activated.connect(self._open_pump)
        self.setLayout(column((self.table, 1), self._detail, self._order))

    def show_work(self, items: Sequence[WorkItem]) -> None:
        table = without_empty_columns(work_table(items), among=["Criticality"])
        self.table.set_table(without_columns(table, ["Finding"]))
        self._order.setText(table.note)
        if not self.table.selected_key:
            self.table.select_row(0)
        self._show_item()

    def _show_item(self) -> None:
        item: WorkItem | None = self.table.selected_key
        self._detail.setVisible(item is not None)
        if item:
            self.action.setText(for_the_window(item.action))
            self.finding.setText(for_the_window(item.finding))
            self._open.setText("Open its alarms" if _page(item) == "alarms" else "Open the pump")

    def _open_pump(self) -> None:
        if item := self.table.selected_key:
            self._workspace.page_requested.emit(item.pumps[0], _page(item))


def _page(item: WorkItem) -> str:
    """Where its owner and due date are filled in, or else where it is explained."""
    if item.status or item.state == OPEN_RECORD:
        return "alarms"
    return {"Bad actor": "failures", UNLOGGED: "health"}.get(item.state, "summary")
