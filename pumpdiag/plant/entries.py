"""What a cell of the tag table or of a data sheet means, whether typed, pasted or imported."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.data_sheet import CurvePoint
from pumpdiag.domain.records.tags import Quantity, Role
from pumpdiag.domain.units import ATMOSPHERE, same_unit, scale_between
from pumpdiag.plant.guessing import standard_position
from pumpdiag.plant.pump_names import pumps_named

CURVE_FIELDS = tuple(CurvePoint.model_fields)
# Each number of a data sheet: its unit, and the range outside which it must be a slip.
NUMBERS = {
    "rated_power": ("kW", 0.01, 100_000),
    "rated_speed": ("rpm", 10, 50_000),
    "curve_speed": ("rpm", 10, 50_000),
    "rated_current": ("A", 0.01, 20_000),
    "voltage": ("V", 24, 35_000),
    "power_factor": ("", 0.2, 1),
    "motor_efficiency": ("%", 20, 100),
    "density": ("kg/m³", 50, 15_000),
    "vapour_pressure": ("bar", 0, 300),
    "suction_bore": ("mm", 5, 5000),
    "discharge_bore": ("mm", 5, 5000),
    "suction_gauge_height": ("m", -500, 500),
    "discharge_gauge_height": ("m", -500, 500),
    "specific_gravity": ("", 0.05, 15),
    "flow": ("m³/h", 0, 1_000_000),
    "head": ("m", 0, 20_000),
    "efficiency": ("%", 0, 100),
    "npsh_required": ("m", 0, 500),
}
_CHOICES = {
    "criticality": {"high": "a 1 h critical yes", "medium": "b 2 m essential", "low": "c 3 l no"},
    "vibration_category": {"I": "1", "II": "2"},
    "mounting": {"rigid": "", "flexible": ""},
    "quantity": dict.fromkeys(get_args(Quantity), ""),
    "role": dict.fromkeys(get_args(Role), "")
    | {"condition": "operatingcondition", "ignored": "ignore"},
}
_NOTHING = ("", "-", "–", "—", "?", "n/a", "na", "none", "unknown", "tbd")
_NUMBER = re.compile(r"([-+]?(?:\d[\d ,.']*)?\.?\d(?:e[-+]?\d{1,2})?)\s*(\D.*)?", re.IGNORECASE)


def tag_entry(field: str, text: str, unit: str = "") -> Any:
    """`unit` is the tag's, to which a limit is converted."""
    text = " ".join(text.split())
    if field in ("name", "description"):
        return text
    text = "" if text.casefold() in _NOTHING else text
    if field == "pumps":
        return pumps_named(text)
    if field == "position":
        return standard_position(text)
    if field in ("alert", "trip"):
        return _limit(text, unit) if text else None
    return _choice(field, text) if field in _CHOICES else text


def sheet_entry(field: str, text: str, unit: str = "") -> Any:
    """A number is converted from the unit written beside it, or else from `unit`."""
    text = "" if text.strip().casefold() in _NOTHING else text.strip()
    if field not in NUMBERS:
        if field in _CHOICES:
            return _choice(field, text)
        return text or ("" if field == "service" else None)
    if not text:
        return None
    wanted, least, most = NUMBERS[field]
    value, own_unit = _number(text, thousands=most > 1000)
    value = _in_sheets_unit(value, own_unit or unit or wanted, wanted)
    if field == "motor_efficiency" and value <= 1:
        value *= 100
    if not least <= value <= most:
        remedy = f"Give a number from {least:,} to {most:,} {wanted}".strip() + "."
        raise InputError(f"'{text}' is out of range.", remedy)
    return value


def curve_of(points: Sequence[Mapping[str, float | None]]) -> tuple[CurvePoint, ...]:
    if any(point.get("flow") is None or point.get("head") is None for point in points):
        raise InputError(
            "A point of the curve lacks its flow or its head.", "Give each point both."
        )
    curve = sorted(set(map(CurvePoint.model_validate, points)), key=lambda point: point.flow)
    if len({point.flow for point in curve}) < len(curve):
        raise InputError("The curve has two points at one flow.", "Give one curve for each pump.")
    if all((point.efficiency or 0) <= 1 for point in curve):  # Given as shares of 1.
        curve = [
            each.replace(efficiency=each.efficiency and 100 * each.efficiency) for each in curve
        ]
    return tuple(curve)


def _choice(field: str, text: str) -> str | None:
    key = re.sub(r"[\W_]|^cat(egory)?", "", text.casefold())
    for choice, others in _CHOICES[field].items():
        if key in (choice.casefold().replace("_", ""), *others.split()):
            return choice
    if text:
        remedy = f"Use one of: {', '.join(_CHOICES[field]).replace('_', ' ')}."
        raise InputError(f"'{text}' is not a {field.replace('_', ' ')}.", remedy)
    return None


def _number(text: str, *, thousands: bool = True) -> tuple[float, str]:
    """The number and the unit after it. `2,970` is thousands, and `7,1` or `0,125` a decimal."""
    if match := _NUMBER.fullmatch(text.replace("−", "-")):
        digits = re.sub(r"[ ']", "", match[1])
        if thousands and re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
            digits = digits.replace(",", "")
        elif "," in digits:
            digits = digits.replace(".", "").replace(",", ".")
        if digits.count(".") < 2:
            return float(digits), match[2] or ""
    raise InputError(f"'{text}' is not a number.", "Give a number, or leave it empty.")


def _limit(text: str, unit: str) -> float:
    value, own = _number(text)
    if not own or same_unit(own, unit):
        return value
    if not (scale := scale_between(own, unit)):
        remedy = "Give a number alone, in the tag's unit."
        raise InputError(f"'{text}' cannot be converted to {unit or 'an unknown unit'}.", remedy)
    return float(f"{value * scale[0] + scale[1]:.6g}")


def _in_sheets_unit(value: float, unit: str, wanted: str) -> float:
    if not wanted or unit == "-":
        return value / 100 if unit == "%" else value
    if not (scale := scale_between(unit, wanted)):
        raise InputError(f"{unit} cannot be converted to {wanted}.", f"Give it in {wanted}.")
    # A data sheet's pressures are absolute, unless the unit says gauge.
    gauge = bool(re.search(r"(bar|psi|pa)\W*g", unit.lower()))
    return float(f"{value * scale[0] + gauge * ATMOSPHERE:.12g}")
