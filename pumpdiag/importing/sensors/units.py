"""Engineering units, in headers and beside numbers."""

import re
from functools import cache, lru_cache

from pumpdiag.importing.vocabulary import section

_BRACKETED = re.compile(r"(.*?)\s*[(\[（［]([^()\[\]（）［］]*)[)\]）］]")


@lru_cache(maxsize=10_000)
def is_unit(text: str) -> bool:
    if text.casefold() == "n/a":  # Not newtons per ampere.
        return False
    parts = re.split(r"[/·*\s]+", text.strip("()[]（）［］ ").casefold())
    bare = [re.sub(r"^\d+(?=\D)|(?<=\D)\^?(-?[1-3]|[²³])$", "", part) for part in parts]
    if len(bare) > 1 and bare[0] == "1":
        del bare[0]
    return all(part.replace("º", "°") in _symbols() for part in bare)


def split_unit(header: str) -> tuple[str, str]:
    """`Flow (m3/h)` as `Flow` and `m3/h`. Brackets round anything else are part of the name."""
    match = _BRACKETED.fullmatch(header)
    return (
        (match[1], match[2].strip()) if match and match[1] and is_unit(match[2]) else (header, "")
    )


def factor(unit: str, target: str) -> float | None:
    """What turns `kW` into `W`. None unless the two differ only by a prefix."""
    prefixes = {"": 1.0, **section("units")["prefixes"]}
    for prefix, size in prefixes.items():
        for target_prefix, target_size in prefixes.items():
            if unit.startswith(prefix) and target == target_prefix + unit[len(prefix) :]:
                return size / target_size
    return None


@cache
def _symbols() -> frozenset[str]:
    return frozenset(section("units")["symbols"].casefold().split())
