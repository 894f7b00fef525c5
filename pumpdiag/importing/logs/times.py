"""When each row's failure started and ended."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.amounts import hours_of
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import NO_COLUMN, Column
from pumpdiag.importing.logs.start_and_end import LogTime
from pumpdiag.importing.times.conversion import ParsedTimes, parse_times
from pumpdiag.importing.times.order import DateOrder, stated_order

# Outside these lie the blanks of Excel, Unix and SAP, and slips of the hand.
_FIRST, _LAST = np.datetime64("1971"), np.datetime64("2090")
_NO_TIME, _DAY = np.datetime64("NaT", "us"), np.timedelta64(1, "D")
_LONGEST_DOWNTIME = 365 * _DAY
"""A later end is a mistyped year, which would swallow the failures that follow."""


class _Moments:
    """One date column, with its time of day, as read."""

    def __init__(self, column: Column, time: LogTime, parsed: ParsedTimes) -> None:
        clock = time.clock[0] if time.clock else None
        self.name, self.filled = column.name, column.is_filled & (column.each() != "0")
        times = parsed.times.astype("datetime64[us]")
        self.times = np.where(self.filled & (times >= _FIRST) & (times < _LAST), times, _NO_TIME)
        self.days = self.times.astype("datetime64[D]")
        midnight = np.isnat(self.times) | (self.times == self.days)
        # Workbooks store a bare date as midnight, and SAP writes 00:00:00 for no time.
        unset = clock is not None and ~clock.is_filled
        self.date_only = parsed.date_only | (midnight & (unset | midnight.all()))
        self.trouble = np.full(len(times), "", object)
        if clock and (odd := self.filled & parsed.date_only & clock.is_filled).any():
            self.trouble[odd] = f"{clock.name} is not a time of day: " + clock.each()[odd]
        odd = self.filled & np.isnat(self.times)
        self.trouble[odd] = f"{column.name} is not a usable date: " + column.each()[odd]


class LogTimes:
    """Of each row of one sheet."""

    def __init__(self, parts: Parts, parsed: Sequence[ParsedTimes], with_downtime: bool) -> None:
        starts = [_Moments(t.date, t, own) for t, own in zip(parts.starts, parsed, strict=False)]
        source = (
            np.argmax([each.filled for each in starts], axis=0),
            np.arange(len(starts[0].times)),
        )
        self.starts = np.array([each.times for each in starts])[source]
        self.date_only = np.array([each.date_only for each in starts])[source]
        self.trouble = np.array([each.trouble for each in starts])[source]
        """Why there is no start, or why a part of the time was not used."""
        self.borrowed_from = np.array(["", *(each.name for each in starts[1:])], object)[source[0]]
        """The column that gave the start, where the usual one is blank."""
        self.swapped = np.any([each.swapped for each in parsed], axis=0)
        self.ends = np.full(len(self.starts), _NO_TIME)
        if parts.end and (end := parts.end_column):
            self._end_at(_Moments(end, parts.end, parsed[-1]), only_clock=end is not parts.end.date)
        self.counted_back = np.zeros(len(self.starts), bool)
        """The start is the finish less the downtime."""
        self.hours_down = np.full(len(self.starts), np.nan)
        """Where they give no end, as the time of day at the start is not known."""
        self.without_unit: list[str] = []
        for column in parts.downtimes if with_downtime else ():
            self._last_for(column, from_finish=parts.only_finish)

    def _last_for(self, downtime: Column, from_finish: bool) -> None:
        hours = hours_of(downtime)
        lengths = np.round(hours.clip(0, 1e6) * 3600).astype("timedelta64[s]")
        wanted = ~np.isnat(self.starts) & np.isnat(self.ends) & np.isnan(self.hours_down)
        if (wanted & np.isnan(hours) & (hours_of(downtime, 1) > 0)).any():
            self.without_unit.append(downtime.name)
        usable = wanted & (lengths > 0 * _DAY) & (lengths < _LONGEST_DOWNTIME)
        self.hours_down = np.where(usable & self.date_only, hours, self.hours_down)
        usable &= ~self.date_only
        if from_finish:
            self.starts = np.where(usable, self.starts - lengths, self.starts)
            self.counted_back |= usable
        self.ends = np.where(usable, self.starts + lengths, self.ends)

    def _end_at(self, ends: _Moments, only_clock: bool) -> None:
        # Some time that day: the sensors will show when.
        same_day = ends.date_only & (ends.days == self.starts.astype("datetime64[D]"))
        self.ends = np.where(same_day | np.isnat(self.starts), _NO_TIME, ends.times)
        self.ends[(self.ends < self.starts) & only_clock] += _DAY
        early, late = self.ends < self.starts, self.ends - self.starts >= _LONGEST_DOWNTIME
        for row in np.flatnonzero(early | late):
            how = "before" if early[row] else "a year or more after"
            ends.trouble[row] = (
                f"the end, {self.ends[row].item():%Y-%m-%d %H:%M}, is {how} the start"
            )
        self.ends[early | late] = _NO_TIME
        self.trouble = np.where(
            (self.trouble != "") | np.isnat(self.starts), self.trouble, ends.trouble
        )


def read_times(
    logs: Sequence[Parts], mapping: LogMapping, remembered: DateOrder | None
) -> tuple[list[LogTimes], DateOrder | None]:
    """All sheets share one order of day and month."""
    times = [time for parts in logs for time in _pairs(parts)]
    stamps = [time.stamps(attrgetter("cells")) for time in times]
    hinted = stated_order(time.date.heading for time in times)

    def read(order: DateOrder | None) -> tuple[list[LogTimes], DateOrder | None]:
        parsed, order = parse_times(stamps, order, hinted or remembered, mapping.time_zone)
        columns, with_downtime = iter(parsed), mapping.end_column != NO_COLUMN
        return [LogTimes(p, [next(columns) for _ in _pairs(p)], with_downtime) for p in logs], order

    try:
        return read(mapping.date_order)
    except InputError as error:
        if error.setting != "date_order":
            raise
        # The one order, if there is one, in which every date exists and no end precedes its start.
        readings = [read(order) for order in ("dmy", "mdy") if order in error.choices]
        sound = [each for each in readings if not any(times.trouble.any() for times in each[0])]
        if len(sound) != 1 or len(readings) != len(error.choices):
            raise
        return sound[0]


def _pairs(parts: Parts) -> list[LogTime]:
    return [*parts.starts, *filter(None, [parts.end])]
