"""A pump's health states, outages, reliability figures and study."""

from functools import partial

from PySide6.QtWidgets import QStackedLayout

from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.health.outages import OutagesPage
from pumpdiag.gui.health.reliability import ReliabilityPanel
from pumpdiag.gui.health.study import StudyPage
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.trends.untrained import untrained
from pumpdiag.gui.widgets.layout import column
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.workspace import Workspace


class HealthView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        pages = {"Outages": OutagesPage, "Reliability": ReliabilityPage, "Study": StudyPage}
        self.pages = {title: Lazy(partial(page, workspace, pump)) for title, page in pages.items()}
        self.tabs = tabs(self.pages)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(untrained(workspace, pump, "health states and outages"))
        self._stack.addWidget(self.tabs)

    def show_results(self, results: PumpResults) -> None:
        self._stack.setCurrentIndex(bool(results.learned and results.health))


class ReliabilityPage(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.panel = ReliabilityPanel()
        self.setLayout(column(self.panel))

    def show_results(self, results: PumpResults) -> None:
        self.panel.show_reliability(results.reliability, self.workspace.summary.modes)
