"""A pump's health states, outages, reliability figures and study."""

from functools import partial
from typing import cast

from PySide6.QtWidgets import QStackedLayout

from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.health.outages import OutagesPage
from pumpdiag.gui.health.reliability import ReliabilityPanel
from pumpdiag.gui.health.study import StudyPage
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends.untrained import untrained
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.workspace import Workspace


class HealthView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.outages = OutagesPage(workspace, pump)
        self._reliability = Lazy(ReliabilityPanel)
        self._study = Lazy(partial(StudyPage, workspace, pump))
        pages = {"Outages": self.outages, "Reliability": self._reliability, "Study": self._study}
        self.tabs = tabs(pages)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(untrained(workspace, pump, "health states and outages"))
        self._pages.addWidget(self.tabs)
        self.tabs.currentChanged.connect(self._show_tab)

    @property
    def reliability(self) -> ReliabilityPanel:
        return cast(ReliabilityPanel, self._reliability.page)

    @property
    def study(self) -> StudyPage:
        return cast(StudyPage, self._study.page)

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
