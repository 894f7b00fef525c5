"""A pump's failure history, with each edit saved and undoable."""

from functools import partial

from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.importing.failure_editor import FailureEditor
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.layout import column
from pumpdiag.gui.workspace import Workspace


class FailuresView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.editor = FailureEditor()
        self.editor.edited.connect(partial(workspace.edit_history, pump))
        self.setLayout(column(self.editor))

    def show_results(self, results: PumpResults) -> None:
        self.editor.set_results(results, self.workspace.summary.modes)
