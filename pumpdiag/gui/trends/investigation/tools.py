"""The Tools menu of Trends, which is also the chart's context menu."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property, partial
from typing import TypeVar

from PySide6.QtCore import QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QStackedLayout, QWidget

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Failure, Interval, MaintenanceJob, Mark
from pumpdiag.domain.results.comparison import RepairCheck
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import DAY, moment, seconds
from pumpdiag.gui.trends.editable_chart import EditableChart
from pumpdiag.gui.trends.investigation.changes_page import ChangesPage
from pumpdiag.gui.trends.investigation.dialogs import DateDialog, FormulaDialog
from pumpdiag.gui.trends.investigation.overlays import OverlayDialog, Overlays
from pumpdiag.gui.trends.investigation.repairs_page import RepairsPage
from pumpdiag.gui.trends.investigation.tool_page import ToolPage
from pumpdiag.gui.trends.investigation.xy_page import XYPage
from pumpdiag.gui.trends.traces import TraceStore
from pumpdiag.gui.widgets.labels import plain_caption
from pumpdiag.gui.widgets.layout import button
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.formats import format_date

Page = TypeVar("Page", bound=ToolPage)
_WIDEST_AROUND_A_DATE = 14 * DAY


class Tools(QObject):
    tag_added = Signal(str)

    def __init__(
        self,
        workspace: Workspace,
        pump: str,
        chart: EditableChart,
        store: TraceStore,
        pages: QStackedLayout,
    ) -> None:
        super().__init__(chart)
        self._workspace, self._pump, self._chart = workspace, pump, chart
        self._store, self._pages = store, pages
        self._behind: list[QWidget] = []
        self._awaited: str | None = None
        self.overlays = Overlays(workspace, pump, store, self)
        self.menu = QMenu(chart)
        self.menu.addAction("What changed?", self.what_changed)
        self.menu.addAction("Did the repair work?", self.show_repairs)
        self.menu.addAction("X-Y plot", self.show_xy)
        self.menu.addSeparator()
        self.menu.addAction("Overlay…", self.ask_for_overlay)
        self._remove_overlays = self.menu.addAction("Remove overlays", self.overlays.clear)
        self.menu.addAction("New calculated tag…", self.ask_for_formula)
        self._formulas = self.menu.addMenu("Change a calculated tag")
        go = QAction("Go to a date…", chart, shortcut=QKeySequence("Ctrl+G"))
        go.triggered.connect(self.ask_for_date)
        chart.addAction(go)
        self.menu.addAction(go)
        self.menu.addSeparator()
        self.menu.aboutToShow.connect(self._offer)
        self.button = button("What changed?", self.what_changed)
        self.button.hide()
        chart.selection_changed.connect(self._offer_button)
        chart.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        chart.customContextMenuRequested.connect(self._pop_up)

    @property
    def is_open(self) -> bool:
        return isinstance(self._pages.currentWidget(), ToolPage)

    @cached_property
    def changes(self) -> ChangesPage:
        return self._added(ChangesPage(self._workspace, self._pump))

    @cached_property
    def xy(self) -> XYPage:
        return self._added(XYPage(self._workspace, self._pump))

    @cached_property
    def repairs(self) -> RepairsPage:
        page = RepairsPage(self._workspace, self._pump, self._store)
        page.changes_requested.connect(self.explain)
        return self._added(page)

    def follow(self, results: PumpResults) -> None:
        if self._awaited in results.tags:
            self.tag_added.emit(self._awaited)
            self._awaited = None
        if isinstance(page := self._pages.currentWidget(), ToolPage):
            page.refresh()

    def close(self) -> None:
        while self.is_open:
            self._go_back()

    def what_changed(self) -> None:
        """Of the selected bar, the last alarm on screen, or else the stretch on screen."""
        selected, shown = self._chart.selected, self._shown()
        if selected and self._is_event(selected.source):
            self.explain(selected.source)
            return
        # The healthy weeks shown before an alarm would hide it in the median.
        found = (*self._results.alarms, *self._results.watches)
        within = (a for a in found if shown and shown.start <= a.start <= shown.end)
        self.explain(max(within, key=lambda alarm: alarm.start, default=shown))

    def explain(self, event: object) -> None:
        self._open(self.changes).compare(_about(event), event)

    def show_repairs(self) -> None:
        self._open(self.repairs).refresh()

    def show_xy(self) -> None:
        table, shown = self._results.tag_table, self._tags_shown()
        flows = [name for name, tag in table.items() if tag.quantity == "flow"]
        y = next(
            tag for tag in (*shown, *table, *flows) if tag not in flows or len(table) == len(flows)
        )
        x = next((tag for tag in (*flows, *shown, *table) if tag != y), y)
        self._open(self.xy).plot(y, x, self._shown())

    def ask_for_overlay(self) -> None:
        if not (shown := self._tags_shown()):
            self._workspace.notify("No tag is on the chart. Tick one to draw over.", "warning")
            return
        dialog = OverlayDialog(self._workspace, self._pump, shown, self._chart)
        picker = dialog.picker
        dialog.ask(lambda: self.overlays.add(picker.pump, picker.tag, dialog.over.currentData()))

    def ask_for_formula(self, tag: str | None = None) -> None:
        dialog = FormulaDialog(self._workspace, self._pump, tag or None, self._chart)
        dialog.ask(lambda: setattr(self, "_awaited", dialog.row.name))

    def ask_for_date(self) -> None:
        if period := self._results.period:
            dialog = DateDialog(period, moment(sum(self._chart.span) / 2), self._chart)
            dialog.ask(lambda: self.go_to(dialog.time()))

    def go_to(self, time: datetime) -> None:
        start, end = self._chart.span
        half = min(end - start, _WIDEST_AROUND_A_DATE) / 2
        self._chart.set_span(seconds(time) - half, seconds(time) + half)

    @property
    def _results(self) -> PumpResults:
        return self._workspace.results(self._pump)

    def _tags_shown(self) -> list[str]:
        titles = (row.title for row in self._chart.rows if isinstance(row, Lane))
        return [title for title in titles if title in self._results.tag_table]

    def _shown(self) -> Interval | None:
        """None where the chart shows all the data."""
        (start, end), (first, last) = self._chart.span, self._chart.data_limits
        if start <= first and end >= last:
            return None
        start, end = (max(start, first) // 1, min(end, last) // 1 + 1)
        return Interval(start=moment(start), end=moment(max(start, end)))

    def _is_event(self, source: object) -> bool:
        lasts = isinstance(source, Mark) and source.end > source.start
        return lasts or isinstance(source, Failure | Outage | Alarm | MaintenanceJob)

    def _offer_button(self) -> None:
        source = self._chart.selected.source if self._chart.selected else None
        is_saved = not isinstance(source, Failure) or source in self._results.history.failures
        self.button.setVisible(is_saved and self._is_event(source) and not isinstance(source, Mark))

    def _offer(self) -> None:
        self._remove_overlays.setVisible(bool(self.overlays.wanted))
        self._formulas.clear()
        for tag in self._results.tag_table.values():
            if tag.formula:
                ask: Callable[[], None] = partial(self.ask_for_formula, tag.name)
                self._formulas.addAction(plain_caption(tag.name), ask)
        self._formulas.menuAction().setVisible(not self._formulas.isEmpty())

    def _pop_up(self, point: QPoint) -> None:
        if self._chart.spans_at(QPointF(point)) and not self._chart.drawing:
            self._chart.clicked.emit(QPointF(point))
        self.menu.popup(self._chart.viewport().mapToGlobal(point))

    def _added(self, page: Page) -> Page:
        self._pages.addWidget(page)
        page.left.connect(self._go_back)
        return page

    def _open(self, page: Page) -> Page:
        if (current := self._pages.currentWidget()) and current is not page:
            self._behind.append(current)
        self._pages.setCurrentWidget(page)
        page.setFocus()
        return page

    def _go_back(self) -> None:
        self._pages.setCurrentWidget(behind := self._behind.pop())
        (behind if self.is_open else self._chart).setFocus()


def _about(event: object) -> str:
    if isinstance(event, Failure | Outage):
        noun = "stop" if isinstance(event, Outage) and event.kind != "logged" else "failure"
        return f"Before the {noun} of {format_date(event.start)}."
    if isinstance(event, Alarm):
        return f"In the alarm of {format_date(event.start)}."
    if isinstance(event, RepairCheck | MaintenanceJob):
        return f"Across the repair of {format_date(event.end or event.start)}."
    return "" if event else "In the latest running."
