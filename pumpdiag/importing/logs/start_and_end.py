"""Which columns say when a failure started and ended."""

from collections.abc import Sequence

import numpy as np

from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.time_columns import TimeColumns, find_times
from pumpdiag.importing.times.conversion import times_of
from pumpdiag.importing.times.stamps import read_stamps
from pumpdiag.importing.vocabulary import rank, terms

_LONGEST_USUAL_REPAIR_DAYS = 60
LogTime = TimeColumns[Column]


def is_end(column: Column) -> bool:
    """`Failure end` names both parts, and so does `Restart`."""
    start = rank(column.heading, "log_columns.start")
    named_outright = start is not None and "*" not in terms("log_columns.start")[start]
    ends = column.is_called("end") or column.mentions("end_word")
    return ends and not (named_outright or column.is_called("work_start"))


def start_and_end(
    sheet: Sheet, chosen: dict[str, Column | None]
) -> tuple[list[LogTime], LogTime | None, list[Column]]:
    """The starts, each standing in for a blank in the last; the end; and any starts in doubt."""
    known = sheet.columns if sheet.is_blank_form else [*filter(None, [chosen.get("start_column")])]
    by_merit = list(dict.fromkeys([*known, *called(sheet.columns, "start"), *sheet.columns]))

    def fits(date: Column, clock: Column) -> bool:
        return _is_time_of(date, clock) and clock is not chosen.get("end_column")

    found, clocks = find_times(by_merit, known, fits, samples=False)
    times = {time.date: time for time in found}
    dated = [column for column in sheet.columns if column in times]
    usable = [c for c in dated if not c.is_called("other_date") and c not in chosen.values()]
    ends = list(filter(is_end, dict.fromkeys([*called(usable, "end"), *usable])))
    starts = called((column for column in usable if column not in ends), "start")
    filled = [column for column in usable if 4 * column.is_filled.sum() > len(column.codes)]
    unnamed = [column for column in filled if column not in (*starts, *ends)]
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
        doubted = list(dict.fromkeys([*starts, *earlier, *unnamed])) if earlier else []
    else:
        starts = unnamed[:1] or called(dated, "planned_start")[:1] or ends[:1]
        starts = starts or [column for column in dated if column.distinct][:1]
        vague = len(unnamed) > 1 or (starts and not (unnamed or ends))
        doubted = dated if vague and not starts[0].is_called("planned_start") else []
    end = chosen.get("end_column", next((end for end in ends if end not in starts), None))
    if not starts:
        return [], None, []
    if end is None and "end_column" not in chosen:
        clocks = [clock for clock in clocks if not clock.is_called("downtime", "labour")]
        only = clocks if len(clocks) == len(dated) == 1 and times[starts[0]].clock else []
        end = next(iter([*filter(is_end, clocks), *only]), None)
    # An end that gives only the time of day is on the start's date.
    times |= {clock: LogTime(starts[0], (clock,)) for clock in clocks}
    return [times[start] for start in starts], end and times.get(end, LogTime(end)), doubted


def _times_tell(pair: Sequence[Column], unnamed: Sequence[Column]) -> bool:
    """Where the headings say nothing, or `Stop` and `Start` may mean the failure or the pump."""
    stops = [column for column in pair if column.is_called("stop")]
    restarts = [c for c in pair if c not in stops and (is_end(c) or "start" in c.heading.lower())]
    return len(unnamed) == 2 or bool(stops and restarts)


def _is_repair(start: Column, end: Column) -> bool:
    return 0 <= _days_between(start, end) <= _LONGEST_USUAL_REPAIR_DAYS


def _days_between(one: Column, other: Column) -> float:
    """As a rule, and under the order of day and month that brings the two closest."""
    first, second = read_stamps(one.cells), read_stamps(other.cells)
    readings = []
    for order in ("dmy", "mdy"):
        before, after = times_of(first, order), times_of(second, order)
        whole_days = (first.clocks <= 0) | (second.clocks <= 0)
        gaps = np.where(whole_days, after.astype("M8[D]") - before.astype("M8[D]"), after - before)
        if len(days := gaps[~np.isnat(gaps)] / np.timedelta64(1, "D")):
            readings.append((-len(days), abs(usual := float(np.median(days))), usual))
    return min(readings)[2] if readings else 0


def _is_time_of(date: Column, clock: Column) -> bool:
    """It stands beside the date, or elsewhere under a heading for the same part."""
    neutral = clock.is_called("clock") or not clock.is_called("start", "end")
    alike = is_end(clock) == is_end(date) or (neutral and clock.index == date.index + 1)
    return alike and not clock.is_called("downtime", "labour")
