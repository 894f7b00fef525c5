"""The words that vendors and languages use, kept as data in resources/export_words.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from pumpdiag.domain.records.history import name_key
from pumpdiag.system.bundled import RESOURCES


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """`Tag_Name` and `tag name` as `tagname`: without case, accents, spacing or punctuation."""
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", letters))


def tidy(text: str) -> str:
    """A name with single spaces and composed accents, so that what looks the same is the same."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\u200b", "").split()))


def respelled(tags: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Each new tag that is a known one in another case or spacing. `P` beside `p` is not."""
    absent = {name_key(tag): tag for tag in set(known) - set(tags)}
    return {tag: absent[name_key(tag)] for tag in set(tags) - set(known) if name_key(tag) in absent}


@cache
def section(name: str) -> dict[str, Any]:
    return _everything()[name]


@cache
def ranked(path: str) -> tuple[str, ...]:
    """The plain words listed under `section.key`, the most telling first."""
    name, key = path.split(".")
    return tuple(plain(word) for word in section(name)[key].split())


@cache
def words(path: str) -> frozenset[str]:
    return frozenset(ranked(path))


def means(text: str, *paths: str) -> bool:
    return any(plain(text) in words(path) for path in paths)


@cache
def _everything() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "export_words.toml").read_text(encoding="utf-8"))
