"""Which of another pump's tags measures the same, and how their units compare."""

from pumpdiag.domain import units
from pumpdiag.domain.records.tags import Tag, TagTable


def counterpart(tag: Tag, table: TagTable) -> Tag | None:
    """Another pump's tag of the same name, or its only one of the same measurement."""
    if tag.name in table:
        return table[tag.name] if len(tag.pumps) < 2 or tag.pumps != table[tag.name].pumps else None
    alike = [t for t in table.values() if (t.quantity, t.places) == (tag.quantity, tag.places)]
    return alike[0] if len(alike) == 1 and tag.quantity not in (None, "other") else None


def conversion_between(tag: Tag, onto: Tag, of_another_pump: bool) -> units.Scale | None:
    """The factor and offset that put one tag on the other's scale, if they can share one."""
    if tag.unit == onto.unit:
        is_alike = tag.quantity == onto.quantity and tag.quantity not in (None, "other")
        return (1.0, 0.0) if tag.unit or of_another_pump or is_alike else None
    if not (tag.to_standard and onto.to_standard and tag.dimension == onto.dimension):
        return None
    return units.onto(tag.to_standard, onto.to_standard)
