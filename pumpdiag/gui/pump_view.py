"""The base of every view of one pump."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.workspace import Workspace


class PumpView(QWidget):
    """Redraws when its pump's results change, but only while it can be seen."""

    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self.workspace, self.pump = workspace, pump
        self._results_shown: PumpResults | None = None
        workspace.changed.connect(self._pump_changed)

    @property
    def results(self) -> PumpResults:
        return self.workspace.results(self.pump)

    def show_results(self, results: PumpResults) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._pump_changed(self.pump)

    def _pump_changed(self, pump: str) -> None:
        if pump != self.pump or not self.isVisible() or not self.workspace.has_loaded(pump):
            return
        if self.results is not self._results_shown:
            self._results_shown = self.results
            self.show_results(self.results)
