"""A row for each pump, most urgent first."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedLayout, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from pumpdiag import api
from pumpdiag.gui.health.reliability import ReliabilityPanel
from pumpdiag.gui.plots.sparkline import paint_sparkline
from pumpdiag.gui.views.summary import SummaryView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import EmptyState, column, empty_out, panel
from pumpdiag.gui.widgets.table import TableView, without_columns
from pumpdiag.gui.widgets.table_model import Index
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.assessment.pump_assessment import Assessment, fleet_sentence, fleet_table
from pumpdiag.presentation.table import Column, Table

_EVIDENCE = Column(
    "Recent evidence",
    tip="The recent evidence of a fault. Above the dashed line, it raises an alarm.",
)
_EVIDENCE_PLACE = 2
_IN_THE_SUMMARY = ("Severity", "Act by")


class FleetPage(QWidget):
    help_topic = "window#fleet-overview"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: SummaryView | None = None
        self.sentence, self.table, self._detail = PlainLabel(role="lead"), TableView(), column()
        self.table.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 15)
        self.table.view.setItemDelegateForColumn(
            _EVIDENCE_PLACE, _Sparklines(self.table, workspace)
        )
        self.table.row_selected.connect(self._show_detail)
        self.table.row_activated.connect(self._open_pump)
        pumps = panel(column(self.sentence, (self.table, 100), (self._detail, 80)))
        reliability = Lazy(lambda: _FleetReliability(workspace))
        self.tabs = tabs({"Pumps": pumps, "Reliability": reliability})
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.tabs)
        self._stack.addWidget(_no_pumps(workspace))
        workspace.project_changed.connect(self._refresh)
        self._refresh()

    @property
    def selected_pump(self) -> str | None:
        return self.table.selected_key

    def select_most_urgent(self) -> None:
        self.table.select_row(0)

    def _refresh(self) -> None:
        assessments = self._workspace.assessments
        self._stack.setCurrentIndex(0 if assessments else 1)
        self.sentence.setText(fleet_sentence(assessments.values()))
        self.table.set_table(_overview(assessments), self._workspace.summary.modes)
        self.table.limit_height()
        if self.selected_pump:
            self._show_detail()
        else:
            self.select_most_urgent()

    def _show_detail(self) -> None:
        if self._summary is None or self._summary.pump != self.selected_pump:
            empty_out(self._detail)
            self._summary = SummaryView(self._workspace, self.table.selected_key)
            self._detail.addWidget(self._summary)

    def _open_pump(self) -> None:
        self._workspace.page_requested.emit(self.selected_pump, "")


class _Sparklines(QStyledItemDelegate):
    def __init__(self, table: TableView, workspace: Workspace) -> None:
        super().__init__(table)
        self._model, self._workspace = table.model, workspace

    def displayText(self, *_: object) -> str:
        return ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        pump = self._model.table.keys[self._model.order[index.row()]]
        if assessment := self._workspace.assessments.get(pump):
            paint_sparkline(painter, option.rect, assessment.sparkline)


class _FleetReliability(ReliabilityPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        workspace.project_changed.connect(self._count)
        self._count()

    def _count(self) -> None:
        workspace = self._workspace
        workspace.read(
            api.fleet_reliability,
            workspace.fleet(),
            done=lambda figures: self.show_reliability(figures, workspace.summary.modes),
            owner=self,
        )


def _overview(assessments: dict[str, Assessment]) -> Table:
    """Each sparkline's cell holds the latest evidence, so that it can be sorted and copied."""
    table, at = without_columns(fleet_table(assessments.values()), _IN_THE_SUMMARY), _EVIDENCE_PLACE
    rows = (
        (*cells[:at], (None, *assessments[pump].sparkline)[-1], *cells[at:])
        for pump, cells in zip(table.keys, table.rows, strict=True)
    )
    columns = (*table.columns[:at], _EVIDENCE, *table.columns[at:])
    return Table.of(table.title, columns, rows, keys=table.keys)


def _no_pumps(workspace: Workspace) -> EmptyState:
    return EmptyState(
        "Bring in your pumps",
        "Drop a historian export (CSV or Excel) of one pump or many on this window, with the "
        "failure log and tag list if you have them. A year or more of data works best.",
        [("Import files…", lambda: workspace.import_requested.emit(""))],
    )
