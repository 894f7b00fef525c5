"""Step 3: the engineer judges which patterns point to which failure mode."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import Review
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import column, panel, split
from pumpdiag.gui.widgets.table import TableView, ranked
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.wizard.heat_map import heat_map_table
from pumpdiag.gui.wizard.pattern_panel import PatternPanel
from pumpdiag.gui.wizard.step_page import StepPage
from pumpdiag.gui.wizard.step_runner import reviews_model_in_use
from pumpdiag.presentation.patterns import patterns_table
from pumpdiag.presentation.table import Table, without_columns
from pumpdiag.presentation.track_record import track_record_line

_KEY = "Score (windows). High where a pattern is frequent before one mode and rare otherwise."


class ReviewStep(StepPage):
    step = Step.REVIEW
    purpose = (
        "Scores how strongly each pattern points to each failure mode. You accept, veto or "
        "reassign the patterns."
    )

    def build(self) -> QWidget:
        self.heat_map, self.patterns = TableView(False), TableView(False)
        self.panel = PatternPanel(self.workspace, self.pump)
        self.effect = PlainLabel()
        self.heat_map.row_selected.connect(lambda: self._select(self.heat_map.selected_key))
        self.patterns.row_selected.connect(lambda: self._select(self.patterns.selected_key))
        scored = panel(column((self.heat_map, 1), PlainLabel(_KEY, "muted"), gap=4))
        self.tabs = tabs({"Patterns in words": self.patterns, "PF-IFF heat map": scored})
        return panel(column((split((self.tabs, 8), (self.panel, 5)), 1), self.effect))

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        clustering, review, modes = results.clustering, results.review, self.workspace.summary.modes
        assert clustering and review
        self.heat_map.set_table(_failure_patterns_first(heat_map_table(review), review), modes)
        described = patterns_table(clustering, review, results.tag_table)
        unnamed = [] if any(described.column("Name")) else ["Name"]
        described = without_columns(described, ["Windows", "Proposed", "Decision", "Why", *unnamed])
        self.patterns.set_table(_failure_patterns_first(described, review), modes)
        keys = self.patterns.table.keys
        self._select(next((key for key in keys if key == self.panel.pattern), keys[0]))
        self.effect.setText(_effect(results))
        about_decisions = (f for f in results.findings if f.code.startswith("decision"))
        return (*about_decisions, *review.findings)

    def _select(self, pattern: int) -> None:
        for table in (self.heat_map, self.patterns):
            if table.selected_key != pattern:
                with QSignalBlocker(table):
                    table.select_key(pattern)
        self.panel.show_pattern(pattern)


def _failure_patterns_first(table: Table, review: Review) -> Table:
    """By what PF-IFF proposed, so that a row stays in place when it is decided on."""
    ranks = {
        s.pattern: (s.proposed is None, s.proposed or "", s.healthy_share) for s in review.patterns
    }
    return ranked(table, ranks.get)


def _effect(results: PumpResults) -> str:
    learned, earlier = results.learned, results.earlier
    if not (learned and reviews_model_in_use(results)):
        return "Once the model is trained, each decision shows its effect on the track record here."
    now = track_record_line(learned.training.track_record)
    if earlier is None:
        return f"Track record. {now}"
    before = track_record_line(earlier.track_record)
    if before == now:
        return f"Track record, unchanged by the last retraining. {now}"
    return f"Track record now. {now}\nBefore the last retraining. {before}"
