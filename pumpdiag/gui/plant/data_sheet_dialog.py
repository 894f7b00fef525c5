"""A pump's data sheet, for typing in."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QHeaderView, QLineEdit, QWidget

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.data_sheet import CurvePoint, DataSheet
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.plant.grid import Edit, Grid, GridModel
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import choice, column, row
from pumpdiag.plant.entries import NUMBERS, curve_of, sheet_entry

_HINT = (
    "Every entry is optional. A number may bring its own unit, such as 250 hp. To fill many pumps' "
    "sheets at once, import a table of them."
)
_LABELS = {
    "service": "Service",
    "criticality": "Criticality",
    "standby_partner": "Standby partner",
    "rated_power": "Rated power",
    "rated_speed": "Rated speed",
    "rated_current": "Rated current",
    "voltage": "Voltage",
    "power_factor": "Power factor",
    "motor_efficiency": "Motor efficiency",
    "density": "Liquid density",
    "vibration_category": "ISO 10816-7 category",
    "mounting": "Mounting",
    "curve_speed": "Speed of the curve",
    "vapour_pressure": "Vapour pressure, absolute",
    "suction_bore": "Bore at the suction gauge",
    "discharge_bore": "Bore at the discharge gauge",
    "suction_gauge_height": "Suction gauge above the pump",
    "discharge_gauge_height": "Discharge gauge above the pump",
}
_UNDER_THE_CURVE = list(_LABELS)[-5:]
_CURVE = {"flow": "Flow", "head": "Head", "efficiency": "Efficiency", "npsh_required": "NPSHr"}
_CURVE_ROWS = 40
Point = dict[str, float | None]


class DataSheetDialog(FormDialog):
    def __init__(self, pump: str, sheet: DataSheet, others: Sequence[str], parent: QWidget) -> None:
        super().__init__(f"Data sheet of {pump}", _HINT, "Save", parent)
        self._sheet = sheet
        partners = dict.fromkeys(filter(None, [*others, sheet.standby_partner]))
        choices = {
            "criticality": ["high", "medium", "low"],
            "standby_partner": list(partners),
            "vibration_category": ["I", "II"],
            "mounting": ["rigid", "flexible"],
        }
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        piping = QFormLayout(verticalSpacing=4)
        for field, label in _LABELS.items():
            text = _text(getattr(sheet, field))
            if field in choices:
                self.fields[field] = box = choice(["", *choices[field]])
                box.setCurrentText(text)
            else:
                self.fields[field] = QLineEdit(text)
            self.fields[field].setAccessibleName(label)
            form = piping if field in _UNDER_THE_CURVE else self.form
            form.addRow(_with_unit(label, field), self.fields[field])
        self.curve = Grid("The maker's curve", _CurveModel(sheet.curve))
        self.curve.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.curve.cells.refused.connect(partial(self.message.show_message, level="error"))
        self.form.setVerticalSpacing(4)
        self.body.removeItem(self.form)
        self.form.setParent(None)
        curve = column(
            PlainLabel("The maker's curve: type or paste its points", "heading"),
            (self.curve, 1),
            piping,
        )
        self.body.addLayout(row((self.form, 4), (curve, 5), gap=20))
        self.setMinimumWidth(860)

    @property
    def sheet(self) -> DataSheet:
        entries: dict[str, Any] = {}
        for field, box in self.fields.items():
            try:
                text = box.text() if isinstance(box, QLineEdit) else box.currentText()
                entries[field] = sheet_entry(field, text)
            except InputError as error:
                raise InputError(error.cause, error.remedy, place=_LABELS[field]) from None
        points = [row for row in self.curve.cells.rows if set(row.values()) - {None}]
        return self._sheet.replace(**entries, curve=curve_of(points))

    def objection(self) -> str:
        _ = self.sheet
        return ""


class _CurveModel(GridModel[Point]):
    def __init__(self, curve: Sequence[CurvePoint]) -> None:
        headings = {field: _with_unit(label, field) for field, label in _CURVE.items()}
        empty: list[Point] = [{}] * _CURVE_ROWS
        super().__init__(headings, [*map(dict, curve), *empty])

    def text(self, row: Point, field: str) -> str:
        return _text(row.get(field))

    def with_edits(self, edits: Sequence[Edit]) -> list[Point]:
        rows = [dict(row) for row in self.rows]
        for at, field, text in edits:
            rows[at][field] = sheet_entry(field, text)
        return rows


def _with_unit(label: str, field: str) -> str:
    unit = NUMBERS[field][0] if field in NUMBERS else ""
    return f"{label} ({unit})" if unit else label


def _text(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value or "")
