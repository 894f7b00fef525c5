"""Step 2: the patterns that the pump's running falls into."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.patterns import PatternScatter, PatternTimeline
from pumpdiag.gui.plots.silhouette import SilhouetteChart
from pumpdiag.gui.widgets.labels import ElidedLabel
from pumpdiag.gui.widgets.layout import card, column, panel, split
from pumpdiag.gui.wizard.step_page import StepPage
from pumpdiag.presentation.formats import listed
from pumpdiag.presentation.patterns import describe_pattern

_SILHOUETTE = "The silhouette is near 1 where patterns are well apart. Click a point to use its k."
_SCATTER = "Each dot is a window. Windows that lie close together behave alike."


class ClusterStep(StepPage):
    step = Step.CLUSTER
    purpose = "Groups the windows in which the tags behave alike. Each group is a pattern."
    usual_settings = ("patterns", "sister_group")

    def build(self) -> QWidget:
        self.silhouette, self.scatter = SilhouetteChart(), PatternScatter()
        self.timeline, self._text = PatternTimeline(), ElidedLabel(role="muted")
        self.silhouette.k_clicked.connect(lambda k: self.settings.change("patterns", k))
        self.scatter.pattern_selected.connect(self._select)
        self.timeline.pattern_selected.connect(self._select)
        left = split(
            (card("How many patterns fit best", self.silhouette, tip=_SILHOUETTE), 5),
            (card("Windows by likeness", self.scatter, tip=_SCATTER), 6),
            vertical=True,
        )
        charts = split((left, 2), (card("Patterns over time", self.timeline), 3))
        return panel(column((charts, 1), self._text))

    def fill(self, results: PumpResults) -> Sequence[Finding]:
        clustering, modes = results.clustering, self.workspace.summary.modes
        assert clustering
        tags = results.tag_table
        self.silhouette.show_clustering(clustering)
        self.scatter.show_patterns(clustering, tags, results.review, modes)
        self.timeline.show_patterns(clustering, tags, results.review, results.history, modes)
        sisters = f"Its sisters are {listed(results.sisters)}. " if results.sisters else ""
        self._text.setText(f"{sisters}Click a pattern to see what it is.")
        return clustering.findings

    def _select(self, pattern: int) -> None:
        self.scatter.select(pattern)
        self.timeline.select(pattern)
        if clustering := self.results.clustering:
            words = describe_pattern(clustering, pattern, self.results.tag_table, 6)
            self._text.setText(f"Pattern {pattern}: {words}.")
