"""Layers 1 and 2 of M-CMBI: prediction errors, the fused input vector and the fault magnitude."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.running.rule import count_low, judge_rows
from pumpdiag.analysis.spans import Mask, latest
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.running_rule import RunningRule
from pumpdiag.domain.results.health import Fusion

_BLOCKS_REMEMBERED = 4
_SAG = 3.0
"""Healthy spreads under its healthy level at which a tag has sagged."""


@dataclass(frozen=True)
class Indicators:
    """What each sample says of the pump's state. HealthTrace explains the fields."""

    times: Times
    magnitudes: Floats
    stopped: Mask
    at_rest: Mask
    collapsed: Mask

    def at(self, rows: NDArray[np.intp]) -> "Indicators":
        return Indicators(**{name: column[rows] for name, column in vars(self).items()})


def read_indicators(
    readings: Readings,
    fusion: Fusion,
    rule: RunningRule,
    context: int,
    rest: RunningRule | None = None,
) -> Indicators:
    stopped, judged = judge_rows(readings, rule)
    scale = _scale(readings, fusion)
    steady = (_weighted_sum(readings, fusion) * scale <= fusion.steady_error) & ~stopped
    settled = np.arange(len(steady)) - latest(~steady) >= context
    fused = _weighted_sum(readings, fusion, _Memory(readings.times, fusion, settled)) * scale
    if rule.thresholds and rule.stops_seen:
        fused[~judged] = np.nan
    magnitudes = magnitude_of(fused, fusion).astype(np.float32, copy=False)
    at_rest = stopped & ~is_restarted(readings, rest) if rest else stopped
    # While the motor is known to run, a loss of output is a fault to warn of, and no outage.
    collapsed = stopped if rule.voters else stopped | _sagging(readings, fusion)
    return Indicators(readings.times, magnitudes, stopped, at_rest, collapsed)


def is_restarted(readings: Readings, rest: RunningRule) -> Mask:
    """Most of the rule's tags have risen. Instruments go blank in a repair, and that is no rise."""
    low, present = count_low(readings, rest.thresholds)
    return 2 * (present - low) > len(rest.thresholds)


def fused_errors(readings: Readings, fusion: Fusion) -> Floats:
    """Equation 6 on the errors against the baseline, with no adaptation."""
    return _weighted_sum(readings, fusion) * _scale(readings, fusion)


def magnitude_of(fused: Floats, fusion: Fusion) -> Floats:
    """Surprise, as minus the log of a heavy-tailed density: healthy errors are not Gaussian."""
    return np.log1p(np.square(fused / fusion.usual_error))


def fused_at(magnitudes: Floats, fusion: Fusion) -> Floats:
    return fusion.usual_error * np.sqrt(np.expm1(magnitudes))


def memory_rows(times: Times, fusion: Fusion, context: int) -> tuple[int, int]:
    """The first row that the last block's magnitudes depend on, and that block's first row."""
    blocks = _blocks(times, fusion)
    remembered, last = np.searchsorted(blocks, [blocks[-1] - _BLOCKS_REMEMBERED, blocks[-1]])
    return max(int(remembered) - context, 0), int(last)


def _blocks(times: Times, fusion: Fusion) -> NDArray[np.int64]:
    """Counted from 1970, so that they fall alike however the data is cut into files."""
    return times.view(np.int64) // (np.timedelta64(fusion.block) // np.timedelta64(1, "ns"))


class _Memory:
    """The expectation follows the settled samples of the blocks before, and no others."""

    def __init__(self, times: Times, fusion: Fusion, settled: Mask) -> None:
        blocks = _blocks(times, fusion)
        self._firsts = np.flatnonzero(np.diff(blocks, prepend=blocks[0] - 1))
        self._lengths = np.diff(self._firsts, append=len(times))
        self._numbers = blocks[self._firsts]
        self._settled = settled

    def shift(self, errors: Floats) -> Floats:
        usable = self._settled & ~np.isnan(errors)
        totals = np.add.reduceat(np.where(usable, errors, 0), self._firsts, dtype=np.float64)
        counts = np.add.reduceat(usable, self._firsts, dtype=np.int32)
        means = self._recalled(totals) / (self._recalled(counts) + 1)
        return np.repeat(means.astype(np.float32), self._lengths)

    def _recalled(self, sums: NDArray[np.float64 | np.int32]) -> NDArray[np.float64]:
        recalled = np.zeros(len(sums))
        for back in range(1, _BLOCKS_REMEMBERED + 1):
            recent = self._numbers[back:] - self._numbers[:-back] <= _BLOCKS_REMEMBERED
            recalled[back:] += sums[:-back] * recent
        return recalled


def _columns(readings: Readings, fusion: Fusion) -> Iterator[tuple[int, Floats]]:
    for index, tag in enumerate(fusion.tags):
        if tag in readings.values:
            yield index, readings.values[tag]


def _weighted_sum(readings: Readings, fusion: Fusion, memory: _Memory | None = None) -> Floats:
    total = np.zeros(len(readings.times), np.float32)
    for index, column in _columns(readings, fusion):
        limit = float(fusion.limits[index])
        errors = column - float(fusion.levels[index])
        errors /= float(fusion.spreads[index])
        np.clip(errors, -limit, limit, out=errors)
        if memory:
            errors -= memory.shift(errors)
        np.abs(errors, out=errors)
        errors *= float(fusion.weights[index])
        total += np.fmax(errors, 0, out=errors)
    return total


def _scale(readings: Readings, fusion: Fusion) -> Floats:
    """Keeps an outage at the same height whichever tags are missing; NaN where all are."""
    shares = (fusion.weights**1.5).astype(np.float32)
    present = np.zeros(len(readings.times), np.float32)
    for index, column in _columns(readings, fusion):
        present += shares[index] * ~np.isnan(column)
    present[present == 0] = np.nan
    return 1 / present


def _sagging(readings: Readings, fusion: Fusion) -> Mask:
    """A dead transmitter lowers one tag and wear raises many; a loss of output lowers many."""
    low, present = np.zeros((2, len(readings.times)), np.int16)
    for index, column in _columns(readings, fusion):
        if fusion.falling[index]:
            low += column < float(fusion.levels[index] - _SAG * fusion.spreads[index])
            present += ~np.isnan(column)
    return (low >= 2) & (3 * low >= present)
