"""Chooses the clock that a pump's tags are put on."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Sampling, Times
from pumpdiag.importing.times.cadence import intervals, is_regular, usual
from pumpdiag.importing.times.stamps import DAY, SECOND

_PARTS = np.array([1, 2, 5, 10, 15, 30])
_ROUND_STEPS = SECOND * np.concatenate(
    [[0.1, 0.2, 0.5], _PARTS, 60 * _PARTS, 3600 * np.array([1, 2, 4, 6, 12, 24])]
)
# PI, by default, records an unchanged value again after eight hours.
_SHORTEST_HOLD_ON_CHANGE = int(8.5 * 3600 * SECOND)
_MOST_MOVES = 200_000
_FEWEST_SMALLEST_MOVES = 10


def choose_sampling(clock: Times, tag_times: Mapping[str, Times]) -> Sampling:
    """`clock` is every distinct time of any tag."""
    clock_steps = intervals(clock)
    by_array = {id(times): times for times in tag_times.values()}
    steps_by_array = {key: intervals(times) for key, times in by_array.items()}
    fastest = min((usual(each) for each in steps_by_array.values() if len(each)), default=0)
    # Tags that are read one after another make a regular clock too, but a needlessly fine one.
    own_rows = is_regular(clock_steps) and usual(clock_steps) >= 0.45 * fastest
    if own_rows:
        step = usual(clock_steps) or 60 * SECOND
    else:  # A round step near the interval at which most samples were taken.
        usuals = [usual(steps_by_array[id(times)]) for times in tag_times.values()]
        counts = list(map(len, tag_times.values()))
        middle = np.quantile(usuals, 0.5, weights=counts, method="inverted_cdf")
        step = int(_ROUND_STEPS[np.abs(np.log(_ROUND_STEPS / max(middle, 1))).argmin()])
    holds = {key: _hold(each, step) for key, each in steps_by_array.items()}
    silence = in_nanoseconds(longest_pause(as_timedelta(step)))
    if len(clock_steps) and (not own_rows or len(by_array) > 1):
        # Tags recorded on change can all be quiet for longer, with nothing wrong.
        silence = max(silence, 3 * int(np.quantile(clock_steps, 0.99, method="lower")))
    return Sampling(
        step=as_timedelta(step),
        resampled=not own_rows,
        holds={tag: as_timedelta(holds[id(times)]) for tag, times in tag_times.items()},
        silence=as_timedelta(silence),
    )


def hold_for(values: Floats, hold: timedelta) -> timedelta:
    """A tag scanned evenly but recorded on change looks regular by its times, not by its values.

    It often moves up and down by its last digit, and yet never repeats a value.
    """
    moves = np.diff(values[:_MOST_MOVES])
    moves = moves[~np.isnan(moves)]
    if not len(moves) or not moves.all():
        return hold
    smallest = moves[np.abs(moves) < 1.5 * np.abs(moves).min()]
    on_change = min((smallest > 0).sum(), (smallest < 0).sum()) >= _FEWEST_SMALLEST_MOVES
    return max(hold, as_timedelta(_SHORTEST_HOLD_ON_CHANGE)) if on_change else hold


def as_timedelta(nanoseconds: float) -> timedelta:
    return timedelta(microseconds=max(round(nanoseconds / 1000), 1))


def in_nanoseconds(length: timedelta) -> int:
    return length // timedelta(microseconds=1) * 1000


def _hold(steps: NDArray[np.int64], clock_step: int) -> float:
    if len(steps) >= 2 and is_regular(steps, share=0.9):
        return 1.5 * usual(steps)
    longest_usual = np.quantile(steps, 0.95) if len(steps) else 0
    return min(max(3 * longest_usual, _SHORTEST_HOLD_ON_CHANGE, 2 * clock_step), 366 * DAY)
