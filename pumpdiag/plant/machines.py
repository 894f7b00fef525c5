"""The machines in an export whose tags name them in no usual way for a pump.

A machine is a name that the tags of a whole pump have in common: `North` in `North.Amps` and
`North.Flow`, or `101A` in `IT_101A` and `VT_101A`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.guessing import kind_of
from pumpdiag.plant.pump_names import possible_names
from pumpdiag.plant.words import meanings, words_of

_OF_A_DRIVE = {"current", "power", "speed", "running"}
_ONCE_IN_A_PUMP = {*_OF_A_DRIVE, "flow"}
_OF_A_PHASE = {"current", "power", "winding_temperature", "other"}
_PHASES = 3

Kinds = Mapping[str, tuple[str, str]]
"""What each tag measures, and where."""


def find_machines(tags: Sequence[Tag]) -> tuple[dict[str, list[Tag]], bool]:
    """Each one's tags, and whether they are surely not the probes or phases of one pump."""
    kinds = {tag.name: (kind, tag.position) for tag in tags if (kind := kind_of(tag))}
    descriptions, names = {t.name: t.description for t in tags}, {t.name: t.name for t in tags}
    machines = _machines(descriptions, kinds) or _machines(names, kinds)
    inside = {tag for own in machines.values() for tag in own}
    others = [tag for tag in tags if tag.name in kinds and tag.name not in inside]
    outside = {tag.quantity for tag in others}
    pumps = {name: own for name, own in machines.items() if _is_a_pump(own, kinds)}
    if len(pumps) > 1:
        may_be_phases = len(pumps) == _PHASES and "flow" in outside
        return _named(pumps, tags), not (may_be_phases or outside & _OF_A_DRIVE)
    # Numbered probes, beside what one pump has only once.
    if outside & _ONCE_IN_A_PUMP or any(tag.role != "condition" for tag in others):
        return {}, False
    return {} if pumps and all(map(str.isdigit, machines)) else _named(machines, tags), False


def repeats_a_pump(tags: Sequence[Tag]) -> bool:
    """Whether most of what a pump has only once is there several times, under other numbers."""
    numbers = defaultdict(set)
    for tag in tags:
        words = words_of(tag.description or tag.name)
        if tag.quantity in _ONCE_IN_A_PUMP and "phase" not in meanings(words):
            said = tuple(word for word in words if meanings([word]))
            plain = [word for word in words if len(word) > 1 or word.isdigit()]
            numbers[tag.quantity, said].add(tuple(plain) if said else tag.name)
    repeated = {quantity for (quantity, _), each in numbers.items() if len(each) > 1}
    # One shaft often has two speed probes.
    return repeated != {"speed"} and 2 * len(repeated) > len({quantity for quantity, _ in numbers})


def _machines(texts: Mapping[str, str], kinds: Kinds) -> dict[str, set[str]]:
    """The names that measure most things, share no tag, and measure what another measures."""
    own = defaultdict(set)
    for tag, text in texts.items():
        for name in possible_names(text):
            own[name].add(tag)
    measured = {name: {kinds[tag] for tag in tags if tag in kinds} for name, tags in own.items()}
    able = {name for name in own if len({kind for kind, _ in measured[name]}) > 1}
    pumps = {name for name in able if _is_a_pump(own[name], kinds)}
    found: dict[str, set[str]] = {}
    taken: set[str] = set()
    for name in sorted(able, key=lambda n: (-len(measured[n]), len(own[n]), -len(n), n)):
        if taken.isdisjoint(own[name]):
            near = (pumps if name in pumps else able) & {
                n for t in own[name] for n in possible_names(texts[t])
            }
            inner = [own[other] for other in near if own[other] < own[name]]
            # A site or a unit of the plant holds two machines.
            if not any(one.isdisjoint(other) for one, other in combinations(inner, 2)):
                found[name] = own[name]
                taken |= own[name]
    alike = (
        pair for pair in combinations(found, 2) if len(measured[pair[0]] & measured[pair[1]]) > 1
    )
    return {name: found[name] for name in sorted({name for pair in alike for name in pair})}


def _is_a_pump(tags: Collection[str], kinds: Kinds) -> bool:
    """It has a drive. A pipe has none, nor has one of a pump's several wireless sensors."""
    measured = {kinds[tag][0] for tag in tags if tag in kinds}
    driven = bool(measured & _OF_A_DRIVE and measured - _OF_A_PHASE)
    return driven or {"vibration", "flow"} <= measured


def _named(machines: Mapping[str, set[str]], tags: Sequence[Tag]) -> dict[str, list[Tag]]:
    """Without the steps of a path that all of them have."""
    paths = [re.split(r"""[][/\\.:;="']+""", name) for name in machines]
    common = {step for path in paths for step in path if all(step in other for other in paths)}
    return {
        " ".join([step for step in path if step not in common] or path): [
            t for t in tags if t.name in own
        ]
        for path, own in zip(paths, machines.values(), strict=True)
    }
