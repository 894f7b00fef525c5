"""Whether a column of a sensor file or a log holds dates, times of day, or neither."""

import re
from collections.abc import Sequence
from typing import Literal

from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.times.stamps import DOTTED_CLOCK, FORM, NO_CLOCK

Holds = Literal["nothing", "dates", "clocks", "numbers", "text"]

_PLAIN_CLOCK = r"\d{6}|0[.,]\d+"
"""HHMMSS, or a fraction of a day."""
_TYPED_CLOCK = rf"{_PLAIN_CLOCK}|{DOTTED_CLOCK}|[0-2]\d[0-5]\d|\d\d?:.*"


def time_part(
    cells: Sequence[str], holds: Holds, *, as_time: bool, as_clock: bool, unpadded: bool = False
) -> Literal["date", "clock"] | None:
    """`holds` is what most of the filled `cells` look like.

    Numbers need a heading to count: `as_time` for any time, `as_clock` for a time of day.
    `unpadded` accepts `930` for 09:30, which in a log could be a duration.
    """
    if as_clock and mostly_match(cells, _TYPED_CLOCK if holds == "numbers" else DOTTED_CLOCK):
        return "clock"
    if holds == "dates":
        stamps = stamps_of(cells)
        years = stamps.dates % FORM // 10_000
        # Excel and Access put a bare time on their day zero. At midnight, it stands for a blank.
        day_zero = (years == 1899) | (years == 1900)
        return "clock" if day_zero.mean() > 0.9 and (stamps.clocks[day_zero] > 0).any() else "date"
    if holds == "numbers" and as_time:
        readable = (
            unpadded and (stamps_of([""] * len(cells), cells).clocks != NO_CLOCK).mean() > 0.9
        )
        return "clock" if readable or mostly_match(cells, _PLAIN_CLOCK) else None
    return "clock" if holds == "clocks" else None


def mostly_match(cells: Sequence[str], pattern: str) -> bool:
    return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > 0.9 * len(cells)
