"""Following a pump window by window: departures accumulate, and the baseline creeps after them.

Each result depends on earlier windows only.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.methods.default.departures import Departures, Expectation
from pumpdiag.analysis.spans import Indices, Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Windows

_QUIET_BLOCKS = 2
"""A block of windows counts as healthy only after this many more have stayed quiet."""
_MEMORY_BLOCKS = 6
_CREEP_GATE = 1.1
"""Creep stops where a block departs by this much more than it takes to stand out."""
_MOST_CREEP = 0.75
"""How far, in spreads, the baseline may creep between two starts."""
_MOST_SHIFT = 7.0
"""How far it may ever lie from the trained one."""
_MEMORIES_TO_MEASURE = 4
"""New levels are measured over this many times the windows that departures accumulate for."""
_LIKE_THE_FAULT = 0.7


def after_stops(windows: Windows, rows: Indices) -> Mask:
    """Which of these windows are the first since the pump stood still."""
    stopped_so_far = np.cumsum(windows.running_share < 1)[rows]
    return np.diff(stopped_so_far, prepend=stopped_so_far[:1]) > 0


def follow(
    expectation: Expectation, residuals: Floats, rows: Indices, restarts: Mask
) -> tuple[Departures, Floats]:
    """The departures, and per window the shift of the baseline in spreads."""
    follower = _Follower(expectation, residuals, restarts)
    for first in range(0, len(rows), expectation.block):
        follower.take_block(first, min(first + expectation.block, len(rows)))
    values = follower.in_spreads(follower.states)
    values[np.isnan(residuals)] = np.nan
    departures = Departures(
        rows=rows, values=values, recovered=follower.recovered, rebased=follower.rebased
    )
    return departures, follower.shifts


@dataclass
class _FreshStart:
    """The first windows after a start or a repair, in which a new baseline may be taken."""

    first: int
    until: int
    shift: Floats
    fault: Floats | None = None
    """The departure in level that was there before."""
    stopped: bool = True
    drift: Floats | float = 0.0
    """Before a plain start, the departure that had built up unnoticed."""

    def passes_for_healthy(self, change: Floats) -> bool:
        """With no stop most of the fault must be gone, and nearly all if the rest looks like it."""
        if self.fault is None:
            return True
        size, was = np.linalg.norm(change), np.linalg.norm(self.fault)
        if change @ self.fault > _LIKE_THE_FAULT * size * was:
            return bool(size < was / 10)
        return self.stopped or bool(size < was / 3)


class _Follower:
    def __init__(self, expectation: Expectation, residuals: Floats, restarts: Mask) -> None:
        windows, aspects = residuals.shape
        self._present = np.isfinite(residuals)
        self._residuals, self._restarts = np.nan_to_num(residuals), restarts.tolist()
        self._persistence, self._known = expectation.persistence, expectation.known
        self._rates = expectation.rates.astype(np.float32)
        self._noise = expectation.noise.astype(np.float32)
        self._is_level = np.arange(aspects) < aspects // 2
        # Steadier than usual is no fault: a historian that compresses harder gives the same.
        self._lowest = np.where(self._is_level, -np.inf, -2.5).astype(np.float32)
        self._windows_to_measure = round(_MEMORIES_TO_MEASURE / float(self._rates.min()))
        self._clear_drop = 12 + float(self._known.sum()) / 10
        self._state, self._shift, self._shift_at_start = np.zeros((3, aspects), np.float32)
        self._waiting: deque[Floats] = deque()
        self._fresh, self._latest_start = _FreshStart(0, 0, self._shift), 0
        self.states, self.shifts = np.empty((2, windows, aspects), np.float32)
        self.recovered, self.rebased = np.zeros((2, windows), bool)

    def take_block(self, first: int, after: int) -> None:
        self.shifts[first:after] = self._shift
        block, state = self._departures(first, after), self._state
        for row, window in enumerate(block, first):
            # Twice the log-likelihood that this window is healthy, not more of the same.
            dropped = state.dot(state) - 2 * state.dot(window) > self._clear_drop
            if dropped or self._restarts[row]:
                self._start_afresh(row, dropped)
            state += self._rates * (window - state)
            if row < self._fresh.until and self._rebase(row):
                self.shifts[row:after] = self._shift
                block[row - first :] = self._departures(row, after)
            self.states[row] = state
        self._creep(block, first, after)

    def in_spreads(self, states: Floats) -> Floats:
        return np.maximum(states / self._noise, self._lowest)

    def _departures(self, first: int, after: int) -> Floats:
        return (self._residuals[first:after] - self._shift) * self._present[first:after]

    def _start_afresh(self, row: int, dropped: bool) -> None:
        was_faulty = _stands_out(self.in_spreads(self._state)[self._known])
        # After a stop, new levels are there at once. A fault that clears with none may fade slowly.
        windows = self._windows_to_measure
        until = row + (max(windows // 8, 2) if self._restarts[row] else windows)
        # A pump that starts every day would otherwise take in a fault a little at each start.
        routine = not self._restarts[row] or row - self._latest_start < windows
        self._latest_start = row if self._restarts[row] else self._latest_start
        if was_faulty:
            # A fault that fades in steps is still the one that it was at first.
            fading = row < self._fresh.until and self._fresh.fault is not None
            fault = self._fresh.fault if fading else self._state * self._is_level
            until = until if dropped else row
            self._fresh = _FreshStart(row, until, self._shift, fault, self._restarts[row])
        elif not routine:
            self._fresh = _FreshStart(row, until, self._shift, drift=self._state.copy())
        if self._restarts[row] and (dropped if was_faulty else not routine):
            self._shift_at_start = self._shift
        if dropped:
            self.recovered[row] = True
            self._state[:] = 0

    def _rebase(self, row: int) -> bool:
        """Whether the baseline moved. Each window reconsiders it, and may take it back."""
        fresh, change = self._fresh, self._new_levels(row)
        if change is None and not self.rebased[fresh.first]:
            return False
        shift = fresh.shift if change is None else fresh.shift + change
        if change is not None:
            self._state[self._is_level] = 0
            fresh.until = fresh.first + self._windows_to_measure
        self._shift = self._shift_at_start = shift.astype(np.float32)
        self._waiting.clear()
        self.rebased[fresh.first] = change is not None
        return True

    def _new_levels(self, row: int) -> Floats | None:
        """A change of level that is steady, near the trained levels and unlike the fault before."""
        fresh = self._fresh
        first = fresh.first + (row - fresh.first) // 4  # The first windows may still be settling.
        mean, scatter = self._mean_departure(first, row + 1)
        sizes = mean / scatter
        # A stop can only explain a step. What was building up before it may be a fault.
        step = (mean - fresh.drift) / scatter
        change = (mean * self._is_level).astype(np.float32)
        if fresh.stopped and self._still_growing(first, row + 1, change):
            fresh.until = row
        elif (
            _stands_out(sizes[self._known & self._is_level])
            and _stands_out(step[self._known & self._is_level])
            and not _stands_out(sizes[self._known & ~self._is_level].clip(min=0))
            and np.abs(fresh.shift + change).max() <= _MOST_SHIFT
            and fresh.passes_for_healthy(change)
        ):
            return change
        return None

    def _mean_departure(self, first: int, after: int) -> tuple[Floats, Floats]:
        """From the baseline before the fresh start; and the healthy scatter of such a mean."""
        present = self._present[first:after]
        counts = np.maximum(present.sum(axis=0), 1)
        total = np.sum((self._residuals[first:after] - self._fresh.shift) * present, axis=0)
        return total / counts, np.sqrt(self._persistence + (1 - self._persistence) / counts)

    def _still_growing(self, first: int, after: int, change: Floats) -> bool:
        middle = (first + after) // 2
        if middle == first:
            return False
        early, scatter = self._mean_departure(first, middle)
        growth = (self._mean_departure(middle, after)[0] - early) @ change
        return bool(growth > 3 * np.sqrt(2) * np.linalg.norm(scatter * change))

    def _creep(self, block: Floats, first: int, after: int) -> None:
        usual_state = self.states[first:after].mean(axis=0)
        if _stands_out(self.in_spreads(usual_state)[self._known] / _CREEP_GATE):
            self._waiting.clear()
            return
        mean = block.sum(axis=0) / np.maximum(self._present[first:after].sum(axis=0), 1)
        self._waiting.append(mean + self._shift)
        if len(self._waiting) > _QUIET_BLOCKS:
            # Levels may always wander; unsteadiness only if it did in healthy running.
            rates = np.clip(2 * self._persistence, self._is_level / 2, 1) / _MEMORY_BLOCKS
            shift = self._shift + rates * (self._waiting.popleft() - self._shift)
            reach = _MOST_CREEP * self._noise
            shift = shift.clip(self._shift_at_start - reach, self._shift_at_start + reach)
            self._shift = shift.clip(-_MOST_SHIFT, _MOST_SHIFT).astype(np.float32)


def _stands_out(sizes: Floats) -> bool:
    """Beyond healthy scatter, in one aspect or in all together, though perhaps not alarming."""
    if not len(sizes):
        return False
    single = 1.5 + math.sqrt(2 * math.log(2 * len(sizes)))
    together = 1.2 * math.sqrt(len(sizes)) + 2
    return bool(np.abs(sizes).max() > single or sizes.dot(sizes) > together**2)
