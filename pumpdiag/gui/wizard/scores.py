"""The Train step's scores by window: confusion, with and without PF-IFF, and combinations."""

from collections.abc import Callable

from pumpdiag.domain.learning.evaluation import Evaluation
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.evaluation import ComparisonChart, ConfusionChart
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import card, column, split
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.table import Table
from pumpdiag.presentation.track_record import combinations_table, pfiff_comparison_table

_CONFUSION = "What the windows of each state were called: the diagonal is right"
_COMBINATIONS = "Each choice of patterns that was tried as the signs of the modes"
_NO_SEARCH = (
    "The default method keeps every pattern that points to a mode. Only the published method "
    "searches combinations."
)
_NOTHING = Table(when_empty="There is no failure to evaluate the model against.")


class ConfusionView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.chart, self._protocol = ConfusionChart(), PlainLabel(role="muted")
        self.setLayout(column(card(_CONFUSION, (self.chart, 1), self._protocol)))

    def show_results(self, results: PumpResults) -> None:
        evaluation = _evaluation(results)
        self.chart.show_evaluation(evaluation)
        self._protocol.setText(evaluation.protocol if evaluation else "")


class ComparisonView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.chart, self.labellings = ComparisonChart(), TableView(False)
        self._note = PlainLabel(role="muted")
        halves = split(
            (card("How well each state is told apart", self.chart), 2), (self.labellings, 3)
        )
        self.setLayout(column((halves, 1), self._note))

    def show_results(self, results: PumpResults) -> None:
        self.chart.show_evaluation(_evaluation(results))
        self.labellings.set_table(table := _table(pfiff_comparison_table, results))
        self._note.setText(table.note)


class CombinationsView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.combinations, self._note = TableView(), PlainLabel(role="muted")
        self.setLayout(column(card(_COMBINATIONS, (self.combinations, 1), self._note)))

    def show_results(self, results: PumpResults) -> None:
        self.combinations.set_table(table := _table(combinations_table, results))
        is_default = table.rows and results.learned and results.learned.settings.method == "default"
        self._note.setText(f"{_NO_SEARCH} {table.note}" if is_default else table.note)


def _evaluation(results: PumpResults) -> Evaluation | None:
    return results.learned.training.evaluation if results.learned else None


def _table(make: Callable[[Evaluation], Table], results: PumpResults) -> Table:
    return make(evaluation) if (evaluation := _evaluation(results)) else _NOTHING
