"""The pumps by failures, downtime and cost, and whether they are getting worse."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QDoubleSpinBox, QWidget

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.gui.health.charts import PumpsChart, TrendChart
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, button, card, choice, column, row
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.time_field import DateField, whole_days
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.reliability import (
    COUNTING_RULES,
    MEASURES,
    period_sentence,
    ranking_sentence,
    ranking_table,
    trend_sentence,
)
from pumpdiag.presentation.table import Table

_NOTHING = Table(when_empty="No log or diagnosed readings cover this period.")
PeriodChosen = Callable[[datetime | None, datetime | None], None]
"""With its start and end; None for all that is on record."""


class BadActorsView(QWidget):
    def __init__(self, workspace: Workspace, count_between: PeriodChosen) -> None:
        super().__init__()
        self._workspace, self._count_between = workspace, count_between
        self._reliability: Reliability | None = None
        self.sentence, self.period = PlainLabel(role="lead"), PlainLabel(role="muted")
        self.period.setToolTip(plain_tooltip(COUNTING_RULES))
        self.table = TableView()
        self.table.row_selected.connect(self._show_trend)
        self.table.row_activated.connect(
            lambda: workspace.page_requested.emit(self.table.selected_key, "failures")
        )
        orders = button("Import work orders…", workspace.work_orders_requested.emit)
        heading = row((self.sentence, 1), *self._counting_fields(), orders)
        self.setLayout(column(heading, self.period, (self.table, 1), (self._charts(), 1), gap=6))

    def show_reliability(self, reliability: Reliability | None) -> None:
        ranked_by = self._reliability.ranked_by if self._reliability else None
        self._reliability = reliability
        self.sentence.setText(ranking_sentence(reliability) if reliability else "")
        self.period.setText(period_sentence(reliability) if reliability else "")
        table = ranking_table(reliability) if reliability else _NOTHING
        self.table.set_table(table, self._workspace.summary.modes)
        if not self.price.hasFocus():
            with QSignalBlocker(self.price):
                self.price.setValue(self._workspace.summary.downtime_price or 0)
        if reliability and not self.own_period.isChecked():
            self.start.set_time(reliability.period.start)
            self.end.set_time(reliability.period.end)
        if reliability and reliability.ranked_by != ranked_by:
            self.measure.setCurrentText(MEASURES[reliability.ranked_by])
        self._show_pareto()
        self._show_trend()

    def _counting_fields(self) -> list[QWidget]:
        self.own_period = QCheckBox("From")
        self.start, self.end = DateField("From"), DateField("To")
        self.own_period.setToolTip(plain_tooltip("Count another period than the logs cover."))
        self.own_period.toggled.connect(self._choose_period)
        for field in (self.start, self.end):
            field.setEnabled(False)
            field.typed.connect(self._choose_period)
        self.price = QDoubleSpinBox(maximum=1e9, decimals=2)
        self.price.setKeyboardTracking(False)
        self.price.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.price.setMaximumWidth(90)
        self.price.setAccessibleName("Price of an hour of downtime")
        self.price.valueChanged.connect(
            lambda price: self._workspace.save(
                api.set_downtime_price, self._workspace.folder, price
            )
        )
        to, per_hour = (PlainLabel(text, wrap=False) for text in ("to", "An hour down costs"))
        return [self.own_period, self.start, to, self.end, per_hour, self.price]

    def _charts(self) -> QBoxLayout:
        self.measure, self.pareto = choice(list(MEASURES.values())), PumpsChart()
        self.measure.setAccessibleName("Pareto by")
        self.measure.currentIndexChanged.connect(self._show_pareto)
        self.trend, self.verdict = TrendChart(), PlainLabel()
        self._whose = PlainLabel(role="heading", wrap=False)
        self._to_fleet = button("Show the fleet", self._show_fleets_trend)
        by = row(PlainLabel("Pareto of pumps", "heading", wrap=False), STRETCH, self.measure)
        whose = row(self._whose, STRETCH, self._to_fleet)
        pareto = card("", by, (self.pareto, 1))
        return row((pareto, 1), (card("", whose, (self.trend, 1), self.verdict), 1))

    def _choose_period(self) -> None:
        own = self.own_period.isChecked()
        self.start.setEnabled(own)
        self.end.setEnabled(own)
        try:
            self._count_between(*(whole_days(self.start, self.end) if own else (None, None)))
        except InputError as error:
            self._workspace.notify(str(error), "warning")

    def _show_pareto(self) -> None:
        self.pareto.show_pumps(self._reliability, list(MEASURES)[self.measure.currentIndex()])

    def _show_fleets_trend(self) -> None:
        self.table.view.clearSelection()
        self._show_trend()

    def _show_trend(self) -> None:
        pump, reliability = self.table.selected_key, self._reliability
        trend = reliability.trend if reliability else None
        if reliability and pump:
            trend = next(ranked.trend for ranked in reliability.ranking if ranked.pump == pump)
        self._whose.setText(f"Is {pump or 'the fleet'} getting worse?")
        self._to_fleet.setEnabled(pump is not None)
        self.trend.show_trend(trend)
        self.verdict.setText(trend_sentence(trend) if trend else "")
