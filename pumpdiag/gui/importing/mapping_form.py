"""A box for each thing that can be corrected about how a file is read."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any
from zoneinfo import available_timezones

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from pumpdiag.domain.records.mapping import LogMapping, SensorMapping, TableMapping
from pumpdiag.gui.widgets.labels import PlainLabel, plain_tooltip
from pumpdiag.gui.widgets.layout import STRETCH, column, fold_toggle, panel, row
from pumpdiag.system.bundled import RESOURCES

_ACROSS = 6
_VOCABULARY = tomllib.loads((RESOURCES / "export_words.toml").read_text(encoding="utf-8"))
_USUAL = {
    SensorMapping: ("layout", "time_column", "date_order", "decimal", "sheet"),
    LogMapping: ("pump_column", "mode_column", "start_column", "end_column", "date_order"),
}
_LABELS = {
    "skip_rows": "Title rows",
    "daily_rows": "Entry repeated daily",
    "decimal": "Decimal mark",
    "quality": "Quality scheme",
    "ignore": "Columns to leave out",
}
_OPTIONS = {
    "layout": {
        "wide": "A column per tag",
        "long": "A row per sample",
        "paired": "A time column per tag",
    },
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
    "site_column": {
        "sheet": "A site per sheet",
        "file": "A site per file",
        "folder": "A site per folder",
        "none": "One site",
    },
    "daily_rows": {"first": "The first day", "last": "The last day", "each": "Each day"},
    "decimal": {".": "Point", ",": "Comma"},
    "separator": {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar"},
    "encoding": {
        name: name
        for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp949", "cp932", "gb18030")
    },
    "quality": {"ignore": "Ignore quality"} | {scheme: scheme for scheme in _VOCABULARY["quality"]},
    "skip_rows": {str(count): str(count) for count in range(11)},
    "header_rows": {str(count): str(count) for count in range(4)},
}
_OPTIONAL_IN_A_LOG = ("pump_column", "mode_column", "end_column")


def format_choice(key: str, value: object) -> str:
    text = ", ".join(value) if isinstance(value, tuple) else str(value).replace("\t", "tab")
    if key in _OPTIONAL_IN_A_LOG and text == "none":
        return "No such column"
    return _OPTIONS.get(key, {}).get(text, text)


def format_mapping(mapping: TableMapping) -> str:
    """How a file was read, in the form's own words."""
    taken = ((key, value) for key, value in mapping if value not in (None, ()))
    return "  ·  ".join(f"{_label(key)}: {format_choice(key, value)}" for key, value in taken)


def _label(key: str) -> str:
    return _LABELS.get(key, key.replace("_", " ").capitalize())


class MappingForm(QWidget):
    """An empty box leaves the choice to the reader, and shows in grey what it chose."""

    changed = Signal()

    def __init__(self, kind: type[SensorMapping | LogMapping], given: Mapping[str, Any]) -> None:
        super().__init__()
        self.kind = kind
        self.fields = {key: self._field(key) for key in kind.model_fields}
        expert = [key for key in self.fields if key not in _USUAL[kind]]
        usual = self._grid(_USUAL[kind])
        self.more = fold_toggle("More settings", folded := panel(self._grid(expert)))
        self.setLayout(column(usual, row(self.more, STRETCH), folded, gap=4))
        self.fields["time_zone"].offer({zone: zone for zone in sorted(available_timezones())})
        for key, value in given.items():
            self.fields[key].set_value(value)
        if any(key in expert for key in given):
            self.more.setChecked(True)

    def chosen(self) -> dict[str, str]:
        return {key: value for key, field in self.fields.items() if (value := field.value())}

    def offer(self, sheets: Sequence[str], columns: Sequence[str]) -> None:
        self.fields["sheet"].offer({sheet: sheet for sheet in sheets})
        self.fields["sheet"].setEnabled(bool(sheets))
        for key, field in self.fields.items():
            optional = self.kind is LogMapping and key in _OPTIONAL_IN_A_LOG
            if key.endswith("_column") or key == "ignore":
                none = {"none": format_choice(key, "none")} if optional else {}
                field.offer({name: name for name in columns} | _OPTIONS.get(key, {}) | none)

    def show_found(self, mapping: TableMapping | None) -> None:
        for key, field in self.fields.items():
            found = getattr(mapping, key, None)
            unset = "None" if mapping and key.endswith("_column") else "Automatic"
            field.editor.setPlaceholderText(
                unset if found in (None, ()) else format_choice(key, found)
            )

    def ask_for(self, key: str, choices: Sequence[str]) -> None:
        if key not in _USUAL[self.kind]:
            self.more.setChecked(True)
        if choices:
            self.fields[key].offer({value: format_choice(key, value) for value in choices})
        self.fields[key].setFocus()

    def _field(self, key: str) -> "_Field":
        field = _Field()
        field.offer(_OPTIONS.get(key, {}))
        field.setAccessibleName(_label(key))
        description = self.kind.model_fields[key].description or ""
        field.setToolTip(plain_tooltip(description.replace("`", "")))
        field.textActivated.connect(self.changed)
        field.editor.editingFinished.connect(self.changed)
        return field

    def _grid(self, keys: Sequence[str]) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for place, key in enumerate(keys):
            down, across = divmod(place, _ACROSS)
            label = PlainLabel(self.fields[key].accessibleName(), wrap=False)
            grid.addWidget(label, 2 * down, across)
            grid.addWidget(self.fields[key], 2 * down + 1, across)
        for across in range(min(len(keys), _ACROSS)):
            grid.setColumnStretch(across, 1)
        return grid


class _Field(QComboBox):
    _AUTOMATIC = "Automatic"

    def __init__(self) -> None:
        super().__init__()
        self._text: dict[str, str] = {}
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        # Completion would turn the column Start into Start time.
        self.setCompleter(None)  # type: ignore[arg-type]
        editor = self.lineEdit()
        assert editor
        self.editor = editor
        self.activated.connect(self._empty_if_automatic)

    def _empty_if_automatic(self, place: int) -> None:
        if not place:
            self.setEditText("")

    def offer(self, words: Mapping[str, str]) -> None:
        """Each value that it can take, with the words shown for it."""
        if self.count() and words == self._text:
            return
        value, self._text = self.value(), dict(words)
        self.clear()
        self.addItems([self._AUTOMATIC, *words.values()])
        self.set_value(value)

    def value(self) -> str:
        text = self.currentText().strip()
        typed = "" if text == self._AUTOMATIC else text
        return next((value for value, words in self._text.items() if words == text), typed)

    def set_value(self, value: object) -> None:
        text = ", ".join(value) if isinstance(value, tuple | list) else str(value)
        self.setEditText(self._text.get(text, text))
