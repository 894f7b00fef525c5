"""When each row's failure started and ended."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import get_args

import numpy as np

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.logs.amounts import hours_of
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import NO_COLUMN, Column
from pumpdiag.importing.logs.start_and_end import LogTime
from pumpdiag.importing.times.conversion import times_of
from pumpdiag.importing.times.order import DateOrder, decide_order, stated_order, unswapped
from pumpdiag.importing.times.stamps import NO_CLOCK

# Outside these lie the blanks of Excel, Unix and SAP, and slips of the hand.
_FIRST, _LAST = np.datetime64("1971"), np.datetime64("2090")
_NO_TIME, _DAY = np.datetime64("NaT", "us"), np.timedelta64(1, "D")
_LONGEST_DOWNTIME = 365 * _DAY
"""A later end is a mistyped year, which would swallow the failures that follow."""


class _Moments:
    """One date column, with its time of day, as read."""

    def __init__(
        self, column: Column, time: LogTime, order: DateOrder | None, zone: str | None
    ) -> None:
        stamps = time.stamps(attrgetter("cells"))
        dates = unswapped(stamps.dates, order)
        times = times_of(replace(stamps, dates=dates), order, zone).astype("datetime64[us]")
        no_clock = (stamps.clocks == NO_CLOCK) & ~np.isnat(times)
        clock, self.swapped = time.clock[0] if time.clock else None, dates != stamps.dates
        self.name, self.filled = column.name, column.is_filled & (column.each() != "0")
        self.times = np.where(self.filled & (times >= _FIRST) & (times < _LAST), times, _NO_TIME)
        self.days = self.times.astype("datetime64[D]")
        midnight = np.isnat(self.times) | (self.times == self.days)
        # Workbooks store a bare date as midnight, and SAP writes 00:00:00 for no time.
        unset = clock is not None and ~clock.is_filled
        self.date_only = no_clock | (midnight & (unset | midnight.all()))
        self.trouble = np.full(len(times), "", object)
        if clock and (odd := self.filled & no_clock & clock.is_filled).any():
            self.trouble[odd] = f"{clock.name} is not a time of day: " + clock.each()[odd]
        odd = self.filled & np.isnat(self.times)
        self.trouble[odd] = f"{column.name} is not a usable date: " + column.each()[odd]


class LogTimes:
    """Of each row of one sheet."""

    def __init__(self, parts: Parts, order: DateOrder | None) -> None:
        zone, rows = parts.mapping.time_zone, np.arange(len(parts.sheet.row_numbers))
        starts = [_Moments(time.date, time, order, zone) for time in parts.starts]
        source = np.argmax([each.filled for each in starts], axis=0), rows
        self.starts = np.array([each.times for each in starts])[source]
        self.date_only = np.array([each.date_only for each in starts])[source]
        self.trouble = np.array([each.trouble for each in starts])[source]
        """Why there is no start, or why a part of the time was not used."""
        self.borrowed_from = np.array(["", *(each.name for each in starts[1:])], object)[source[0]]
        """The column that gave the start, where the usual one is blank."""
        self.swapped = np.any([each.swapped for each in starts], axis=0)
        self.ends = np.full(len(self.starts), _NO_TIME)
        if parts.end and (end := parts.end_column):
            self._end_at(_Moments(end, parts.end, order, zone), end is not parts.end.date)
        self.counted_back = np.zeros(len(self.starts), bool)
        """The start is the finish less the downtime."""
        self.hours_down = np.full(len(self.starts), np.nan)
        """Where they give no end, as the time of day at the start is not known."""
        self.without_unit: list[str] = []
        for column in parts.downtimes if parts.mapping.end_column != NO_COLUMN else ():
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
            how = "before the start" if early[row] else "a year or more after the start"
            ends.trouble[row] = f"the end, {self.ends[row].item():%Y-%m-%d %H:%M}, is {how}"
        self.ends[early | late] = _NO_TIME
        np.copyto(self.trouble, ends.trouble, where=(self.trouble == "") & ~np.isnat(self.starts))
        self.swapped |= ends.swapped


def read_times(
    logs: Sequence[Parts], remembered: DateOrder | None
) -> tuple[list[LogTimes], DateOrder | None]:
    """All sheets share one order of day and month."""
    times = [time for parts in logs for time in parts.times]
    dates = np.concatenate([time.stamps(attrgetter("cells")).dates for time in times])
    hinted = stated_order(time.date.heading for time in times) or remembered
    try:
        order = decide_order(dates, logs[0].mapping.date_order, hinted)
    except InputError as error:
        # The one order, if there is one, in which every date exists and no end precedes its start.
        orders = [each for each in get_args(DateOrder) if each in error.choices]
        sound = [o for o in orders if not any(LogTimes(parts, o).trouble.any() for parts in logs)]
        if len(sound) != 1 or "ymd" in orders:
            raise
        order = sound[0]
    return [LogTimes(parts, order) for parts in logs], order
