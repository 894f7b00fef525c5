"""Engineering units, in headers and beside numbers."""

import re
from functools import lru_cache

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.units import same_unit, scale_between
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.vocabulary import section

_SYMBOLS = frozenset(section("units")["symbols"].casefold().split())
_BRACKETED = re.compile(r"(.+?)\s*[(\[（［]([^()\[\]（）［］]*)[)\]）］]")


@lru_cache(maxsize=10_000)
def is_unit(text: str) -> bool:
    if text.casefold() == "n/a":  # Not newtons per ampere.
        return False
    parts = re.split(r"[/·*\s]+", text.strip("()[]（）［］ ").casefold())
    bare = [re.sub(r"^\d+(?=\D)|(?<=\D)\^?(-?[1-3]|[²³])$", "", part) for part in parts]
    if len(bare) > 1 and bare[0] == "1":
        del bare[0]
    return all(part.replace("º", "°") in _SYMBOLS for part in bare)


def split_unit(header: str) -> tuple[str, str]:
    """`Flow (m3/h)` as `Flow` and `m3/h`. Brackets round anything else are part of the name."""
    match = _BRACKETED.fullmatch(header)
    return (match[1], match[2].strip()) if match and is_unit(match[2]) else (header, "")


def converted(tag: str, values: Floats, unit: str, target: str, tally: Tally) -> Floats:
    """The values in the target unit, or missing if their own measures something else."""
    if not unit or not target or same_unit(unit, target):
        return values
    if not (scale := scale_between(unit, target)):
        tally.add("mixed_units", tag, len(values))
        return np.full_like(values, np.nan)
    tally.add("unit_changes", f"{tag} from {unit} to {target}")
    return values * scale[0] + scale[1]
