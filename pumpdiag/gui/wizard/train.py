"""Step 4: the model's track record first, then its sensitivity and its other scores."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.results import Learned, PumpResults
from pumpdiag.domain.settings import Step
from pumpdiag.gui.plots.evaluation import ComparisonChart, ConfusionChart, RocChart
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import STRETCH, button, card, column, panel, row, split
from pumpdiag.gui.widgets.table import TableView, without_columns
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.wizard.step_page import StepPage
from pumpdiag.presentation import track_record as tables
from pumpdiag.presentation.table import Table

_ROC = "The nearer a curve comes to the top left corner, the better that state is told apart."
_LABELLING = "Without PF-IFF, every window shortly before a failure is taught as its mode."
_NOTHING = Table("", (), (), when_empty="There is no failure to evaluate the model against.")
_RESTORE = "Go back to the earlier model, with its settings and decisions. This one is kept too."


class TrainStep(StepPage):
    step = Step.TRAIN
    purpose = (
        "Teaches a classifier the patterns that you kept, and tests it on past failures that it "
        "has not seen."
    )
    usual_settings = ("false_alarms_per_year", "classifier")

    def build(self) -> QWidget:
        self.tabs = tabs(
            {
                "Track record": self._build_track_record(),
                "Sensitivity": self._build_sensitivity(),
                "ROC and confusion": self._build_scores(),
                "With and without PF-IFF": self._build_comparison(),
            }
        )
        return self.tabs

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        learned, modes = results.learned, self.workspace.summary.modes
        assert learned
        record = learned.training.track_record
        self.outcomes.set_table(without_columns(tables.outcomes_table(record), ["Note"]), modes)
        self._explain_outcome()
        self.figures.set_table(tables.track_record_table(learned, results.earlier))
        self.restore.setVisible(results.earlier is not None)
        self.run_ups.set_table(tables.run_ups_table(learned), modes)
        options = tables.sensitivity_table(record, learned.settings.false_alarms_per_year)
        self.sensitivity.set_table(options)
        self._sensitivity_note.setText(options.note)
        self.use_sensitivity.setEnabled(self.sensitivity.selected_key is not None)
        self._fill_scores(learned, modes)
        return learned.training.findings

    def _build_track_record(self) -> QWidget:
        self.outcomes, self.figures = TableView(False), TableView(False)
        self.restore = button("Restore the earlier model", self._restore, tip=_RESTORE)
        self._note = PlainLabel(role="muted")
        self.outcomes.row_selected.connect(self._explain_outcome)
        self.outcomes.row_activated.connect(self._show_failure)
        title = "Each failure, judged by a model that knew only what came before it"
        figures = card("In figures", self.figures, row(STRETCH, self.restore))
        return split((card(title, (self.outcomes, 1), self._note), 8), (figures, 5))

    def _build_sensitivity(self) -> QWidget:
        self.sensitivity, self._sensitivity_note = TableView(False), PlainLabel(role="muted")
        self.use_sensitivity = button("Use the selected setting", self._use_sensitivity)
        self.sensitivity.row_selected.connect(lambda: self.use_sensitivity.setEnabled(True))
        self.sensitivity.row_activated.connect(self._use_sensitivity)
        foot = row(self.use_sensitivity, (self._sensitivity_note, 1), gap=12)
        return card("What each setting would have caught", self.sensitivity, foot)

    def _build_scores(self) -> QWidget:
        self.roc, self.confusion, self.run_ups = RocChart(), ConfusionChart(), TableView(False)
        self._protocol = PlainLabel(role="muted")
        charts = split(
            (card("ROC curves", self.roc, tip=_ROC), 3),
            (card("Confusion matrix, in windows", self.confusion), 3),
            (card("How early the signs show", self.run_ups), 2),
        )
        return panel(column((charts, 1), self._protocol))

    def _build_comparison(self) -> QWidget:
        self.comparison, self.combinations = ComparisonChart(), TableView(False)
        self.labellings = TableView(False)
        scores = tabs({"With and without": self.labellings, "Combinations": self.combinations})
        return split(
            (card("AUC by labelling", self.comparison, tip=_LABELLING), 2), (card("", scores), 3)
        )

    def _fill_scores(self, learned: Learned, modes: Sequence[str]) -> None:
        evaluation = learned.training.evaluation
        for chart in (self.roc, self.confusion, self.comparison):
            chart.show_evaluation(evaluation, modes)
        self._protocol.setText(evaluation.protocol if evaluation else "")
        for view, table_of in (
            (self.labellings, tables.pfiff_comparison_table),
            (self.combinations, tables.combinations_table),
        ):
            view.set_table(table_of(evaluation) if evaluation else _NOTHING)

    def _use_sensitivity(self) -> None:
        if (setting := self.sensitivity.selected_key) is not None:
            self.settings.change("false_alarms_per_year", setting)
            self.run()

    def _explain_outcome(self) -> None:
        outcome, hint = self.outcomes.selected_key, "Double-click a failure to see its trends."
        self._note.setText(outcome.note if outcome and outcome.note else hint)
        self._note.setVisible(bool(self.outcomes.table.rows))

    def _show_failure(self, place: int) -> None:
        outcome = self.outcomes.table.keys[place]
        start = outcome.start - outcome.lead if outcome.lead else outcome.start
        self.workspace.time_requested.emit(self.pump, start, outcome.start, ())

    def _restore(self) -> None:
        self.workspace.run(
            "Restoring the earlier model",
            api.restore_model,
            *(self.workspace.folder, self.pump),
            reloads=[self.pump],
            rewrites=["decisions", "settings"],
        )
