"""A pump's health states, outages, reliability figures and study."""

from PySide6.QtWidgets import QStackedLayout, QWidget

from pumpdiag.domain.results import PumpResults
from pumpdiag.gui.health.outages import OutagesPage
from pumpdiag.gui.health.reliability import ReliabilityPanel
from pumpdiag.gui.health.study import StudyPage
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends.untrained import untrained
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.workspace import Workspace


class HealthView(PumpView):
    def __init__(self, workspace: Workspace, pump: str, parent: QWidget | None = None) -> None:
        super().__init__(workspace, pump, parent)
        self.outages, self.study = OutagesPage(workspace, pump), StudyPage(workspace, pump)
        self.reliability = ReliabilityPanel()
        pages = {"Outages": self.outages, "Reliability": self.reliability, "Study": self.study}
        self.tabs = tabs(pages)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(untrained(workspace, pump, "health states and outages"))
        self._pages.addWidget(self.tabs)
        self.tabs.currentChanged.connect(self._show_tab)

    def show_results(self, results: PumpResults) -> None:
        self._pages.setCurrentIndex(bool(results.learned and results.health))
        self._show_tab()

    def _show_tab(self) -> None:
        """Only the tab in view, so that an edit does not wait for charts that nobody sees."""
        results = self.results
        if not (results.learned and results.health):
            return
        if self.tabs.currentIndex() == 0:
            self.outages.show_results(results)
        elif self.tabs.currentIndex() == 1:
            self.reliability.show_reliability(results.reliability, self.workspace.summary.modes)
        else:
            self.study.show_results(results)
