"""Finds the terms of resources/tag_words.toml in a tag's name or description."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from os.path import commonprefix
from typing import Any

from pumpdiag.system.bundled import RESOURCES

_LONGEST_PHRASE = 3
_SHORTEST_ABBREVIATION, _SHORTEST_MISTYPED = 6, 7
_LONGEST_TEXT = 300
# `MotorDETemp2` is `Motor`, `DE`, `Temp` and `2`.
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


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
    return [word.casefold() for word in _WORD.findall(unaccented(text[:_LONGEST_TEXT]))]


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
    if found or len(word) < _SHORTEST_ABBREVIATION:
        return found
    meant = {frozenset(keys) for term, keys in whole.items() if term[0] == word[0] and _is_meant(term, word)}
    return meant.pop() if len(meant) == 1 else found


def _is_meant(term: str, word: str) -> bool:
    """Historians cut descriptions short, and people mistype them."""
    if len(term) < _SHORTEST_MISTYPED or term in _phrases():
        return False
    if term.startswith(word):
        return True
    same = len(commonprefix([term, word]))
    rest, typed = term[same:], word[same:]
    swapped = rest[1::-1] + rest[2:]
    return typed in (rest[1:], swapped) or typed[1:] in (rest, rest[1:])


@cache
def _phrases() -> frozenset[str]:
    """Terms such as `thrustposition`, whose first word alone means something else."""
    whole = _terms()[0]
    return frozenset(term for term in whole if any(term[at:] in whole or term[:at] in whole for at in range(4, len(term) - 2)))


@cache
def _terms() -> tuple[dict[str, set[str]], list[tuple[str, str]]]:
    """Whole words, and parts of words with `<` and `>` for a word's start and end."""
    whole, parts = defaultdict(set), []
    for section in ("measures", "kinds", "places"):
        for key in vocabulary()[section]:
            for term in listed(section, key):
                if "*" in term:
                    parts.append((f"<{term}>".replace("<*", "").replace("*>", ""), key))
                if not term.startswith("*"):
                    whole[term.strip("*")].add(key)
    return dict(whole), parts


_PLAIN_LETTERS = str.maketrans({"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i"})
