"""Step 1: which tags are kept, where the gaps are, and how long a window is."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.importing.coverage import CoveragePicture
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import button, card, column, panel, row
from pumpdiag.gui.widgets.table import TableView, ranked
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.wizard.step_page import StepPage
from pumpdiag.gui.wizard.step_runner import run_steps
from pumpdiag.presentation.input_tables import spans_table, tags_table
from pumpdiag.presentation.table import without_columns

_NEWER = "Data imported since this step ran has been diagnosed, but not learned from."


class PreprocessStep(StepPage):
    step = Step.PREPROCESS
    purpose = (
        "Checks every tag, tells running from stopped, and sums the readings up in windows of "
        "equal length."
    )
    usual_settings = ("window", "running_tag", "running_threshold")

    def build(self) -> QWidget:
        self.tags, self.gaps, self.stops = TableView(), TableView(False), TableView(False)
        self.coverage = CoveragePicture()
        self._reasons = PlainLabel(role="muted")
        self.leave_out = button("Leave out this tag", self._toggle_tag)
        self.tags.row_selected.connect(self._offer_tag)
        for table in (self.gaps, self.stops):
            table.row_activated.connect(lambda index, table=table: self._show_span(table, index))
        hint = "Double-click a row to see it in the trends."
        spans = row(
            card("Gaps in the data", self.gaps, tip=hint), card("Stops", self.stops, tip=hint)
        )
        pages = {
            "Tags": self.tags,
            "Where each tag has data": card("", self.coverage),
            "Gaps and stops": panel(spans),
        }
        self.tabs = tabs(pages)
        self.include = button("Include the newer data", self._include_newer_data, tip=_NEWER)
        foot = row(self.leave_out, (self._reasons, 1), self.include, gap=12)
        return panel(column((self.tabs, 1), foot))

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        prepared = results.prepared
        assert prepared
        kept = {choice.tag for choice in prepared.choices if choice.kept}
        tags = without_columns(tags_table(prepared, results.tag_table), ["Median"])
        self.tags.set_table(ranked(tags, lambda tag: tag in kept))
        self.gaps.set_table(
            replace(spans_table("Gaps", prepared.check.gaps), when_empty="The data has no gaps.")
        )
        stops = spans_table("Stops", prepared.stops)
        self.stops.set_table(replace(stops, when_empty="The readings show no stop."))
        self.coverage.set_check(prepared.check, prepared.history, results.tag_table)
        self._reasons.setText(f"{prepared.window_reason} {prepared.running.explanation}")
        self._offer_tag()
        self.include.setVisible(results.has_unlearned_data)
        return (*prepared.findings, *prepared.check.findings)

    def _include_newer_data(self) -> None:
        run_steps(self.workspace, self.pump, self.step, first=self.step)

    def _offer_tag(self) -> None:
        tag, ignored = self.tags.selected_key, self.results.settings.ignore
        self.leave_out.setEnabled(tag is not None)
        self.leave_out.setText("Use this tag again" if tag in ignored else "Leave out this tag")

    def _toggle_tag(self) -> None:
        if (tag := self.tags.selected_key) is not None:
            self.settings.change("ignore", tuple(sorted({*self.results.settings.ignore} ^ {tag})))

    def _show_span(self, table: TableView, index: int) -> None:
        span = table.table.keys[index]
        self.workspace.time_requested.emit(self.pump, span.start, span.end, ())
