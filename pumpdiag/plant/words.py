"""Finds the terms of resources/tag_words.toml in a tag's name or description."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from pumpdiag.system.bundled import RESOURCES

_LONGEST_PHRASE = 3
_SHORTEST_MISTYPED = 7
_LONGEST_TEXT = 300
# `MotorDETemp2` is `Motor`, `DE`, `Temp` and `2`.
WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_IN_ONE_CASE = re.compile(r"(?<![^\W\d_])(?:[A-Z]{3,40}|[a-z]{3,40})(?![^\W\d_])")


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "tag_words.toml").read_text(encoding="utf-8"))


@cache
def listed(section: str, key: str) -> frozenset[str]:
    return frozenset(unaccented(vocabulary()[section][key]).split())


def unaccented(text: str) -> str:
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", letters).translate(_PLAIN_LETTERS)


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(unaccented(spaced(text)))]


@lru_cache(maxsize=20_000)
def spaced(text: str) -> str:
    """`P101AVIBDE` as `P101A_VIB_DE`, and `P101AVib` as `P101A_Vib`."""

    def apart(run: re.Match[str]) -> str:
        letters, after_number = run[0], text[: run.start()][-1:].isdigit()
        for train in ("", letters[0]) if after_number else ("",):
            terms = _split(letters[len(train) :])
            if not meanings([t.lower() for t in terms]).isdisjoint(vocabulary()["measures"]):
                return train + "_" * after_number + "_".join(terms)
        return letters

    parted = _IN_ONE_CASE.sub(apart, text[:_LONGEST_TEXT])
    return re.sub(r"(?<=\d[A-Z])(?=[A-Z][a-z]{2})", "_", parted)


@lru_cache(maxsize=20_000)
def _split(letters: str) -> tuple[str, ...]:
    """Into terms, the longest first. Empty if a letter is left over."""
    whole = _terms()[0]
    for length in range(len(letters), 1, -1):
        first, rest = letters[:length], letters[length:]
        if first.lower() in whole and (not rest or _split(rest)):
            return first, *_split(rest)
    return ()


def meanings(words: Sequence[str]) -> set[str]:
    """The keys of the lists that the words are in. A phrase hides the words that it is made of."""
    whole = _terms()[0]
    found: set[str] = set()
    at = 0
    while at < len(words):
        lengths = range(min(_LONGEST_PHRASE, len(words) - at), 1, -1)
        length = next((n for n in lengths if "".join(words[at : at + n]) in whole), 1)
        found |= _meanings_of("".join(words[at : at + length]))
        at += length
    return found


@lru_cache(maxsize=20_000)
def _meanings_of(word: str) -> frozenset[str]:
    whole, parts = _terms()
    marked = f"<{word}>"
    found = frozenset(whole.get(word, ())) | {key for part, key in parts if part in marked}
    if found or len(word) < _SHORTEST_MISTYPED:
        return found
    return frozenset(key for term, key in _long_terms().get(word[0], ()) if _is_slip(word, term))


def _is_slip(word: str, term: str) -> bool:
    """A letter left out, added or swapped. One that is changed often makes another word."""
    same = next((n for n in range(len(word)) if term[n : n + 1] != word[n]), len(word))
    rest, typed = term[same:], word[same:]
    return typed in (rest[1:], rest[1::-1] + rest[2:]) or typed[1:] == rest


@cache
def _long_terms() -> dict[str, list[tuple[str, str]]]:
    """By first letter."""
    terms = defaultdict(list)
    for key in vocabulary()["measures"]:
        for term in (term.strip("*") for term in listed("measures", key)):
            if len(term) >= _SHORTEST_MISTYPED:
                terms[term[0]].append((term, key))
    for key in ("suction", "discharge", "bearing", "winding", "ambient"):
        terms[key[0]].append((key, key))
    return dict(terms)


@cache
def _terms() -> tuple[dict[str, set[str]], list[tuple[str, str]]]:
    """Whole words, and parts of words with `<` and `>` for a word's start and end."""
    whole, parts = defaultdict(set), []
    for section in ("measures", "kinds", "places"):
        for key in vocabulary()[section]:
            for term in listed(section, key):
                if "*" in term:
                    parts.append((f"<{term}>".replace("<*", "").replace("*>", ""), key))
                whole[term.strip("*")].add(key)
    return dict(whole), parts


_PLAIN_LETTERS = str.maketrans({"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i"})
