"""The fleet: its pumps by urgency, the work list, the bad actors and the reliability figures."""

from datetime import datetime
from functools import partial

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QStackedLayout,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from pumpdiag import api
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.gui.alarms.record_list import RecordList
from pumpdiag.gui.health.reliability import ReliabilityPanel
from pumpdiag.gui.plots.sparkline import paint_sparkline
from pumpdiag.gui.views.bad_actors import BadActorsView
from pumpdiag.gui.views.summary import SummaryView
from pumpdiag.gui.views.work_list import WorkListView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import EmptyState, column, empty_out, panel, row
from pumpdiag.gui.widgets.table import TableView, ranked
from pumpdiag.gui.widgets.table_model import Index
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.fleet.overview import Fleet, fleet_table, services_of
from pumpdiag.presentation.fleet.work_list import fleet_sentence, work_list
from pumpdiag.presentation.table import Column, Table, without_columns, without_empty_columns

_EVIDENCE = Column(
    "Recent evidence",
    tip="The recent evidence of a fault. Above the dashed line, it raises an alarm.",
)
_EVIDENCE_COLUMN, _BAD_ACTORS_TAB = 2, 2


class FleetPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: SummaryView | None = None
        self._counting = Counting(declared=True)
        self._wants_most_urgent = False
        self.sentence, self.table, self._detail = PlainLabel(role="lead"), TableView(), column()
        self.table.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 15)
        self.table.view.setItemDelegateForColumn(
            _EVIDENCE_COLUMN, _Sparklines(self.table, workspace)
        )
        self.by_service = QCheckBox("Group by service")
        self.by_service.hide()
        self.by_service.toggled.connect(self._regroup)
        self._fleet: Fleet | None = None
        self.table.row_selected.connect(self._show_detail)
        self.table.row_activated.connect(self._open_pump)
        heading = row((self.sentence, 1), self.by_service)
        self.tabs = tabs(
            {
                "Pumps": panel(column(heading, (self.table, 100), (self._detail, 80))),
                "Work list": Lazy(partial(WorkListView, workspace)),
                "Bad actors": Lazy(partial(BadActorsView, workspace, self._count_between)),
                "Reliability": Lazy(ReliabilityPanel),
                "Alarms": Lazy(partial(RecordList, workspace)),
            }
        )
        self.tabs.currentChanged.connect(self._fill_tab)
        if all(pump.log_only for pump in workspace.fleet()):
            self.show_bad_actors()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.tabs)
        self._stack.addWidget(_no_pumps(workspace))
        workspace.project_changed.connect(self._refresh)
        self._refresh()

    @property
    def view(self) -> QWidget:
        """That of the current tab."""
        tab = self.tabs.currentWidget()
        return tab.page if isinstance(tab, Lazy) else tab

    @property
    def help_topic(self) -> str:
        if isinstance(self.view, RecordList):
            return "alarms#the-alarm-record"
        if self.tabs.currentIndex():
            return "report#reliability-and-bad-actors"
        return "window#fleet-overview"

    @property
    def selected_pump(self) -> str | None:
        return self.table.selected_key

    def select_most_urgent(self) -> None:
        self.tabs.setCurrentIndex(0)
        self._wants_most_urgent = True
        self._refresh()

    def show_bad_actors(self) -> None:
        self.tabs.setCurrentIndex(_BAD_ACTORS_TAB)

    def _count_between(self, start: datetime | None, end: datetime | None) -> None:
        self._counting = self._counting.replace(start=start, end=end)
        self._refresh()

    def _refresh(self) -> None:
        workspace, pumps = self._workspace, self._workspace.fleet()
        self._stack.setCurrentIndex(0 if pumps else 1)
        counting = self._counting.replace(downtime_price=workspace.summary.downtime_price)
        fleet = partial(Fleet, {pump.name: pump for pump in pumps}, workspace.assessments)
        workspace.read(
            api.fleet_reliability,
            pumps,
            counting,
            done=lambda figures: self._show(fleet(figures)),
            owner=self,
        )

    def _show(self, fleet: Fleet) -> None:
        if fleet.assessments is not self._workspace.assessments:
            return  # The project has changed again, and its figures are on their way.
        self.sentence.setText(fleet_sentence(fleet, work_list(fleet)))
        self._fleet = fleet
        self._regroup()
        self.table.limit_height()
        if self._wants_most_urgent or not self.selected_pump:
            self._wants_most_urgent = False
            self.table.select_row(0)
        self._show_detail()
        self._fill_tab()

    def _fill_tab(self) -> None:
        if fleet := self._fleet:
            match view := self.view:
                case WorkListView():
                    view.show_work(work_list(fleet))
                case BadActorsView():
                    view.show_reliability(fleet.reliability)
                case ReliabilityPanel():
                    view.show_reliability(fleet.reliability, self._workspace.summary.modes)

    def _regroup(self) -> None:
        """The service with the most urgent pump comes first."""
        if fleet := self._fleet:
            services = services_of(fleet.pumps[found.pump] for found in fleet.by_urgency)
            table, order = _overview(fleet, services), list(dict.fromkeys(services.values()))
            if services and self.by_service.isChecked():
                table = ranked(table, lambda pump: order.index(services[pump]))
            self.by_service.setVisible(bool(services))
            self.table.set_table(table, self._workspace.summary.modes)

    def _show_detail(self) -> None:
        if self._summary is None or self._summary.pump != self.selected_pump:
            empty_out(self._detail)
            pump = self.selected_pump
            self._summary = SummaryView(self._workspace, pump) if pump else None
            self._detail.addWidget(self._summary or QWidget())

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


def _overview(fleet: Fleet, services: dict[str, str]) -> Table:
    """Each sparkline's cell holds the latest evidence, so that it can be sorted and copied."""
    table, at = without_empty_columns(fleet_table(fleet), among=["Record"]), _EVIDENCE_COLUMN
    rows = (
        (
            *cells[:at],
            (None, *fleet.assessments[pump].sparkline)[-1],
            services.get(pump),
            *cells[at:],
        )
        for pump, cells in zip(table.keys, table.rows, strict=True)
    )
    columns = (*table.columns[:at], _EVIDENCE, Column("Service"), *table.columns[at:])
    table = Table.of(table.title, columns, rows, "", table.keys, table.when_empty)
    return table if services else without_columns(table, ["Service"])


def _no_pumps(workspace: Workspace) -> EmptyState:
    return EmptyState(
        "Bring in your pumps",
        "Drop a historian export (CSV or Excel) of one pump or many on this window, with the "
        "failure log and tag list if you have them. A year or more of data works best. With "
        "no sensors, drop the plant's work-order export alone to rank its pumps.",
        [("Import files…", lambda: workspace.import_requested.emit(""))],
    )
