"""What leaves a project: the report and CSV files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from pumpdiag.api.results import load_readings
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.health import HEALTH_STATES
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.project.folder import Project, open_project
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.system.paths import AnyPath, check_target
from pumpdiag.workflows.readings import rows_between
from pumpdiag.workflows.results import current_results


def export_report(
    project: AnyPath,
    report: AnyPath,
    pumps: str | Sequence[str] | None = None,
    options: ReportOptions | None = None,
    *,
    progress: Progress = silent,
) -> Path:
    """Write the Excel report for one pump, several, or the whole fleet."""
    from pumpdiag.workflows.reporting import report_on

    target, options = Path(report), options or ReportOptions()
    check_report_target(target, ())
    if options.start and options.end and options.end < options.start:
        raise InputError("The report's period ends before it starts.", "Swap the two dates.")
    opened = open_project(Path(project))
    names = opened.chosen(pumps) if pumps is None or isinstance(pumps, str) else pumps
    counting = Counting(downtime_price=opened.manifest.downtime_price)
    if not options.whole_record:
        counting = counting.replace(start=options.start, end=options.end)
    report_on(opened, names, target, options, counting, progress)
    return target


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
    for_excel: bool = False,
    progress: Progress = silent,
) -> None:
    """Write readings as a wide CSV file; `for_excel` starts it with a byte-order mark."""
    check_target(Path(target))
    readings = load_readings(project, pump, tags, start=start, end=end)
    frame = pd.DataFrame(dict(readings.values), copy=False)
    frame.insert(0, "time", readings.times, allow_duplicates=True)
    write_csv(Path(target), [frame], for_excel=for_excel)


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
