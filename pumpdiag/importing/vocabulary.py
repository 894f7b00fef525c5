"""Matches headings and cells against the terms listed in resources/*_words.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from pumpdiag.domain.records.history import name_key
from pumpdiag.system.bundled import RESOURCES

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")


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


def section(name: str) -> dict[str, Any]:
    return _words("log" if name.startswith("log_") else "export")[name]


@cache
def _words(of: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / f"{of}_words.toml").read_text(encoding="utf-8"))


@cache
def terms(path: str) -> tuple[str, ...]:
    """Those listed under `section.key`, the most telling first. `*` stands for any text."""
    name, key = path.split(".")
    listed = section(name).get(key, "").split()
    return tuple("*".join(map(plain, term.split("*"))) for term in listed)


@lru_cache(maxsize=50_000)
def rank(text: str, path: str) -> int | None:
    """The place of the first term that the text matches, or None."""
    # Logs put remarks in brackets, as in `Start (dd/mm)`. In an export they can change the meaning.
    names = {plain(text), plain(_BRACKETED.sub("", text) if path.startswith("log_") else text)}
    matches = filter(None, map(_pattern(path).fullmatch, names))
    return min(((match.lastindex or 1) - 1 for match in matches), default=None)


def means(text: str, *paths: str) -> bool:
    return any(rank(text, path) is not None for path in paths)


@cache
def _pattern(path: str) -> re.Pattern[str]:
    return re.compile("|".join(f"({term.replace('*', '.*')})" for term in terms(path)) or "(?!)")
