"""Which pumps a tag belongs to, from the pump that its name or description speaks of."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.words import listed, meanings, words_of

_EDGE, _END = r"(?<![^\W_])", r"(?![a-z\d])"
_KKS_TRAIN = re.compile(r"(\d{0,2}[A-Z]{3}\d\d)[ _-]?[A-Z]{2}\d{3}")
# `A/B` or `AB` after a number. Capitals only, and early ones, so that `P1DE` is not two pumps.
_TRAINS = r"(?-i:([A-F](?:\s?[/&+,]\s?[A-F])+|ABC?D?|[A-Z]|[a-f]))"


def bare(name: str) -> str:
    """P101, p-101 and P 101 are one pump."""
    return re.sub(r"[\W_]", "", name.casefold())


def pumps_named(cell: str) -> tuple[str, ...]:
    """Those in a cell such as `P-101A; P-101B` or `P-101A/B`."""
    names = []
    for name in filter(None, map(str.strip, re.split(r"[;,]", cell))):
        names += _mentions(name, ()) if "/" in name and _pump_pattern().fullmatch(name) else [name]
    return tuple(dict.fromkeys(names))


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
        spoken = _by_affix(open_tags)
    if adds_pumps:
        names = _new_pumps(open_tags, spoken, names) | names
    owners = {tag: _resolved(mentions, names) for tag, mentions in spoken.items()}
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


def speaks_of_a_pump(text: str) -> bool:
    return _pump_pattern().search(text) is not None


def _spoken_of(tag: Tag, known: Collection[str]) -> list[str]:
    """The pumps that it mentions, as spelled there. A known pump is preferred to a new one."""
    found = [_mentions(text, known) for text in (tag.description, tag.name)]
    keys = set(map(bare, known))
    familiar = (mentions for mentions in found if keys & set(map(bare, mentions)))
    return next(familiar, None) or found[0] or found[1]


def _mentions(text: str, known: Collection[str]) -> list[str]:
    found = []
    for match in _pump_pattern().finditer(text):
        stem, trains = match[1], re.findall(r"\w", match[3] or "")
        found += [f"{stem}{match[2]}{train}" for train in trains] or [stem]
    found += [match[0] for match in _lettered_pattern().finditer(text)]
    spelled = [name for name in known if not name.isdigit() and stands_in(name, text)]
    # `Feed pump` stands in `Feed pump 2` as well, and `P-101` in `P-101 A`.
    spelled = [
        name
        for name in spelled
        if not any(
            bare(name) != bare(other) and bare(name) in bare(other) for other in (*spelled, *found)
        )
    ]
    others = [name for name in found if not any(bare(name) in bare(own) for own in spelled)]
    if spelled and others:  # `P-101A/B` is two pumps, but `P-101A pump 1st stage` is one.
        others = [name for name in others if bare(name)[:-1] in {bare(s)[:-1] for s in spelled}]
    return [*spelled, *others]


def stands_in(name: str, text: str) -> bool:
    pattern = _name_pattern(name)
    return pattern is not None and pattern.search(text.casefold()) is not None


@cache
def _name_pattern(name: str) -> re.Pattern[str] | None:
    pieces = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    pattern = _EDGE + r"[\W_]*".join(map(re.escape, pieces)) + r"(?![^\W_])"
    return re.compile(pattern) if pieces else None


@cache
def _pump_pattern() -> re.Pattern[str]:
    """`P-101A`, `20-P-101 A/B`, `Pump No. 3`."""
    words, codes = ("|".join(sorted(listed("grammar", key))) for key in ("pumps", "pump_codes"))
    word = rf"(?:{_EDGE}|(?-i:(?<=[a-z])(?=P)))(?:{words})[ _-]?(?:(?:no|nr|n°|№)\.? ?|#)?"
    code = rf"{_EDGE}(?:\d{{1,4}}-?)?(?:{codes})[_-]?"
    trains = rf"(?:([ _-]?){_TRAINS}(?![^\W_]))?"
    return re.compile(rf"((?:{word}|{code})\d+(?:-\d+)?(?!\d)){trains}(?-i:{_END})", re.IGNORECASE)


@cache
def _lettered_pattern() -> re.Pattern[str]:
    """`Pump A`."""
    words = "|".join(
        sorted(
            listed("grammar", "pumps") | {c for c in listed("grammar", "pump_codes") if len(c) > 2}
        )
    )
    return re.compile(rf"{_EDGE}(?:{words})[ _-]?(?-i:[A-F])(?![^\W_])", re.IGNORECASE)


def _by_affix(tags: Sequence[Tag]) -> dict[str, list[str]]:
    """For pumps named in no usual way: `North.Flow` and `North.Amps` beside `South.Flow`."""
    prefixes: dict[str, list[str]] = {tag.name: [] for tag in tags}
    measured = defaultdict(set)
    for tag in tags:
        if prefix := _prefix(tag.name):
            prefixes[tag.name] = [prefix]
            measured[prefix].add(tag.quantity)
    # A machine has a drive. A pipe has none, nor has one of a pump's several wireless sensors.
    driven = {"current", "power", "speed", "running"}
    machines = {p for p, own in measured.items() if own & driven or {"vibration", "flow"} <= own}
    alike = {
        prefix
        for prefix in machines
        if any(
            len(measured[prefix] & measured[other] - {None}) > 1 for other in machines - {prefix}
        )
    }
    return {tag: [prefix for prefix in own if prefix in alike] for tag, own in prefixes.items()}


def _prefix(name: str) -> str:
    """What comes before the first word that says what is measured, or where on the pump."""
    if kks := _KKS_TRAIN.match(name):
        return kks[1]
    for piece in re.finditer(r"[^\W_]+", name):
        signs = meanings(words_of(piece[0]))
        if "part" in signs:
            break
        if signs - {"pump", "water", "phase", "tank", "piping", "grid"}:
            prefix = name[: piece.start()].strip(" _.-:/\\")
            return "" if len(prefix) < 2 or prefix.isdigit() else re.split(r"[/\\]", prefix)[-1]
    return ""


def _new_pumps(
    tags: Sequence[Tag], spoken: Mapping[str, Sequence[str]], known: Collection[str]
) -> dict[str, str]:
    """A pump has several tags of its own, and they are not all pressures, as `P1_max` may be."""
    own = defaultdict(list)
    spelling: dict[str, str] = {}
    for tag in tags:
        if len(set(map(bare, mentions := spoken[tag.name]))) == 1:
            own[bare(mentions[0])].append(tag)
            spelling.setdefault(bare(mentions[0]), mentions[0])
    return {
        key: spelling[key]
        for key, its in own.items()
        if not _trains_of(key, {*own, *known})
        and not _short_for(key, known)
        and len(its) > 1
        and (len({tag.quantity for tag in its}) > 1 or not re.fullmatch(r"p\d\d?", key))
    }


def _resolved(mentions: Sequence[str], names: Mapping[str, str]) -> tuple[str, ...]:
    keys = []
    for key in map(bare, mentions):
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
