"""How well the windows separate, for each number of patterns tried."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.gui.plots.chart import Chart
from pumpdiag.gui.plots.ink import Ink


class SilhouetteChart(Chart):
    k_clicked = Signal(int)

    def __init__(self) -> None:
        self._silhouettes: dict[int, float] = {}
        super().__init__("Run this step to compare numbers of patterns.")

    def show_clustering(self, clustering: Clustering) -> None:
        self._silhouettes = dict(sorted(clustering.silhouettes.items()))
        if not self._silhouettes:
            self.show_empty(f"The number of patterns is fixed at {clustering.k}.")
            return
        ks, scores = list(self._silhouettes), list(self._silhouettes.values())
        self.begin("Number of patterns, k", "Silhouette")
        tried = Ink("Tried", self.theme.muted, "dot")
        chosen = Ink(f"In use: k = {clustering.k}", self.theme.accent, "dot")
        self.add_line(ks, scores, tried)
        self.add_dots(ks, scores, tried)
        if clustering.k in self._silhouettes:
            self.add_dots([clustering.k], [self._silhouettes[clustering.k]], chosen, size=14)
        self.set_legend([tried, chosen])
        self.set_ticks("bottom", [(k, str(k)) for k in ks[:: len(ks) // 12 + 1]])
        spare = max((max(scores) - min(scores)) * 0.15, 0.02)
        self.fit((ks[0] - 0.8, ks[-1] + 0.8), (min(scores) - spare, max(scores) + spare))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def _nearest(self, point: QPointF) -> int:
        x = self.box.mapSceneToView(point).x()
        return min(self._silhouettes, key=lambda k: abs(k - x))

    def tip_at(self, point: QPointF) -> str:
        k = self._nearest(point)
        return (
            f"k = {k}: silhouette {self._silhouettes[k]:.3f}. The higher it is, the more distinct "
            "the patterns. Click to choose this number."
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.empty_text and self.box.geometry().contains(event.position()):
            self.k_clicked.emit(self._nearest(event.position()))
