"""Checking the failure log against what the sensors saw."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import compress

from pumpdiag.analysis.preparation.failure_stops import LATEST_ENTRY, logged_end, match_failures
from pumpdiag.analysis.preparation.routine_stops import (
    as_spans,
    is_routine,
    is_swap,
    longest_routine_stop,
)
from pumpdiag.analysis.spans import moment
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.learning.data_check import DataCheck, TimeCorrection
from pumpdiag.domain.records.history import LOG_DELAY, Failure, History, Interval

_CLOSE_ENOUGH = timedelta(hours=1)
_DAY = timedelta(days=1)


def match_stops(
    stops: Sequence[Interval], history: History, step: timedelta, period: Interval
) -> tuple[tuple[TimeCorrection, ...], tuple[Interval, ...]]:
    """The logged starts that miss their stop, and the stops that nothing accounts for."""
    spans = as_spans(stops)
    starts, ends = spans.T
    routine = longest_routine_stop(spans, period, history)
    explained = is_routine(spans, routine)
    for mark in history.marks:
        if mark.kind != "note":
            explained |= (starts <= mark.end) & (ends >= mark.start)
    nearest: dict[datetime, Failure] = {}
    for matched in match_failures(history, stops, step, routine):
        explained[matched.stops] = True
        stop = matched.main_stop
        if stop and -LOG_DELAY <= matched.failure.start - stop.start <= LATEST_ENTRY:
            rivals = filter(None, [nearest.get(stop.start), matched.failure])
            nearest[stop.start] = min(rivals, key=lambda rival: abs(rival.start - stop.start))
    corrections = tuple(
        TimeCorrection(failure=failure, stop=stopped)
        for stopped, failure in sorted(nearest.items())
        if _needs_correcting(failure, stopped, max(_CLOSE_ENOUGH, 2 * step))
    )
    return corrections, tuple(compress(stops, ~explained))


def without_swaps(
    check: DataCheck, partner_runs: Times | None, step: timedelta, doubted: Sequence[Interval]
) -> DataCheck:
    """The check is made of one pump at a time, before its partner's running is known."""
    swaps = is_swap(as_spans(check.unlogged_stops), partner_runs, step)
    stops = (*compress(check.unlogged_stops, ~swaps), *doubted)
    unlogged = sorted((Interval(start=s.start, end=s.end) for s in stops), key=lambda s: s.start)
    others = (finding for finding in check.findings if finding.code != "unlogged_stops")
    return check.replace(unlogged_stops=unlogged, findings=(*others, *stop_findings((), unlogged)))


def _needs_correcting(failure: Failure, stop: datetime, slack: timedelta) -> bool:
    if failure.source not in ("log", "typed") or (failure.end and failure.end <= stop):
        return False
    return abs(failure.start - stop) > slack


def outside_the_data(
    failures: Sequence[Failure], times: Times, gaps: Sequence[Interval]
) -> Iterator[Finding]:
    first, last = moment(times[0]), moment(times[-1])
    outside = [f for f in failures if logged_end(f) < first or f.start > last]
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
        distance = format_duration(abs(worst.failure.start - worst.stop))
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
            f"{format_duration(longest.end - longest.start)} from {longest.start:%Y-%m-%d %H:%M}. "
            "If any was a failure, add it to the list of failures.",
        )
