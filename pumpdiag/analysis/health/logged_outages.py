"""Set each logged failure beside what the readings show of it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from pumpdiag.analysis.health.episodes import Episode
from pumpdiag.analysis.preparation.failure_stops import LATEST_ENTRY, logged_end
from pumpdiag.analysis.spans import moment, row_at
from pumpdiag.domain.records.history import LOG_DELAY, Failure
from pumpdiag.domain.results.health import HealthModel, HealthTrace, Outage

_NO_TIME = timedelta(0)
_SAME_SHIFT = timedelta(hours=12)
"""An entry made later than this after the stop would hide much of the downtime."""
_PROMPT_RESTART = timedelta(days=3)
"""A pump with a spare that is back sooner was started because its repair was done."""
_FEWEST_SAMPLES = 3
"""A shorter stop can hide between samples, or in their means."""


def cut_to_the_log(
    episodes: Sequence[Episode], failures: Sequence[Failure], trace: HealthTrace, step: timedelta
) -> list[Episode]:
    """Split off what a stop holds beyond a failure: a standby pump stays off after its repair."""
    pieces = list(episodes)
    slack = max(step, LOG_DELAY)
    for failure in sorted(failures, key=lambda failure: failure.start):
        end = logged_end(failure)
        index, episode = _holding(pieces, failure.start)
        if episode and failure.start - episode.start > max(step, LATEST_ENTRY):
            pieces[index : index + 1] = _split(episode, failure.start, trace, repaired=False)
        index, episode = _holding(pieces, end)
        if episode and failure.end and episode.start < end and episode.end - end > slack:
            pieces[index : index + 1] = _split(episode, end, trace, repaired=True)
    return pieces


def _holding(episodes: Sequence[Episode], time: datetime) -> tuple[int, Episode | None]:
    index = bisect_right(episodes, time, key=lambda episode: episode.start) - 1
    return index, episodes[index] if index >= 0 and time < episodes[index].end else None


def _split(episode: Episode, time: datetime, trace: HealthTrace, repaired: bool) -> list[Episode]:
    first, row, after = episode.rows.start, row_at(trace.times, time), episode.rows.stop
    if not first < row < after:
        return [episode]
    return [
        replace(episode, rows=slice(first, row), end=time, end_source="detected"),
        replace(episode, rows=slice(row, after), start=time, repaired=repaired),
    ]


def logged_outage(
    failure: Failure,
    episodes: Sequence[Episode],
    model: HealthModel,
    trace: HealthTrace,
    relieved: bool = False,
) -> Outage:
    """A pump that its partner `relieved` may stand long after its repair."""
    start, end, end_source = _times(failure, episodes)
    ran_for = _ran_for(start, end, episodes, model, trace)
    standby = _NO_TIME
    if relieved and not failure.end and not ran_for and end - start > _PROMPT_RESTART:
        standby = max(end - start - (failure.down_until - failure.start), _NO_TIME)
    reason = "confirmed by the engineer" if failure.source == "detected" else "in the failure log"
    return Outage(
        start=start,
        end=end,
        kind="logged",
        mode=failure.mode,
        end_source=end_source,
        worse_than_seen=any(episode.peak > model.severe_threshold for episode in episodes),
        ran_for=ran_for,
        standby=standby,
        reason=f"{reason}; the pump ran on" if ran_for else reason,
    )


def _times(
    failure: Failure, episodes: Sequence[Episode]
) -> tuple[datetime, datetime, Literal["logged", "detected", "ongoing", "unknown"]]:
    """The log's times, with the readings' own where it gives none, or only a day."""
    start = failure.start
    if episodes and (
        failure.date_only
        or start - episodes[0].start > _SAME_SHIFT
        or (start >= episodes[-1].end and not failure.end)
    ):
        start = episodes[0].start
    if episodes and (failure.date_only or failure.end is None):
        return start, episodes[-1].end, episodes[-1].end_source
    if failure.end is None:
        return start, start, "unknown"
    return start, max(start, failure.end), "logged"


def _ran_for(
    start: datetime,
    end: datetime,
    episodes: Sequence[Episode],
    model: HealthModel,
    trace: HealthTrace,
) -> timedelta:
    """The log is believed unless the readings show the pump running for most of its span."""
    rows = slice(row_at(trace.times, start), row_at(trace.times, end))
    running = int(np.sum(~trace.collapsed[rows] & ~np.isnan(trace.magnitudes[rows])))
    watched = min(end, moment(trace.times[-1])) - max(start, moment(trace.times[0]))
    if not model.sees_stops or running < _FEWEST_SAMPLES or running * model.step < watched / 2:
        return _NO_TIME
    down = sum((episode.end - episode.start for episode in episodes), _NO_TIME)
    return max(end - start - down, _NO_TIME)
