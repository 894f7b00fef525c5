"""A file of readings, or of sample times and a status, given where a log was expected."""

from collections import defaultdict
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping, TableMapping
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.logs.status_failures import failures_from_status

_FEWEST_FLAGGED_SAMPLES = 20


def is_readings(sheet: Sheet, parts: Parts) -> bool:
    """Numbers that nothing explains, with no word of a failure or at an even pace."""
    numeric = [column for column in parts.unexplained if column.holds == "numbers"]
    numeric = [column for column in numeric if not column.is_called("not_a_date")]
    measured = [column for column in numeric if not all(map(str.isdigit, column.filled))]
    if parts.headed("number"):
        return False
    stamps = parts.starts[0].stamps(attrgetter("cells"))
    steps = np.diff(stamps.clocks)[np.diff(stamps.dates) == 0]
    usual = np.median(steps) if len(steps) >= 5 else 0
    if measured and usual and (steps == usual).sum() > 0.7 * len(stamps.dates):
        return True  # Failures do not come every ten minutes.
    if parts.headed("mode") or parts.headed("downtime") or parts.work_types:
        return len(measured) > max(2, len(sheet.columns) / 2)
    if called(sheet.columns, "reading") or len(measured) > 2:
        return True
    worded = any(called(sheet.columns, part) for part in ("end", "cause", "description"))
    return bool(measured or (len(numeric) > 1 and not (parts.modes or parts.pump))) and not worded


def status_column(sheet: Sheet, parts: Parts) -> Column | None:
    """A column that says, row after row, whether the pump is normal."""
    if parts.end is not None:
        return None
    numeric = sum(column.holds == "numbers" for column in sheet.columns)
    # Beside what went wrong, a status of `Running` says that the repair is over.
    worded = [c for c in parts.modes if c not in parts.unexplained and numeric < 3]
    states = []
    for column in parts.headed("mode")[:1] or worded[:1] or parts.rest:
        normal, down = column.says("normal").sum(), column.says("down").sum()
        if normal and column.is_filled.sum() <= max(2 * normal, normal + down):
            states.append(column)
    flags = [*called(sheet.columns, "failure_flag"), *called(sheet.columns, "status")]
    if len(sheet.row_numbers) >= _FEWEST_FLAGGED_SAMPLES and not parts.headed("number"):
        states += [column for column in flags if column.is_flag and not parts.modes]
    # RUNNING and STOPPED, in a column beside it, tell of the motor and not of failures.
    states.sort(key=lambda column: (column.says("running").any(), not column.is_called("status")))
    return next(iter(states), None)


def read_status_file(
    path: Path,
    column: Column,
    mapping: LogMapping,
    remembered: LogMapping | None,
    progress: Progress,
) -> FailureLog:
    # The sensor reader is large, and most logs do not need it.
    from pumpdiag.importing.sensors.reader import read_sensor_file

    read = read_sensor_file(
        path,
        SensorMapping(**_shared(mapping), status_column=column.heading or None),
        remembered=SensorMapping(date_order=remembered.date_order) if remembered else None,
        progress=progress,
    )
    runs: dict[str | None, list[StatusRun]] = defaultdict(list)
    for samples in read.pumps:
        runs[samples.pump] += samples.status
    times = [time for own in runs.values() for run in own for time in (run.start, run.end)]
    text = f"The failures were read from the status column {column.name}."
    return FailureLog(
        failures={pump: failures_from_status(each) for pump, each in runs.items()},
        mapping=LogMapping(**_shared(read.mapping)),
        findings=(Finding(code="log_is_status", text=text), *read.findings),
        period=Interval(start=min(times), end=max(times)) if times else None,
    )


def _shared(mapping: TableMapping) -> dict[str, Any]:
    return {key: getattr(mapping, key) for key in TableMapping.model_fields}
