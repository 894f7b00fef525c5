"""Step 5: the readings over time, with failures, recoveries and the model's alarms."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.trends.view import TrendsView
from pumpdiag.gui.wizard.step_page import StepPage


class ResultsStep(StepPage):
    step = Step.RESULTS
    purpose = "Applies the model to all of the readings, and shows its alarms beside the failures."

    def build(self) -> QWidget:
        self.trends = TrendsView(self.workspace, self.pump)
        self.trends.make_compact()
        if period := self.results.period:
            self.trends.show_span(period.start, period.end)
        return self.trends

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        assert results.diagnosis
        return [finding for finding in results.diagnosis.findings if finding.level == "warning"]
