"""The limits that apply to a tag: the engineer's, or else the usual ones for what it measures.

The figures are from published summaries of the standards and from makers' manuals.
"""

from math import floor

from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.tags import Tag, TagTable
from pumpdiag.domain.results.limit_check import Limit, LimitsInForce

# Where zones B, C and D begin, in mm/s r.m.s., for the smaller machines and then the larger.
_PUMP_ZONES = {"I": ((2.5, 4.0, 6.6), (3.5, 5.0, 7.6)), "II": ((3.2, 5.1, 8.5), (4.2, 6.1, 9.5))}
_MOTOR_ZONES = {
    "rigid": ((1.4, 2.8, 4.5), (2.3, 4.5, 7.1)),
    "flexible": ((2.3, 4.5, 7.1), (3.5, 7.1, 11.0)),
}
_LARGE_PUMP, _LARGE_MOTOR = 200, 300
"""kW."""
_ABOVE_THE_ZONE = 1.25
_TEMPERATURES = {
    "bearing_temperature": (90, 100, "usual for rolling bearings"),
    "winding_temperature": (140, 155, "usual for class F insulation"),
}
"""Alert and trip, in °C."""
OWN = "set by the engineer"


def limits_in_force(tags: TagTable, sheet: DataSheet) -> dict[str, LimitsInForce]:
    found = {name: _limits_of(tag, sheet) for name, tag in tags.items()}
    return {name: limits for name, limits in found.items() if limits.alert or limits.trip}


def _limits_of(tag: Tag, sheet: DataSheet) -> LimitsInForce:
    usual = _usual_limits(tag, sheet)
    alert = usual.alert if tag.alert is None else Limit(value=tag.alert, basis=OWN)
    trip = usual.trip if tag.trip is None else Limit(value=tag.trip, basis=OWN)
    if alert and trip and alert.value >= trip.value:  # A usual limit gives way to the engineer's.
        alert, trip = (limit if limit.basis == OWN else None for limit in (alert, trip))
    return usual.replace(alert=alert, trip=trip)


def _usual_limits(tag: Tag, sheet: DataSheet) -> LimitsInForce:
    if tag.role == "ignored" or not (scale := tag.to_standard):
        return LimitsInForce()
    zones: tuple[float, ...] = ()
    if tag.quantity == "vibration":
        zones, standard = _zones(tag, sheet)
        levels = [
            (
                floor(10 * _ABOVE_THE_ZONE * top + 0.5) / 10,
                f"1.25 × the top of zone {zone}, {standard}",
            )
            for zone, top in zip("BC", zones[1:], strict=True)
        ]
    elif tag.quantity in _TEMPERATURES:
        *degrees, basis = _TEMPERATURES[tag.quantity]
        levels = [(level, basis) for level in degrees]
    else:
        return LimitsInForce()
    factor, offset = scale
    alert, trip = (Limit(value=(level - offset) / factor, basis=why) for level, why in levels)
    return LimitsInForce(alert=alert, trip=trip, zones=tuple(edge / factor for edge in zones))


def _zones(tag: Tag, sheet: DataSheet) -> tuple[tuple[float, ...], str]:
    """With no data sheet: the lenient category and mounting, at the commoner, smaller size."""
    power = sheet.rated_power or 0
    if "motor" in tag.places:
        mounting, large = sheet.mounting or "flexible", power > _LARGE_MOTOR
        return _MOTOR_ZONES[mounting][large], f"ISO 10816-3 group {2 - large}, {mounting} mounting"
    category, large = sheet.vibration_category or "II", power > _LARGE_PUMP
    size = f"{'over' if large else 'up to'} {_LARGE_PUMP} kW"
    return _PUMP_ZONES[category][large], f"ISO 10816-7 category {category}, {size}"
