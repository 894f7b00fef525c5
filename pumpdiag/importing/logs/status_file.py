"""A file of sample times and a status column, given where a log was expected."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping, TableMapping
from pumpdiag.importing.logs.columns import Parts, is_flag
from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.logs.status_failures import failures_from_status
from pumpdiag.importing.vocabulary import means

_FEWEST_FLAGGED_SAMPLES = 20


def status_column(sheet: Sheet, parts: Parts) -> Column | None:
    """A column that says, row after row, whether the pump is normal."""
    if parts.end is not None:
        return None
    named_modes = [column for column in parts.modes if means(column.heading, "log_columns.mode")]
    numeric = sum(column.holds == "numbers" for column in sheet.columns)
    # Beside what went wrong, a status of `Running` says that the repair is over.
    candidates = named_modes[:1] or (parts.modes if parts.modes and numeric < 3 else sheet.columns)
    for column in candidates:
        normal = sum(means(cell, "log_cells.normal") for cell in column.filled)
        down = sum(means(cell, "log_cells.down") for cell in column.filled)
        if normal and (2 * normal >= len(column.filled) or normal + down == len(column.filled)):
            return column
    if parts.modes or parts.number or len(sheet.row_numbers) < _FEWEST_FLAGGED_SAMPLES:
        return None
    flags = (*called(sheet.columns, "failure_flag"), *called(sheet.columns, "status"))
    return next(filter(is_flag, flags), None)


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
    text = f"The failures were read from the status column {column.name}."
    return FailureLog(
        failures={pump: failures_from_status(each) for pump, each in runs.items()},
        mapping=LogMapping(**_shared(read.mapping)),
        findings=(Finding(code="log_is_status", text=text), *read.findings),
    )


def _shared(mapping: TableMapping) -> dict[str, Any]:
    return {key: getattr(mapping, key) for key in TableMapping.model_fields}
