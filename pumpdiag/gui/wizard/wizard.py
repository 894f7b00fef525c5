"""The five steps side by side, with the chosen one's page under them."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QButtonGroup, QPushButton, QStackedWidget

from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.icons import icon
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, button, column, row
from pumpdiag.gui.widgets.tabs import Lazy
from pumpdiag.gui.wizard.cluster_step import ClusterStep
from pumpdiag.gui.wizard.preprocess_step import PreprocessStep
from pumpdiag.gui.wizard.results_step import ResultsStep
from pumpdiag.gui.wizard.review_step import ReviewStep
from pumpdiag.gui.wizard.step_page import StepPage, has_result
from pumpdiag.gui.wizard.step_runner import is_stale, run_steps
from pumpdiag.gui.wizard.train_step import TrainStep
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.step_summaries import STEP_TITLES

_PAGES: tuple[type[StepPage], ...] = (
    PreprocessStep,
    ClusterStep,
    ReviewStep,
    TrainStep,
    ResultsStep,
)
HELP_TOPICS = {
    Step.PREPROCESS: "window#1-preprocess",
    Step.CLUSTER: "window#2-cluster",
    Step.REVIEW: "window#3-review-pf-iff",
    Step.TRAIN: "window#4-train",
    Step.RESULTS: "window#5-results",
}
_STATES = {"done": "Up to date.", "stale": "Out of date: run it again.", "waiting": "Not run yet."}


class Wizard(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._pages = [Lazy(partial(page, workspace, pump), top=0) for page in _PAGES]
        self._stack = QStackedWidget()
        self._group = QButtonGroup(self)
        self.steps = [self._step_button(step) for step in Step]
        for page in self._pages:
            self._stack.addWidget(page)
        self.back = button("Back", lambda: self.show_step(Step(self.step - 1)))
        self.forward = button("Next", self._go_forward, primary=True)
        strip = row(*self.steps, STRETCH, self.back, self.forward, gap=6)
        self.setLayout(column(strip, (self._stack, 1)))
        # The arrow keys check a step's button without clicking it.
        self._group.idToggled.connect(self._step_toggled)
        self.show_step(self.results.next_step or Step.PREPROCESS)

    @property
    def step(self) -> Step:
        return Step(self._stack.currentIndex())

    @property
    def page(self) -> StepPage:
        page = self._pages[self.step].page
        assert isinstance(page, StepPage)
        return page

    @property
    def help_topic(self) -> str:
        return HELP_TOPICS[self.step]

    def state_of(self, step: Step) -> str:
        if not has_result(self.results, step):
            return "waiting"
        return "stale" if is_stale(self.results, step) else "done"

    def show_step(self, step: Step) -> None:
        self._stack.setCurrentIndex(step)
        self.steps[step].setChecked(True)
        self.back.setEnabled(step > Step.PREPROCESS)
        self.forward.setText("Export report…" if step == Step.RESULTS else "Next")

    def show_results(self, results: PumpResults) -> None:
        theme = current_theme()
        colours = {"done": theme.good, "stale": theme.warning, "waiting": theme.muted}
        for step, step_button in zip(Step, self.steps, strict=True):
            state = self.state_of(step)
            step_button.setIcon(icon(state, colours[state]))
            step_button.setToolTip(plain_tooltip(f"{_PAGES[step].purpose}\n{_STATES[state]}"))
            step_button.setAccessibleDescription(_STATES[state])
        self.forward.setEnabled(bool(results.sensor_files))

    def _step_button(self, step: Step) -> QPushButton:
        step_button = button(f" {step + 1}  {STEP_TITLES[step]}", partial(self.show_step, step))
        step_button.setObjectName("step")
        step_button.setCheckable(True)
        step_button.setIconSize(QSize(16, 16))
        self._group.addButton(step_button, step)
        return step_button

    def _step_toggled(self, step: int, checked: bool) -> None:
        if checked:
            self.show_step(Step(step))

    def _go_forward(self) -> None:
        if self.step == Step.RESULTS:
            self.workspace.export_requested.emit(self.pump)
            return
        self.show_step(Step(self.step + 1))
        # A setting that was typed a moment ago is still being saved, and will outdate the step.
        if is_stale(self.results, self.step) or self.workspace.jobs.busy:
            run_steps(self.workspace, self.pump, self.step)
