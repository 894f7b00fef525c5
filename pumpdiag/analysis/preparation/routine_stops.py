"""Stops that are part of a pump's work: a batch or sump pump's pauses, and swaps with a partner."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Protocol

import numpy as np

from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import History, Interval

_EPOCH, _TICK = datetime(1970, 1, 1), timedelta(microseconds=1)
_FEWEST_STOPS = 20
_STOPS_PER_FAILURE = 4
_FEWEST_WEEKS = 16
"""A shorter record is cut into this many parts instead."""
_WEEKS_WITH_A_STOP = 0.6
_HANDOVER = timedelta(hours=1)
"""Within this time of a stop, or two samples, the partner must be running."""
_MOST_OVERLAP = 0.2
"""The share of a pair's running time in which both may run."""
_FEWEST_SWAPS, _MOSTLY = 2, 0.6


class Stop(Protocol):
    @property
    def start(self) -> datetime: ...
    @property
    def end(self) -> datetime: ...


def as_spans(intervals: Iterable[Stop]) -> Times:
    """A row of start and end for each."""
    # NumPy converts whole numbers many times faster than it does datetimes.
    edges = [(time - _EPOCH) // _TICK for each in intervals for time in (each.start, each.end)]
    return np.array(edges, np.int64).view("datetime64[us]").reshape(-1, 2)


def longest_routine_stop(stops: Times, period: Interval, history: History) -> timedelta:
    """Zero unless, in this period, the pump stops in most weeks and seldom for a failure."""
    first, last = as_spans([period])[0]
    stops = stops[(stops[:, 0] >= first) & (stops[:, 0] < last)]
    failures = sum(period.start <= failure.start <= period.end for failure in history.failures)
    if len(stops) < max(_FEWEST_STOPS, _STOPS_PER_FAILURE * failures):
        return timedelta(0)
    weeks = max(_FEWEST_WEEKS, int((last - first) / np.timedelta64(7, "D")))
    with_a_stop = np.unique(((stops[:, 0] - first) / (last - first) * weeks).astype(int))
    if len(with_a_stop) < _WEEKS_WITH_A_STOP * weeks:
        return timedelta(0)
    seconds = (stops[:, 1] - stops[:, 0]) / np.timedelta64(1, "s")
    return timedelta(seconds=1.5 * float(np.quantile(seconds, 0.95, method="lower")))


def is_routine(stops: Times, longest: timedelta) -> Mask:
    return (stops[:, 1] - stops[:, 0] <= np.timedelta64(longest)) & bool(longest)


def is_swap(stops: Times, partner_runs: Times | None, step: timedelta) -> Mask:
    """Whether the partner carried on the duty as each stop began."""
    if partner_runs is None or not len(partner_runs):
        return np.zeros(len(stops), bool)
    taken_over = np.minimum(stops[:, 0] + np.timedelta64(max(_HANDOVER, 2 * step)), stops[:, 1])
    run = partner_runs[:, 0].searchsorted(taken_over, "right") - 1
    return (run >= 0) & (partner_runs[run, 1] >= taken_over)


def take_turns(runs: Times, other_runs: Times, step: timedelta, as_a_rule: bool = False) -> bool:
    """Whether two pumps seldom run together, and one has taken over from the other.

    `as_a_rule` asks that each has done so repeatedly, and at most of the other's stops.
    """
    if not len(runs) or not len(other_runs):
        return False
    # A pump that replaced another, and whose readings begin where the other's end, is no partner.
    swaps = (
        is_swap(each.ravel()[1:-1].reshape(-1, 2), partner, step)
        for each, partner in ((runs, other_runs), (other_runs, runs))
    )
    if as_a_rule:
        swapped = all(each.sum() >= max(_FEWEST_SWAPS, _MOSTLY * len(each)) for each in swaps)
    else:
        swapped = any(each.any() for each in swaps)
    return swapped and _overlap(runs, other_runs) <= _MOST_OVERLAP


def _overlap(runs: Times, other_runs: Times) -> float:
    edges = np.unique(np.concatenate([runs, other_runs]))
    one, other = (
        each.ravel().searchsorted(edges[:-1], "right") % 2 == 1 for each in (runs, other_runs)
    )
    seconds = np.diff(edges) / np.timedelta64(1, "s")
    return float(seconds[one & other].sum() / seconds[one | other].sum())
