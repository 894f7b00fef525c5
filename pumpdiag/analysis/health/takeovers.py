"""Which of the stops after which the standby took over may have been trips, and no swaps."""

from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.health.stops import Stops
from pumpdiag.analysis.preparation.routine_stops import is_swap
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.inputs.readings import Times

Seconds = NDArray[np.float64]
_DAY = 86_400.0
_LONGEST_OVERLAP = _DAY / 2
"""A partner that had run for longer did not start to relieve the pump."""
_FAR_OFF = 0.15
"""The share of its usual turn by which a swap is far off the routine."""
_FEWEST_TURNS, _MOSTLY = 4, 0.6
_OVERDUE = 1.5
_SELDOM, _CLOSELY = 0.25, 0.01


def doubted_swaps(
    stops: Stops, partner_runs: Times, step: timedelta, warning_of: Callable[[datetime], str]
) -> dict[int, str]:
    """The reason for each, by its place in `stops`. `warning_of` gives what came before a stop."""
    swaps = np.flatnonzero(is_swap(stops.spans, partner_runs, step))
    if not len(swaps):
        return {}
    own, other, tick = _seconds(stops.spans), _seconds(partner_runs), step.total_seconds()
    stop, restart = own[swaps].T
    # The partner's run that took the duty, and its run before that.
    run = other[:, 1].searchsorted(stop + tick, "right").clip(max=len(other) - 1)
    gap = other[run, 0] - stop
    relieved = gap > -_LONGEST_OVERLAP
    began = np.where(run > 0, other[run - 1, 1], np.nan)
    turn = np.where(relieved, stop - began, np.nan)
    turn_before = np.append(np.nan, began[1:] - stop[:-1])
    usual, usual_before = _usual(turn, tick), _usual(turn_before, tick)
    fits, fitted_before = _fits(turn, usual, tick), _fits(turn_before, usual_before, tick)
    known = np.isfinite(turn).sum() + np.isfinite(turn_before).sum()
    has_routine = fits.sum() + fitted_before.sum() >= max(_FEWEST_TURNS, _MOSTLY * known)
    strays = np.abs(turn - usual)
    is_strict = (strays <= max(_CLOSELY * usual, tick)).sum() >= _recurring(turn)
    scatter = max(3 * _median(strays[fits] if is_strict else strays), 2 * tick)
    on_time, began_on_time = (
        _by_the_calendar(times, usual + usual_before, scatter) for times in (stop, began)
    )
    has_routine |= on_time.any()
    on_time |= has_routine & (strays <= scatter)
    # Pumps that take turns by the hour follow a level or a demand, and keep to no times.
    unremarkable = on_time | (_median(restart - stop) < _DAY)
    # A turn that follows an irregular one only brings the pair back to its routine.
    early = has_routine & (fitted_before | began_on_time) & ~fits & (turn < usual)
    # A standby's test run is short, and a pair that often shares the duty does so on demand.
    last_start = own[(swaps - 1).clip(0), 1]
    together = np.where(relieved | (swaps == 0), 0, np.minimum(-gap, stop - last_start))
    shared = together > _LONGEST_OVERLAP
    unrelieved = shared & (shared.mean() <= _SELDOM)
    usual_gap = np.quantile(gap[relieved].clip(0), 0.75) if relieved.any() else 0
    longest = _OVERDUE * usual_before if has_routine else stops.longest_routine.total_seconds()
    covered = _running_time(other, restart) - _running_time(other, stop)

    def doubt(at: int) -> str:
        if not unremarkable[at]:
            if warning := warning_of(stops.spans[swaps[at], 0].item()):
                return warning
            if gap[at] > 2 * usual_gap + tick:
                return f"neither pump ran for {_words(gap[at])}"
            if unrelieved[at]:
                return f"both had run for {_words(together[at])}, which is not their habit"
            if early[at]:
                return f"it had run {_words(turn[at])} of its usual {_words(usual)}"
        is_overdue = covered[at] > max(longest, _DAY) and longest
        return "it did not come back when its turn came" if is_overdue else ""

    return {int(place): reason for at, place in enumerate(swaps) if (reason := doubt(at))}


def _by_the_calendar(times: Seconds, cycle: float, scatter: float) -> Mask:
    """Those at the point of the cycle where most are, such as every other Monday morning."""
    if not cycle > _DAY or scatter > _FAR_OFF * cycle / 2:
        return np.zeros(len(times), bool)
    cycle = round(cycle / _DAY) * _DAY
    near = np.abs((times[:, None] - times + cycle / 2) % cycle - cycle / 2) <= scatter
    most: Mask = near[near.sum(axis=1).argmax()]
    return most & (most.sum() >= max(_FEWEST_TURNS, len(times) / 2))


def _seconds(times: Times) -> Seconds:
    return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _median(values: Seconds) -> float:
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan


def _usual(turns: Seconds, tick: float) -> float:
    """A length that recurs closely, or else the median. Repairs cut many long turns short."""
    known = np.sort(turns[np.isfinite(turns)])
    reach = np.maximum(_CLOSELY * known, tick)
    alike = known.searchsorted(known + reach, "right") - known.searchsorted(known - reach)
    recurs = alike.max(initial=0) >= _recurring(turns)
    return _median(known[alike == alike.max()] if recurs else known)


def _recurring(turns: Seconds) -> float:
    return max(_FEWEST_TURNS, int(np.isfinite(turns).sum()) / 3)


def _fits(turns: Seconds, usual: float, tick: float) -> Mask:
    return np.abs(turns - usual) <= max(_FAR_OFF * usual, tick)


def _running_time(runs: Seconds, until: Seconds) -> Seconds:
    totals = np.append(0, np.cumsum(runs[:, 1] - runs[:, 0])).repeat(2)[1:-1]
    return np.interp(until, runs.ravel(), totals)


def _words(seconds: float) -> str:
    return format_duration(timedelta(seconds=float(seconds)))
