"""When each row's failure started and ended."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import is_blank
from pumpdiag.importing.logs.start_and_end import DateAndClock
from pumpdiag.importing.times.conversion import ParsedTimes, parse_times, stamps_of
from pumpdiag.importing.times.order import DateOrder
from pumpdiag.importing.times.stamps import Stamps

# Outside these lie the blanks of Excel, Unix and SAP, and slips of the hand.
_YEARS = range(1971, 2090)
_DAY = timedelta(days=1)
_LONGEST_DOWNTIME = timedelta(days=365)
"""A later end is a mistyped year, which would swallow the failures that follow."""
_ORDER_HINTS: dict[DateOrder, str] = {"dmy": r"(dd|tt|jj)\Wmm\W", "mdy": r"(?<!y\W)mm\Wdd\W"}


@dataclass(frozen=True)
class RowTimes:
    start: datetime | None
    end: datetime | None = None
    date_only: bool = False
    trouble: str = ""
    """Why there is no start, or why a part of the time was not used."""
    borrowed_from: str = ""
    """The column that gave the start, where the usual one is blank."""
    swapped: bool = False


def read_times(
    logs: Sequence[Parts], mapping: LogMapping, remembered: DateOrder | None
) -> tuple[list[list[RowTimes]], DateOrder | None]:
    """Per sheet and row. All sheets share one order of day and month."""
    stamps = [_stamps(pair, parts) for parts in logs for pair in _pairs(parts)]

    def read(order: DateOrder | None) -> tuple[list[list[RowTimes]], DateOrder | None]:
        likely = _hinted_order(logs) or remembered
        parsed, order = parse_times(stamps, order, likely, mapping.time_zone)
        columns = iter(parsed)
        return [list(_rows(p, [next(columns) for _ in _pairs(p)])) for p in logs], order

    try:
        return read(mapping.date_order)
    except InputError as error:
        if error.setting != "date_order":
            raise
        # The one order, if there is one, in which every date exists and no end precedes its start.
        readings = [read(order) for order in _ORDER_HINTS if order in error.choices]
        sound = [r for r in readings if not any(row.trouble for rows in r[0] for row in rows)]
        if len(sound) != 1 or len(readings) != len(error.choices):
            raise
        return sound[0]


def _pairs(parts: Parts) -> list[DateAndClock]:
    return [*parts.starts, *filter(None, [parts.end])]


def _stamps(pair: DateAndClock, parts: Parts) -> Stamps:
    date = pair.date or parts.starts[0].date
    assert date is not None
    return stamps_of(date.cells, pair.clock.cells if pair.clock else None)


def _hinted_order(logs: Sequence[Parts]) -> DateOrder | None:
    """From a heading such as `Date (dd/mm/yyyy)`."""
    headings = " ".join(pair.date.heading for p in logs for pair in _pairs(p) if pair.date).lower()
    return next((order for order, hint in _ORDER_HINTS.items() if re.search(hint, headings)), None)


class _Moments:
    """One date column, with its time of day, as read."""

    def __init__(self, pair: DateAndClock, parsed: ParsedTimes) -> None:
        self.columns = list(filter(None, [pair.date, pair.clock]))
        times = parsed.times.astype("datetime64[us]").tolist()
        self.times = [t if t is not None and t.year in _YEARS else None for t in times]
        midnight = np.array([t is None or t.time() == time() for t in self.times], bool)
        # Workbooks store a bare date as midnight, and SAP writes 00:00:00 for no time.
        unset = pair.clock is not None and np.array([is_blank(c) for c in pair.clock.cells], bool)
        self.date_only = parsed.date_only | (midnight & (unset | midnight.all()))
        self._lacks_clock = parsed.date_only

    def is_blank(self, row: int) -> bool:
        return is_blank(self.columns[0].cells[row])

    def unreadable(self, row: int) -> str:
        if self.is_blank(row):
            return ""
        if self.times[row] is None:
            return f"{self.columns[0].name} is not a usable date: {self.columns[0].cells[row]}"
        clock = self.columns[-1]
        if len(self.columns) == 2 and self._lacks_clock[row] and not is_blank(clock.cells[row]):
            return f"{clock.name} is not a time of day: {clock.cells[row]}"
        return ""


def _rows(parts: Parts, parsed: Sequence[ParsedTimes]) -> Iterator[RowTimes]:
    moments = [_Moments(*each) for each in zip(_pairs(parts), parsed, strict=True)]
    starts = moments[: len(parts.starts)]
    for row in range(len(starts[0].times)):
        source = next((each for each in starts if not each.is_blank(row)), starts[0])
        start, trouble = source.times[row], source.unreadable(row)
        if start is None:
            yield RowTimes(None, trouble=trouble)
            continue
        date_only = bool(source.date_only[row])
        if parts.end:
            end, end_trouble = _end(parts.end, moments[-1], row, start)
        else:  # Hours from an unknown time of day give no end.
            end, end_trouble = None if date_only else _after_downtime(parts, row, start), ""
        borrowed = "" if source is starts[0] else source.columns[0].name
        swapped = any(each.swapped[row] for each in parsed)
        yield RowTimes(start, end, date_only, trouble or end_trouble, borrowed, swapped)


def _end(
    pair: DateAndClock, ends: _Moments, row: int, start: datetime
) -> tuple[datetime | None, str]:
    end = ends.times[row]
    if end is None or ends.is_blank(row):
        return None, ends.unreadable(row)
    if ends.date_only[row] and end.date() == start.date():
        return None, ends.unreadable(row)  # Some time that day: the sensors will show when.
    if pair.date is None and end < start:
        end += _DAY
    if end < start:
        return None, f"the end, {end:%Y-%m-%d %H:%M}, is before the start"
    if end - start >= _LONGEST_DOWNTIME:
        return None, f"the end, {end:%Y-%m-%d %H:%M}, is a year or more after the start"
    return end, ends.unreadable(row)


def _after_downtime(parts: Parts, row: int, start: datetime) -> datetime | None:
    if parts.downtime is None:
        return None
    column, unit = parts.downtime
    # Three digits after a comma may be thousands: no end is better than a wrong one.
    if not re.fullmatch(r"\d{1,7}(\.\d+|,\d\d?|,\d{4,})?", column.cells[row]):
        return None
    length = timedelta(seconds=round(float(column.cells[row].replace(",", ".")) * unit))
    return start + length if timedelta(0) < length < _LONGEST_DOWNTIME else None
