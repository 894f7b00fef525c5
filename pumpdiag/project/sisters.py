"""Which pumps share what is learned about failure modes."""

from collections.abc import Iterable

from pumpdiag.domain.records.history import name_key
from pumpdiag.project.schema import PumpRecord

Measurements = set[tuple[str | None, frozenset[str]]]
"""Each is a quantity and its position."""

_SAY_NOTHING = (None, "other", "running", "level", "ambient_temperature")
"""Quantities that say nothing of what kind of machine it is."""
_FEWEST_SHARED = 3
_SHARE_OF_FEWER, _SHARE_OF_MORE = 0.75, 0.4
"""Of the measurements of the pump with fewer, and of the one with more, that both must have."""


def sisters_among(pumps: Iterable[PumpRecord], pump: PumpRecord) -> list[PumpRecord]:
    """Those in its named group. With none, those with the same tag names or measurements."""
    if (group := _group(pump)) == "alone":
        return []
    others = [other for other in pumps if other.name != pump.name and _group(other) == group]
    if group or not others:
        return others
    names, measured = set(pump.measured_tags), _measurements(pump)
    return [
        other
        for other in others
        if (names and set(other.measured_tags) == names)
        or (len(measured) >= _FEWEST_SHARED and _alike(measured, _measurements(other)))
    ]


def _group(pump: PumpRecord) -> str:
    return name_key(pump.settings.sister_group or "")


def _measurements(pump: PumpRecord) -> Measurements:
    return {
        (tag.quantity, frozenset(tag.places))
        for tag in pump.tag_table.values()
        if tag.quantity not in _SAY_NOTHING and tag.role != "ignored"
    }


def _alike(one: Measurements, other: Measurements) -> bool:
    fewer, more = sorted((len(one), len(other)))
    return len(one & other) >= max(_FEWEST_SHARED, _SHARE_OF_FEWER * fewer, _SHARE_OF_MORE * more)
