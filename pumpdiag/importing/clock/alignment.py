"""Puts the samples of a pump's files on one clock, using only the past for each row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats, Readings, SampleBlock, Sampling, Times
from pumpdiag.importing.clock.rests import LONGEST_REST, at_rest, rest_level
from pumpdiag.importing.clock.sampling import choose_sampling, hold_for, in_nanoseconds
from pumpdiag.importing.times.cadence import intervals, is_regular
from pumpdiag.system.threads import for_each_tag

Ticks = NDArray[np.int64]
_LEAST_TO_JUDGE = 50


def align(
    files: Sequence[Sequence[SampleBlock]],
    units: Mapping[str, str],
    given: Sampling | None = None,
) -> Readings:
    """Files come oldest import first; at a time that two share, the later good sample wins.

    A sampling that is `given` is reused, so that pieces align as the whole would.
    """
    sources = _sources_by_tag(files)
    distinct = {id(each): each.times for each in sources.values()}
    clock = _union(list(distinct.values()))
    tag_times = {tag: each.times for tag, each in sources.items()}
    settled = set(given.holds) if given else set()
    sampling = _reused(given, clock, tag_times) if given else choose_sampling(clock, tag_times)
    is_new = not given or given.resampled != sampling.resampled
    has_silences = sampling.resampled or any(len(times) < len(clock) for times in distinct.values())
    if is_new and has_silences:
        found = {tag: rest_level(each.values(tag)) for tag, each in sources.items()}
        sampling = sampling.replace(rest_levels={tag: at for tag, at in found.items() if at})
    levels = {tag: level for tag, level in sampling.rest_levels.items() if tag in sources}
    lows = ((tag_times[tag], sources[tag].values(tag) < level) for tag, level in levels.items())
    placer = _Placer(clock, sampling, at_rest(clock, lows, sampling.step) if levels else None)
    holds = dict(sampling.holds)

    def place(tag: str) -> Floats:
        times, values = sources[tag].times, sources[tag].values(tag)
        if tag not in settled and len(times) < len(clock):
            holds[tag] = hold_for(values, holds[tag])
        return placer.place(times, values, in_nanoseconds(holds[tag]))

    values = for_each_tag(place, sources, len(clock))
    own_units = {tag: units[tag] for tag in values if tag in units}
    return Readings(placer.rows, values, sampling.replace(holds=holds), own_units)


def samples_by_tag(files: Sequence[Sequence[SampleBlock]]) -> dict[str, SampleBlock]:
    """Each tag at its own times, with the files merged as `align` merges them."""
    sources = _sources_by_tag(files)
    return {tag: SampleBlock(own.times, {tag: own.values(tag)}) for tag, own in sources.items()}


def _reused(given: Sampling, clock: Times, tag_times: Mapping[str, Times]) -> Sampling:
    is_uneven = len(clock) > _LEAST_TO_JUDGE and not is_regular(intervals(clock), 0.4)
    if is_uneven and not given.resampled:
        # The export has changed to recording on change, which rows of its own would misweigh.
        return choose_sampling(clock, tag_times).replace(step=given.step, resampled=True)
    if given.holds.keys() >= tag_times.keys():
        return given
    return given.replace(holds=choose_sampling(clock, tag_times).holds | given.holds)


class _Sources:
    """The blocks that hold some tags, and where their samples fall among their distinct times."""

    def __init__(self, blocks: Sequence[SampleBlock]) -> None:
        self._blocks = blocks
        self._starts = [_starts_of_repeats(block.times) for block in blocks]
        own = [
            block.times if starts is None else block.times[starts]
            for block, starts in zip(blocks, self._starts, strict=True)
        ]
        self.times = _union(own)
        self._rows = [_rows_of(times, self.times) for times in own]

    def values(self, tag: str) -> Floats:
        merged = np.full(len(self.times) * (len(self._blocks) > 1), np.nan, np.float32)
        for block, starts, rows in zip(self._blocks, self._starts, self._rows, strict=True):
            values = np.asarray(block.values[tag], np.float32)
            values = values if starts is None else _mean_of_repeats(values, starts)
            if len(self._blocks) == 1:
                return values
            merged[rows] = np.where(np.isnan(values), merged[rows], values)
        return merged


def _sources_by_tag(files: Sequence[Sequence[SampleBlock]]) -> dict[str, _Sources]:
    blocks = [block for file in files for block in file if len(block.times)]
    holders = defaultdict(list)
    for index, block in enumerate(blocks):
        for tag in block.values:
            holders[tag].append(index)
    shared = cache(lambda *indices: _Sources([blocks[index] for index in indices]))
    return {tag: shared(*indices) for tag, indices in holders.items()}


def _starts_of_repeats(times: Times) -> NDArray[np.intp] | None:
    ticks = times.view(np.int64)  # Several times quicker to compare than times.
    new = ticks[1:] != ticks[:-1]
    return None if new.all() else np.flatnonzero(np.concatenate([[True], new]))


def _mean_of_repeats(values: Floats, starts: NDArray[np.intp]) -> Floats:
    good = ~np.isnan(values)
    sums = np.add.reduceat(np.where(good, values, 0), starts, dtype=np.float64)
    return _ratio(sums, np.add.reduceat(good, starts, dtype=np.int64))


def _ratio(sums: NDArray[np.number], weights: NDArray[np.number]) -> Floats:
    return np.divide(sums, weights, out=np.full(len(sums), np.nan, np.float32), where=weights > 0)


def _union(arrays: Sequence[Times]) -> Times:
    if not arrays:
        return np.zeros(0, "datetime64[ns]")
    different = [arrays[0], *(each for each in arrays[1:] if not np.array_equal(each, arrays[0]))]
    if len(different) == 1:
        return arrays[0]
    times = np.concatenate(different)
    times.view(np.int64).sort(kind="stable")  # Merges the sorted runs.
    return times[np.concatenate([[True], times[1:] != times[:-1]])]


def _rows_of(times: Times, among: Times) -> NDArray[np.intp] | slice:
    first, last = np.searchsorted(among, times[[0, -1]])
    is_stretch = last + 1 - first == len(times)
    return slice(first, last + 1) if is_stretch else np.searchsorted(among, times)


class _Placer:
    """Knows the rows of the result, and gives a tag's value in each."""

    def __init__(self, clock: Times, sampling: Sampling, resting: NDArray[np.bool_] | None) -> None:
        self._sampling, self._step = sampling, in_nanoseconds(sampling.step)
        self._ticks, self._resting = clock.view(np.int64), resting
        self.rows = clock
        if sampling.resampled and len(clock):
            self.rows = self._grid().view("datetime64[ns]")
        elif resting is not None:
            quiet = np.flatnonzero(resting[:-1] & (np.diff(self._ticks) > 1.5 * self._step))
            step, quiet = np.timedelta64(sampling.step), np.setdiff1d(quiet, self._gaps)
            stops = (np.arange(clock[at] + step, clock[at + 1] - step / 2, step) for at in quiet)
            self.rows = _union([clock, *stops])

    @cached_property
    def _gaps(self) -> NDArray[np.intp]:
        silence = in_nanoseconds(self._sampling.silence or timedelta.max)
        pauses = np.diff(self._ticks)
        gaps = np.flatnonzero(pauses > silence)
        if self._resting is None:
            return gaps
        return gaps[~self._resting[gaps] | (pauses[gaps] > in_nanoseconds(LONGEST_REST))]

    @cached_property
    def _last_before_gap(self) -> Ticks:
        return np.append(self._ticks[self._gaps], self._ticks[-1:])

    def place(self, times: Times, values: Floats, hold: int) -> Floats:
        if not self._sampling.resampled and len(times) == len(self.rows):
            return values
        ticks = times.view(np.int64)
        if self._sampling.resampled:
            return self._weighted(ticks, values, self._expiries(ticks, hold))
        if hold < 1.9 * self._step:  # Sampled as fast as the rows, so an absent sample is missing.
            hold = self._step * 3 // 4
        return self._held(ticks, values, self._expiries(ticks, hold))

    def _grid(self) -> Ticks:
        """Multiples of the step through each stretch of data, and none in the gaps between."""
        firsts = np.append(self._ticks[:1], self._ticks[self._gaps + 1])
        starts, ends = -(-firsts // self._step), self._last_before_gap // self._step + 1
        return np.concatenate(list(map(np.arange, starts, ends.clip(starts + 1)))) * self._step

    def _expiries(self, ticks: Ticks, hold: int) -> Ticks:
        """A sample stands until the next, until its hold is up, or until all tags fall silent."""
        stretch = np.searchsorted(self._last_before_gap, ticks)
        expiries = ticks + hold
        if self._resting is not None:  # A hold that runs out during a rest lasts to its end.
            woken = np.append(self._ticks[~self._resting], self._ticks[-1])
            resting = self._resting[np.searchsorted(self._ticks, expiries, side="right") - 1]
            later = woken[np.searchsorted(woken, expiries).clip(max=len(woken) - 1)]
            expiries = np.where(resting, np.maximum(later + self._step // 2, expiries), expiries)
        expiries = np.minimum(expiries, self._last_before_gap[stretch] + self._step)
        expiries[:-1] = np.minimum(expiries[:-1], ticks[1:])
        return expiries

    def _held(self, ticks: Ticks, values: Floats, expiries: Ticks) -> Floats:
        rows = self.rows.view(np.int64)
        latest = np.searchsorted(ticks, rows, side="right") - 1
        stands = (latest >= 0) & (rows < expiries[latest])
        return np.where(stands, values[latest], np.float32("nan"))

    def _weighted(self, ticks: Ticks, values: Floats, expiries: Ticks) -> Floats:
        """The time-weighted mean over the step that ends at each row."""
        rows = self.rows.view(np.int64)
        # Cut time at every sample, expiry and row, so that each part has one value and one row.
        cuts = np.concatenate([ticks, expiries, rows, rows - self._step])
        cuts.sort(kind="stable")
        lengths = np.diff(cuts)
        starts, lengths = cuts[:-1][lengths > 0], lengths[lengths > 0]
        sample = np.searchsorted(ticks, starts, side="right") - 1
        row = np.searchsorted(rows, starts, side="right").clip(max=len(rows) - 1)
        counts = (sample >= 0) & (starts < expiries[sample]) & ~np.isnan(values[sample])
        counts &= (starts < rows[row]) & (starts >= rows[row] - self._step)
        row, lengths = row[counts], lengths[counts].astype(np.float64)
        sums = np.bincount(row, lengths * values[sample[counts]], len(rows))
        means = _ratio(sums, np.bincount(row, lengths, len(rows)))
        return np.where(np.isnan(means), self._held(ticks, values, expiries), means)
