"""How one pump is, why, and what to do: the window's version of the report's first sheet."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.learning.evaluation import TrackRecord
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.watches import ACCEPT, accept_watch
from pumpdiag.gui.widgets.chip import ConditionChip
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import (
    STRETCH,
    Action,
    EmptyState,
    Item,
    button,
    buttons,
    card,
    column,
    empty_out,
    panel,
    row,
    scrolling,
)
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.wording import for_the_window
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.alarm_tables import alarms_table, drivers_table
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.table import only_columns, without_columns
from pumpdiag.presentation.track_record import outcomes_table

_ALARM_COLUMNS = ("Raised", "Cleared", "Mode", "Status")
_SEVERITY_COLOURS = {"High": "Down", "Medium": "Alarm", "Low": "Watch"}
_BACK_TEST = "A back-test: what it would have said of past failures. These alarms were not raised."


class SummaryView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self._holder = column()
        self.setLayout(self._holder)

    def show_results(self, results: PumpResults) -> None:
        empty_out(self._holder)
        assessment = self.workspace.assessments[self.pump]
        if not (results.diagnosis or assessment.alarm):
            sentences = [assessment.sentence, *assessment.observations, *assessment.problems]
            hint = for_the_window(" ".join(sentences))
            steps = _next_steps(self.workspace, assessment)
            self._holder.addWidget(EmptyState("No diagnosis yet", hint, steps))
            return
        problems, action = MessageBar(), PlainLabel(assessment.action_and_deadline)
        cards = [card("What to do", action, *_bullets(assessment.checks))]
        if assessment.observations:
            cards.append(card("Also worth knowing", *_bullets(assessment.observations)))
        record = results.learned and results.learned.training.track_record
        left = column(*cards, (self._trust_card(assessment, record), 1) if record else STRETCH)
        evidence = [self._evidence_card(assessment)] if assessment.evidence else []
        right = column(*evidence, (self._alarms_card(results), 1))
        page = column(self._finding_card(assessment), problems, (row((left, 5), (right, 6)), 1))
        self._holder.addWidget(scrolling(panel(page)))
        if assessment.problems:
            problems.show_list(assessment.problems, "warning")

    def _finding_card(self, assessment: Assessment) -> QWidget:
        export = button("Export report…", lambda: self.workspace.export_requested.emit(self.pump))
        details = [assessment.basis, assessment.confidence]
        suspect = (
            [PlainLabel(f"Suspect: {assessment.suspect_reasons}")] if assessment.suspect else []
        )
        return card(
            "",
            PlainLabel(assessment.sentence, "lead"),
            *_urgency(assessment),
            *suspect,
            PlainLabel(" ".join(filter(None, details)), "muted"),
            row(*buttons(_next_steps(self.workspace, assessment)), export, STRETCH),
        )

    def _evidence_card(self, assessment: Assessment) -> QWidget:
        table = TableView(filterable=False)
        table.set_table(drivers_table(assessment.evidence, self.results))
        table.fit_height()
        if assessment.alarm or assessment.watch:
            return card("The tags that show it", table)
        return card("The tags that matter, lately", table)

    def _trust_card(self, assessment: Assessment, record: TrackRecord) -> QWidget:
        table = TableView(filterable=False)
        outcomes = without_columns(outcomes_table(record), ("Called", "Note"))
        table.set_table(outcomes, self.workspace.summary.modes)
        notes = [PlainLabel(assessment.track_record)]
        if self.results.next_step is not None:
            text = "Data, failures or settings have changed since it was trained. Run all retrains."
            notes.append(PlainLabel(text, "muted"))
        details = button(
            "Track record", lambda: self.workspace.step_requested.emit(self.pump, Step.TRAIN)
        )
        verdict, hint = row((column(*notes), 1), details, gap=12), PlainLabel(_BACK_TEST, "muted")
        return card("How far the model can be trusted", verdict, hint, (table, 1))

    def _alarms_card(self, results: PumpResults) -> QWidget:
        raised = [alarm for alarm in results.alarms if not alarm.hindsight]
        table, full = TableView(filterable=False), alarms_table(results, raised)
        table.set_table(only_columns(full, _ALARM_COLUMNS), self.workspace.summary.modes)
        table.row_activated.connect(
            lambda index: self.workspace.alarm_requested.emit(self.pump, full.keys[index])
        )
        return card("Alarms raised", table, tip="Double-click an alarm to see its evidence.")


def _urgency(assessment: Assessment) -> list[Item]:
    """The severity and the time left, made to stand out."""
    if assessment.severity not in _SEVERITY_COLOURS:
        return []
    chip = ConditionChip()
    chip.show_condition(_SEVERITY_COLOURS[assessment.severity])
    chip.setText(f"{assessment.severity} severity")
    return [row(chip, (PlainLabel(assessment.time_left, "heading"), 1))]


def _next_steps(workspace: Workspace, assessment: Assessment) -> list[Action]:
    """What the engineer is likely to want next, likeliest first."""
    pump, results = assessment.pump, workspace.results(assessment.pump)
    trends = ("Show trends", lambda: workspace.page_requested.emit(pump, "trends"))
    if not results.sensor_files:
        return [("Import files…", lambda: workspace.import_requested.emit(pump))]
    if watch := assessment.watch:
        return [trends, (ACCEPT, lambda: accept_watch(workspace, pump, watch))]
    if not (results.diagnosis or assessment.alarm):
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
