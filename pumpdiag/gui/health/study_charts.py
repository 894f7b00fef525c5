"""The charts of the health-state study."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent

from pumpdiag.domain.results.health import HealthStudy, Histogram
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.presentation.colours import state_colour

_TOO_FEW = "This needs at least two logged outages."
_RANKED = 8


class HistogramChart(Chart):
    def show_histogram(self, histogram: Histogram, unit: str) -> None:
        """Each state is scaled to its own sample count, or the rare outages would not show."""
        title = f"{histogram.tag} ({unit})" if unit else histogram.tag
        self.begin(title, "Of the state (%)")
        inks, tallest = [], 1.0
        for state, counts in histogram.counts.items():
            if total := counts.sum():
                inks.append(Ink(state, state_colour(state), "line"))
                heights = np.pad(np.repeat(counts / total * 100, 2), 1)
                self.add_line(np.repeat(histogram.edges, 2), heights, inks[-1], width=1.5)
                tallest = max(tallest, heights.max())
        spare = np.ptp(histogram.edges) * 0.03 or 1
        self.fit((histogram.edges[0] - spare, histogram.edges[-1] + spare), (0, tallest * 1.08))
        self.set_legend(inks)


class RankingChart(Chart):
    tag_clicked = Signal(str)

    def __init__(self) -> None:
        self._tags: list[str] = []
        super().__init__()
        self.setMinimumHeight(_RANKED * 15 + 50)

    def show_study(self, study: HealthStudy) -> None:
        self._tags = list(study.ranking)[:_RANKED]
        if not self._tags:
            self.show_empty(_TOO_FEW)
            return
        self.begin("Importance (%)")
        shares = np.array([study.ranking[tag] for tag in self._tags]) * 100
        places = -np.arange(len(shares), dtype=float)
        self.add_bars(Ink("", self.theme.accent), x0=0, x1=shares, y=places, height=0.6)
        self.set_ticks("left", zip(places, self._tags, strict=True), longest=110)
        self.fit((0, shares.max() * 1.08 or 1), (places[-1] - 0.7, 0.7))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if 0 <= (index := -round(self.box.mapSceneToView(event.position()).y())) < len(self._tags):
            self.tag_clicked.emit(self._tags[index])


class ContextChart(Chart):
    def show_study(self, study: HealthStudy) -> None:
        if study.context_sweep.empty:
            self.show_empty(_TOO_FEW)
            return
        self.begin("Context (samples)", "Accuracy (%)")
        contexts = study.context_sweep.index.to_numpy(float)
        accuracy = study.context_sweep[["training", "test"]].to_numpy(float) * 100
        inks = [Ink("Training", self.theme.muted, "line"), Ink("Test", self.theme.accent, "line")]
        for ink, values in zip(inks, accuracy.T, strict=True):
            self.add_line(contexts, values, ink)
            self.add_dots(contexts, values, ink, size=5)
        spare = max((np.nanmax(accuracy) - np.nanmin(accuracy)) * 0.15, 0.05)
        heights = (np.nanmin(accuracy) - spare, min(np.nanmax(accuracy) + spare, 100 + spare / 4))
        self.fit((contexts[0] - 1, contexts[-1] + 1), heights)
        self.set_legend(inks)
