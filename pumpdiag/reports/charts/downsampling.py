"""Long series cut down to what a chart can show."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Times


def extremes(times: Times, values: Floats, stretches: int) -> tuple[Times, Floats]:
    """The lowest and highest sample of each stretch of time, with a NaN where the line breaks."""
    if len(times) <= 2 * stretches:
        return _broken_at_gaps(times, values, times)
    rows = []
    for stretch in _stretches(times, stretches):
        part = values[stretch]
        lowest, highest = np.fmin.reduce(part), np.fmax.reduce(part)
        found = {int(np.argmax(part == lowest)), int(np.argmax(part == highest))}
        rows += [stretch.start + row for row in sorted(found)]
    return _broken_at_gaps(times[rows], values[rows], times, stretches)


def means(times: Times, values: Floats, stretches: int) -> tuple[Times, Floats]:
    """The mean of each stretch of time, for the line of expected values."""
    if len(times) <= stretches:
        return _broken_at_gaps(times, values, times)
    firsts = np.array([stretch.start for stretch in _stretches(times, stretches)])
    middles, known = (firsts + np.append(firsts[1:], len(times)) - 1) // 2, np.isfinite(values)
    totals = np.add.reduceat(np.where(known, values, 0), firsts, dtype=float)
    counts = np.add.reduceat(known, firsts, dtype=float)
    averages = (totals / np.where(counts, counts, np.nan)).astype(np.float32)
    return _broken_at_gaps(times[middles], averages, times, stretches)


def _stretches(times: Times, count: int) -> Iterator[slice]:
    """Equal stretches of time, those without a sample left out."""
    edges = times[0] + (times[-1] - times[0]) / count * np.arange(count)
    firsts: list[int] = np.unique(np.searchsorted(times, edges)).tolist()
    return map(slice, firsts, [*firsts[1:], len(times)])


def _broken_at_gaps(
    times: Times, values: Floats, all_times: Times, stretches: int = 0
) -> tuple[Times, Floats]:
    if len(times) < 2:
        return times, values
    step = np.median(np.diff(all_times[:2000])).astype("timedelta64[us]").item()
    pause = np.timedelta64(longest_pause(step))
    if stretches:  # Neighbouring stretches' points lie up to two stretches apart.
        pause = max(pause, 2 * (all_times[-1] - all_times[0]) / stretches)
    after: NDArray[np.intp] = np.flatnonzero(np.diff(times) > pause) + 1
    return np.insert(times, after, times[after - 1]), np.insert(values, after, np.nan)
