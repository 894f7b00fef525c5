"""The tag table, for correcting: before a plant is set up, or at any time after."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from pumpdiag.domain.records.tags import Tag
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.plant.grid import Grid
from pumpdiag.gui.plant.tag_model import TagModel
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import choice, row
from pumpdiag.presentation.formats import counted

_HOW = (
    "Grey italics are guesses. Type over a cell, or select several and type once; a paste from "
    "Excel works too. The plant sets a condition, such as flow; a symptom is how the pump responds."
)
_ALL, _NO_PUMP, _UNKNOWN = "All tags", "Tags with no pump", "Tags of unknown quantity"
_WIDTHS = {"name": 190, "pumps": 130, "quantity": 160, "position": 150, "role": 95}
_NARROW = 64
_MOST_PUMPS_NAMED = 12


class TagDialog(FormDialog):
    def __init__(self, title: str, verb: str, tags: Sequence[Tag], parent: QWidget) -> None:
        super().__init__(title, _HOW, verb, parent)
        self.model = TagModel(tags)
        self.grid = Grid("Tags", self.model)
        self.sentence = PlainLabel()
        self.shown = choice([_ALL, _NO_PUMP, _UNKNOWN, *self.model.pumps])
        self.shown.setAccessibleName("Tags to show")
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setAccessibleName("Find tags")
        self.search.setFixedWidth(180)
        self.body.addLayout(row((self.sentence, 1), self.shown, self.search))
        self.body.addWidget(self.grid, 1)
        self._size_columns()
        self.model.refused.connect(partial(self.message.show_message, level="error"))
        self.model.edited.connect(self._count)
        self.shown.currentIndexChanged.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self._count()
        room = self.screen().availableSize()
        self.resize(min(1240, room.width() - 60), min(640, room.height() - 90))
        self.grid.setFocus()

    @property
    def tags(self) -> list[Tag]:
        return self.model.rows

    def _size_columns(self) -> None:
        header = self.grid.horizontalHeader()
        for place, field in enumerate(self.model.fields):
            header.resizeSection(place, _WIDTHS.get(field, _NARROW))
        header.resizeSection(0, min(max(self.grid.sizeHintForColumn(0) + 12, _NARROW), 300))
        header.setSectionResizeMode(
            self.model.fields.index("description"), QHeaderView.ResizeMode.Stretch
        )

    def _count(self) -> None:
        tags, pumps = self.tags, self.model.pumps
        held = Counter(pump for tag in tags for pump in tag.pumps)
        text = f"{counted(len(tags), 'tag')} of {counted(len(pumps), 'pump')}"
        if 0 < len(pumps) <= _MOST_PUMPS_NAMED:
            text += f": {', '.join(f'{pump} ({held[pump]})' for pump in pumps)}"
        counts = {
            "Shared": sum(len(tag.pumps) > 1 for tag in tags),
            "With no pump, and so not used": sum(not tag.pumps for tag in tags),
            "Of unknown quantity": sum(tag.quantity is None for tag in tags),
        }
        others = " ".join(f"{what}: {count}." for what, count in counts.items() if count)
        self.sentence.setText(f"{text}. {others}".strip())

    def _filter(self) -> None:
        wanted, words = self.shown.currentText(), self.search.text().casefold().split()
        for at, tag in enumerate(self.tags):
            fits = {_ALL: True, _NO_PUMP: not tag.pumps, _UNKNOWN: tag.quantity is None}
            line = " ".join(self.model.text(tag, field) for field in self.model.fields).casefold()
            is_shown = fits.get(wanted, wanted in tag.pumps) and all(word in line for word in words)
            self.grid.setRowHidden(at, not is_shown)
