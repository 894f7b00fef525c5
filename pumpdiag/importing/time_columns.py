"""Which columns of a sensor file or a log hold times, and which of them make one time together."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.columns import AnyColumn, C, mentions_time
from pumpdiag.importing.times.stamps import DOTTED_CLOCK, FORM, NO_CLOCK, Stamps, read_stamps
from pumpdiag.importing.vocabulary import plain

SAME_DAY = -1
"""In place of a packed date, where the date is written only on a day's first row."""
_PLAIN_CLOCK = r"\d{6}|0[.,]\d+"
"""HHMMSS, or a fraction of a day."""
_TYPED_CLOCK = rf"{_PLAIN_CLOCK}|{DOTTED_CLOCK}|[0-2]\d[0-5]\d|\d\d?:.*"
_CLOCK_PARTS = ("hour", "minute", "second")
_FRACTIONS = {
    "milliseconds": (r"\d{1,3}", 1e6),
    "microseconds": (r"\d{1,6}", 1e3),
    "fraction": (r"0[.,]\d+", 1e9),
}
"""Columns that add part of a second: what their cells look like, and their unit in nanoseconds."""


@dataclass(frozen=True)
class TimeColumns(Generic[C]):
    date: C
    clock: tuple[C, ...] = ()
    """The time of day, then perhaps AM or PM."""
    parts: dict[str, C] = field(default_factory=dict)
    """`month`, `day`, `hour`, `minute`, `second` and a fraction of it, where each has a column.
    With `month`, `date` holds the year."""

    @property
    def indices(self) -> set[int]:
        return {column.index for column in (self.date, *self.clock, *self.parts.values())}

    def stamps(self, text: Callable[[C], pa.Array], *, samples: bool = False) -> Stamps:
        """`text` gives a column's cells. An event can do without its time of day, a sample not."""
        parts = {name: pc.utf8_trim_whitespace(text(each)) for name, each in self.parts.items()}
        date = text(self.date)
        if "month" in parts:
            date = pc.binary_join_element_wise(date, parts["month"], parts.get("day", "1"), "-")
        stamps, clock = read_stamps(date), [*map(text, self.clock), " "]
        if "hour" in parts:
            clock = [*(parts.get(name, "0") for name in _CLOCK_PARTS), ":"]
        if len(clock) > 1:
            clocks = read_stamps(pc.binary_join_element_wise(*clock), clocks_only=True)
            np.copyto(stamps.clocks, clocks.clocks, where=clocks.clocks != NO_CLOCK)
            stamps = stamps if clocks.offsets is None else replace(stamps, offsets=clocks.offsets)
            if samples:
                stamps.dates[pc.binary_length(date).to_numpy() == 0] = SAME_DAY
                stamps.dates[clocks.clocks == NO_CLOCK] = 0
        for name in _FRACTIONS.keys() & parts:
            pattern, unit = _FRACTIONS[name]
            cells = pc.replace_substring(parts[name], ",", ".")
            cells = pc.if_else(pc.match_substring_regex(cells, f"^{pattern}$"), cells, "0")
            stamps.clocks[:] += np.rint(cells.cast(pa.float64()).to_numpy() * unit).astype(np.int64)
        return stamps


def find_times(
    columns: Sequence[C], known: Collection[C], fits: Callable[[C, C], bool], *, samples: bool
) -> tuple[list[TimeColumns[C]], list[C]]:
    """Each date with the columns that complete it, and the times of day that no date took.

    `known` hold dates whatever they look like, and `fits` says whether a column may complete a
    date. Each date takes the time of day beside it; then the earlier in `columns` choose first.
    """
    has_date = any((c.is_timely or c.holds == "dates") and not c.is_a("clock") for c in columns)
    held = {c: _part_held(c, has_date, samples) for c in columns} | dict.fromkeys(known, "dates")
    dates, free = ([c for c in columns if held[c] == part] for part in ("dates", "clocks"))
    bare = [date for date in dates if _lacks_clocks(date) and not date.is_a("year")]
    clocks: dict[C, C] = {}
    for beside in (True, False):
        for date in (each for each in bare if each not in clocks):
            near = (c for c in _nearest(date, free) if not beside or c.index == date.index + 1)
            if clock := next((each for each in near if fits(date, each)), None):
                clocks[date] = free.pop(free.index(clock))
    others = {column.index: column for column in columns if held[column] is None}
    times = []
    for date in dates:
        close = [others[at] for at in range(date.index - 6, date.index + 7) if at in others]
        times.append(_completed(date, clocks.get(date), _nearest(date, close), date in bare))
        for index in times[-1].indices:
            others.pop(index, None)
    return times, free


