"""Following a pump window by window: departures accumulate, and the baseline creeps after them.

Each result depends on earlier windows only.
"""

import math
from collections import deque

import numpy as np

from pumpdiag.analysis.windows import Indices, Mask
from pumpdiag.domain.expectation import Departures, Expectation
from pumpdiag.domain.prepared import Windows
from pumpdiag.domain.readings import Floats

_QUIET_BLOCKS = 2
"""A block of windows counts as healthy only after this many more have stayed quiet."""
_MEMORY_BLOCKS = 6
_CREEP_GATE = 1.1
_MOST_CREEP = 1.5
"""How far, in spreads, the baseline may creep between two starts."""
_MOST_SHIFT = 7.0
"""How far it may ever lie from the trained one."""
_REBASE_AFTER_START, _REBASE_AFTER_REPAIR = 3, 12
"""For how many windows new levels may be adopted."""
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
    values = follower.states / follower.noise
    values[np.isnan(residuals)] = np.nan
    departures = Departures(
        rows=rows, values=values, recovered=follower.recovered, rebased=follower.rebased
    )
    return departures, follower.shifts


class _Follower:
    def __init__(self, expectation: Expectation, residuals: Floats, restarts: Mask) -> None:
        windows, aspects = residuals.shape
        self._present = np.isfinite(residuals).astype(np.float32)
        self._residuals, self._restarts = np.nan_to_num(residuals), restarts.tolist()
        self._rates = expectation.rates.astype(np.float32)
        self._creep_rates = np.minimum(expectation.persistence / 0.5, 1) / _MEMORY_BLOCKS
        self.noise = expectation.noise.astype(np.float32)
        self._is_level = np.arange(aspects) < aspects // 2
        self._known = expectation.known
        self._clear_drop = 12 + self._known.sum() / 10
        self._state, self._shift, self._shift_at_start = np.zeros((3, aspects), np.float32)
        self._waiting: deque[Floats] = deque()
        self._may_rebase_until = 0
        self._fault: Floats | None = None
        self.states, self.shifts = np.empty((2, windows, aspects), np.float32)
        self.recovered, self.rebased = np.zeros((2, windows), bool)

    def take_block(self, first: int, after: int) -> None:
        self.shifts[first:after] = self._shift
        block = self._departures(first, after)
        for row, window in enumerate(block, first):
            state = self._state
            # Twice the log-likelihood that this window is healthy, not more of the same.
            dropped = state.dot(state) - 2 * state.dot(window) > self._clear_drop
            if dropped or self._restarts[row]:
                self._start_afresh(row, dropped)
            state += self._rates * (window - state)
            if row < self._may_rebase_until and self._rebase():
                self.rebased[row], self.shifts[row:after] = True, self._shift
                block[row - first :] = self._departures(row, after)
            self.states[row] = state
        self._creep(block, first, after)

    def _departures(self, first: int, after: int) -> Floats:
        return (self._residuals[first:after] - self._shift) * self._present[first:after]

    def _stands_out(self, state: Floats, aspects: Mask) -> bool:
        """Beyond healthy scatter in these aspects, though perhaps not enough for an alarm."""
        if not len(sizes := np.abs(state / self.noise)[aspects]):
            return False
        single = 1.5 + math.sqrt(2 * math.log(2 * len(sizes)))
        return bool(sizes.max() > single or sizes @ sizes > (1.2 * math.sqrt(len(sizes)) + 2) ** 2)

    def _start_afresh(self, row: int, dropped: bool) -> None:
        was_faulty = self._stands_out(self._state, self._known)
        self._fault = self._state.copy() if was_faulty else None
        if was_faulty:
            self._may_rebase_until = row + _REBASE_AFTER_REPAIR * dropped
        elif self._restarts[row]:
            self._may_rebase_until = row + _REBASE_AFTER_START
        if self._restarts[row] and (dropped or not was_faulty):
            self._shift_at_start = self._shift
        if dropped:
            self.recovered[row] = True
            self._state[:] = 0

    def _rebase(self) -> bool:
        """After a start or a repair, adopt new levels unless they look like a fault."""
        if not self._stands_out(self._state, self._known & self._is_level):
            return False
        if self._stands_out(self._state, self._known & ~self._is_level):
            return False
        change = self._state * self._is_level
        if np.abs(self._shift + change).max() > _MOST_SHIFT:
            return False
        if self._fault is not None:
            fault = self._fault * self._is_level
            if change @ fault > _LIKE_THE_FAULT * np.linalg.norm(change) * np.linalg.norm(fault):
                return False
        self._shift = self._shift_at_start = self._shift + change
        self._state -= change
        self._waiting.clear()
        return True

    def _creep(self, block: Floats, first: int, after: int) -> None:
        mean = block.sum(axis=0) / np.maximum(self._present[first:after].sum(axis=0), 1)
        if self._stands_out(self.states[first:after].mean(axis=0) / _CREEP_GATE, self._known):
            self._waiting.clear()
            return
        self._waiting.append(mean + self._shift)
        if len(self._waiting) > _QUIET_BLOCKS:
            shift = self._shift + self._creep_rates * (self._waiting.popleft() - self._shift)
            shift = shift.clip(
                self._shift_at_start - _MOST_CREEP, self._shift_at_start + _MOST_CREEP
            )
            self._shift = shift.clip(-_MOST_SHIFT, _MOST_SHIFT).astype(np.float32)
