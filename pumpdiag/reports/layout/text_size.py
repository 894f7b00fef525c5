"""The room that text needs, in pixels. Excel fits neither columns nor merged rows on opening."""

import math
from functools import lru_cache
from unicodedata import east_asian_width

from pumpdiag.reports.layout.styles import Style

PADDING = 18
"""A cell's indent and margins."""
_NARROW, _WIDE = set(" iljtfrI.,:;'!|()-/"), set("mwMW%@")


def text_width(text: str, style: Style) -> float:
    return _ems(text) * style.size * 4 / 3 * (1.05 if style.bold else 1)


def text_height(text: str, style: Style, width: float) -> float:
    room = max(width - PADDING, 10) / text_width("0", style) * _ems("0")
    lines = sum(_lines(paragraph, room) for paragraph in text.split("\n"))
    return lines * style.size * 1.62 + 4


def _lines(text: str, room: float) -> int:
    if _ems(text) <= room:
        return 1
    lines, used = 1, 0.0
    for word in text.split(" "):
        length = _ems(word)
        if used and used + length > room:
            lines, used = lines + 1, 0.0
        broken = max(math.ceil(length / room) - 1, 0)
        lines, used = lines + broken, used + length - broken * room + _ems(" ")
    return lines


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    """A little over Calibri's widths: a line too many is better than a line cut off."""
    return sum(map(_letter, text))


@lru_cache(maxsize=512)
def _letter(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1.05
    return (
        0.3 if letter in _NARROW else 0.85 if letter in _WIDE else 0.6 if letter.isupper() else 0.53
    )
