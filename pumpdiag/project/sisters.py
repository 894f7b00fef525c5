"""Which pumps share what is learned about failure modes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from pumpdiag.domain.records.history import name_key
from pumpdiag.project.schema import PumpRecord

Measurements = frozenset[tuple[str | None, frozenset[str]]]
"""Each is a quantity and its position."""

_SAY_NOTHING = (None, "other", "running", "level", "ambient_temperature")
"""Quantities that say nothing of what kind of machine it is."""
_FEWEST_SHARED = 3
_SHARE_OF_FEWER, _SHARE_OF_MORE = 0.75, 0.4
"""Of the measurements of the pump with fewer, and of the one with more, that both must have."""


@dataclass(frozen=True)
class _Kind:
    """What decides a pump's sisters, with the record that it was read from."""

    pump: PumpRecord
    names: set[str]
    measured: Measurements

    @classmethod
    def of(cls, pump: PumpRecord) -> Self:
        return cls(pump, set(pump.measured_tags), _measurements(pump))


_kinds: dict[str, _Kind] = {}
"""Each pump of a fleet is set against all the others."""


def sisters_among(pumps: Iterable[PumpRecord], pump: PumpRecord) -> list[PumpRecord]:
    """Those in its named group. With none, those with the same tag names or measurements."""
    if (group := _group(pump)) == "alone":
        return []
    others = [other for other in pumps if other.name != pump.name and _group(other) == group]
    if group or not others:
        return others
    own = _kind_of(pump)
    return [
        other.pump
        for other in map(_kind_of, others)
        if (own.names and other.names == own.names) or _alike(own.measured, other.measured)
    ]


def _kind_of(pump: PumpRecord) -> _Kind:
    if (kind := _kinds.get(pump.name)) is None or kind.pump is not pump:
        kind = _kinds[pump.name] = _Kind.of(pump)
    return kind


def _group(pump: PumpRecord) -> str:
    return name_key(pump.settings.sister_group or "")


def _measurements(pump: PumpRecord) -> Measurements:
    return frozenset(
        (tag.quantity, frozenset(tag.places))
        for tag in pump.tag_table.values()
        if tag.quantity not in _SAY_NOTHING and tag.role != "ignored"
    )


@lru_cache(maxsize=1024)
def _alike(one: Measurements, other: Measurements) -> bool:
    fewer, more = sorted((len(one), len(other)))
    return len(one & other) >= max(_FEWEST_SHARED, _SHARE_OF_FEWER * fewer, _SHARE_OF_MORE * more)
