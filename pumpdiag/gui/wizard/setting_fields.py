"""A field for each of a pump's settings."""

from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox

from pumpdiag.domain.durations import format_exactly
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.widgets.text_field import EntryLine

AUTOMATIC = "Automatic"
LABELS = {
    "method": "Method",
    "window": "Window length",
    "convert_units": "Changes of unit",
    "units_confirmed": "Units confirmed to",
    "running_tag": "Running tag",
    "running_threshold": "Runs above",
    "run_up": "Longest run-up",
    "sister_group": "Sister group",
    "patterns": "Patterns, k",
    "seed": "Random seed",
    "top_patterns": "Patterns per mode",
    "classifier": "Classifier",
    "horizon": "AUC horizon",
    "false_alarms_per_year": "False alarms a year",
    "context": "Health context",
    "onset_threshold": "Onset threshold",
    "severe_threshold": "Severe threshold",
    "unlogged_stops": "Unlogged stops",
}
_TEXTS = ("window", "run_up", "horizon", "units_confirmed")
_CHOICES: dict[str, dict[Any, str]] = {
    "method": {"default": "Default", "published": "As published"},
    "classifier": {
        "svm": "SVM",
        "neural_network": "Neural network",
        "logistic_regression": "Logistic regression",
    },
    "unlogged_stops": {None: AUTOMATIC, "broken": "Failures", "stopped": "Planned"},
    "convert_units": {True: "Convert", False: "Leave as read"},
    "running_tag": {None: AUTOMATIC},
    "sister_group": {None: "Pumps with the same tags", "alone": "Alone"},
}


class ChoiceField(QComboBox):
    entered = Signal(object)

    def __init__(self, key: str) -> None:
        super().__init__()
        self._key = key
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(max(map(len, _CHOICES[key].values())) * 3 // 4 + 1)
        self.activated.connect(self._enter)
        if key == "sister_group":
            self.setEditable(True)
            self.setInsertPolicy(self.InsertPolicy.NoInsert)
            if typing := self.lineEdit():
                typing.editingFinished.connect(self._enter)

    def show_value(self, results: PumpResults, fleet: list[PumpResults]) -> None:
        value = getattr(results.settings, self._key)
        others = {
            "running_tag": results.tags,
            "sister_group": [pump.settings.sister_group for pump in fleet],
        }.get(self._key, ())
        known = _CHOICES[self._key]
        choices = known | {name: name for name in (*others, value) if name not in known}
        with QSignalBlocker(self):
            self.clear()
            for choice, caption in choices.items():
                self.addItem(str(caption), choice)
            self.setCurrentIndex(list(choices).index(value))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)

    def _enter(self) -> None:
        index = self.findText(self.currentText())
        self.entered.emit(
            self.itemData(index) if index >= 0 else self.currentText().strip() or None
        )


class TypedField(EntryLine):
    """Empty means the default."""

    entered = Signal(object)

    def __init__(self, key: str) -> None:
        self._key, self._setting = key, Settings.model_fields[key]
        super().__init__(
            _as_text(self._setting.default) or ("No day" if key == "units_confirmed" else AUTOMATIC)
        )
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("2000-00-00") + 24)
        self.typed.connect(lambda text: self.entered.emit(self._value_of(text)))

    def show_value(self, results: PumpResults, fleet: list[PumpResults]) -> None:
        if not self.isModified():
            self.setText(_as_text(getattr(results.settings, self._key)))

    def _value_of(self, text: str) -> object:
        if text.casefold() in ("", "auto", AUTOMATIC.casefold()):
            return self._setting.default
        number, is_number = QLocale().toDouble(text)
        # A length of time stays text: a bare 6 must be refused, not read as seconds.
        return number if is_number and self._key not in _TEXTS else text


def field_for(key: str) -> ChoiceField | TypedField:
    return ChoiceField(key) if key in _CHOICES else TypedField(key)


def _as_text(value: float | timedelta | date | None) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return format_exactly(value)
    return "" if value is None else f"{value:.10g}".replace(".", QLocale().decimalPoint())
