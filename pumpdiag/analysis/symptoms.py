"""Which changes in a tag are harmful, and what fault they point to, by `symptoms.toml`."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from math import hypot, log

from pumpdiag.domain.records.alarms import Driver
from pumpdiag.domain.records.tags import Quantity, Tag, TagTable
from pumpdiag.domain.value import Value
from pumpdiag.system.bundled import RESOURCES

COLLAPSED_FLOW = 0.2
"""Under this share of its usual value, there is as good as no flow."""
_NEEDED_SHARE = 0.3
"""Of the strongest sign, for another to count as showing."""
_LEAST_LIKENESS = 0.6
_CLEARLY_BETTER = 0.15
_STRONGEST = 4.0
"""Beyond this many least changes, more says nothing of the kind of fault."""


class Sign(Value):
    quantities: tuple[Quantity, ...]
    place: str | None = None
    rises: bool
    share: float = 0
    amount: float = 0
    with_flow: bool = False

    def least_change(self, tag: Tag, expected: float) -> float:
        """In the tag's own unit. An unknown unit is taken to be °C or bar."""
        factor = tag.to_standard[0] if tag.to_standard else 1
        return max(self.amount / factor, self.share * abs(expected))


class _Suspect(Value):
    shows: dict[str, float]
    needs: tuple[tuple[str, ...], ...]
    unless: dict[str, float] = {}
    no_flow: bool = False
    why: str
    caution: str = ""


class _Table(Value):
    signs: dict[str, Sign]
    suspects: dict[str, _Suspect]


def signs_of(tag: Tag) -> dict[str, Sign]:
    """At most one for a rise and one for a fall."""
    return _signs_of(tag.quantity, tag.position)


@cache
def _signs_of(quantity: Quantity | None, position: str) -> dict[str, Sign]:
    tag = Tag(name="", quantity=quantity, position=position)
    found: dict[bool, tuple[str, Sign]] = {}
    for name, sign in _table().signs.items():
        if tag.quantity in sign.quantities and sign.place in (None, *tag.places):
            found.setdefault(sign.rises, (name, sign))
    return dict(found.values())


def suspect_of(
    drivers: Iterable[Driver], tags: TagTable, so_far: str | None = None
) -> tuple[str | None, tuple[str, ...]]:
    """The kind of fault that fits the tags which moved, and the reasons in sentences.

    The suspect `so_far` stays unless another fits clearly better.
    """
    moved = [(driver, tags[driver.tag]) for driver in drivers if driver.tag in tags]
    seen: dict[str, float] = {}
    for driver, tag in moved:
        for name, sign in signs_of(tag).items():
            seen[name] = max(seen.get(name, 0), _strength(driver, tag, sign))
    if not any(seen.values()):
        return None, ()
    no_flow = any(t.quantity == "flow" and d.actual < COLLAPSED_FLOW * d.expected for d, t in moved)
    measured = {name for tag in tags.values() for name in signs_of(tag)}
    likeness = {
        kind: _likeness(suspect, seen, measured)
        for kind, suspect in _table().suspects.items()
        if suspect.no_flow == no_flow
    }
    best = max(
        likeness, key=lambda kind: likeness[kind] + _CLEARLY_BETTER * (kind == so_far), default=None
    )
    if best is None or likeness[best] < _LEAST_LIKENESS:
        return None, ()
    return best, reasons_for(best)


def reasons_for(kind: str | None) -> tuple[str, ...]:
    suspect = _table().suspects.get(kind or "")
    return tuple(filter(None, (suspect.why, suspect.caution))) if suspect else ()


def _strength(driver: Driver, tag: Tag, sign: Sign) -> float:
    """The harmful change, in least changes."""
    change = (driver.actual - driver.expected) * (1 if sign.rises else -1)
    if not (change > 0 and (least := sign.least_change(tag, driver.expected))):
        return 0.0
    if sign.rises and not sign.amount:  # Vibration and load grow by factors.
        return min(log(1 + sign.share * change / least) / log(1 + sign.share), _STRONGEST)
    return min(change / least, _STRONGEST)


def _likeness(suspect: _Suspect, seen: Mapping[str, float], measured: set[str]) -> float:
    """The cosine between the signs seen and the suspect's."""
    least = _NEEDED_SHARE * max(seen.values())
    if not all(any(seen.get(name, 0) >= least for name in one_of) for one_of in suspect.needs):
        return 0.0
    if any(seen.get(name, 0) >= most for name, most in suspect.unless.items()):
        return 0.0
    # A sign of full weight is one way of several in which it shows, so its absence costs nothing.
    shows = {
        name: weight
        for name, weight in suspect.shows.items()
        if name in measured and (weight < 1 or seen.get(name, 0) >= least)
    }
    shared = sum(weight * seen.get(name, 0) for name, weight in shows.items())
    return shared / (hypot(*shows.values()) * hypot(*seen.values())) if shared else 0.0


@cache
def _table() -> _Table:
    return _Table(**tomllib.loads((RESOURCES / "symptoms.toml").read_text(encoding="utf-8")))
