"""What every step has: a sentence, its settings, a warning when stale, and its result."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import Action, EmptyState, column
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.wizard.settings_bar import SettingsBar
from pumpdiag.gui.wizard.step_runner import is_stale, run_steps
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.step_summaries import STEP_TITLES, step_sentence


class StepPage(PumpView):
    step: ClassVar[Step]
    purpose: ClassVar[str]
    usual_settings: ClassVar[tuple[str, ...]] = ()
    """The step's other settings are folded away."""

    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.sentence, self.message = PlainLabel(role="lead"), MessageBar()
        self.settings = SettingsBar(workspace, pump, self.step, self.usual_settings)
        self._empty = EmptyState()
        self._findings: Sequence[Finding] = ()
        workspace.work_started.connect(self._say_what_to_do)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self.build())
        self.setLayout(column(self.settings.top(self.sentence), self.message, (self._stack, 1)))

    def build(self) -> QWidget:
        """The widgets that show the step's result."""
        raise NotImplementedError

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        """Show the step's result, which exists, and return what the step noticed."""
        raise NotImplementedError

    def run(self) -> None:
        run_steps(self.workspace, self.pump, self.step)

    def show_results(self, results: PumpResults) -> None:
        exists = has_result(results, self.step)
        self.settings.show_results(results)
        self.sentence.setText(step_sentence(self.step, results) if exists else "")
        self._stack.setCurrentIndex(int(exists))
        self._findings = self.fill(results) if exists else ()
        self._say_what_to_do()

    def _say_what_to_do(self) -> None:
        if not self.workspace.has_loaded(self.pump):
            return
        results, is_running = self.results, self.workspace.is_working_on(self.pump)
        if has_result(results, self.step) and is_stale(results, self.step) and not is_running:
            text = "Data, failures or settings have changed, so this result is out of date."
            self.message.show_message(text, "warning", [("Run this step", self.run)])
        else:
            self.message.show_findings(self._findings)
        title, hint = STEP_TITLES[self.step], self.purpose
        run_all = partial(self.workspace.run_all_requested.emit, self.pump)
        actions: list[Action] = [("Run all", run_all), ("Run this step", self.run)]
        if is_running:
            title, actions = "Working…", []
        elif not results.sensor_files:
            title, hint = "No readings yet", "Import this pump's historian export to begin."
            actions = [("Import files…", lambda: self.workspace.import_requested.emit(self.pump))]
        self._empty.say(title, hint, actions)


def has_result(results: PumpResults, step: Step) -> bool:
    parts = (results.prepared, results.clustering, results.review, results.learned)
    needs_patterns = step == Step.REVIEW and results.clustering is None
    return (*parts, results.diagnosis)[step] is not None and not needs_patterns
