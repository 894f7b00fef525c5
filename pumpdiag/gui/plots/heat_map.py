"""The PF-IFF table as a heat map. It is a table, so that it scrolls, sorts and copies."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from pumpdiag.domain.patterns import Review
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.presentation.patterns import pfiff_table
from pumpdiag.presentation.table import Table


class PfiffHeatMap(TableView):
    pattern_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__(filterable=False)
        self.row_selected.connect(self._announce)
        self.show_empty("Run this step to score the patterns.")

    def show_empty(self, text: str) -> None:
        self.set_table(Table("PF-IFF", (), (), when_empty=text))

    def show_review(self, review: Review, modes: Sequence[str] = ()) -> None:
        self.set_table(pfiff_table(review), modes)

    def select(self, pattern: int | None) -> None:
        if pattern is None:
            self.view.clearSelection()
        else:
            self.select_key(pattern)

    def _announce(self) -> None:
        self.pattern_selected.emit(self.selected_key)
