"""Step 4: the model's track record first, then its sensitivity and its other scores."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.evaluation import RocChart
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import button, card, column, panel, row, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.tabs import Lazy, tabs
from pumpdiag.gui.wizard.scores import CombinationsView, ComparisonView, ConfusionView
from pumpdiag.gui.wizard.step_page import StepPage
from pumpdiag.presentation import track_record as tables
from pumpdiag.presentation.table import without_columns

_RESTORE = "Go back to the earlier model, with its settings and decisions. This one is kept too."
_ROC = {
    "default": "Each window is judged by a model that knew only earlier data.",
    "published": "On the paper's random split, which flatters the model.",
}
_SCORES = {
    "Confusion matrix": ConfusionView,
    "With and without PF-IFF": ComparisonView,
    "Combinations": CombinationsView,
}


class TrainStep(StepPage):
    step = Step.TRAIN
    purpose = (
        "Teaches a classifier the patterns that you kept, and tests it on past failures that it "
        "has not seen."
    )
    usual_settings = ("false_alarms_per_year", "classifier")

    def build(self) -> QWidget:
        scores = {
            title: Lazy(partial(view, self.workspace, self.pump)) for title, view in _SCORES.items()
        }
        self.tabs = tabs(
            {
                "Track record and ROC": self._build_track_record(),
                "Figures": self._build_figures(),
                "Sensitivity": self._build_sensitivity(),
                **scores,
            }
        )
        return self.tabs

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        learned, modes = results.learned, self.workspace.summary.modes
        assert learned
        record = learned.training.track_record
        self.outcomes.set_table(without_columns(tables.outcomes_table(record), ["Note"]), modes)
        self._explain_outcome()
        evaluation = learned.training.evaluation
        self.roc.show_evaluation(evaluation, modes)
        self._roc_note.setText(_ROC[learned.settings.method] if evaluation else "")
        self.tabs.setTabText(1, "Beside the earlier model" if results.earlier else "Figures")
        self.run_ups.set_table(tables.run_ups_table(learned), modes)
        self.figures.set_table(tables.track_record_table(learned, results.earlier))
        self.restore.setVisible(results.earlier is not None)
        options = tables.sensitivity_table(record, learned.settings.false_alarms_per_year)
        self.sensitivity.set_table(options)
        self._sensitivity_note.setText(options.note if options.rows else "")
        self.use_sensitivity.setEnabled(self.sensitivity.selected_key is not None)
        return learned.training.findings

    def _build_track_record(self) -> QWidget:
        self.outcomes, self.roc = TableView(False), RocChart()
        self._note, self._roc_note = PlainLabel(role="muted"), PlainLabel(role="muted")
        self.outcomes.row_selected.connect(self._explain_outcome)
        self.outcomes.row_activated.connect(self._show_failure)
        title = "Each failure, judged by a model that knew only what came before it"
        curves = card(
            "ROC curves: the nearer the top left, the better", (self.roc, 1), self._roc_note
        )
        return split((card(title, (self.outcomes, 1), self._note), 3), (curves, 2))

    def _build_figures(self) -> QWidget:
        self.figures, self.run_ups = TableView(False), TableView(False)
        self.restore = button("Restore the earlier model", self._restore, tip=_RESTORE)
        run_ups = card("How early the signs show", self.run_ups)
        beside = panel(column((run_ups, 1), self.restore))
        return split((card("The track record in figures", self.figures), 2), (beside, 1))

    def _build_sensitivity(self) -> QWidget:
        self.sensitivity, self._sensitivity_note = TableView(False), PlainLabel(role="muted")
        self.use_sensitivity = button("Use the selected setting", self._use_sensitivity)
        self.sensitivity.row_selected.connect(lambda: self.use_sensitivity.setEnabled(True))
        self.sensitivity.row_activated.connect(self._use_sensitivity)
        foot = row(self.use_sensitivity, (self._sensitivity_note, 1), gap=12)
        return card("What each setting would have caught", self.sensitivity, foot)

    def _use_sensitivity(self) -> None:
        if (setting := self.sensitivity.selected_key) is not None:
            self.settings.change("false_alarms_per_year", setting)
            self.run()

    def _explain_outcome(self) -> None:
        outcome, hint = self.outcomes.selected_key, "Double-click a failure to see its trends."
        self._note.setText(outcome.note if outcome and outcome.note else hint)
        self._note.setVisible(bool(self.outcomes.table.rows))

    def _show_failure(self, index: int) -> None:
        outcome = self.outcomes.table.keys[index]
        start = outcome.start - outcome.lead if outcome.lead else outcome.start
        self.workspace.time_requested.emit(self.pump, start, outcome.start, ())

    def _restore(self) -> None:
        self.workspace.run(
            "Restoring the earlier model",
            api.restore_model,
            self.workspace.folder,
            self.pump,
            reloads=[self.pump],
            rewrites=["decisions", "settings"],
        )
