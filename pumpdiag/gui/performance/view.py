"""How well a pump pumps: the findings, its curve, its figures over time, and what they rest on."""

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from pumpdiag import api
from pumpdiag.domain.records.energy_price import EnergyPrice, energy_price_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.performance.curve_chart import CurveChart
from pumpdiag.gui.performance.figure_chart import FigureChart
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import (
    STRETCH,
    button,
    card,
    column,
    empty_out,
    panel,
    row,
    scrolling,
)
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation import performance as wording
from pumpdiag.presentation.table import Table

_LEAST_CHART_HEIGHT = 270
_FIGURE_COLUMNS = 3


class PerformanceView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.findings, self.lacks = PlainLabel(), PlainLabel()
        self.basis, self._curve_title = PlainLabel(role="muted"), PlainLabel(role="heading")
        self.curve, self.trends, self.figures = CurveChart(), FigureChart(), QGridLayout()
        self.curve.setMinimumHeight(_LEAST_CHART_HEIGHT)
        self.figures.setHorizontalSpacing(12)
        self.figures.setVerticalSpacing(2)
        price = column(button("Energy price…", self._ask_price), STRETCH)
        page = column(
            card("", row((self.findings, 1), price, gap=12)),
            (row((card("", self._curve_title, (self.curve, 1)), 5), (card("", self.trends), 6)), 1),
            card("", self.figures, self.lacks, self.basis),
        )
        self.setLayout(column(scrolling(panel(page))))

    def show_results(self, results: PumpResults) -> None:
        if not (performance := results.performance):
            return
        price = results.energy_price
        self.findings.setText("\n".join(wording.performance_sentences(performance, price)))
        plot = wording.curve_plot(performance)
        self._curve_title.setText(plot.title if plot else "Operating points")
        self.curve.show_plot(plot)
        self.trends.show_performance(performance)
        table = wording.standing_table(performance, price)
        self._show_figures(table)
        self.lacks.setText(" ".join(wording.lack_sentences(performance, price)))
        self.lacks.setVisible(bool(self.lacks.text()))
        basis = wording.basis_sentences(performance, results.tag_table)
        self.basis.setText(f"{table.note} {basis}".strip())

    def _show_figures(self, table: Table) -> None:
        empty_out(self.figures)
        depth = -(-len(table.rows) // _FIGURE_COLUMNS)
        for place, (name, value) in enumerate(table.formatted()):
            across, down = divmod(place, depth)
            self.figures.addWidget(PlainLabel(name, "muted", wrap=False), down, 2 * across)
            self.figures.addWidget(PlainLabel(value, wrap=False), down, 2 * across + 1)
            self.figures.setColumnStretch(2 * across + 1, 1)

    def _ask_price(self) -> None:
        dialog, workspace = PriceDialog(self.results.energy_price, self), self.workspace
        dialog.ask(lambda: workspace.save(api.set_energy_price, workspace.folder, dialog.price))


class PriceDialog(FormDialog):
    def __init__(self, price: EnergyPrice | None, parent: QWidget) -> None:
        hint = "Energy and its waste are costed at this price, for every pump of the project."
        super().__init__("Energy price", hint, "Save", parent)
        self.field = QLineEdit(str(price or ""), placeholderText="Such as 0.12 EUR")
        self.add_field("&Price of a kWh", self.field)

    @property
    def price(self) -> str:
        return self.field.text()

    def objection(self) -> str:
        energy_price_of(self.price)
        return ""
