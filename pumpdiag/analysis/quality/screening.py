"""Readings to windows, without the samples that a faulty instrument or a start spoils.

A window depends only on its own samples and on those shortly before it, never on later ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.windows import window_rows, window_statistics
from pumpdiag.analysis.quality.instruments import (
    FEWEST_REPEATS,
    changes_in,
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

_CHANGES_TO_SPARE_ONE = 8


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
    return windows.replace(unsteadiness=columns.unsteadiness), _in_order(faults)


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


class _Screened(Mapping[str, Floats]):
    """Screens each tag as it is fetched, so that the readings are never copied whole."""

    def __init__(
        self, readings: Readings, screen: Screen, length: timedelta, running: Mask
    ) -> None:
        self._readings, self._limits, self._running = readings, screen.limits, running
        self._times, self._length = readings.times, np.timedelta64(length)
        self._first_rows = window_rows(readings.times, length)[1]
        self._breaks = rows_after_gaps(readings.times, readings.sampling.step)
        self.settled = self._settled(np.timedelta64(screen.settling))
        self._stopped, self._unsettled = np.flatnonzero(~running), np.flatnonzero(~self.settled)
        self.unsteadiness = np.full((len(self._first_rows), len(self)), np.nan, np.float32)
        self.faults: dict[str, list[InstrumentFault]] = {tag: [] for tag in self}

    def __iter__(self) -> Iterator[str]:
        return iter(self._limits)

    def __len__(self) -> int:
        return len(self._limits)

    @np.errstate(over="ignore", invalid="ignore")
    def __getitem__(self, tag: str) -> Floats:
        limits, given = self._limits[tag], self._readings.values.get(tag)
        column = np.full(len(self._times), np.nan, np.float32) if given is None else given.copy()
        self._report(tag, "missing", self._lasting(runs_of(np.isnan(column) & self._running)))
        column[self._stopped] = np.nan
        if (impossible := (column < limits.low) | (column > limits.high)).any():
            self._report_impossible(tag, runs_of(impossible))
            column[impossible] = np.nan
        changes = changes_in(column, self._breaks)
        self._blank_frozen(tag, column, changes, limits)
        self._blank_jumps(tag, column, changes, limits)
        column[self._unsettled] = np.nan
        self.unsteadiness[:, list(self).index(tag)] = self._unsteadiness(
            changes_in(column, self._breaks)
        )
        return column

    def _settled(self, settling: np.timedelta64) -> Mask:
        settled = self._running.copy()
        firsts = unbroken_runs(self._times, self._running, self._breaks)[:, 0]
        afters = self._times.searchsorted(self._times[firsts] + settling)
        for first, after in zip(firsts, afters, strict=True):
            settled[first:after] = False
        return settled

    def _blank_frozen(self, tag: str, column: Floats, changes: Floats, limits: TagLimits) -> None:
        runs, known = frozen_runs(self._times, changes, limits)
        # Windows that had ended before the freeze was plain have been judged, and stay as judged.
        open_from = self._first_rows[self._first_rows.searchsorted(known, "right") - 1]
        for first, after in zip(np.maximum(runs[:, 0], open_from), runs[:, 1], strict=True):
            column[first:after] = np.nan
        self._report(tag, "frozen", self._lasting(runs))

    def _blank_jumps(self, tag: str, column: Floats, changes: Floats, limits: TagLimits) -> None:
        """The first sample of every jump is dropped: a real step loses only that one."""
        jumps, spikes = jumps_and_spikes(column, changes, limits)
        self._report(tag, "spike", np.column_stack([spikes, spikes + 1]))
        column[jumps] = np.nan

    def _unsteadiness(self, changes: Floats) -> Floats:
        """A standard deviation from sample-to-sample changes, which load and drift barely move."""
        unknown = np.isnan(changes)
        changes[unknown] = 0
        changes *= changes
        sizes = np.diff(self._first_rows, append=len(changes))
        counts = sizes - np.add.reduceat(unknown, self._first_rows, dtype=np.int32)
        # The largest change is spared, as one step of the load is no unsteadiness.
        spare = counts >= _CHANGES_TO_SPARE_ONE
        largest = np.maximum.reduceat(changes, self._first_rows)
        total = np.maximum(np.add.reduceat(changes, self._first_rows) - spare * largest, 0)
        return np.sqrt(total / np.where(counts >= 2, 2 * (counts - spare), np.nan))

    def _lasting(self, runs: Indices) -> Indices:
        """Shorter trouble than a window leaves enough samples, and is not worth a line."""
        step = np.timedelta64(self._readings.sampling.step)
        return runs[self._times[runs[:, 1] - 1] + step - self._times[runs[:, 0]] >= self._length]

    def _report_impossible(self, tag: str, runs: Indices) -> None:
        """Those less than a window apart are one fault."""
        apart = self._times[runs[1:, 0]] - self._times[runs[:-1, 1] - 1] > self._length
        firsts, afters = runs[np.append(True, apart), 0], runs[np.append(apart, True), 1]
        self._report(tag, "impossible", np.column_stack([firsts, afters]))

    def _report(self, tag: str, kind: FaultKind, runs: Indices) -> None:
        self.faults[tag] += [
            InstrumentFault(tag=tag, kind=kind, start=moment(first), end=moment(last))
            for first, last in self._times[runs - np.array([0, 1])]
        ]
