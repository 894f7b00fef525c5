"""What the pages that stand in for the trends share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.widgets.layout import button
from pumpdiag.gui.workspace import Workspace


class ToolPage(QWidget):
    left = Signal()

    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self.workspace, self.pump = workspace, pump
        self.back = button("‹ Back", self.left.emit, tip="Back (Esc)")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._asked = 0

    @property
    def results(self) -> PumpResults:
        return self.workspace.results(self.pump)

    def refresh(self) -> None:
        """Work it out again, as the pump's results have changed."""
        raise NotImplementedError

    def read(
        self,
        function: Callable[[], Any],
        done: Callable[[Any], object],
        refused: Callable[[str], object],
    ) -> None:
        """Only the answer to the latest question is shown."""
        asked = self._asked = self._asked + 1

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                self.workspace.jobs.failed.emit(error)
            elif asked == self._asked:
                refused(str(error))

        self.workspace.read(
            function,
            done=lambda answer: done(answer) if asked == self._asked else None,
            failed=failed,
            owner=self,
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)
