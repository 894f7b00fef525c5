"""The windows and readings that the investigation tools work from."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.comparison.repairs import CheckedRepairs, check_repairs_again
from pumpdiag.analysis.comparison.running_windows import (
    PERIOD_WINDOWS,
    RunningWindows,
    running_windows,
)
from pumpdiag.analysis.preparation.baseline import longest_run_up
from pumpdiag.analysis.preparation.window_length import choose_window
from pumpdiag.analysis.preparation.windows import window_statistics
from pumpdiag.analysis.running.rule import running_without_model
from pumpdiag.analysis.spans import Mask, rows_within
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import Health
from pumpdiag.domain.results.pump import Learned, PumpResults
from pumpdiag.plant.formulas import redefined
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.readings import between, data_of, stored_readings

_FEWEST_WINDOWS = 2
"""In a period, or shorter windows are cut for it."""
_SURROUNDING_WINDOWS = 1000
_COUNTER_RISES = 0.98


def windows_for(
    project: Project, results: PumpResults, periods: Sequence[Interval] = ()
) -> RunningWindows:
    """The diagnosis's windows where they serve, and otherwise new ones, cut from the readings."""
    diagnosis, learned = results.diagnosis, results.learned
    shortest = min((period.end - period.start for period in periods), default=timedelta.max)
    tags = [
        name
        for name, tag in results.tag_table.items()
        if tag.role != "ignored" and name not in results.settings.ignore
    ]
    if diagnosis and learned and shortest >= _FEWEST_WINDOWS * diagnosis.windows.length:
        windows, run_up = _model_windows(learned, diagnosis), learned.prepared.baseline.run_up
        known = set(windows.tags) - redefined(results.tag_table, learned.prepared.tag_table)
        unusable = {tag.tag for tag in learned.prepared.check.tags if tag.grade == "unusable"}
        later = [tag for tag in tags if tag not in known | unusable]
        extra = _cut(*running_readings(project, results, later), windows.length) if later else None
        windows = _joined(windows, [tag for tag in tags if tag in known], extra)
    else:
        readings, running = running_readings(project, results, tags)
        step = readings.sampling.step
        length = choose_window(readings.times, step, len(tags), None)[0]
        run_up = longest_run_up(readings.times, results.history, results.settings)
        if shortest < _FEWEST_WINDOWS * length:
            length = max(shortest // PERIOD_WINDOWS // step, 1) * step
            reach = _SURROUNDING_WINDOWS * length
            near = rows_within(readings.times, ((p.start - reach, p.end + reach) for p in periods))
            values = {tag: column[near] for tag, column in readings.values.items()}
            readings = replace(readings, times=readings.times[near], values=values)
            running = running[near]
        windows = _cut(readings, running, length)
    doubted = (*results.alarms, *results.watches)
    return running_windows(windows, results.tag_table, results.history, run_up, doubted)


def repairs_of(
    pump: PumpRecord, learned: Learned, diagnosis: Diagnosis, health: Health, old: CheckedRepairs
) -> CheckedRepairs:
    """From the diagnosis's windows alone, so that no samples are read."""
    run_up, doubted = learned.prepared.baseline.run_up, (*diagnosis.alarms, *diagnosis.watches)
    windows = _model_windows(learned, diagnosis)
    running = running_windows(windows, pump.tag_table, pump.history, run_up, doubted)
    return check_repairs_again(running, health.outages, learned.prepared.period.end, old)


def running_readings(
    project: Project, results: PumpResults, tags: Collection[str], period: Interval | None = None
) -> tuple[Readings, Mask]:
    """These tags, and the rows in which the pump ran. It needs no model."""
    data = data_of(project, project.pump(results.name))
    start, end = (period.start, period.end) if period else (None, None)
    if results.learned and results.trace and len(results.trace.times):
        sampling, trace = results.learned.prepared.sampling, results.trace
        readings = stored_readings(project, data, sampling, tags=tags, since=start)
        readings = between(readings, start, end)
        first = np.searchsorted(trace.times, readings.times[:1]).sum()
        rows = slice(first, first + len(readings.times))
        if np.array_equal(trace.times[rows], readings.times):
            return readings, ~trace.stopped[rows]
        latest = np.searchsorted(trace.times, readings.times, "right") - 1
        return readings, ~trace.stopped[latest.clip(0)]
    readings = stored_readings(project, data)
    running = running_without_model(readings, results.history, results.settings)
    times, readings = readings.times, between(readings, start, end)
    values = {tag: column for tag, column in readings.values.items() if tag in tags}
    return replace(readings, values=values), running[np.searchsorted(times, readings.times)]


def _model_windows(learned: Learned, diagnosis: Diagnosis) -> Windows:
    """The published method's hold stopped samples too, and serve only where there are none."""
    windows = diagnosis.windows
    if learned.settings.method != "published":
        return windows
    return windows.replace(samples=windows.samples * (windows.running_share == 1)[:, None])


def _cut(readings: Readings, running: Mask, length: timedelta) -> Windows:
    windows = window_statistics(
        readings.times, readings.values, readings.tags, length, usable=running, running=running
    )
    levels = windows.statistic("median").T
    measured = [t for t, level in zip(windows.tags, levels, strict=True) if not _counts(level)]
    return _joined(windows, measured, None)


def _counts(levels: Floats) -> bool:
    """A running total differs between any two periods, and that says nothing."""
    steps = np.diff(levels[np.isfinite(levels)])
    return len(steps) > 2 * PERIOD_WINDOWS and bool(np.mean(steps > 0) > _COUNTER_RISES)


def _joined(windows: Windows, tags: Sequence[str], extra: Windows | None) -> Windows:
    """These of its tags, and then those of `extra`."""
    kept = [at for at, tag in enumerate(windows.tags) if tag in tags]
    names = [windows.tags[at] for at in kept]
    statistics, samples = windows.statistics[:, kept], windows.samples[:, kept]
    if extra and len(extra.starts):
        rows = np.searchsorted(extra.starts, windows.starts).clip(max=len(extra.starts) - 1)
        held = (extra.starts[rows] == windows.starts) & windows.samples.any(axis=1)
        more = np.where(held[:, None, None], extra.statistics[rows], np.nan)
        statistics = np.concatenate([statistics, more], axis=1)
        samples = np.concatenate([samples, extra.samples[rows] * held[:, None]], axis=1)
        names += extra.tags
    return Windows(
        starts=windows.starts,
        length=windows.length,
        tags=tuple(names),
        statistics=statistics,
        samples=samples,
        running_share=windows.running_share,
    )
