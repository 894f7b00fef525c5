"""Which stops belong to a logged failure, and so when it really began and ended.

Logs are written late, or give only the day. The data check, training, the back-test and the
outages all match them to the readings here.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pumpdiag.analysis.preparation.routine_stops import Stop, as_spans, longest_routine_stop
from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import LOG_DELAY, Failure, History

LATEST_ENTRY = timedelta(days=3)
"""LOG_DELAY while the pump is still down: Friday night's failure is written up on Monday."""


@dataclass(frozen=True)
class MatchedFailure:
    failure: Failure
    stops: list[int]
    """The places of its stops."""
    main_stop: Stop | None
    """The longest of them."""

    @property
    def failed_at(self) -> datetime:
        logged, stop = self.failure.start, self.main_stop
        if stop is None or stop.start < logged - LATEST_ENTRY:
            return logged
        return stop.start if self.failure.date_only else min(stop.start, logged)

    @property
    def repaired_at(self) -> datetime:
        logged = logged_end(self.failure)
        return max(logged, self.main_stop.end) if self.main_stop else logged


def match_failures(
    history: History, stops: Sequence[Stop], step: timedelta, routine: timedelta = timedelta(0)
) -> list[MatchedFailure]:
    """`stops` are in order of time. One marked as planned is a failure's only if they overlap.

    `routine` is the length of the pump's longest routine stop.
    """
    starts, ends = [stop.start for stop in stops], [stop.end for stop in stops]
    planned = [mark for mark in history.marks if mark.kind == "planned_stop"]

    def stops_of(failure: Failure) -> list[int]:
        start, end, slack = failure.start, logged_end(failure), max(step, LOG_DELAY)
        earliest = start - (step if failure.source in ("status", "detected") else slack)
        latest = end + (step if failure.end else slack)
        near = list(range(bisect_left(ends, earliest), bisect_right(starts, latest)))
        if routine:
            unusual = [at for at in near if ends[at] - starts[at] > routine]
            if not unusual:
                return _among_routine(failure, {at: stops[at] for at in near})
            near = unusual
        overlapping = [at for at in near if starts[at] < end and start < ends[at]]
        if failure.end and overlapping:
            return overlapping
        apart = {
            at: max(starts[at] - end, start - ends[at])
            for at in near
            if not any(mark.overlaps(starts[at], ends[at]) for mark in planned)
        }
        if not apart:
            return []
        # A failing pump can trip, be restarted and trip again within minutes.
        onset = starts[min(reversed(apart), key=apart.__getitem__)]
        return [at for at in near if onset <= starts[at] <= onset + longest_pause(step)]

    def match(failure: Failure) -> MatchedFailure:
        own = stops_of(failure)
        longest = max((stops[at] for at in own), key=lambda s: s.end - s.start, default=None)
        return MatchedFailure(failure, own, longest)

    return list(map(match, history.failures))


def _among_routine(failure: Failure, near: Mapping[int, Stop]) -> list[int]:
    """A quick repair looks like any other stop, so only the log's own times can pick it out."""
    start, end = failure.start, failure.end or failure.start
    for at, stop in near.items():
        shared = min(end, stop.end) - max(start, stop.start)
        if 2 * shared >= end - start and not failure.date_only:
            return [at]
    return []


def matched_in(prepared: Prepared, history: History) -> list[MatchedFailure]:
    """Against the stops of the training period."""
    routine = longest_routine_stop(as_spans(prepared.stops), prepared.period, history)
    return match_failures(history, prepared.stops, prepared.sampling.step, routine)


def logged_end(failure: Failure) -> datetime:
    """The last moment that the record of a failure covers."""
    latest_start = failure.start + timedelta(days=failure.date_only)
    return max(failure.end or latest_start, latest_start)


def trials_end(start: datetime, end: datetime) -> datetime:
    """A repaired pump is often stopped again for checks, the more so after a long repair."""
    return end + min(2 * (end - start), timedelta(days=1))
