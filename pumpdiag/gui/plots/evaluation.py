"""How well the classifier does: ROC curves, confusion, and with and without PF-IFF."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from pumpdiag.domain.learning.evaluation import Evaluation, LabellingScore
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import CENTRE, Ink, write
from pumpdiag.presentation.colours import heat_colour, mode_colour
from pumpdiag.presentation.formats import format_percent
from pumpdiag.presentation.shades import blend, text_colour_on

_UNTRAINED = "Train on a history with failures to see this."
_PERCENTS = [(share, f"{share * 100:.0f}") for share in (0, 0.25, 0.5, 0.75, 1)]


class RocChart(Chart):
    def __init__(self) -> None:
        super().__init__(_UNTRAINED)

    def show_evaluation(self, evaluation: Evaluation | None, modes: Sequence[str] = ()) -> None:
        if not evaluation or not evaluation.curves:
            self.show_empty(_UNTRAINED)
            return
        self.begin("False calls (%)", "Found (%)")
        chance = Ink("Chance", self.theme.muted, "dashed")
        self.add_line([0, 1], [0, 1], chance)
        inks = []
        for curve in evaluation.curves:
            name = f"{curve.state}: AUC {curve.auc:.2f}"
            inks.append(Ink(name, mode_colour(curve.state, modes), "line"))
            self.add_line(curve.false_positive_rate, curve.true_positive_rate, inks[-1])
        self.set_legend([*inks, chance])
        self.set_ticks("left", _PERCENTS)
        self.set_ticks("bottom", _PERCENTS)
        self.fit((-0.03, 1.05), (-0.07, 1.07))

    def tip_at(self, point: QPointF) -> str:
        return (
            "Each curve shows how many of a state's windows are found (up) for how many false "
            "calls (across). The nearer the top left corner, the better."
        )


class ConfusionChart(Chart):
    """Cells are shaded by their share of the row, or normal running would dwarf every mode."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, 0), int)
        self._actual: list[str] = []
        self._predicted: list[str] = []
        super().__init__(_UNTRAINED)

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        if not evaluation or not evaluation.confusion.to_numpy().any():
            self.show_empty(_UNTRAINED)
            return
        confusion = evaluation.confusion[evaluation.confusion.sum(axis=1) > 0]
        self._counts = confusion.to_numpy(int)
        self._actual = [str(state) for state in confusion.index]
        self._predicted = [str(state) for state in confusion.columns]
        self.begin("Predicted state (windows)", "Actual state")
        self.fit((-0.5, len(self._predicted) - 0.5), (0.5 - len(self._actual), 0.5))
        self.make_room()

    def make_room(self) -> None:
        super().make_room()
        rows = ((-place, state) for place, state in enumerate(self._actual))
        self.set_ticks("left", rows, longest=self.width() // 4)
        self.set_categories(self._predicted)

    def _cell(self, row: int, column: int) -> QRectF:
        area, (rows, columns) = self.box.geometry(), self._counts.shape
        width, height = area.width() / columns, area.height() / rows
        return QRectF(area.left() + column * width, area.top() + row * height, width, height)

    def _share(self, row: int, column: int) -> float:
        return self._counts[row, column] / max(self._counts[row].sum(), 1)

    def paint_over(self, painter: QPainter) -> None:
        for row, column in np.ndindex(self._counts.shape):
            cell = self._cell(row, column).adjusted(1, 1, -1, -1)
            fill = heat_colour(self._share(row, column), self.theme.stripe)
            painter.fillRect(cell, QColor(fill))
            write(painter, cell, f"{self._counts[row, column]:,}", text_colour_on(fill), CENTRE)

    def tip_at(self, point: QPointF) -> str:
        for row, column in np.ndindex(self._counts.shape):
            if self._cell(row, column).contains(point):
                share = format_percent(self._share(row, column))
                return (
                    f"{share} of {self._actual[row]} windows were called {self._predicted[column]}."
                )
        return ""


class ComparisonChart(Chart):
    """The chosen PF-IFF labelling beside labelling the last days before each failure."""

    def __init__(self) -> None:
        self._states: list[str] = []
        self._scores: list[tuple[Ink, LabellingScore]] = []
        super().__init__(_UNTRAINED)

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        if not evaluation or not evaluation.combinations:
            self.show_empty(_UNTRAINED)
            return
        chosen = max(evaluation.combinations, key=lambda score: score.chosen)
        self._states = list(chosen.aucs)
        self._scores = [(Ink("With PF-IFF", self.theme.accent), chosen)]
        for place, score in enumerate(evaluation.without_pfiff):
            grey = blend(self.theme.surface, self.theme.muted, min(0.35 + 0.2 * place, 1))
            self._scores.append((Ink(score.name, grey), score))
        self.begin(y_title="AUC")
        width = 0.8 / len(self._scores)
        for place, (ink, score) in enumerate(self._scores):
            x = np.arange(len(self._states)) - 0.4 + (place + 0.5) * width
            aucs = np.nan_to_num([score.aucs.get(state, 0) for state in self._states])
            self.add_bars(ink, x=x, height=aucs, width=width * 0.8)
        chance, ends = Ink("Chance", self.theme.text, "dashed"), (-0.5, len(self._states) - 0.5)
        self.add_line(ends, [0.5, 0.5], chance)
        self.set_ticks("left", [(auc, f"{auc:g}") for auc, _ in _PERCENTS])
        self.fit(ends, (0, 1.05))
        self.set_legend([*(ink for ink, _ in self._scores), chance])

    def make_room(self) -> None:
        super().make_room()
        self.set_categories(self._states)

    def tip_at(self, point: QPointF) -> str:
        place = round(self.box.mapSceneToView(point).x())
        if not 0 <= place < len(self._states):
            return ""
        state = self._states[place]
        lines = (f"{ink.name}: {s.aucs[state]:.3f}" for ink, s in self._scores if state in s.aucs)
        return "\n".join([f"AUC for {state}", *lines])
