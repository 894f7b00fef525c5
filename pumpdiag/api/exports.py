"""What leaves a project: the report and CSV files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.api.results import load_readings
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.health import HEALTH_STATES
from pumpdiag.domain.results.pump import PumpResults, ReportOptions
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.project.folder import Project, open_project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.system.paths import AnyPath, check_target
from pumpdiag.workflows.loading import results_of, summary_of
from pumpdiag.workflows.performance import with_performance
from pumpdiag.workflows.readings import data_of, rows_between, stored_readings
from pumpdiag.workflows.results import current_results

__all__ = ["export_readings", "export_report", "export_states"]


def export_report(
    project: AnyPath,
    report: AnyPath,
    pumps: str | Sequence[str] | None = None,
    options: ReportOptions | None = None,
    *,
    progress: Progress = silent,
) -> Path:
    """Write the Excel report for one pump, several, or the whole fleet."""
    from pumpdiag.reports.workbook import write_report

    target, options = Path(report), options or ReportOptions()
    check_report_target(target, ())
    if options.start and options.end and options.end < options.start:
        raise InputError("The report's period ends before it starts.", "Swap the two dates.")
    opened = open_project(Path(project))
    names = opened.chosen(pumps) if pumps is None or isinstance(pumps, str) else pumps
    records = {record.name: record for record in map(opened.pump, names)}

    @lru_cache(maxsize=1)
    def load(pump: str) -> PumpResults:
        results = results_of(opened, records[pump])
        if results.performance and options.end:
            results = with_performance(results, opened, options.end)
        if results.health and (options.start or options.end):
            figures = reliability([results.health], options.start, options.end)
            return replace(results, reliability=figures)
        return results

    def read(pump: str, tags: Sequence[str]) -> Readings:
        learned = load(pump).learned
        sampling = learned.prepared.sampling if learned else None
        return stored_readings(opened, data_of(opened, records[pump]), sampling, tags=tags)

    loads = [partial(load, pump) for pump in records]
    fleet = _fleet_reliability(opened, records.values(), options) if len(records) > 1 else None
    write_report(target, summary_of(opened), loads, read, fleet, options, progress)
    return target


def _fleet_reliability(
    project: Project, records: Iterable[PumpRecord], options: ReportOptions
) -> Reliability | None:
    known = []
    for record in (record for record in records if record.model):
        with suppress(InputError):  # The pump's own page names the trouble.
            known.append(current_results(project, record)[0].health)
    return reliability(known, options.start, options.end) if known else None


def check_report_target(target: Path, sources: Iterable[Path]) -> None:
    check_target(target, sources)
    if target.suffix.lower() != ".xlsx":
        cause = "The report is an Excel workbook, which Excel opens only under its own ending."
        raise InputError(cause, f"Name it {target.stem}.xlsx.", str(target))


def export_states(
    project: AnyPath,
    target: AnyPath,
    periods: Mapping[str, Interval | None] | None = None,
    *,
    progress: Progress = silent,
) -> None:
    """Write each sample's health state: for these pumps and periods, or for everything."""
    check_target(Path(target))
    opened = open_project(Path(project))
    wanted = dict.fromkeys(opened.pump_names) if periods is None else periods
    write_csv(Path(target), _states(opened, wanted))


def export_readings(
    project: AnyPath,
    pump: str | None,
    target: AnyPath,
    tags: Sequence[str] | None = None,
    start: datetime | None = None,
    end: datetime | None = None,
    *,
    progress: Progress = silent,
) -> None:
    """Write readings as a wide CSV file."""
    check_target(Path(target))
    readings = load_readings(project, pump, tags, start=start, end=end)
    frame = pd.DataFrame(dict(readings.values), copy=False)
    frame.insert(0, "time", readings.times, allow_duplicates=True)
    write_csv(Path(target), [frame])


def _states(project: Project, periods: Mapping[str, Interval | None]) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(columns=["time", "pump", "state", "magnitude"])
    for name, period in periods.items():
        record = project.pump(name)
        if record.model is None or not record.tags:
            continue
        results, trace = current_results(project, record)
        rows = rows_between(trace.times, period.start, period.end) if period else slice(None)
        states = results.health.states[rows]
        yield pd.DataFrame(
            {
                "time": trace.times[rows],
                "pump": pd.Categorical.from_codes(np.zeros(len(states), int), [record.name]),
                "state": pd.Categorical.from_codes(states, HEALTH_STATES),
                "magnitude": trace.magnitudes[rows],
            }
        )
