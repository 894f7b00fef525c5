"""Between spans of time and the rows that they cover."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import Interval

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def moment(time: np.datetime64) -> datetime:
    return time.astype("datetime64[us]").item()


def row_at(times: Times, time: datetime) -> int:
    """The first row at or after `time`."""
    # Nanosecond times wrap around silently outside 1678 to 2262, and logs hold typing slips.
    held = min(max(time, datetime(1678, 1, 1)), datetime(2262, 1, 1))
    return int(np.searchsorted(times, np.datetime64(held, "ns")))


def rows_within(times: Times, spans: Iterable[tuple[datetime, datetime]]) -> Mask:
    """Each span holds its start but not its end."""
    within = np.zeros(len(times), bool)
    for start, end in spans:
        within[row_at(times, start) : row_at(times, end)] = True
    return within


def runs_of(flags: Mask) -> NDArray[np.intp]:
    """A pair per unbroken run of True: its first row, and the row after its last."""
    edges = np.zeros(len(flags) + 1, bool)
    edges[:-1] = flags
    edges[1:] ^= flags
    return np.flatnonzero(edges).reshape(-1, 2)


def latest(flags: Mask) -> NDArray[np.int32]:
    """For each row, the last flagged row up to and including it; -1 before the first."""
    rows = np.where(flags, np.arange(len(flags), dtype=np.int32), -1)
    return np.maximum.accumulate(rows, out=rows)


def rows_after_gaps(times: Times, step: timedelta) -> Indices:
    return np.flatnonzero(np.diff(times) > np.timedelta64(longest_pause(step))) + 1


def period_of(times: Times) -> Interval:
    return Interval(start=moment(times[0]), end=moment(times[-1]))
