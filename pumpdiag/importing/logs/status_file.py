"""A file of readings, or of sample times and a status, given where a log was expected."""

from operator import attrgetter
from pathlib import Path

import numpy as np

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping, TableMapping
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.sheet import Column, called
from pumpdiag.importing.logs.status_failures import failures_from_status

_FEWEST_FLAGGED_SAMPLES = 20
_SHARED = set(TableMapping.model_fields)


def is_readings(parts: Parts) -> bool:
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
        return len(measured) > max(2, len(parts.sheet.columns) / 2)
    if called(parts.sheet.columns, "reading") or len(measured) > 2:
        return True
    worded = any(called(parts.sheet.columns, part) for part in ("end", "cause", "description"))
    return bool(measured or (len(numeric) > 1 and not (parts.modes or parts.pump))) and not worded


def status_column(parts: Parts) -> Column | None:
    """A column that says, row after row, whether the pump is normal."""
    if parts.end is not None:
        return None
    numeric = sum(column.holds == "numbers" for column in parts.sheet.columns)
    # Beside what went wrong, a status of `Running` says that the repair is over.
    worded = [c for c in parts.modes if c not in parts.unexplained and numeric < 3]
    states = []
    for column in parts.headed("mode")[:1] or worded[:1] or parts.rest:
        normal, down = column.says("normal").sum(), column.says("down").sum()
        if normal and column.is_filled.sum() <= max(2 * normal, normal + down):
            states.append(column)
    flags = [*called(parts.sheet.columns, "failure_flag"), *called(parts.sheet.columns, "status")]
    if len(parts.sheet.row_numbers) >= _FEWEST_FLAGGED_SAMPLES and not parts.headed("number"):
        states += [column for column in flags if column.is_flag and not parts.modes]
    # RUNNING and STOPPED, in a column beside it, tell of the motor and not of failures.
    states.sort(key=lambda column: (column.says("running").any(), not column.is_called("status")))
    return next(iter(states), None)


def read_status_file(
    path: Path, column: Column, mapping: LogMapping, last: LogMapping | None, progress: Progress
) -> FailureLog:
    # The sensor reader is large, and most logs do not need it.
    from pumpdiag.importing.sensors.reader import read_sensor_file

    own = SensorMapping(**mapping.model_dump(include=_SHARED), status_column=column.heading or None)
    remembered = SensorMapping(date_order=last.date_order if last else None)
    read = read_sensor_file(path, own, remembered=remembered, progress=progress)
    times = [time for each in read.pumps for run in each.status for time in (run.start, run.end)]
    text = f"The failures were read from the status column {column.name}."
    return FailureLog(
        failures={each.pump: failures_from_status(each.status) for each in read.pumps},
        mapping=LogMapping(**read.mapping.model_dump(include=_SHARED)),
        findings=(Finding(code="log_is_status", text=text), *read.findings),
        period=Interval(start=min(times), end=max(times)) if times else None,
    )
