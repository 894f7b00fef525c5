"""Matching headings and cells against resources/log_words.toml."""

import re
import tomllib
from functools import cache, lru_cache

from pumpdiag.importing.vocabulary import plain
from pumpdiag.system.bundled import RESOURCES

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_READING = re.compile(r"-?[0.,]*[1-9][0-9.,]*")


@lru_cache(maxsize=50_000)
def rank(text: str, path: str) -> int | None:
    """Where the text stands among the words under `section.key`: 0 is the most telling."""
    spellings = {plain(text), plain(_BRACKETED.sub("", text))}
    matches = filter(None, map(_pattern(path).fullmatch, spellings))
    return min(((match.lastindex or 1) - 1 for match in matches), default=None)


def says(text: str, *paths: str) -> bool:
    return any(rank(text, path) is not None for path in paths)


def is_blank(cell: str) -> bool:
    """Also `-`, `n/a` and SAP's `00.00.0000`."""
    if _READING.fullmatch(cell):  # Most of a sensor export, which is tried as a log too.
        return False
    return not plain(cell).strip("0") or says(cell, "cells.nothing")


@cache
def listed() -> dict[str, dict[str, str]]:
    return tomllib.loads((RESOURCES / "log_words.toml").read_text(encoding="utf-8"))


@cache
def _pattern(path: str) -> re.Pattern[str]:
    name, key = path.split(".")
    words = (".*".join(map(plain, word.split("*"))) for word in listed()[name][key].split())
    return re.compile("|".join(f"({word})" for word in words))
