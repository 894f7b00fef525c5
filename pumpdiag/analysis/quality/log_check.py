"""Checking the failure log against what the sensors saw."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import compress

import numpy as np

from pumpdiag.analysis.spans import moment
from pumpdiag.domain.durations import spell_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.learning.data_check import TimeCorrection
from pumpdiag.domain.records.history import Failure, History, Interval

_CLOSE_ENOUGH = timedelta(hours=1)
_DAY = timedelta(days=1)
_LATEST_ENTRY = timedelta(days=3)
"""A pump that fails on Friday night is written up on Monday."""


def match_stops(
    stops: Sequence[Interval], history: History, step: timedelta
) -> tuple[tuple[TimeCorrection, ...], tuple[Interval, ...]]:
    """The logged starts that miss their stop, and the stops that nothing accounts for."""
    slack = max(_CLOSE_ENOUGH, 2 * step)
    starts = np.array([stop.start for stop in stops], "datetime64[us]")
    ends = np.array([stop.end for stop in stops], "datetime64[us]")
    explained = np.zeros(len(stops), bool)
    for mark in history.marks:
        if mark.kind != "note":
            explained |= (starts <= mark.end) & (ends >= mark.start)
    planned = explained.copy()
    claims: dict[int, Failure] = {}
    for failure in history.failures:
        explained |= (starts <= _last_moment(failure)) & (ends >= failure.start)
        index = _stop_of(failure, starts, ends, planned)
        if index is not None:
            explained[index] = True
            rivals = filter(None, [claims.get(index), failure])
            claims[index] = min(rivals, key=lambda rival: abs(rival.start - stops[index].start))
    corrections = tuple(
        TimeCorrection(failure=failure, stop=stops[index].start)
        for index, failure in sorted(claims.items())
        if _needs_correcting(failure, stops[index].start, slack)
    )
    return corrections, tuple(compress(stops, ~explained))


def _last_moment(failure: Failure) -> datetime:
    day_over = failure.start + _DAY if failure.date_only else failure.start
    return max(failure.end or day_over, day_over)


def _stop_of(failure: Failure, starts: Times, ends: Times, planned: np.ndarray) -> int | None:
    """Of the stops around the logged start, the one that the entry most likely means."""
    start, last = np.datetime64(failure.start), np.datetime64(_last_moment(failure))
    lag = start - starts
    under_way = (
        (ends >= start) & (lag >= np.timedelta64(0)) & (lag <= np.timedelta64(_LATEST_ENTRY))
    )
    near = np.flatnonzero((under_way | (np.abs(lag) <= np.timedelta64(_DAY))) & ~planned)
    if not len(near):
        return None
    shared = np.minimum(ends[near], last) - np.maximum(starts[near], start)
    return int(near[np.lexsort((np.abs(lag[near]), -shared))[0]])


def _needs_correcting(failure: Failure, stop: datetime, slack: timedelta) -> bool:
    if failure.source not in ("log", "typed") or (failure.end and failure.end <= stop):
        return False
    return abs(failure.start - stop) > slack


def outside_the_data(
    failures: Sequence[Failure], times: Times, gaps: Sequence[Interval]
) -> Iterator[Finding]:
    first, last = moment(times[0]), moment(times[-1])
    outside = [f for f in failures if _last_moment(f) < first or f.start > last]
    if outside:
        yield Finding(
            code="failures_outside_data",
            level="warning" if 2 * len(outside) >= len(failures) else "note",
            text=f"The readings run from {first:%Y-%m-%d} to {last:%Y-%m-%d}, which leaves out "
            f"{len(outside)} of the {len(failures)} logged failures ({_listed(outside)}). Add "
            "readings for that time, or check the log's dates.",
        )
    long_gaps = [gap for gap in gaps if gap.end - gap.start > _DAY]
    unseen = [f for f in failures if any(gap.start + _DAY < f.start < gap.end for gap in long_gaps)]
    if unseen:
        yield Finding(
            code="failures_in_gaps",
            text=f"There are no readings in the day before {len(unseen)} of the logged failures "
            f"({_listed(unseen)}).",
        )


def _listed(failures: Sequence[Failure]) -> str:
    named = ", ".join(f"{failure.mode} on {failure.start:%Y-%m-%d}" for failure in failures[:3])
    return named + (", …" if len(failures) > 3 else "")


def stop_findings(
    corrections: Sequence[TimeCorrection], unlogged: Sequence[Interval]
) -> Iterator[Finding]:
    if corrections:
        worst = max(corrections, key=lambda each: abs(each.failure.start - each.stop))
        distance = spell_duration(abs(worst.failure.start - worst.stop))
        yield Finding(
            code="logged_time_off",
            text=f"For {len(corrections)} of the failures, the logged start is not when the pump "
            f"stopped. The furthest is {distance} off: {worst.failure.mode}, logged at "
            f"{worst.failure.start:%Y-%m-%d %H:%M}, stopped at {worst.stop:%Y-%m-%d %H:%M}. "
            "The list of failures offers the corrected times.",
        )
    if unlogged:
        longest = max(unlogged, key=lambda stop: stop.end - stop.start)
        yield Finding(
            code="unlogged_stops",
            text=f"The log does not list {len(unlogged):,} of the pump's stops. The longest lasted "
            f"{spell_duration(longest.end - longest.start)} from {longest.start:%Y-%m-%d %H:%M}. "
            "If any was a failure, add it to the list of failures.",
        )
