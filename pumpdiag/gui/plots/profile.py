"""What a pattern is: the tags that depart from usual in it."""

import numpy as np
from PySide6.QtCore import QSize

from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import Ink

_ROW_HEIGHT = 17
_AXIS_AND_LEGEND = 72


class TagProfile(Chart):
    def __init__(self) -> None:
        self._shown: tuple[Clustering, int, TagTable] | None = None
        self._drawn_for = QSize()
        super().__init__("Select a pattern to see which tags make it.")

    def show_empty(self, text: str) -> None:
        self._shown = None
        super().show_empty(text)

    def show_pattern(self, clustering: Clustering, pattern: int, table: TagTable) -> None:
        """As many tags as fit, the furthest from usual first."""
        if pattern not in clustering.levels.index:
            self.show_empty("This pattern has no windows on this pump.")
            return
        self._shown, self._drawn_for = (clustering, pattern, table), self.size()
        levels = clustering.levels.loc[pattern].fillna(0)
        unsteadiness = clustering.unsteadiness.loc[pattern].reindex(levels.index).fillna(0)
        tags = np.maximum(levels.abs(), unsteadiness.abs()).nlargest(self._room()).index
        self.begin("Departure (× scatter)")
        inks = [Ink("Level", self.theme.accent), Ink("Unsteadiness", self.theme.muted, "pale")]
        places = -np.arange(len(tags), dtype=float)
        inks = inks if unsteadiness[tags].any() else inks[:1]
        for ink, values, shift in zip(inks, (levels, unsteadiness), (0.19, -0.19), strict=False):
            self.add_bars(ink, x0=0, x1=values[tags].to_numpy(float), y=places + shift, height=0.34)
        self.add_line([0, 0], [0.6, places[-1] - 0.6], Ink("", self.theme.muted, "dashed"))
        labels = (label_of(table, tag) for tag in tags)
        self.set_ticks("left", zip(places, labels, strict=True), longest=self.width() * 3 // 5)
        self.set_legend(inks)
        # Never narrower than two spreads, so that an ordinary pattern looks ordinary.
        values = np.concatenate([levels[tags], unsteadiness[tags], [-2, 2]])
        self.fit((values.min() * 1.08, values.max() * 1.08), (places[-1] - 0.6, 0.6))

    def _room(self) -> int:
        return max((self.height() - _AXIS_AND_LEGEND) // _ROW_HEIGHT, 3)

    def make_room(self) -> None:
        super().make_room()
        if self._shown and self._drawn_for != self.size():
            self.show_pattern(*self._shown)
