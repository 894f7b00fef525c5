"""The pumps that a name or a description speaks of."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from pumpdiag.plant.words import WORD, listed, meanings, spaced, unaccented, vocabulary

_EDGE, _END = r"(?<![^\W_])", r"(?![a-z\d])"
_ORDINAL = re.compile(r"(?i)\d(?:st|nd|rd|th)(?![a-z])")
_MOST_WORDS = 12
_NUMBERED_PARTS = {"part", "phase", "bearing"}
_IN_A_NAME = {"pump", "water", "tank", "piping", "grid"}
_CHINESE = re.compile(r"(?:#\d+|\d+[号號#]|(?<![A-Za-z])[A-F])[\u4e00-\u9fff]{0,4}?泵")
# `A/B` or `AB` after a number. A letter that stands apart may be a symbol or a phase instead.
_TRAINS = (
    r"(?-i:([A-F](?:\s?[/&+,]\s?[A-F])+|ABC?D?|(?<=\d)[A-Za-f]|[A-D]))(?![^\W_]|[ _-]ph(?:ase)?\b)"
)


def bare(name: str) -> str:
    """P101, p-101 and P 101 are one pump."""
    return re.sub(r"[\W_]", "", name.casefold())


def pumps_named(cell: str) -> tuple[str, ...]:
    """Those in a cell such as `P-101A; P-101B` or `P-101A/B`."""
    names = []
    for name in filter(None, map(str.strip, re.split(r"[;,]", cell))):
        names += mentions(name, ()) if "/" in name and _pump_pattern().fullmatch(name) else [name]
    return tuple(dict.fromkeys(names))


def speaks_of_a_pump(text: str) -> bool:
    return _pump_pattern().search(spaced(text)) is not None


def mentions(text: str, known: Collection[str]) -> list[str]:
    text, found = spaced(text), []
    for match in _pump_pattern().finditer(text):
        stem, trains = match[1], re.findall(r"\w", match[3] or "")
        found += [f"{stem}{match[2]}{train}" for train in trains] or [stem]
    found += [*_lettered_pattern().findall(text), *_CHINESE.findall(text)]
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
    trains = rf"(?:([ _-]?){_TRAINS})?"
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


@lru_cache(maxsize=20_000)
def possible_names(text: str) -> frozenset[str]:
    """Each run of words that says neither what is measured, nor where on the machine."""
    text = _ORDINAL.sub("stage ", spaced(text))
    pieces = list(re.finditer(WORD.pattern if text.isascii() else r"\d+|[^\W\d_]+", text))
    words = [unaccented(piece[0]).casefold() for piece in pieces]
    names = set()
    for first, word in enumerate(words):
        is_index = word.isdigit() or len(word) == 1
        if is_index and meanings(words[max(first - 1, 0) : first + 1]) & _NUMBERED_PARTS:
            continue
        place: set[str] = set()
        for last in range(first, min(first + _MOST_WORDS, len(words))):
            signs = meanings(words[last : last + 1])
            if not signs.isdisjoint(vocabulary()["measures"]):
                break
            # Words such as `cooling` name the pump's service if they come before `pump`.
            place = set() if "pump" in signs else place | signs
            if place <= _IN_A_NAME:
                names.add(text[pieces[first].start() : pieces[last].end()])
    return frozenset(names)
