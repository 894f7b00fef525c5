"""Which pumps a tag belongs to, from the pump that its name or description speaks of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.pump_names import bare, machine_named, mentions, qualifier

_OF_A_DRIVE = {"current", "power", "speed", "running"}
_OF_A_BEARING = {"vibration", "displacement", "bearing_temperature"}


def with_owners(
    tags: Sequence[Tag], known: Mapping[str, str], *, adds_pumps: bool = True
) -> list[Tag]:
    """The tags, with pumps given to those that have none, wherever that is clear.

    `known` gives the pump that each name or alias stands for, in the project or in other files.
    """
    known = {pump: pump for tag in tags for pump in tag.pumps} | dict(known)
    names = {bare(spelling): pump for spelling, pump in known.items() if bare(spelling)}
    open_tags = [tag for tag in tags if not tag.pumps and "pumps" in tag.guessed]
    spoken = {tag.name: _spoken_of(tag, known) for tag in open_tags}
    if not any(spoken.values()):
        spoken = _by_machine(open_tags)
    spoken |= _told_apart(open_tags, spoken)
    if adds_pumps and not _are_auxiliaries(open_tags, spoken):
        names = _new_pumps(open_tags, spoken, names) | names
    owners = {tag: _resolved(named, names) for tag, named in spoken.items()}
    settled = [tag.pumps for tag in tags]
    everyone = tuple(dict.fromkeys(pump for own in (*settled, *owners.values()) for pump in own))
    unowned = [tag for tag in open_tags if not spoken[tag.name]]
    everyone = everyone or tuple(dict.fromkeys(known.values()))
    owners |= {tag.name: everyone for tag in unowned if _is_common(tag, unowned)}
    return [tag.replace(pumps=tag.pumps or owners.get(tag.name, ())) for tag in tags]


def with_pumps_renamed(before: Sequence[Tag], after: Sequence[Tag]) -> list[Tag]:
    """Where all of a pump's own tags went to one other pump, its shared tags follow them."""
    heirs = defaultdict(set)
    for old, new in zip(before, after, strict=True):
        if len(old.pumps) == 1:
            heirs[old.pumps[0]].add(new.pumps)
    moved = {old: next(iter(new)) for old, new in heirs.items() if len(new) == 1}
    return [
        new.replace(
            pumps=tuple(
                dict.fromkeys(heir for pump in new.pumps for heir in moved.get(pump, (pump,)))
            )
        )
        if len(new.pumps) > 1 and new.pumps == old.pumps
        else new
        for old, new in zip(before, after, strict=True)
    ]


def _spoken_of(tag: Tag, known: Collection[str]) -> list[str]:
    """The pumps that it mentions, as spelled there. A known pump is preferred to a new one."""
    found = [mentions(text, known) for text in (tag.description, tag.name)]
    keys = set(map(bare, known))
    familiar = (pumps for pumps in found if keys & set(map(bare, pumps)))
    return next(familiar, None) or found[0] or found[1]


def _told_apart(tags: Sequence[Tag], spoken: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """`Booster pump 1` and `Feed pump 1` are two pumps if each has its own flow and current."""
    groups: dict[str, dict[str, list[Tag]]] = defaultdict(lambda: defaultdict(list))
    before = {}
    for tag in tags:
        for pump in spoken[tag.name][:1]:
            before[tag.name] = qualifier(tag.description, pump) or qualifier(tag.name, pump)
            groups[bare(pump)][bare(before[tag.name])].append(tag)
    telling = {words for same_name in groups.values() for words in _alike(same_name)}
    return {
        tag: [f"{before[tag]} {pump}".strip() for pump in pumps]
        for tag, pumps in spoken.items()
        if tag in before and bare(before[tag]) in telling
    }


def _by_machine(tags: Sequence[Tag]) -> dict[str, list[str]]:
    """For pumps named in no usual way: `North.Flow` and `North.Amps` beside `South.Flow`."""
    named = {tag.name: machine_named(tag.name, tag.description) for tag in tags}
    groups = defaultdict(list)
    for tag in tags:
        groups[named[tag.name]].append(tag)
    machines = _alike({name: own for name, own in groups.items() if name and _is_machine(own)})
    return {tag: [name] if name in machines else [] for tag, name in named.items()}


def _is_machine(tags: Iterable[Tag]) -> bool:
    """It has a drive. A pipe has none, nor has one of a pump's several wireless sensors."""
    measured = {tag.quantity for tag in tags}
    return bool(measured & _OF_A_DRIVE) or {"vibration", "flow"} <= measured


def _alike(groups: Mapping[str, Sequence[Tag]]) -> set[str]:
    """Those that measure two or more things which another measures too."""
    kinds = {
        name: {(tag.quantity, tag.position) for tag in own if tag.quantity}
        for name, own in groups.items()
    }
    pairs = combinations([name for name in kinds if len(kinds[name]) > 1], 2)
    return {name for pair in pairs if len(kinds[pair[0]] & kinds[pair[1]]) > 1 for name in pair}


def _are_auxiliaries(tags: Sequence[Tag], spoken: Mapping[str, Sequence[str]]) -> bool:
    """The export of one machine may name its oil pumps, and never the machine itself."""
    bearings = [bool(spoken[tag.name]) for tag in tags if tag.quantity in _OF_A_BEARING]
    has_flow = any(spoken[tag.name] for tag in tags if tag.quantity == "flow")
    return bool(bearings) and not any(bearings) and not has_flow


def _new_pumps(
    tags: Sequence[Tag], spoken: Mapping[str, Sequence[str]], known: Collection[str]
) -> dict[str, str]:
    """A pump has several tags of its own, and they are not all pressures, as `P1_max` may be."""
    own = defaultdict(list)
    spelling: dict[str, str] = {}
    for tag in tags:
        if len(set(map(bare, named := spoken[tag.name]))) == 1:
            own[bare(named[0])].append(tag)
            spelling.setdefault(bare(named[0]), named[0])
    return {
        key: spelling[key]
        for key, its in own.items()
        if not _trains_of(key, {*own, *known})
        and not _short_for(key, known)
        and len(its) > 1
        and (len({tag.quantity for tag in its}) > 1 or not re.fullmatch(r"p\d\d?", key))
    }


def _resolved(named: Sequence[str], names: Mapping[str, str]) -> tuple[str, ...]:
    keys = []
    for key in map(bare, named):
        keys += [key] if key in names else _short_for(key, names) or _trains_of(key, names)
    return tuple(dict.fromkeys(names[key] for key in keys))


def _trains_of(stem: str, keys: Collection[str]) -> list[str]:
    """A tag of `P-101` serves both P-101A and P-101B."""
    trains = sorted(key for key in keys if key[:-1] == stem and key[-1].isalpha())
    return trains if len(trains) > 1 else []


def _short_for(key: str, keys: Collection[str]) -> list[str]:
    """One file may give the plant's unit, as in `20-P-101`, where another does not."""
    alike = [
        other
        for other in keys
        if key == other.lstrip("0123456789") != other or other == key.lstrip("0123456789") != key
    ]
    return alike if len(alike) == 1 else []


def _is_common(tag: Tag, unowned: Sequence[Tag]) -> bool:
    """The weather and the header, and the one sump or liquid that all the pumps draw on."""
    if tag.quantity == "ambient_temperature" or "header" in tag.places:
        return True
    is_supply = tag.quantity in ("level", "fluid_temperature") and not tag.position
    return is_supply and sum(other.quantity == tag.quantity for other in unowned) == 1