def counts_time(cells: Sequence[str], *, samples: bool = True) -> NDArray[np.bool_]:
    """The cells whose number could be a serial or count from 1970."""
    short = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,6}", cell)] if samples else []
    dated = read_stamps(cells).dates > 0
    # Whole serials are days. Samples that move faster count elapsed seconds, or are a speed.
    if len(short) >= max(dated.sum(), 2) and np.median(np.abs(np.diff(short))) > 1:
        return np.zeros_like(dated)
    return dated


def _part_held(column: AnyColumn, has_date: bool, samples: bool) -> str | None:
    holds, cells = column.holds if column.filled else "nothing", column.filled
    # `10.30.15` and `0930` are times of day only where another column gives the date.
    as_clock = has_date and column.is_a("clock")
    if as_clock and column.matches(_TYPED_CLOCK if holds == "numbers" else DOTTED_CLOCK):
        return "clocks"
    if holds == "dates":
        stamps = read_stamps(cells)
        # Excel and Access put a bare time on their day zero. At midnight, it stands for a blank.
        day_zero = np.isin(stamps.dates % FORM // 10_000, (1899, 1900))
        return "clocks" if day_zero.mean() > 0.9 and (stamps.clocks[day_zero] > 0).any() else holds
    if holds == "numbers" and column.is_timely:
        if column.matches(_PLAIN_CLOCK):
            return "clocks"
        if counts_time(cells, samples=samples).mean() > 0.5:
            return "dates"
        # In a log, `930` could as well be a duration.
        unpadded = read_stamps(cells, clocks_only=True).clocks != NO_CLOCK
        return "clocks" if samples and unpadded.mean() > 0.9 else None
    # Even in a spelling that cannot be read, which is then reported.
    misspelled = holds == "text" and any(map(mentions_time, column.labels))
    misspelled = misspelled and column.matches(r"\D*\d\d?:\d\d(:\d\d)?\D*")
    return "clocks" if holds == "clocks" or misspelled else None


def _lacks_clocks(date: AnyColumn) -> bool:
    return bool((read_stamps(date.filled).clocks <= 0).sum() > 0.9 * len(date.filled))


def _nearest(date: C, columns: Sequence[C]) -> list[C]:
    return sorted(columns, key=lambda each: (abs(each.index - date.index), each.index < date.index))


def _completed(date: C, clock: C | None, near: Sequence[C], bare: bool) -> TimeColumns[C]:
    if date.is_a("year"):
        return TimeColumns(date, parts=_parts(near, ("month", "day", *_CLOCK_PARTS)))
    parts = _parts(near, _CLOCK_PARTS) if bare and not clock else {}
    after = [each for each in near if each.index == (clock or date).index + 1]
    if clock and after and {"am", "pm"} & set(map(plain, after[0].counts)):
        return TimeColumns(date, (clock, after[0]))
    fraction = next(filter(None, (_parts(after, [name]) for name in _FRACTIONS)), {})
    return TimeColumns(date, (clock,) if clock else (), parts | fraction)


def _parts(near: Sequence[C], names: Sequence[str]) -> dict[str, C]:
    parts = {}
    for name in names:
        pattern = _FRACTIONS[name][0] if name in _FRACTIONS else r"\d\d?"
        if not (fitting := [each for each in near if each.is_a(name) and each.matches(pattern)]):
            break
        parts[name] = fitting[0]
    return parts
