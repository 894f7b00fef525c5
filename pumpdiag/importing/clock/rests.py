"""Tags that are recorded on change fall silent when the pump stops. That silence is no gap."""

from collections.abc import Iterable
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Times

LONGEST_REST = timedelta(days=30)
"""A longer silence is taken for the end of the recording."""
_Flags = NDArray[np.bool_]


def rest_level(values: Floats) -> float | None:
    """A tenth of the tag's usual value, unless it is often that low, as a switch is."""
    some = values[:: 1 + len(values) // 1000]
    low, usual = np.quantile(some, (0.25, 0.5)) if len(some := some[~np.isnan(some)]) else (0, 0)
    return float(usual / 10) if low > usual / 10 > 0 else None


def at_rest(clock: Times, tags: Iterable[tuple[Times, _Flags]], step: timedelta) -> _Flags:
    """Whether the pump is known to stand from each tick to the next.

    Each of `tags` gives its times, and whether it is then under its rest level.
    """
    votes = []
    for times, low in tags:
        latest = np.searchsorted(times, clock, side="right") - 1
        quiet = (latest >= 0) & (clock - times[latest] <= np.timedelta64(LONGEST_REST))
        votes.append(quiet & _falls_quiet(times, low, step)[latest])
    # Among many tags, one alone is more likely a dead transmitter.
    return _falls_quiet(clock, np.sum(votes, axis=0) >= (1 if len(votes) < 5 else 2), step)


def _falls_quiet(times: Times, low: _Flags, step: timedelta) -> _Flags:
    """What is sampled steadily even at rest falls silent only when the historian is out."""
    new_step = np.diff((times - times[0]) // np.timedelta64(step), prepend=-1) > 0
    pause, lows = longest_pause(step), np.cumsum(low & new_step)
    earlier = np.searchsorted(times, times - np.timedelta64(pause))
    return low & (lows - lows[earlier] < 0.8 * (pause / step))
