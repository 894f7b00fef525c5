"""Which of a pump's tags its performance is worked out from."""

from collections.abc import Collection, Mapping

import numpy as np

from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.tags import Quantity, Tag, TagTable

Candidates = dict[Quantity, list[str]]
"""For each quantity, the tags that may give it, likeliest first."""

_PLACES: dict[Quantity, set[str]] = {
    "flow": set(),
    "suction_pressure": {"header"},
    "discharge_pressure": set(),
    "differential_pressure": set(),
    "speed": {"motor"},
    "power": {"motor"},
    "current": {"motor"},
    "fluid_temperature": {"header"},
}
"""Where each may be measured, besides at the pump."""
_ELSEWHERE = {"seal pot", "seal", "oil", "strainer", "header", "valve", "motor"}
_REST_SHARE, _FEWEST_ROWS, _MOST_ROWS = 0.2, 10, 20_000
_LEAST_RISE = 0.5
"""Bar. A smaller difference in pressure is more likely a strainer's than a pump's."""


def candidates_in(table: TagTable, ignored: Collection[str], sheet: DataSheet) -> Candidates:
    """Empty where the pump lacks the tags for any figure."""
    found: Candidates = {}
    for tag in sorted(table.values(), key=_plainness):
        quantity = "speed" if _may_be_a_drive(tag) else tag.quantity
        wanted = tag.role != "ignored" and tag.name not in ignored
        if wanted and quantity in _PLACES and not tag.places & (_ELSEWHERE - _PLACES[quantity]):
            found.setdefault(quantity, []).append(tag.name)
    has_gauges = {"suction_pressure", "discharge_pressure"} <= found.keys()
    with_flow = found.keys() & {"power", "current", "differential_pressure"} or sheet.curve
    return found if has_gauges or ("flow" in found and with_flow) else {}


def choose_sources(readings: Readings, candidates: Candidates, running: Mask) -> dict[str, str]:
    """One tag for each quantity, where any reads as the pump's own would."""
    chosen: dict[str, str] = {}
    for quantity, names in candidates.items():
        tags = (readings.tag_table[name] for name in names if name in readings.values)
        if tag := next((tag for tag in tags if _is_own(tag, readings.values, running)), None):
            chosen[quantity] = tag.name
    return chosen


def _plainness(tag: Tag) -> tuple[bool, int, int]:
    """`Flow` before `Station flow`, and the pump's own tag before one that it shares."""
    return (
        tag.quantity is None or not tag.dimension,
        len(tag.pumps),
        len(tag.description or tag.name),
    )


def _may_be_a_drive(tag: Tag) -> bool:
    named = tag.dimension == "frequency" or (not tag.unit and "frequen" in tag.name.casefold())
    return named and tag.quantity is None


def _is_own(tag: Tag, values: Mapping[str, Floats], running: Mask) -> bool:
    if tag.quantity in ("suction_pressure", "discharge_pressure", "fluid_temperature"):
        return True
    column = values[tag.name]
    known = np.isfinite(column)
    at_work, at_rest = column[known & running], column[known & ~running]
    if not len(at_work):
        return True
    level = np.median(at_work[:: len(at_work) // _MOST_ROWS + 1])
    if tag.quantity == "differential_pressure":
        return not tag.to_standard or bool(level * tag.to_standard[0] >= _LEAST_RISE)
    if len(at_rest) < _FEWEST_ROWS or tag.quantity == "speed":
        # A speed set point stays up at rest. Only a stop tells a drive's frequency from the mains.
        return tag.quantity is not None
    # A flow that carries on while the pump stands is that of several pumps.
    return bool(np.median(at_rest) <= _REST_SHARE * level)
