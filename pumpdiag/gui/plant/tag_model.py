"""The tag table's rows, as the grid shows and edits them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.tags import Quantity, Tag
from pumpdiag.domain.records.tags import Role as TagRole
from pumpdiag.gui.plant.grid import Edit, GridModel
from pumpdiag.gui.theme import current_theme
from pumpdiag.gui.widgets.labels import plain_tooltip
from pumpdiag.gui.widgets.table_model import Index, Role
from pumpdiag.plant.entries import tag_entry
from pumpdiag.plant.guessing import POSITIONS, corrected
from pumpdiag.plant.ownership import with_pumps_renamed
from pumpdiag.plant.pump_names import bare
from pumpdiag.plant.words import vocabulary

_HEADINGS = {
    "name": "Tag",
    "description": "Description",
    "unit": "Unit",
    "pumps": "Pump",
    "quantity": "Quantity",
    "position": "Position",
    "role": "Role",
    "alert": "Alert",
    "trip": "Trip",
}


class TagModel(GridModel[Tag]):
    def __init__(self, tags: Sequence[Tag]) -> None:
        super().__init__(_HEADINGS, tags)

    @property
    def pumps(self) -> list[str]:
        return sorted({pump for tag in self.rows for pump in tag.pumps})

    def text(self, row: Tag, field: str) -> str:
        value = getattr(row, field)
        if field == "pumps":
            return "; ".join(value)
        if field == "quantity":
            return (value or "").replace("_", " ")
        return f"{value:.10g}" if isinstance(value, float) else value or ""

    def choices(self, field: str) -> Sequence[str]:
        pumps = self.pumps
        return {
            "pumps": [*pumps, "; ".join(pumps)] if len(pumps) > 1 else pumps,
            "quantity": [quantity.replace("_", " ") for quantity in get_args(Quantity)],
            "position": list(POSITIONS),
            "role": list(get_args(TagRole)),
        }.get(field, ())

    def with_edits(self, edits: Sequence[Edit]) -> list[Tag]:
        changes: dict[int, dict[str, Any]] = defaultdict(dict)
        spellings = {bare(pump): pump for pump in self.pumps}
        for row, field, text in edits:
            if field == "pumps":
                named = tag_entry(field, text)
                changes[row][field] = tuple(spellings.get(bare(pump), pump) for pump in named)
            elif field != "name":
                unit = changes[row].get("unit", self.rows[row].unit)
                changes[row][field] = tag_entry(field, text, unit)
        rows = [
            corrected(tag, changes[at]) if at in changes else tag
            for at, tag in enumerate(self.rows)
        ]
        return with_pumps_renamed(self.rows, rows)

    def pasted(self, cells: Sequence[Sequence[str]], rows: Sequence[int], left: int) -> list[Edit]:
        """Rows that bring their tags' names find those tags, in whatever order they come."""
        headed = [_field_of(heading) for heading in cells[0]]
        if "name" in headed:
            fields, cells = headed, cells[1:]
        elif left == 0:
            fields = list(self.fields)
        else:
            return super().pasted(cells, rows, left)
        places = defaultdict(list)
        for at, tag in enumerate(self.rows):
            places[name_key(tag.name)].append(at)
        edits = []
        for line in cells:
            given = {field: text for field, text in zip(fields, line, strict=False) if field}
            same = places[name_key(given.get("name", ""))]
            if len(same) > 1 and (pumps := set(tag_entry("pumps", given.pop("pumps", "")))):
                same = [at for at in same if pumps & set(self.rows[at].pumps)]
            edits += [(at, field, text) for at in same for field, text in given.items() if text]
        if not edits:
            cause = "None of the tags that were copied is in the table."
            raise InputError(cause, "To paste other columns, select the first cell to fill.")
        return edits

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if index.column() else flags & ~Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        tag, field = self.rows[index.row()], self.fields[index.column()]
        if role == Role.ToolTipRole:
            return plain_tooltip(self.text(tag, field))
        if field in tag.guessed and role == Role.ForegroundRole:
            return QColor(current_theme().muted)
        if field in tag.guessed and role == Role.FontRole:
            font = QFont()
            font.setItalic(True)
            return font
        return super().data(index, role)


def _field_of(heading: str) -> str:
    columns = vocabulary()["tag_columns"].items()
    return next((field for field, words in columns if bare(heading) in words.split()), "")
