"""Judge each stop as a failure or not, and give every sample its health state."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.health.episodes import Detection, Episode, detect_episodes
from pumpdiag.analysis.health.logged_outages import cut_to_the_log, logged_outage
from pumpdiag.analysis.health.stops import Stops, read_stops
from pumpdiag.analysis.health.takeovers import doubted_swaps
from pumpdiag.analysis.preparation.failure_stops import match_failures, trials_end
from pumpdiag.analysis.preparation.routine_stops import as_spans, is_swap
from pumpdiag.analysis.spans import Mask, moment, row_at
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import LOG_DELAY, UNKNOWN, Failure, History, Interval
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.health import (
    HEALTH_STATES,
    MARKED_AS_PLANNED,
    STOP_REASONS,
    Health,
    HealthModel,
    HealthTrace,
    Outage,
)

NORMAL, BROKEN, RECOVERING, STOPPED, NO_DATA = range(len(HEALTH_STATES))
ROUTINE, SWAP = range(1, len(STOP_REASONS))
Risen = Callable[[datetime], Sequence[str]]
_USUALLY = 0.7
"""About three in four."""


def judge_outages(
    model: HealthModel,
    trace: HealthTrace,
    history: History,
    alarms: Sequence[Alarm],
    settings: Settings,
    partner_runs: Times | None = None,
    risen: Risen = lambda stop: (),
) -> Health:
    """`risen` gives the tags that rose just before a stop."""
    known = history.replace(failures=_without_new_status(history.failures, model))
    stops = read_stops(model, trace, known)
    states = np.where(trace.stopped, STOPPED, NORMAL).astype(np.int8)
    trace = stops.without_routine
    detection = detect_episodes(model, trace)
    episodes = cut_to_the_log(detection.episodes, known.failures, trace, model.step)
    logged = [matched.stops for matched in match_failures(known, episodes, model.step)]
    gaps = tuple(Interval(start=moment(start), end=moment(end)) for start, end in detection.gaps)
    failed, stopped = _count_training_stops(episodes, logged, model, gaps)
    default = _unlogged_default(failed, stopped, stops, settings)
    classifier = _StopClassifier(model, history, alarms, default, risen)
    swaps = is_swap(as_spans(episodes), partner_runs, model.step)
    unlogged = {int(i): classifier.outage_of(episodes[i]) for i in np.flatnonzero(~swaps)}

    states[detection.down] = STOPPED
    detected = (index for index, outage in unlogged.items() if outage.kind == "detected")
    for index in chain(detected, *logged):
        _show_failure(states, episodes[index], detection)
    for failure, own in zip(known.failures, logged, strict=True):
        if not own:  # Only the log can tell of this downtime.
            show_downtime(states, trace.times, logged_outage(failure, (), model, trace))
    states[np.isnan(trace.magnitudes)] = NO_DATA

    reasons = np.where(
        is_swap(stops.spans, partner_runs, model.step), SWAP, ROUTINE * stops.routine
    )
    trips = {}
    if partner_runs is not None and settings.unlogged_stops != "stopped":
        trips = classifier.possible_trips(stops, partner_runs)
    reasons[list(trips)] = 0
    listed = chain(_listed(history, episodes, swaps, unlogged, model, trace), trips.values())
    outages = tuple(sorted(listed, key=lambda outage: outage.start))
    return Health(
        states=states,
        outages=outages,
        stops=stops.spans,
        stop_reasons=reasons.astype(np.int8),
        starts=stops.starts,
        risen=risen(stops.spans[-1, 0].item()) if len(stops.spans) > len(stops.starts) else (),
        period=Interval(start=moment(trace.times[0]), end=moment(trace.times[-1])),
        gaps=gaps,
        findings=(
            *_routine(stops),
            default.finding,
            *_unconfirmed(outages),
            *_doubted(list(trips.values())),
            *_ran_through(outages),
        ),
    )


def _listed(
    history: History,
    episodes: Sequence[Episode],
    swaps: Mask,
    unlogged: Mapping[int, Outage],
    model: HealthModel,
    trace: HealthTrace,
) -> list[Outage]:
    """Every logged failure, and each stop that belongs to none of them."""
    matches = match_failures(history, episodes, model.step)
    outages = [
        logged_outage(
            matched.failure,
            [episodes[index] for index in matched.stops],
            model,
            trace,
            any(swaps[matched.stops]),
        )
        for matched in matches
    ]
    taken = {index for matched in matches for index in matched.stops}
    return outages + [outage for index, outage in unlogged.items() if index not in taken]


def _without_new_status(failures: Sequence[Failure], model: HealthModel) -> list[Failure]:
    """Outages from a status column in new data are listed, but only the sensors set states."""
    known, end = [], model.training.end
    for failure in failures:
        if failure.source != "status" or (failure.end and failure.end <= end):
            known.append(failure)
        elif failure.start <= end:
            known.append(failure.replace(end=None))
    return known


def _count_training_stops(
    episodes: Sequence[Episode],
    claimed: Sequence[Sequence[int]],
    model: HealthModel,
    gaps: Sequence[Interval],
) -> tuple[int, int]:
    """How many of the stops in training were failures, and how many stops there were.

    Trial runs are left out, and so is a stop that began unseen, as it may be a failure's tail.
    """
    unseen = {gap.end for gap in gaps}
    failed, firsts = {i for own in claimed for i in own}, {own[0] for own in claimed if own}
    failures = others = 0
    trials_until = datetime.min
    for index, episode in enumerate(episodes):
        if index in failed:
            trials_until = max(trials_until, trials_end(episode.start, episode.end))
        if model.training.overlaps(episode.start, episode.start):
            failures += index in firsts
            separate = episode.start > trials_until and episode.start not in unseen
            others += separate and index not in failed
    return failures, failures + others


@dataclass(frozen=True)
class _UnloggedDefault:
    """What a stop counts as when neither the log, a mark nor an alarm says."""

    is_failure: bool
    reason: str

    @property
    def finding(self) -> Finding:
        counts = "a failure" if self.is_failure else "planned, unless an alarm came before it"
        text = f"A stop that is not in the log counts as {counts}: {self.reason}."
        return Finding(code="unlogged_stops", text=text)


class _StopClassifier:
    """What a stop counts as where the log is silent."""

    def __init__(
        self,
        model: HealthModel,
        history: History,
        alarms: Sequence[Alarm],
        default: _UnloggedDefault,
        risen: Risen,
    ) -> None:
        self._model, self._failures, self._risen = model, history.failures, risen
        self._planned = [mark for mark in history.marks if mark.kind == "planned_stop"]
        standing = (alarm for alarm in alarms if not history.dismisses(alarm))
        self._alarms = sorted(standing, key=lambda alarm: alarm.start)
        self._alarm_starts = [alarm.start for alarm in self._alarms]
        self._default = default

    def outage_of(self, episode: Episode) -> Outage:
        alarm = self._alarm_before(episode.start)
        if any(_covers(mark, episode) for mark in self._planned):
            failed, reason = False, MARKED_AS_PLANNED
        elif episode.repaired:
            failed, reason = False, "left standing after the logged repair"
        elif not episode.over_threshold:
            failed, reason = False, "the fault magnitude stayed under the onset threshold"
        elif alarm:
            failed, reason = True, "an alarm came before it"
        else:
            failed, reason = self._default.is_failure, self._default.reason
        return Outage(
            start=episode.start,
            end=episode.end,
            kind="detected" if failed else "stop",
            mode=alarm.mode if failed and alarm and alarm.mode != UNKNOWN else None,
            end_source=episode.end_source,
            worse_than_seen=failed and episode.peak > self._model.severe_threshold,
            reason=reason,
        )

    def possible_trips(self, stops: Stops, partner_runs: Times) -> dict[int, Outage]:
        """The doubted swaps that neither the log nor a mark accounts for, by their places."""
        doubted = doubted_swaps(stops, partner_runs, self._model.step, self._warning_before)
        trips = {}
        for place, reason in doubted.items():
            start, end = stops.spans[place].tolist()
            stop = Outage(
                start=start,
                end=end,
                kind="stop",
                end_source="detected" if place < len(stops.starts) else "ongoing",
                reason=f"{STOP_REASONS[SWAP]}, but {reason}",
                may_be_a_trip=True,
            )
            logged = (
                stop.overlaps(f.start, (f.end or f.start) + LOG_DELAY) for f in self._failures
            )
            if not any(logged) and not any(_covers(mark, stop) for mark in self._planned):
                trips[place] = stop
        return trips

    def _warning_before(self, stop: datetime) -> str:
        if self._alarm_before(stop):
            return "an alarm stood"
        return f"{risen[0]} rose just before" if (risen := self._risen(stop)) else ""

    def _alarm_before(self, stop: datetime) -> Alarm | None:
        # An alarm ends with the last window that the pump ran through, a little before the stop.
        lapse = 2 * self._model.fusion.block
        raised = bisect_right(self._alarm_starts, stop)
        alarm = self._alarms[raised - 1] if raised else None
        return alarm if alarm and alarm.end + lapse >= stop else None


def _unlogged_default(
    failures: int, count: int, stops: Stops, settings: Settings
) -> _UnloggedDefault:
    """From how many of the `count` stops in training were failures."""
    if settings.unlogged_stops:
        return _UnloggedDefault(settings.unlogged_stops == "broken", "the pump's settings say so")
    if stops.longest_routine:
        return _UnloggedDefault(False, "the pump often stands idle")
    if not count:
        return _UnloggedDefault(True, "the pump never stopped in the training data")
    reason = f"{failures} of {count} stops in training were failures"
    return _UnloggedDefault(failures >= _USUALLY * count, reason)


def _routine(stops: Stops) -> tuple[Finding, ...]:
    if not stops.longest_routine:
        return ()
    text = (
        "The pump starts and stops as part of its work. A stop of up to "
        f"{format_duration(stops.longest_routine)} is routine, and is not listed as an outage."
    )
    return (Finding(code="routine_stops", text=text),)


def _covers(mark: Interval, episode: Episode | Outage) -> bool:
    """A mark drawn by hand is rough: it must hold the onset, or lie mostly inside the stop."""
    shared = min(mark.end, episode.end) - max(mark.start, episode.start)
    return mark.start <= episode.start < mark.end or 2 * shared >= mark.end - mark.start


def _show_failure(states: NDArray[np.int8], episode: Episode, detection: Detection) -> None:
    within = states[episode.rows]
    within[detection.down[episode.rows] if episode.over_threshold else slice(None)] = RECOVERING
    within[0] = BROKEN


def show_downtime(states: NDArray[np.int8], times: Times, outage: Outage) -> None:
    within = states[row_at(times, outage.end - outage.downtime) : row_at(times, outage.end)]
    within[:] = RECOVERING
    within[:1] = BROKEN


def _unconfirmed(outages: Sequence[Outage]) -> tuple[Finding, ...]:
    count = sum(outage.kind == "detected" for outage in outages)
    subject = "1 detected outage is" if count == 1 else f"{count} detected outages are"
    text = (
        f"{subject} not in the failure log. Confirm each as a failure or mark it as a planned "
        "stop: until then it is left out of the reliability figures."
    )
    return (Finding(code="unconfirmed_outages", text=text, level="warning"),) if count else ()


def _doubted(trips: Sequence[Outage]) -> tuple[Finding, ...]:
    if not trips:
        return ()
    text = (
        f"{len(trips)} of the swaps to its partner may have been a trip. The last was on "
        f"{trips[-1].start:%Y-%m-%d %H:%M}: {trips[-1].reason}. Log each as a failure, or mark it "
        "as a planned stop."
    )
    return (Finding(code="possible_trips", text=text, level="warning"),)


def _ran_through(outages: Sequence[Outage]) -> tuple[Finding, ...]:
    count = sum(bool(outage.ran_for) for outage in outages)
    text = (
        f"The readings show the pump running through most of {count} of the logged failures. "
        "That time counts as uptime. If it was stopped, name the tag that shows a stop."
    )
    return (Finding(code="ran_through_failures", text=text),) if count else ()
