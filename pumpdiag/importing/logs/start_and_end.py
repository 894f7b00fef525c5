"""Which columns say when a failure started and ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

import numpy as np

from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.times.columns import time_part
from pumpdiag.importing.times.conversion import stamps_of, times_of
from pumpdiag.importing.vocabulary import rank, terms

_LONGEST_USUAL_REPAIR_DAYS = 60


@final
@dataclass(frozen=True)
class DateAndClock:
    date: Column | None
    """None for an end that gives only the time of day."""
    clock: Column | None = None


def is_end(column: Column) -> bool:
    """`Failure end` names both parts, and so does `Restart`."""
    start = rank(column.heading, "log_columns.start")
    named_outright = start is not None and "*" not in terms("log_columns.start")[start]
    ends = column.is_called("end") or column.mentions("end_word")
    return ends and not (named_outright or column.is_called("work_start"))


def start_and_end(
    sheet: Sheet, chosen: dict[str, Column | None]
) -> tuple[list[DateAndClock], DateAndClock | None, list[Column]]:
    """The starts, best first; the end; and the candidates, where the start is in doubt."""
    clocks = [column for column in sheet.columns if _holds_clocks(column)]
    dated = [
        c for c in sheet.columns if (_holds_dates(c) and c not in clocks) or sheet.is_blank_form
    ]
    usable = [c for c in dated if not c.is_called("other_date") and c not in chosen.values()]
    ends = list(filter(is_end, dict.fromkeys([*called(usable, "end"), *usable])))
    starts = called((column for column in usable if column not in ends), "start")
    unnamed = [
        c for c in usable if c not in (*starts, *ends) and 4 * c.is_filled.sum() > len(c.codes)
    ]
    doubted: list[Column] = []
    if start := chosen.get("start_column"):
        starts = [start, *starts] if start.is_called("start") and not is_end(start) else [start]
        ends = ends or (unnamed if len(unnamed) == 1 and _is_repair(start, unnamed[0]) else [])
    elif len(pair := [*starts, *ends, *unnamed]) == 2 and _times_tell(pair, unnamed):
        first, second = pair if _days_between(*pair) >= 0 else pair[::-1]
        starts, ends, doubted = [first], [second], [] if _is_repair(first, second) else pair
    elif starts:
        reported = [] if starts[0].mentions("failure") else called(starts[1:], "reported")
        if reported and _days_between(reported[0], starts[0]) > 0:
            starts = list(dict.fromkeys([reported[0], *starts]))
        rivals = [] if ends or starts[0].mentions("failure") else unnamed
        rivals = rivals + [end for end in ends[:1] if end.is_filled.sum() > 2]
        earlier = [rival for rival in rivals if _days_between(starts[0], rival) < 0]
        doubted = [*starts, *earlier] if earlier else []
    else:
        starts = unnamed[:1] or called(dated, "planned_start")[:1] or ends[:1]
        starts = starts or [column for column in dated if column.distinct][:1]
        vague = len(unnamed) > 1 or (starts and not (unnamed or ends))
        doubted = dated if vague and not starts[0].is_called("planned_start") else []
    end = chosen.get("end_column", next((end for end in ends if end not in starts), None))
    free = [clock for clock in clocks if clock is not end]
    pairs = [_with_clock(start, free, index == 0) for index, start in enumerate(starts)]
    if end is None and pairs and "end_column" not in chosen:
        later = [c for c in clocks if c is not pairs[0].clock and len(dated) == 1]
        end = next((c for c in clocks if c is not pairs[0].clock and is_end(c)), None)
        end = end or (later[0] if len(later) == 1 and pairs[0].clock else None)
    closing = end and (DateAndClock(None, end) if end in clocks else _with_clock(end, clocks, True))
    return pairs, closing, doubted


def _times_tell(pair: Sequence[Column], unnamed: Sequence[Column]) -> bool:
    """Where the headings say nothing, or `Stop` and `Start` may mean the failure or the pump."""
    stops = [column for column in pair if column.is_called("stop")]
    restarts = [c for c in pair if c not in stops and (is_end(c) or "start" in c.heading.lower())]
    return len(unnamed) == 2 or bool(stops and restarts)


def _is_repair(start: Column, end: Column) -> bool:
    return 0 <= _days_between(start, end) <= _LONGEST_USUAL_REPAIR_DAYS


def _days_between(one: Column, other: Column) -> float:
    """As a rule, and under the order of day and month that brings the two closest."""
    first, second = stamps_of(one.cells), stamps_of(other.cells)
    readings = []
    for order in ("dmy", "mdy"):
        before, after = times_of(first, order, None), times_of(second, order, None)
        whole_days = (first.clocks <= 0) | (second.clocks <= 0)
        gaps = np.where(whole_days, after.astype("M8[D]") - before.astype("M8[D]"), after - before)
        if len(days := gaps[~np.isnat(gaps)] / np.timedelta64(1, "D")):
            readings.append((-len(days), abs(usual := float(np.median(days))), usual))
    return min(readings)[2] if readings else 0


def _holds_dates(column: Column) -> bool:
    timely = column.is_called("start", "end") or column.mentions("clock", "date")
    if column.holds == "numbers" and timely:
        counts = column.is_called("number", "not_a_date")
        return not counts and bool(stamps_of(column.filled).dates.all())
    return column.holds == "dates"


def _holds_clocks(column: Column) -> bool:
    as_clock = column.holds == "numbers" and column.is_called("clock")
    as_time = column.is_called("start", "end")
    part = time_part(column.filled, column.holds, as_time=as_time, as_clock=as_clock)
    return part == "clock" and not column.is_called("downtime", "labour")


def _with_clock(date: Column, clocks: Sequence[Column], main: bool) -> DateAndClock:
    """A date's time of day stands beside it, or elsewhere under a heading for the same part."""
    alike = [c for c in clocks if is_end(c) == is_end(date) or not c.is_called("start", "end")]
    alike += [clock for clock in clocks if clock.is_called("clock")]
    beside = [clock for clock in alike if clock.index == date.index + 1]
    elsewhere = called(alike, "end" if is_end(date) else "start")
    elsewhere += [clock for clock in alike if is_end(clock) == is_end(date)]
    return DateAndClock(date, next(iter(beside + elsewhere if main else beside), None))
