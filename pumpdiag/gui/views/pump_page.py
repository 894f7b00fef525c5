"""One pump: its name and condition, and a tab for each view of it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pumpdiag.gui.alarms.view import AlarmsView
from pumpdiag.gui.health.view import HealthView
from pumpdiag.gui.performance.view import PerformanceView
from pumpdiag.gui.trends.view import TrendsView
from pumpdiag.gui.views.failures import FailuresView
from pumpdiag.gui.views.files import FilesView
from pumpdiag.gui.views.summary import SummaryView
from pumpdiag.gui.widgets.chip import ConditionChip
from pumpdiag.gui.widgets.labels import ElidedLabel
from pumpdiag.gui.widgets.layout import column, panel, row
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.wizard.wizard import Wizard
from pumpdiag.gui.workspace import Workspace

_VIEWS: dict[str, Callable[[Workspace, str], QWidget]] = {
    "summary": SummaryView,
    "trends": TrendsView,
    "alarms": AlarmsView,
    "health": HealthView,
    "performance": PerformanceView,
    "failures": FailuresView,
    "files": FilesView,
    "wizard": Wizard,
}
HELP_TOPICS = {
    "summary": "alarms",
    "trends": "trends",
    "alarms": "window#judging-an-alarm",
    "health": "health-states",
    "performance": "trends#pump-performance",
    "failures": "failure-logs",
    "files": "sensor-files",
}


class PumpPage(QWidget):
    def __init__(self, workspace: Workspace, pump: str, page: str) -> None:
        super().__init__()
        self._workspace, self.pump = workspace, pump
        self._pages = {key: Lazy(partial(view, workspace, pump)) for key, view in _VIEWS.items()}
        self.tabs = tabs({key.title(): lazy for key, lazy in self._pages.items()})
        self._offer_performance()
        self._turn_to(page)
        name, self._chip = ElidedLabel(pump, "title"), ConditionChip()
        name.setMaximumWidth(260)
        corner = row(name, self._chip)
        corner.setContentsMargins(0, 0, 18, 2)
        self.tabs.setCornerWidget(panel(corner), Qt.Corner.TopLeftCorner)
        self.setLayout(column(self.tabs))
        workspace.project_changed.connect(self._show_condition)
        workspace.project_changed.connect(self._offer_performance)
        self._show_condition()

    @property
    def current(self) -> str:
        return list(self._pages)[self.tabs.currentIndex()]

    @property
    def help_topic(self) -> str:
        view = self._pages[self.current].page
        return view.help_topic if isinstance(view, Wizard) else HELP_TOPICS[self.current]

    def open(self, page: str) -> QWidget:
        self._turn_to(page)
        return self._pages[self.current].page

    def _turn_to(self, page: str) -> None:
        is_offered = self.tabs.isTabVisible(self.tabs.indexOf(self._pages[page]))
        self.tabs.setCurrentWidget(self._pages[page if is_offered else "summary"])

    def _offer_performance(self) -> None:
        """Only a pump with the tags for it has that tab."""
        workspace = self._workspace
        known = workspace.has_loaded(self.pump) and workspace.results(self.pump).performance
        if not known and self.current == "performance":
            self._turn_to("summary")
        self.tabs.setTabVisible(self.tabs.indexOf(self._pages["performance"]), bool(known))

    def _show_condition(self) -> None:
        if assessment := self._workspace.assessments.get(self.pump):
            self._chip.show_condition(assessment.condition)
