"""Which pumps fail and cost the most, from work orders alone if need be."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.api.exports import check_report_target
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.results.pump import PumpResults, ReportOptions
from pumpdiag.domain.results.reliability import Counting, Reliability
from pumpdiag.project.folder import editing, open_project
from pumpdiag.system.paths import AnyPath, paths_of
from pumpdiag.workflows.catching_up import catch_up
from pumpdiag.workflows.imports.batch import FileToAdd, add_batch
from pumpdiag.workflows.loading import service_record


@dataclass(frozen=True)
class Ranked:
    reliability: Reliability
    findings: tuple[Finding, ...]
    """About the files that were added."""


def rank_pumps(
    project: AnyPath,
    *,
    failures: AnyPath | Iterable[AnyPath] | None = None,
    datasheets: AnyPath | Iterable[AnyPath] | None = None,
    settings: Mapping[str, Any] | None = None,
    start: datetime | None = None,
    end: datetime | None = None,
    downtime_price: float | None = None,
    report: AnyPath | None = None,
    progress: Progress = silent,
) -> Ranked:
    """Create the project if need be, add the logs with every pump that they name, and rank them.

    The project keeps `downtime_price`, which is per hour; 0 removes it.
    """
    files = [
        FileToAdd(path, "failures", None, settings or {}, all_pumps=True)
        for path in paths_of(failures)
    ]
    if settings and not files:
        raise InputError("Settings here say how to read a log.", "Give the log as well.")
    files += [FileToAdd(path, "datasheets") for path in paths_of(datasheets)]
    if start and end and end < start:
        raise InputError("The period ends before it starts.", "Swap the two dates.")
    if report is not None:
        check_report_target(Path(report), [Path(file.path) for file in files])
    price, findings = _checked_price(downtime_price), []
    # With nothing to add, no lock is taken, so that a read-only project can still be asked.
    if files or downtime_price is not None:
        with editing(Path(project), create=bool(files)) as opened:
            findings = add_batch(opened, files, portion(progress, 0, 0.5), adds_pumps=True).findings
            if downtime_price is not None:
                opened.manifest = opened.manifest.replace(downtime_price=price)
    else:
        opened = open_project(Path(project))
    catch_up(opened, portion(progress, 0.5, 0.6))
    progress(0.6, "Ranking the pumps")
    price = opened.manifest.downtime_price
    counting = Counting(start=start, end=end, declared=True, downtime_price=price)
    pumps = [service_record(opened, record) for record in opened.manifest.pumps]
    if (figures := reliability(pumps, counting)) is None:
        cause = (
            f"No log or diagnosed readings cover {'that period' if start or end else 'any pump'}."
        )
        raise InputError(cause, "Add a failure log or a work-order export.", str(project))
    if report is not None:
        from pumpdiag.workflows.reporting import report_on

        writing = portion(progress, 0.6, 1)
        report_on(opened, opened.pump_names, Path(report), ReportOptions(), counting, writing)
    return Ranked(figures, tuple(findings))


def fleet_reliability(
    pumps: Sequence[PumpResults], counting: Counting | None = None
) -> Reliability | None:
    """Of pumps that are already loaded. None where nothing is on record."""
    return reliability(pumps, counting)


def set_downtime_price(project: AnyPath, price: float | None) -> None:
    """What an hour of downtime costs, in the currency of the logs."""
    price = _checked_price(price)
    with editing(Path(project)) as opened:
        opened.manifest = opened.manifest.replace(downtime_price=price)


def _checked_price(price: float | None) -> float | None:
    if price is not None and not 0 <= price < math.inf:
        raise InputError(f"An hour of downtime cannot cost {price}.", "Give a number from 0 up.")
    return price or None
