"""Reliability figures, for one pump or for the fleet."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedLayout, QWidget

from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.gui.health.charts import ParetoChart, WeibullChart
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import EmptyState, card, column, panel, row, scrolling
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.presentation.formats import format_number
from pumpdiag.presentation.reliability import reliability_table, trend_sentence, weibull_table

_MOST_ROWS = 6


class ReliabilityPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures = TableView(filterable=False)
        # Its headings take two lines where it is narrow.
        self.figures.model.headerDataChanged.connect(self._fit_table)
        self.rule = PlainLabel(role="muted")
        self.fit_text, self.verdict = PlainLabel(), PlainLabel()
        self.by_count, self.by_downtime = ParetoChart(False), ParetoChart(True)
        self.weibull = WeibullChart()
        self.weibull.setMinimumHeight(170)
        pareto = card("Pareto of modes", (row(self.by_count, self.by_downtime), 1))
        weibull = card("Weibull probability plot", (self.weibull, 1), self.fit_text)
        content = column(self.figures, self.verdict, self.rule, (row((pareto, 3), (weibull, 2)), 1))
        self._pages = QStackedLayout(self)
        hint = "They appear once a pump has a failure log or a model."
        self._pages.addWidget(EmptyState("No reliability figures yet", hint))
        self._pages.addWidget(scrolling(panel(content)))

    def show_reliability(self, reliability: Reliability | None, modes: Sequence[str] = ()) -> None:
        self._pages.setCurrentIndex(reliability is not None)
        if reliability is None:
            return
        self.figures.set_table(table := reliability_table(reliability), modes)
        self._fit_table()
        self.rule.setText(table.note)
        self.verdict.setText(trend_sentence(reliability.trend))
        self.by_count.show_reliability(reliability, modes)
        self.by_downtime.show_reliability(reliability, modes)
        self.weibull.show_fit(reliability.weibull)
        self.fit_text.setText(_fit_text(reliability))

    def _fit_table(self) -> None:
        grid, rows = self.figures.view, min(len(self.figures.table.rows), _MOST_ROWS)
        height = rows * grid.verticalHeader().defaultSectionSize()
        self.figures.setFixedHeight(height + grid.horizontalHeader().sizeHint().height() + 4)


def _fit_text(reliability: Reliability) -> str:
    table = weibull_table(reliability)
    sentences = []
    for name, *figures in table.rows:
        estimate, low, high = (format_number(figure) for figure in figures)  # type: ignore[arg-type]
        sentences.append(f"{name}: {estimate} ({low} to {high}).")
    return " ".join([*sentences, table.note])
