"""Adds tags that are read seldom, as on a hand-held route, to a pump's clock without moving it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

import numpy as np

from pumpdiag.domain.inputs.readings import Readings, SampleBlock, Times
from pumpdiag.domain.records.imported_files import USUAL_ROUTE

_LATE = 1.5
"""A reading stands for this many of the tag's longer intervals: a round is often late."""
_SAME_VISIT = np.timedelta64(6, "h")


def with_slow_tags(readings: Readings, slow: Mapping[str, SampleBlock]) -> Readings:
    """Each row gets the latest reading before it, until the next one is overdue."""
    values, holds, points = dict(readings.values), dict(readings.sampling.holds), {}
    for tag, block in slow.items():
        good = ~np.isnan(block.values[tag])
        times, read = block.times[good], block.values[tag][good]
        points[tag] = SampleBlock(times, {tag: read})
        hold = holds.setdefault(tag, _hold(times))
        values[tag] = column = np.full(len(readings.times), np.nan, np.float32)
        firsts, afters = readings.times.searchsorted([times, times + np.timedelta64(hold)])
        for first, after, value in zip(firsts, afters, read, strict=True):
            column[first:after] = value
    sampling = readings.sampling.replace(holds=holds)
    return replace(readings, values=values, sampling=sampling, slow=points)


def _hold(times: Times) -> timedelta:
    intervals = np.diff(times)
    days = intervals[intervals > _SAME_VISIT] / np.timedelta64(1, "D")
    return _LATE * (timedelta(days=float(np.quantile(days, 0.9))) if len(days) else USUAL_ROUTE)
