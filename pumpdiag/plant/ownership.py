"""Which pumps a tag belongs to, from the pump that its name or description speaks of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.machines import find_machines, repeats_a_pump
from pumpdiag.plant.pump_names import bare, mentions, possible_names, stands_in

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
    spoken |= _by_machine(open_tags, spoken, known)
    if adds_pumps and not _are_auxiliaries(open_tags, spoken):
        names = _new_pumps(open_tags, spoken, names) | names
    owners = {tag: _resolved(named, names) for tag, named in spoken.items()}
    tags = [tag.replace(pumps=tag.pumps or owners.get(tag.name, ())) for tag in tags]
    common = _common([tag for tag in open_tags if not spoken[tag.name]], tags, known.values())
    return [tag.replace(pumps=tag.pumps or common.get(tag.name, ())) for tag in tags]


def in_doubt(tags: Sequence[Tag], known: Mapping[str, str]) -> list[Tag]:
    """For an export in which `with_owners` found one pump or none, but that may hold several.

    The tags with the likeliest pumps, if there are any. Empty where there is no such doubt.
    """
    spoken = {tag.name: _spoken_of(tag, known) for tag in tags}
    if _are_auxiliaries(tags, spoken) or any("pumps" not in tag.guessed for tag in tags):
        return []
    likely = _spoken_as(find_machines(tags)[0], known)
    if not likely and not repeats_a_pump(tags):
        return []
    rows = [tag.replace(pumps=likely.get(tag.name, ())) for tag in tags]
    return with_owners(rows, known) if likely else rows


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


def _by_machine(
    tags: Sequence[Tag], spoken: Mapping[str, list[str]], known: Collection[str]
) -> dict[str, list[str]]:
    """What the tags of each machine speak of, where that tells more than each does alone."""
    named = [tag for tag in tags if len(spoken[tag.name]) == 1]
    machines, is_sure = find_machines(named or tags)
    # `Booster pump 1` and `Feed pump 1` both speak of pump 1, and each has its own flow.
    if is_sure and len(machines) > len({bare(spoken[tag.name][0]) for tag in named}):
        return _spoken_as(machines, known)
    # `VT_101A` speaks of no pump, but goes with `P101A_AMPS`.
    silent = [tag for tag in tags if not spoken[tag.name] and not _is_common(tag)]
    found: dict[str, list[str]] = {}
    for own in find_machines([*named, *silent])[0].values() if named and silent else ():
        if len(pumps := {spoken[tag.name][0] for tag in own if spoken[tag.name]}) == 1:
            found |= {tag.name: list(pumps) for tag in own}
    return found


def _spoken_as(
    machines: Mapping[str, Sequence[Tag]], known: Collection[str]
) -> dict[str, list[str]]:
    """The tags of `101A` are those of the log's P-101A."""
    spoken: dict[str, list[str]] = {}
    for name, own in machines.items():
        pumps = [pump for pump in known if stands_in(name, re.sub(r"(?<=\D)(?=\d)", " ", pump))]
        plain = f"Pump {name}" if name.isdigit() or len(name) == 1 else name
        spoken |= {tag.name: pumps if len(pumps) == 1 else [plain] for tag in own}
    return spoken


def _are_auxiliaries(tags: Sequence[Tag], spoken: Mapping[str, Sequence[str]]) -> bool:
    """The export of one machine may name its oil pumps, and never the machine itself."""
    bearings = [bool(spoken[tag.name]) for tag in tags if tag.quantity in _OF_A_BEARING]
    has_flow = any(spoken[tag.name] for tag in tags if tag.quantity == "flow")
    return any(spoken.values()) and bool(bearings) and not any(bearings) and not has_flow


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


def _is_common(tag: Tag) -> bool:
    """The weather, a header, a sump or the liquid."""
    is_supply = tag.quantity in ("level", "fluid_temperature") and not tag.position
    return is_supply or tag.quantity == "ambient_temperature" or "header" in tag.places


def _common(
    unowned: Sequence[Tag], tags: Sequence[Tag], known: Iterable[str]
) -> dict[str, tuple[str, ...]]:
    """Each common tag serves the pumps at its site. The only other of its kind serves the rest."""
    kinds = defaultdict(list)
    for tag in filter(_is_common, unowned):
        kinds[tag.quantity, tag.position].append(tag)
    everyone = dict.fromkeys([pump for tag in tags for pump in tag.pumps] or known)
    sites = _sites(tags) if kinds else {}
    found: dict[str, tuple[str, ...]] = {}
    for kind, alike in kinds.items():
        served = {p for tag in tags if (tag.quantity, tag.position) == kind for p in tag.pumps}
        for tag in alike if alike[1:] or kind[0] != "ambient_temperature" else ():
            site = max(sorted(_names_in(tag) & sites.keys()), key=len, default="")
            if site and len(sites[site]) < len(everyone):
                found[tag.name] = tuple(sites[site])
                served.update(sites[site])
        rest = [tag for tag in alike if tag.name not in found]
        if len(rest) == 1 or len(everyone) == 1:
            found |= {tag.name: tuple(p for p in everyone if p not in served) for tag in rest}
    return found


def _sites(tags: Sequence[Tag]) -> dict[str, list[str]]:
    """The pumps that have a name, such as `North`, in all their own tags."""
    shared: dict[str, set[str]] = {}
    for tag in tags:
        if len(tag.pumps) == 1:
            names = _names_in(tag)
            shared[tag.pumps[0]] = shared.get(tag.pumps[0], names) & names
    sites = defaultdict(list)
    for pump, names in shared.items():
        for name in names:
            sites[name].append(pump)
    return sites


def _names_in(tag: Tag) -> set[str]:
    return set(map(bare, possible_names(tag.name) | possible_names(tag.description)))
