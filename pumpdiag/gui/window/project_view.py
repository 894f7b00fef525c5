"""An open project: its tree, and the page chosen in it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.settings import Step
from pumpdiag.gui.dialogs.pickers import Pickers
from pumpdiag.gui.views.fleet import FleetPage
from pumpdiag.gui.views.pump_page import PumpPage
from pumpdiag.gui.widgets.layout import EmptyState, column, empty_out, panel
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.window.exporter import Exporter
from pumpdiag.gui.window.importer import Importer
from pumpdiag.gui.window.project_commands import ProjectCommands
from pumpdiag.gui.window.tree import ProjectTree
from pumpdiag.gui.wizard.step_runner import follow_decisions, run_steps
from pumpdiag.gui.wizard.wizard import Wizard
from pumpdiag.gui.workspace import Workspace


class ProjectView(QWidget):
    moved = Signal()
    """Another page is shown, or the project has changed."""

    def __init__(self, workspace: Workspace, messages: MessageBar, pickers: Pickers) -> None:
        super().__init__()
        workspace.setParent(self)
        self.workspace, self.messages, self.pickers = workspace, messages, pickers
        self.exporter = Exporter(self, workspace, messages, pickers)
        self.importer = Importer(
            self, workspace, messages, pickers, self.exporter, lambda: self.pump
        )
        self.commands = ProjectCommands(self, workspace, pickers)
        self.page: FleetPage | PumpPage | None = None
        self.tree = ProjectTree(workspace)
        self._holder = column()
        self._holder.setContentsMargins(12, 4, 12, 8)
        self._holder.addWidget(EmptyState(f"Opening {workspace.summary.name}…"))
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._lay_out()
        self._connect()

    @property
    def pump(self) -> str | None:
        """The pump whose page is shown."""
        return self.page.pump if isinstance(self.page, PumpPage) else None

    @property
    def chosen_pump(self) -> str:
        """The pump that is shown, or selected in the overview, or else the first."""
        selected = self.page.selected_pump if isinstance(self.page, FleetPage) else self.pump
        return selected or self.workspace.summary.pumps[0]

    @property
    def help_topic(self) -> str:
        return self.page.help_topic if self.page else "window"

    def show_fleet(self) -> FleetPage:
        if not isinstance(page := self.page, FleetPage):
            self._set_page(page := FleetPage(self.workspace))
        return page

    def show_pump(self, pump: str, page: str = "") -> Any:
        """Returns the page's view. With no page named, the same one is kept from pump to pump."""
        if not self.workspace.has_loaded(pump):
            return None
        if not (isinstance(self.page, PumpPage) and self.page.pump == pump):
            kept = self.page.current if isinstance(self.page, PumpPage) else "summary"
            results = self.workspace.results(pump)
            first = "failures" if results.log_only else "wizard"
            page = page or (kept if results.learned or results.alarms else first)
            self._set_page(built := PumpPage(self.workspace, pump, page))
            return built.open(page)
        return self.page.open(page or self.page.current)

    def run_all(self, pump: str | None) -> None:
        pumps = [self.workspace.results(pump)] if pump else self.workspace.fleet()
        pumps = [results for results in pumps if not results.log_only] or pumps
        if self.workspace.busy or any(results.next_step is not None for results in pumps):
            run_steps(self.workspace, pump, Step.RESULTS, partial(self._show_results_step, pump))
            return
        text = "Every step is up to date."
        if any(self.workspace.briefs[results.name].has_unlearned_data for results in pumps):
            text += " Data imported since training has been diagnosed, but not learned from."
        retrain = ("Retrain on all the data", partial(self.retrain, pump))
        self.messages.show_message(text, "note", [retrain])

    def retrain(self, pump: str | None) -> None:
        then = partial(self._show_results_step, pump)
        run_steps(self.workspace, pump, Step.RESULTS, then, first=Step.PREPROCESS)

    def rebuild(self) -> None:
        if isinstance(page := self.page, PumpPage):
            shown = page.open(page.current)
            self._set_page(PumpPage(self.workspace, page.pump, page.current))
            if isinstance(shown, Wizard):
                self._show_step(page.pump, shown.step)
        elif page:
            self._set_page(FleetPage(self.workspace))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.pickers.preferences.remember("splitter", self._splitter.saveState())
        self.workspace.blockSignals(True)
        self.workspace.undo_stack.blockSignals(True)

    def _lay_out(self) -> None:
        self._splitter.setObjectName("main")
        self._splitter.addWidget(panel(column(self.tree.search, (self.tree, 1), gap=0)))
        self._splitter.addWidget(panel(self._holder))
        self._splitter.setStretchFactor(1, 1)
        if not self._splitter.restoreState(self.pickers.preferences.layout("splitter")):
            self._splitter.setSizes([185, 1000])
        self.setLayout(column(self._splitter))

    def _connect(self) -> None:
        workspace = self.workspace
        workspace.project_changed.connect(self._project_changed)
        workspace.notified.connect(self.messages.show_message)
        workspace.edited.connect(partial(follow_decisions, workspace))
        workspace.page_requested.connect(self._show_page)
        workspace.step_requested.connect(self._show_step)
        workspace.run_all_requested.connect(lambda pump: self.run_all(pump or None))
        workspace.time_requested.connect(self._show_time)
        workspace.alarm_requested.connect(self._show_alarm)
        workspace.import_requested.connect(lambda pump: self.importer.choose(pump or None))
        workspace.work_orders_requested.connect(self.importer.choose_work_orders)
        self.importer.ranking_requested.connect(lambda: self.show_fleet().show_bad_actors())
        workspace.export_requested.connect(lambda pump: self.exporter.ask(pump or None))
        self.importer.most_urgent_requested.connect(lambda: self.show_fleet().select_most_urgent())
        self.importer.tag_rename_requested.connect(
            lambda p: self.show_pump(p, "files").rename_tag()
        )
        self.tree.chosen.connect(self._show_page)
        self.tree.menu_requested.connect(self._show_menu)

    def _set_page(self, page: FleetPage | PumpPage) -> None:
        empty_out(self._holder)
        self.page = page
        self._holder.addWidget(page)
        page.show()
        self.tree.point_at(self.pump)
        self.moved.emit()

    def _project_changed(self) -> None:
        pumps, just_opened = self.workspace.summary.pumps, self.page is None
        self.tree.refresh()
        if just_opened and len(pumps) == 1:
            self.show_pump(pumps[0])
        elif self.pump not in pumps:
            self.show_fleet()
        if just_opened and (damage := [f for p in self.workspace.fleet() for f in p.damage]):
            self.messages.show_findings(damage)
        self.tree.point_at(self.pump)
        self.moved.emit()

    def _show_page(self, pump: str, page: str, file: str = "") -> None:
        if not pump:
            self.show_fleet()
        elif (view := self.show_pump(pump, page)) and file:
            view.select_file(file)

    def _show_time(self, pump: str, start: datetime, end: datetime, tags: Sequence[str]) -> None:
        self.show_pump(pump, "trends").show_span(start, end, tags)

    def _show_alarm(self, pump: str, alarm: Alarm) -> None:
        self.show_pump(pump, "alarms").select_alarm(alarm)

    def _show_step(self, pump: str, step: Step) -> None:
        self.show_pump(pump, "wizard").show_step(step)

    def _show_results_step(self, pump: str | None) -> None:
        if not isinstance(page := self.page, PumpPage):
            return
        if page.current == "wizard" and pump in (None, page.pump):
            self._show_step(page.pump, Step.RESULTS)
        elif page.current in ("failures", "files") and not self.messages.text:
            # Running the steps changes nothing on these pages, so say that it has finished.
            summary = ("Show the summary", partial(self.show_pump, pump or page.pump, "summary"))
            self.messages.show_message("Every step has run.", "good", [summary])

    def _show_menu(self, pump: str, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Import files…", lambda: self.importer.choose(pump or None))
        if pump:
            menu.addAction("Run all", lambda: self.run_all(pump))
            menu.addAction("Export report…", lambda: self.exporter.ask(pump))
            menu.addSeparator()
            menu.addAction("Tags…", lambda: self.commands.edit_tags(pump))
            menu.addAction("Data sheet…", lambda: self.commands.edit_data_sheet(pump))
            menu.addAction("Rename…", lambda: self.commands.rename_pump(pump))
            menu.addAction("Remove…", lambda: self.commands.remove_pump(pump))
        else:
            menu.addAction("Add pump…", self.commands.add_pump)
        menu.popup(point)
