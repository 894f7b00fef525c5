"""Readings to windows, without the samples that a faulty instrument or a start spoils.

A window depends only on its own samples and on those shortly before it, never on later ones.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.windows import window_rows, window_statistics
from pumpdiag.analysis.quality.instruments import (
    FEWEST_REPEATS,
    changes_in,
    filled_in,
    frozen_runs,
    jumps_and_spikes,
    unbroken_runs,
)
from pumpdiag.analysis.spans import Indices, Mask, moment, rows_after_gaps, runs_of
from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.instruments import FaultKind, InstrumentFault, Screen, TagLimits
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.progress import Progress

_SLICES = 6
_FEWEST_CHANGES = 4
_FILLED_IN_SLACK = 0.2


def screened_windows(
    readings: Readings, screen: Screen, length: timedelta, running: Mask, progress: Progress
) -> tuple[Windows, tuple[InstrumentFault, ...]]:
    columns = _Screened(readings, screen, length, running)
    windows = window_statistics(
        readings.times,
        columns,
        list(screen.limits),
        length,
        usable=columns.settled,
        running=running,
        progress=progress,
    )
    faults = [fault for found in columns.faults.values() for fault in found]
    return windows.replace(slices=columns.slices, unsteadiness=columns.unsteadiness), _in_order(
        faults
    )


def screen_memory(screen: Screen, step: timedelta, length: timedelta) -> timedelta:
    """How far before a window the readings that bear on it can lie."""
    frozen = max(limits.frozen_after for limits in screen.limits.values())
    return screen.settling + frozen + (FEWEST_REPEATS + 2) * max(length, longest_pause(step))


def join_faults(
    earlier: Sequence[InstrumentFault], later: Sequence[InstrumentFault], seam: datetime
) -> tuple[InstrumentFault, ...]:
    """`later` was found with less of the past in view, so it is believed only after `seam`."""
    began = {(f.tag, f.kind): f.start for f in earlier if f.start <= seam < f.end}
    carried_on = [
        fault.replace(start=began.get((fault.tag, fault.kind), fault.start))
        if fault.start <= seam
        else fault
        for fault in later
        if fault.end > seam
    ]
    return _in_order([fault for fault in earlier if fault.end <= seam] + carried_on)


def _in_order(faults: Sequence[InstrumentFault]) -> tuple[InstrumentFault, ...]:
    return tuple(sorted(faults, key=lambda fault: (fault.start, fault.tag, fault.kind)))


def _counts(rows: Indices, firsts: Indices) -> Indices:
    """How many of the rows lie in each of the stretches that begin at `firsts`."""
    return np.diff(rows.searchsorted(firsts), append=len(rows))


class _Screened(Mapping[str, Floats]):
    """Screens each tag as it is fetched, so that the readings are never copied whole.

    A thread's column lasts until it fetches the next: new memory would take a third of the time.
    """

    def __init__(
        self, readings: Readings, screen: Screen, length: timedelta, running: Mask
    ) -> None:
        slices = int(np.clip(length // readings.sampling.step, 1, _SLICES))
        self._one_sample_slices = readings.sampling.step >= length / slices
        self._readings, self._limits, self._running = readings, screen.limits, running
        self._times, self._length = readings.times, np.timedelta64(length)
        starts, self._first_rows = window_rows(readings.times, length)
        paces = np.diff(readings.times, prepend=readings.times[:1]) / np.timedelta64(
            readings.sampling.step
        )
        self._off_pace = np.flatnonzero(np.abs(paces - 1) > 0.5)
        self.unsteadiness = np.full((len(starts), len(screen.limits)), np.nan, np.float32)
        each = np.timedelta64(length, "ns") // slices
        edges = (starts[:, None] + each * np.arange(slices)).ravel()
        rows = readings.times.searchsorted(edges)
        self._slice_places = np.flatnonzero(np.diff(rows, append=len(readings.times)))
        self._slice_rows = rows[self._slice_places]
        self._breaks = rows_after_gaps(readings.times, readings.sampling.step)
        self.settled = self._settled(np.timedelta64(screen.settling))
        self._stopped, self._unsettled = np.flatnonzero(~running), np.flatnonzero(~self.settled)
        self.slices = np.full((len(starts), slices, len(self)), np.nan, np.float32)
        self.faults: dict[str, list[InstrumentFault]] = {tag: [] for tag in self}
        self._scratch = threading.local()

    def __iter__(self) -> Iterator[str]:
        return iter(self._limits)

    def __len__(self) -> int:
        return len(self._limits)

    @np.errstate(all="ignore")
    def __getitem__(self, tag: str) -> Floats:
        limits, given = self._limits[tag], self._readings.values.get(tag)
        if not hasattr(self._scratch, "columns"):
            self._scratch.columns = np.empty((2, len(self._times)), np.float32)
        column, changes = self._scratch.columns
        column[:] = np.nan if given is None else given
        missing = self._lasting(runs_of(np.isnan(column) & self._running))
        self._report(tag, "missing", missing)
        if np.isfinite(limits.jump):
            # The first reading after a dropout has no neighbour to show that it is a spike.
            returns = missing[missing[:, 1] - missing[:, 0] >= FEWEST_REPEATS, 1]
            column[returns[returns < len(column)]] = np.nan
        if (impossible := (column < limits.low) | (column > limits.high)).any():
            self._report_impossible(tag, runs_of(impossible & self._running))
            column[impossible] = np.nan
        self._blank_frozen(tag, column, changes_in(column, self._breaks, changes), limits)
        column[self._stopped] = np.nan
        jumps = self._jumps(tag, column, changes_in(column, self._breaks, changes), limits)
        column[self._unsettled] = np.nan
        # The first sample of every jump is dropped: a real step loses only that one. Where a
        # slice is one sample it stays there, or a gross change would show a sample late.
        unscreened = column.copy() if self._one_sample_slices else column
        column[jumps] = np.nan
        self.slices[:, :, list(self).index(tag)] = self._slice_means(unscreened)
        changes = changes_in(column, self._off_pace, changes)
        self.unsteadiness[:, list(self).index(tag)] = self._unsteadiness(changes, limits)
        return column

    def _settled(self, settling: np.timedelta64) -> Mask:
        settled = self._running.copy()
        firsts = unbroken_runs(self._running, self._breaks)[:, 0]
        afters = self._times.searchsorted(self._times[firsts] + settling)
        for first, after in zip(firsts, afters, strict=True):
            settled[first:after] = False
        return settled

    def _blank_frozen(self, tag: str, column: Floats, changes: Floats, limits: TagLimits) -> None:
        """Only from when the freeze is plain, so that a tag which sticks at a high value alarms.

        Stopped rows count: a reading that stays as it was at rest is frozen from the start.
        """
        runs, known = frozen_runs(self._times, changes, limits)
        if not len(runs):
            return
        for first, after in zip(known, runs[:, 1], strict=True):
            column[first : after + 1] = np.nan  # What ends a freeze may be a spike, too.
        frozen = np.zeros(len(column), bool)
        for first, after in runs:
            frozen[first:after] = True
        self._report(tag, "frozen", self._lasting(runs_of(frozen & self._running)))

    def _jumps(self, tag: str, column: Floats, changes: Floats, limits: TagLimits) -> Indices:
        jumps, spikes = jumps_and_spikes(column, changes, limits)
        self._report(tag, "spike", np.column_stack([spikes, spikes + 1]))
        return jumps

    def _unsteadiness(self, changes: Floats, limits: TagLimits) -> Floats:
        """From sample-to-sample changes. NaN where sampling or compression is not as usual."""
        filled = _counts(np.flatnonzero(filled_in(changes)), self._first_rows)
        blanks = np.flatnonzero(np.isnan(changes))
        counts = np.diff(self._first_rows, append=len(changes)) - _counts(blanks, self._first_rows)
        changes[blanks] = 0
        # The largest change is left out, as one step of the load is no unsteadiness.
        total = np.add.reduceat(changes, self._first_rows)
        total -= np.maximum.reduceat(changes, self._first_rows)
        usual = np.abs(filled / counts - limits.filled_in) < _FILLED_IN_SLACK
        return np.where(usual & (counts >= _FEWEST_CHANGES), total / (counts - 1), np.nan)

    def _slice_means(self, column: Floats) -> Floats:
        blanks = np.flatnonzero(np.isnan(column))
        counts = np.diff(self._slice_rows, append=len(column)) - _counts(blanks, self._slice_rows)
        column[blanks] = 0
        totals = np.add.reduceat(column, self._slice_rows, dtype=float)
        column[blanks] = np.nan
        means = np.full(self.slices.shape[:2], np.nan, np.float32)
        means.flat[self._slice_places] = totals / counts
        return means

    def _lasting(self, runs: Indices) -> Indices:
        """Shorter trouble than a window leaves enough samples, and is not worth a line."""
        step = np.timedelta64(self._readings.sampling.step)
        return runs[self._times[runs[:, 1] - 1] + step - self._times[runs[:, 0]] >= self._length]

    def _report_impossible(self, tag: str, runs: Indices) -> None:
        """Those less than a window apart are one fault."""
        if not len(runs):
            return
        apart = self._times[runs[1:, 0]] - self._times[runs[:-1, 1] - 1] > self._length
        firsts, afters = runs[np.append(True, apart), 0], runs[np.append(apart, True), 1]
        self._report(tag, "impossible", np.column_stack([firsts, afters]))

    def _report(self, tag: str, kind: FaultKind, runs: Indices) -> None:
        self.faults[tag] += [
            InstrumentFault(tag=tag, kind=kind, start=moment(first), end=moment(last))
            for first, last in self._times[runs - np.array([0, 1])]
        ]
