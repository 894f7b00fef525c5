"""Samples to windows: five statistics from one sort per tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.prepared import STATISTICS, Windows
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.system.threads import for_each_tag

# Few enough to stay in the processor's cache through every pass over them.
_BATCH_SAMPLES = 131_072


@dataclass(frozen=True)
class _Batch:
    """Windows with the same number of rows, so that they stack into a matrix unpadded."""

    windows: Indices
    first_rows: Indices
    width: int

    def take(self, column: NDArray) -> NDArray:
        return sliding_window_view(column, self.width)[self.first_rows]


def window_rows(times: Times, length: timedelta) -> tuple[Times, Indices]:
    """The start of each window that holds a sample, and the row of its first sample."""
    ticks = length // timedelta(microseconds=1) * 1000
    numbers = times.view(np.int64) // ticks
    first_rows = np.flatnonzero(np.append(True, numbers[1:] != numbers[:-1])[: len(times)])
    return (numbers[first_rows] * ticks).view("datetime64[ns]"), first_rows


def window_statistics(
    times: Times,
    values: Mapping[str, Floats],
    tags: Sequence[str],
    length: timedelta,
    *,
    usable: Mask,
    running: Mask,
    progress: Progress = silent,
) -> Windows:
    """Summarise the `usable` rows. Each tag is fetched once; one that `values` lacks gives NaN."""
    starts, first_rows = window_rows(times, length)
    sizes = np.diff(first_rows, append=len(times))
    batches = _batches(first_rows, sizes)
    left_out = [np.flatnonzero(~batch.take(usable)) for batch in batches]
    statistics = np.full((len(starts), len(tags), len(STATISTICS)), np.nan, np.float32)
    samples = np.zeros((len(starts), len(tags)), np.int32)

    def fill_in(tag: str) -> None:
        if (column := values.get(tag)) is None:
            return
        place = tags.index(tag)
        for batch, unusable in zip(batches, left_out, strict=True):
            matrix = batch.take(column)
            matrix.put(unusable, np.nan)
            statistics[batch.windows, place], samples[batch.windows, place] = _summarise(matrix)

    for_each_tag(fill_in, tags, len(times), progress, "Summarising windows")
    running_share = np.zeros(len(starts), np.float32)
    for batch in batches:
        running_share[batch.windows] = np.count_nonzero(batch.take(running), axis=1) / batch.width
    return Windows(
        starts=starts,
        length=length,
        tags=tuple(tags),
        statistics=statistics,
        samples=samples,
        running_share=running_share,
    )


def join_windows(earlier: Windows, later: Windows) -> Windows:
    """`later` replaces the last window of `earlier`. What it holds before that is only context."""
    first = np.searchsorted(later.starts, earlier.starts[-1])
    if first == len(later.starts):
        return earlier
    kept = np.searchsorted(earlier.starts, later.starts[first])
    return earlier.rows(slice(kept)).followed_by(later.rows(slice(first, None)))


def complete(windows: Windows) -> Mask:
    """The windows that have statistics for every tag."""
    return windows.samples.min(axis=1) > 0


def mostly_running(windows: Windows) -> Mask:
    return windows.running_share >= 0.5


def _batches(first_rows: Indices, sizes: Indices) -> list[_Batch]:
    order = np.argsort(sizes, kind="stable")
    widths, firsts = np.unique(sizes[order], return_index=True)
    batches = []
    for width, alike in zip(widths, np.split(order, firsts)[1:], strict=True):
        height = max(1, _BATCH_SAMPLES // width)
        for windows in np.split(alike, range(height, len(alike), height)):
            batches.append(_Batch(windows, first_rows[windows], int(width)))
    return batches


@np.errstate(over="ignore", invalid="ignore")
def _summarise(matrix: Floats) -> tuple[Floats, Indices]:
    """Each row's STATISTICS and its number of samples. Overwrites `matrix`."""
    matrix.sort(axis=1)  # NaN sorts last
    rows = np.arange(len(matrix))
    gapped = np.flatnonzero(np.isnan(matrix[:, -1]))
    missing = np.isnan(matrix[gapped])
    counts = np.full(len(matrix), matrix.shape[1])
    counts[gapped] -= np.count_nonzero(missing, axis=1)
    lowest, highest = matrix[:, 0].copy(), matrix[rows, counts - 1]
    median = matrix[rows, (counts - 1) // 2] / 2 + matrix[rows, counts // 2] / 2

    # Measured from the median, a small spread on a large level survives float32.
    matrix -= median[:, None]
    matrix[gapped] = np.where(missing, 0, matrix[gapped])
    total = np.einsum("ij->i", matrix)
    offset = total / counts
    squares = np.maximum(np.einsum("ij,ij->i", matrix, matrix) - total * offset, 0)
    deviation = np.sqrt(squares / np.maximum(counts - 1, 1))
    statistics = np.column_stack([median + offset, deviation, highest, lowest, median])

    # Some historians write 3.4e38 for a bad sample, which overflows here.
    unusable = ~np.isfinite(deviation)
    statistics[unusable], counts[unusable] = np.nan, 0
    return statistics, counts


def no_windows(tags: Sequence[str], length: timedelta) -> Windows:
    none = np.empty(0, bool)
    return window_statistics(np.empty(0, "M8[ns]"), {}, tags, length, usable=none, running=none)


def finished_by(windows: Windows, last: datetime, step: timedelta) -> Mask:
    """The windows to which no sample after `last` can be added."""
    return windows.ends <= np.datetime64(last + step)


def middles_of(windows: Windows) -> Times:
    return np.add(windows.starts, np.timedelta64(windows.length) / 2)
