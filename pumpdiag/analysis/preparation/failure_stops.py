"""When a logged failure really began and ended. Logs are written late, or give only the day."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pumpdiag.analysis.preparation.baseline import logged_end
from pumpdiag.domain.records.history import Failure, Interval

_LOG_DELAY = timedelta(hours=12)


def stop_of(failure: Failure, stops: Sequence[Interval]) -> Interval | None:
    """The longest stop at the logged time, or soon after it."""
    latest = failure.start + (timedelta(days=1) if failure.date_only else _LOG_DELAY)
    if failure.end and not failure.date_only:
        latest = min(latest, failure.end)
    near = (stop for stop in stops if stop.start <= latest and failure.start <= stop.end)
    return max(near, key=lambda stop: stop.end - stop.start, default=None)


def failed_at(failure: Failure, stops: Sequence[Interval]) -> datetime:
    stop = stop_of(failure, stops)
    if stop and failure.start - _LOG_DELAY <= stop.start:
        return stop.start if failure.date_only else min(stop.start, failure.start)
    return failure.start


def repaired_at(failure: Failure, stops: Sequence[Interval]) -> datetime:
    stop = stop_of(failure, stops)
    return max(logged_end(failure), stop.end) if stop else logged_end(failure)
