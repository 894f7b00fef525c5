"""The C or F that ends a temperature's name, as in `BrgTempDE_C`: a unit, or a pump or phase?"""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.units import conversion_of
from pumpdiag.plant.guessing import kind_of, with_guesses
from pumpdiag.plant.pump_names import bare
from pumpdiag.plant.words import meanings, words_of

_ENDING = re.compile(r"(?i)(.+)[ _.-]([CF])")
_PLAUSIBLE = {
    "bearing_temperature": (20, 120),
    "winding_temperature": (25, 170),
    "ambient_temperature": (-40, 55),
}
"""In °C, of the level that a tenth of the readings pass."""


def with_lettered_units(
    tags: Sequence[Tag], plant: Sequence[Tag], readings_of: Callable[[str], Floats]
) -> list[Tag]:
    """`plant` is every tag that is known. Readings are asked for only where a name suits."""

    def with_unit(tag: Tag) -> Tag:
        unit = _lettered_unit(tag, plant)
        suits = unit and _suits(tag, unit, readings_of(tag.name))
        return with_guesses(tag.replace(unit=unit)) if suits else tag

    return list(map(with_unit, tags))


def _lettered_unit(tag: Tag, plant: Collection[Tag]) -> str:
    """Empty where in doubt."""
    ending = _ENDING.fullmatch(tag.name)
    if tag.unit or not ending or not (kind_of(tag) or "").endswith("temperature"):
        return ""
    stem, letter = ending[1], ending[2].upper()
    siblings = {bare(stem + other) for other in "ABDE"}
    own = (other for other in plant if not tag.pumps or set(other.pumps) & set(tag.pumps))
    mechanical = (t for t in own if (t.quantity or "").endswith(("flow", "vibration", "pressure")))
    names_something = (
        not siblings.isdisjoint(bare(other.name) for other in plant)
        or meanings(words_of(stem)[-1:]) & {"pump", "phase"}
        or any(bare(tag.name).endswith(bare(pump)) for pump in tag.pumps)
        or any(words_of(other.name)[-1:] == [letter.lower()] for other in mechanical)
    )
    return "" if names_something else f"deg{letter}"


def _suits(tag: Tag, unit: str, readings: Floats) -> bool:
    if not len(readings := readings[np.isfinite(readings)]):
        return False
    low, high = _PLAUSIBLE.get(tag.quantity or "", (-200, 450))
    factor, offset = conversion_of(unit).scale
    return bool(low <= np.quantile(readings, 0.9) * factor + offset <= high)
