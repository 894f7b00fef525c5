"""The Train step's scores by window: ROC, confusion, and with and without PF-IFF."""

from pumpdiag.domain.results import PumpResults
from pumpdiag.gui.plots.evaluation import ComparisonChart, ConfusionChart, RocChart
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import card, column, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.table import Table
from pumpdiag.presentation.track_record import (
    combinations_table,
    pfiff_comparison_table,
    run_ups_table,
)

_ROC = "The nearer a curve comes to the top left corner, the better that state is told apart."
_LABELLING = "Without PF-IFF, every window shortly before a failure is taught as its mode."
_NOTHING = Table("", (), (), when_empty="There is no failure to evaluate the model against.")


class RocView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.roc, self.confusion, self.run_ups = RocChart(), ConfusionChart(), TableView(False)
        self._protocol = PlainLabel(role="muted")
        charts = split(
            (card("ROC curves", self.roc, tip=_ROC), 3),
            (card("Confusion matrix, in windows", self.confusion), 3),
            (card("How early the signs show", self.run_ups), 2),
        )
        self.setLayout(column((charts, 1), self._protocol))

    def show_results(self, results: PumpResults) -> None:
        if learned := results.learned:
            evaluation, modes = learned.training.evaluation, self.workspace.summary.modes
            self.roc.show_evaluation(evaluation, modes)
            self.confusion.show_evaluation(evaluation, modes)
            self.run_ups.set_table(run_ups_table(learned), modes)
            self._protocol.setText(evaluation.protocol if evaluation else "")


class ComparisonView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.chart = ComparisonChart()
        self.labellings, self.combinations = TableView(False), TableView(False)
        scores = tabs({"With and without": self.labellings, "Combinations": self.combinations})
        chart = card("AUC by labelling", self.chart, tip=_LABELLING)
        self.setLayout(column(split((chart, 2), (card("", scores), 3))))

    def show_results(self, results: PumpResults) -> None:
        evaluation = results.learned.training.evaluation if results.learned else None
        self.chart.show_evaluation(evaluation, self.workspace.summary.modes)
        self.labellings.set_table(pfiff_comparison_table(evaluation) if evaluation else _NOTHING)
        self.combinations.set_table(combinations_table(evaluation) if evaluation else _NOTHING)
