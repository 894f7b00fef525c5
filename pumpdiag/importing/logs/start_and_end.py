"""Which columns say when a failure started and ended."""

from collections.abc import Sequence
from dataclasses import dataclass

from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.times.columns import time_part
from pumpdiag.importing.times.conversion import stamps_of, times_of
from pumpdiag.importing.vocabulary import means, rank, terms


@dataclass(frozen=True)
class DateAndClock:
    date: Column | None
    """None for an end that gives only the time of day."""
    clock: Column | None = None


def is_end(column: Column) -> bool:
    """`Failure end` names both parts, and so does `Restart`."""
    start = rank(column.heading, "log_columns.start")
    named_outright = start is not None and "*" not in terms("log_columns.start")[start]
    begins = named_outright or means(column.heading, "log_columns.work_start")
    return means(column.heading, "log_columns.end") and not begins


def _holds_dates(column: Column) -> bool:
    timely = means(column.heading, "log_columns.start", "log_columns.end")
    if column.holds == "numbers" and timely and not _holds_clocks(column):
        counts = means(column.heading, "log_columns.number", "log_columns.not_a_date")
        return not counts and bool(stamps_of(column.filled).dates.all())
    return column.holds == "dates" and not _holds_clocks(column)


def start_and_end(
    sheet: Sheet, chosen: dict[str, Column | None]
) -> tuple[list[DateAndClock], DateAndClock | None]:
    dated = [c for c in sheet.columns if _holds_dates(c) or sheet.is_blank_form]
    usable = [c for c in dated if not means(c.heading, "log_columns.other_date")]
    usable = [c for c in usable if c not in chosen.values()]
    ends = called(filter(is_end, usable), "end")
    starts = called((column for column in usable if column not in ends), "start")
    starts, ends = _with_stop_placed(starts, ends)
    unnamed = [c for c in usable if c not in (*starts, *ends) and c.holds == "dates"]
    if start := chosen.get("start_column"):
        named_as_start = means(start.heading, "log_columns.start") and not is_end(start)
        starts = [start, *starts] if named_as_start else [start]
    elif not starts and len(unnamed) <= 2:
        starts = unnamed[:1] or ends[:1]
        ends = [column for column in (*ends, *unnamed) if column not in starts]
    starts = starts or called(dated, "planned_start")[:1]
    end = chosen.get("end_column", ends[0] if ends else None)
    clocks = [c for c in sheet.columns if c not in dated and _holds_clocks(c)]
    free = [clock for clock in clocks if clock is not end]
    pairs = [_with_clock(start, free, index == 0) for index, start in enumerate(starts)]
    if end in clocks:
        return pairs, DateAndClock(None, end)
    if end:
        return pairs, _with_clock(end, clocks, True)
    closing = None if "end_column" in chosen else next(filter(is_end, clocks), None)
    if closing is None or not pairs or closing is pairs[0].clock:
        return pairs, None
    return pairs, DateAndClock(None, closing)


def _with_stop_placed(
    starts: list[Column], ends: list[Column]
) -> tuple[list[Column], list[Column]]:
    """Under `Stop` and `Start`, a log may mean the failure or the pump: the times tell."""
    stop = next(iter(called([*starts, *ends], "stop")), None)
    others = [column for column in (*ends, *starts) if column is not stop]
    if stop is None or not others:
        return starts, ends
    restarts = [c for c in others if c in ends or "start" in c.heading.casefold()]
    if restarts and len(others) == 1:
        return ([stop], restarts) if _precedes(stop, restarts[0]) else (restarts, [stop])
    return starts, ends


def _precedes(one: Column, other: Column) -> bool:
    first, second = stamps_of(one.cells), stamps_of(other.cells)
    votes = 0
    for order in ("dmy", "mdy"):
        before, after = times_of(first, order, None), times_of(second, order, None)
        votes += int((before < after).sum() - (before > after).sum())
    return votes > 0 if votes else one.index < other.index


def _holds_clocks(column: Column) -> bool:
    if means(column.heading, "log_columns.downtime"):
        return False
    as_clock = column.holds == "numbers" and means(column.heading, "log_columns.clock")
    as_time = means(column.heading, "log_columns.start", "log_columns.end")
    return time_part(column.filled, column.holds, as_time=as_time, as_clock=as_clock) == "clock"


def _with_clock(date: Column, clocks: Sequence[Column], main: bool = False) -> DateAndClock:
    """A date's time of day stands beside it, or elsewhere under a heading for the same part."""
    part = "end" if is_end(date) else "start"
    alike = [
        clock
        for clock in clocks
        if not clock.heading
        or means(clock.heading, "log_columns.clock")
        or is_end(clock) == (part == "end")
    ]
    beside = [clock for clock in alike if clock.index == date.index + 1]
    elsewhere = called(alike, part) if main else []
    return DateAndClock(date, next(iter([*beside, *elsewhere]), None))
