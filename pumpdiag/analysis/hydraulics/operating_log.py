"""Hourly means of the running pump's hydraulic tags, without the faulty readings."""

from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.hydraulics.sources import Candidates, choose_sources
from pumpdiag.analysis.preparation.baseline import level_and_spread
from pumpdiag.analysis.quality.instruments import (
    FEWEST_REPEATS,
    changes_in,
    frozen_runs,
    jumps_and_spikes,
    learn_limits,
    sample_stretches,
)
from pumpdiag.analysis.spans import Indices, Mask, row_at, rows_after_gaps, runs_of
from pumpdiag.domain.arrays import Array
from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Readings, Times
from pumpdiag.domain.learning.instruments import TagLimits
from pumpdiag.domain.value import Value
from pumpdiag.system.threads import for_each_tag

_LONG_RUN = 4
"""In samples."""
_DIP = 0.85
"""A speed under this share of its neighbour's takes in a stop too short to be seen as one."""
_HOUR = np.timedelta64(1, "h")


class OperatingLog(Value):
    sources: dict[str, str]
    """The tag that gives each quantity."""
    limits: dict[str, TagLimits]
    has_long_runs: bool
    """Whether a usual run can spare its first and last sample."""
    hours: dict[str, Array]
    """For each clock hour in which it ran: `time`, the `hours` run, and each quantity as read."""


def operating_log(
    readings: Readings, candidates: Candidates, running: Mask, learn_until: datetime = datetime.max
) -> OperatingLog:
    """The tags are chosen, and their habits learned, from the readings up to `learn_until`."""
    early = slice(row_at(readings.times, learn_until))
    sources = choose_sources(readings.rows(early), candidates, running[early])
    rows, limits = sample_stretches(running[early]), {}
    for quantity, tag in sources.items():
        samples = readings.values[tag][rows]
        limits[quantity] = learn_limits(samples, *level_and_spread(samples), readings.sampling.step)
    runs = np.diff(runs_of(running[early]))
    are_long = not len(runs) or bool(np.median(runs) >= _LONG_RUN)
    log = OperatingLog(sources=sources, limits=limits, has_long_runs=are_long, hours={})
    return log.replace(hours=_hourly(readings, running, log))


def memory_of(log: OperatingLog, step: timedelta) -> timedelta:
    """How far from an hour the readings that bear on it can lie."""
    frozen = max((limits.frozen_after for limits in log.limits.values()), default=timedelta(0))
    return frozen + (FEWEST_REPEATS + 2) * longest_pause(step)


def carried_on(
    log: OperatingLog, readings: Readings, running: Mask, seam: datetime
) -> OperatingLog:
    """With the hours after `seam` replaced. The readings start `memory_of` before it."""
    old, new = log.hours, _hourly(readings, running, log)
    kept, first = (each["time"].searchsorted(np.datetime64(seam), "right") for each in (old, new))
    return log.replace(hours={name: np.r_[old[name][:kept], new[name][first:]] for name in old})


def _hourly(readings: Readings, running: Mask, log: OperatingLog) -> dict[str, np.ndarray]:
    times, step = readings.times, readings.sampling.step
    breaks = rows_after_gaps(times, step)
    lengths = np.diff(times, append=times[-1:]) / _HOUR
    lengths[breaks - 1] = lengths[-1:] = step / timedelta(hours=1)
    steady = _steady(readings, running, log)
    clock = times.view(np.int64) // 3_600_000_000_000
    firsts = np.flatnonzero(np.diff(clock, prepend=clock[:1] - 1))
    table = {
        "time": clock[firsts].astype("datetime64[h]").astype("datetime64[s]"),
        "hours": np.add.reduceat(lengths * running, firsts),
    }

    def means_of(quantity: str) -> Floats:
        column = np.full(len(times), np.nan, np.float32)
        np.copyto(column, readings.values.get(log.sources[quantity], np.nan), where=running)
        _blank_faults(times, column, breaks, log.limits[quantity])
        used = steady & ~np.isnan(column)
        sums = np.add.reduceat(np.where(used, column, 0), firsts, dtype=np.float64)
        counts = np.add.reduceat(used, firsts, dtype=np.int32)
        return (sums / np.where(counts, counts, np.nan)).astype(np.float32)

    table |= for_each_tag(means_of, log.sources, len(times))
    ran = table["hours"] > 0
    return {name: column[ran] for name, column in table.items()}


def _steady(readings: Readings, running: Mask, log: OperatingLog) -> Mask:
    """A historian's mean over a start or a stop describes no operating point."""
    steady = running.copy()
    if log.has_long_runs:
        steady[1:] &= running[:-1]
        steady[:-1] &= running[1:]
    if (speed := readings.values.get(log.sources.get("speed", ""))) is not None:
        steady[1:] &= ~(speed[1:] < _DIP * speed[:-1])
        steady[:-1] &= ~(speed[:-1] < _DIP * speed[1:])
    return steady


def _blank_faults(times: Times, column: Floats, breaks: Indices, limits: TagLimits) -> None:
    column[(column < limits.low) | (column > limits.high)] = np.nan
    changes = changes_in(column, breaks)
    jumps = jumps_and_spikes(column, changes, limits)[0]
    for first, after in frozen_runs(times, changes, limits)[0]:
        column[first:after] = np.nan
    column[jumps] = np.nan
