"""Finding out why: comparing periods, and checking repairs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pumpdiag.analysis.comparison.changes import Comparer
from pumpdiag.analysis.comparison.events import (
    Event,
    compare_event,
    compare_latest,
    compare_periods,
)
from pumpdiag.analysis.comparison.repairs import check_repairs
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.comparison import Comparison, RepairCheck
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.project.folder import Project, open_project
from pumpdiag.system.paths import AnyPath
from pumpdiag.workflows.comparisons import running_readings, windows_for
from pumpdiag.workflows.loading import results_of

Pump = str | PumpResults | None
"""Its name, or its results where they are already loaded."""


def what_changed(
    project: AnyPath,
    pump: Pump = None,
    period: Interval | Event | None = None,
    reference: Interval | None = None,
) -> Comparison:
    """The tags, ranked by how far they moved from `reference` to `period` at like conditions.

    For a failure, alarm or repair both periods are chosen. Otherwise `period` defaults to the
    latest running, and `reference` to healthy running from early in the same run.
    """
    opened, results = _project_and_results(project, pump)
    if reference is None and isinstance(period, Event):
        return compare_event(Comparer(windows_for(opened, results)), period)
    if reference is None and period is None:
        return compare_latest(Comparer(windows_for(opened, results)))
    if not isinstance(period, Interval):
        raise InputError("A reference needs a period to compare with it.", "Give both.")
    if reference and max(reference.start, period.start) < min(reference.end, period.end):
        raise InputError("The two periods overlap.", "End one before the other starts.")
    windows = windows_for(opened, results, [period, *filter(None, [reference])])
    return compare_periods(Comparer(windows), period, reference)


def repair_checks(project: AnyPath, pump: Pump = None) -> tuple[RepairCheck, ...]:
    """Whether each repair worked. A pump with a model has them in `PumpResults.repairs` too."""
    opened, results = _project_and_results(project, pump)
    return results.repairs if results.diagnosis else check_repairs(windows_for(opened, results))


def load_running(
    project: AnyPath, pump: Pump, tags: Sequence[str], period: Interval | None = None
) -> Readings:
    """As `load_readings`, but missing wherever the pump was stopped."""
    readings, running = running_readings(*_project_and_results(project, pump), tags, period)
    values = {tag: np.where(running, column, np.nan) for tag, column in readings.values.items()}
    return replace(readings, values=values)


def _project_and_results(project: AnyPath, pump: Pump) -> tuple[Project, PumpResults]:
    opened = open_project(Path(project))
    return opened, pump if isinstance(pump, PumpResults) else results_of(opened, opened.pump(pump))
