"""How one pump is, why, and what to do: the window's version of the report's first sheet."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import (
    STRETCH,
    Action,
    EmptyState,
    Item,
    button,
    card,
    column,
    empty_out,
    panel,
    row,
    scrolling,
)
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView, without_columns
from pumpdiag.gui.wording import for_the_window
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarms import alarms_table, drivers_table
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.track_record import outcomes_table

_ALARM_COLUMNS = 4


class SummaryView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._holder = column()
        self.setLayout(self._holder)

    def show_results(self, results: PumpResults) -> None:
        empty_out(self._holder)
        assessment = self.workspace.assessments[self.pump]
        if not results.diagnosis:
            hint = for_the_window(" ".join([assessment.sentence, *assessment.problems]))
            steps = _next_steps(self.workspace, assessment)
            self._holder.addWidget(EmptyState("No diagnosis yet", hint, steps))
            return
        problems = MessageBar()
        left = column(_advice_card(assessment), (self._trust_card(assessment), 1))
        evidence = [self._evidence_card(assessment)] if assessment.evidence else []
        right = column(*evidence, (self._alarms_card(results), 1))
        page = column(self._finding_card(assessment), problems, (row((left, 1), (right, 1)), 1))
        self._holder.addWidget(scrolling(panel(page)))
        if assessment.problems:
            problems.show_list(assessment.problems, "warning")

    def _finding_card(self, assessment: Assessment) -> QWidget:
        steps = _next_steps(self.workspace, assessment)
        buttons = [button(text, slot, place == 0) for place, (text, slot) in enumerate(steps)]
        export = button("Export report…", lambda: self.workspace.export_requested.emit(self.pump))
        details = [f"Severity: {assessment.severity}.", assessment.basis, assessment.confidence]
        return card(
            "",
            PlainLabel(assessment.sentence, "lead"),
            PlainLabel(" ".join(filter(None, details)), "muted"),
            row(*buttons, export, STRETCH),
        )

    def _evidence_card(self, assessment: Assessment) -> QWidget:
        table = TableView(filterable=False)
        table.set_table(drivers_table(assessment.evidence, self.results))
        table.fit_height()
        title = "The tags that show it" if assessment.alarm else "The tags that matter, lately"
        return card(title, table)

    def _trust_card(self, assessment: Assessment) -> QWidget:
        notes = [PlainLabel(assessment.track_record)]
        if self.results.next_step is not None:
            text = "Data, failures or settings have changed since it was trained. Run all retrains."
            notes.append(PlainLabel(text, "muted"))
        details = button(
            "Track record", lambda: self.workspace.step_requested.emit(self.pump, Step.TRAIN)
        )
        words = row((column(*notes), 1), details, gap=12)
        return card("How far the model can be trusted", words, (self._outcomes(), 1))

    def _outcomes(self) -> QWidget:
        table = TableView(filterable=False)
        if learned := self.results.learned:
            outcomes = outcomes_table(learned.training.track_record)
            brief = without_columns(outcomes, ("Called", "Note"))
            table.set_table(brief, self.workspace.summary.modes)
        return table

    def _alarms_card(self, results: PumpResults) -> QWidget:
        table, full = TableView(filterable=False), alarms_table(results)
        brief = without_columns(full, [kind.name for kind in full.columns[_ALARM_COLUMNS:]])
        table.set_table(brief, self.workspace.summary.modes)
        table.row_activated.connect(
            lambda place: self.workspace.alarm_requested.emit(self.pump, full.keys[place])
        )
        return card("Alarms", table, tip="Double-click an alarm to see its evidence.")


def _advice_card(assessment: Assessment) -> QWidget:
    action = PlainLabel(" ".join(filter(None, [assessment.action, assessment.by_when])))
    return card("What to do", action, *_bullets(assessment.checks))


def _next_steps(workspace: Workspace, assessment: Assessment) -> list[Action]:
    """What the engineer is likely to want next, likeliest first."""
    pump, results = assessment.pump, workspace.results(assessment.pump)
    trends = ("Show trends", lambda: workspace.page_requested.emit(pump, "trends"))
    if not results.sensor_files:
        return [("Import files…", lambda: workspace.import_requested.emit(pump))]
    if not results.diagnosis:
        return [
            ("Run all", lambda: workspace.run_all_requested.emit(pump)),
            ("Open the wizard", lambda: workspace.page_requested.emit(pump, "wizard")),
        ]
    if alarm := assessment.alarm:
        return [("Check the alarm", lambda: workspace.alarm_requested.emit(pump, alarm)), trends]
    return [trends]


def _bullets(texts: Sequence[str]) -> list[Item]:
    lines: list[Item] = []
    for text in texts:
        mark = column(PlainLabel("•", "muted", wrap=False), STRETCH, gap=0)
        lines.append(row(mark, (PlainLabel(text), 1), gap=6))
    return lines
