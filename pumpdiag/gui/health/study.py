"""The M-CMBI paper's analyses, run on request."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStackedLayout

from pumpdiag import api
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.health.study_charts import ContextChart, HistogramChart, RankingChart
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import (
    STRETCH,
    EmptyState,
    button,
    card,
    column,
    panel,
    row,
    scrolling,
)
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.health_study import class_table, comparison_table, ranking_table

_LEADING_STATE = "Outage"


class StudyPage(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.findings = MessageBar()
        self.protocol, self._ranking_note = PlainLabel(role="muted"), PlainLabel(role="muted")
        self.comparison, self.classes = TableView(filterable=False), TableView(filterable=False)
        self.state, self.tag = QComboBox(), QComboBox()
        self.state.setAccessibleName("State to compare")
        self.tag.setAccessibleName("Tag of the histogram")
        for box in (self.state, self.tag):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMaximumWidth(200)
        self.context, self.ranking = ContextChart(), RankingChart()
        self.histogram = HistogramChart()
        self._lay_out()
        self.state.currentIndexChanged.connect(self._show_comparison)
        self.tag.currentIndexChanged.connect(self._show_histogram)
        self.ranking.tag_clicked.connect(self.tag.setCurrentText)

    def _lay_out(self) -> None:
        for table in (self.comparison, self.classes):
            table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            table.setMinimumHeight(155)
        compared = card(
            "", row(_heading("Beside other models"), STRETCH, self.state), self.comparison
        )
        upper = row((compared, 3), (card("Accuracy against Context", self.context), 2))
        ranked = card("Sensor ranking", self.ranking)
        spread = card(
            "", row(_heading("Readings by state"), STRETCH, self.tag), (self.histogram, 1)
        )
        lower = row((card("Samples by state", self.classes), 4), (ranked, 4), (spread, 5))
        again = row((self.protocol, 1), button("Run again", self._run))
        content = column(again, self.findings, (upper, 4), (lower, 5), self._ranking_note, gap=6)
        hint = (
            "It compares the health-state model with stock classifiers on this pump's own "
            "history, ranks its sensors, and shows each one's readings by state."
        )
        self.invitation = EmptyState("The study has not been run", hint, [("Run study", self._run)])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.invitation)
        self._pages.addWidget(scrolling(panel(content)))

    def show_results(self, results: PumpResults) -> None:
        study = results.study
        self._pages.setCurrentIndex(study is not None)
        if study is None:
            return
        self.protocol.setText(study.protocol)
        self.findings.show_findings([f for f in study.findings if f.text != study.protocol])
        self.classes.set_table(class_table(study))
        self.context.show_study(study)
        self.ranking.show_study(study)
        self._ranking_note.setText(f"Ranking: {ranking_table(study, {}).note}")
        states = sorted(study.comparison["state"].unique(), key=lambda s: s != _LEADING_STATE)
        _refill(self.state, states)
        drawn = [histogram.tag for histogram in study.histograms]
        _refill(self.tag, list(dict.fromkeys([*(t for t in study.ranking if t in drawn), *drawn])))
        self._show_comparison()
        self._show_histogram()

    def _run(self) -> None:
        workspace, pump = self.workspace, self.pump
        workspace.run(f"Studying {pump}", api.study_health, workspace.folder, pump, reloads=[pump])

    def _show_comparison(self) -> None:
        if study := self.results.study:
            table, state = comparison_table(study), self.state.currentText()
            rows = zip(table.rows, table.column("State"), strict=True)
            kept = tuple(cells for cells, its in rows if its == state)
            nothing = "The comparison needs at least two logged outages."
            self.comparison.set_table(replace(table, rows=kept, when_empty=nothing))

    def _show_histogram(self) -> None:
        tag, study = self.tag.currentText(), self.results.study
        histograms = study.histograms if study else ()
        if histogram := next((each for each in histograms if each.tag == tag), None):
            self.histogram.show_histogram(histogram, self.results.units.get(tag, ""))
        else:
            self.histogram.show_empty("No tag has readings.")


def _heading(text: str) -> PlainLabel:
    return PlainLabel(text, "heading", wrap=False)


def _refill(box: QComboBox, choices: list[str]) -> None:
    chosen = box.currentText()
    with QSignalBlocker(box):
        box.clear()
        box.addItems(choices)
        box.setCurrentText(chosen)
    box.setVisible(bool(choices))
