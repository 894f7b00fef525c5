"""Reading a file without adding it to a project."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
import pandas as pd

from pumpdiag.domain.inputs.file_contents import FailureLog, RawPreview, SensorFile
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.logs.reader import looks_like_log, read_failure_log
from pumpdiag.importing.sensors.reader import read_sensor_file
from pumpdiag.importing.tables.preview import preview
from pumpdiag.project.folder import open_project
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.system.paths import AnyPath, check_target, paths_of, reading
from pumpdiag.workflows.imports.saved_mappings import (
    remembered_log_mapping,
    remembered_sensor_mapping,
)
from pumpdiag.workflows.options import sort_options

__all__ = ["Inspection", "export_inspection", "inspect_file", "kind_of_file", "preview_file"]

Inspection = SensorFile | FailureLog
_SAMPLES_AT_A_TIME = 1_000_000


def inspect_file(
    file: AnyPath,
    kind: Literal["sensors", "failures"] = "sensors",
    settings: Mapping[str, Any] | None = None,
    *,
    project: AnyPath | None = None,
    pump: str | None = None,
    progress: Progress = silent,
) -> Inspection:
    """Read a file as an import would; with `project`, using the mapping remembered there."""
    path = Path(file)
    options = sort_options(settings, with_sensors=kind == "sensors")
    opened = open_project(Path(project)) if project is not None else None
    with reading(path):
        if kind == "failures":
            earlier = remembered_log_mapping(opened, pump) if opened else None
            return read_failure_log(
                path, options.log_mapping, remembered=earlier, progress=progress
            )
        return read_sensor_file(
            path,
            options.sensor_mapping,
            remembered=remembered_sensor_mapping(opened, pump) if opened else None,
            dtype=np.float64,
            progress=progress,
        )


def kind_of_file(file: AnyPath) -> Literal["sensors", "failures"]:
    """A first guess at what a dropped file is, from its first rows."""
    with reading(Path(file)):
        return "failures" if looks_like_log(Path(file)) else "sensors"


def preview_file(file: AnyPath, mapping: TableMapping | None = None) -> RawPreview:
    """A file's first rows as text, even where it cannot be understood."""
    with reading(Path(file)):
        return preview(Path(file), mapping or TableMapping())


def export_inspection(
    read: Inspection, target: AnyPath | BinaryIO, *, source: AnyPath | None = None
) -> None:
    """Write each good sample, or each failure, as CSV, anywhere but over `source`."""
    frames = _samples(read) if isinstance(read, SensorFile) else _failures(read)
    if hasattr(target, "write"):
        write_csv(target, frames)  # type: ignore[arg-type]
        return
    check_target(Path(target), paths_of(source))
    write_csv(Path(target), frames)


def _samples(read: SensorFile) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(columns=["time", "pump", "tag", "value"])
    for samples in read.pumps:
        for block in samples.blocks:
            tags = list(block.values)
            batch = max(1, _SAMPLES_AT_A_TIME // max(1, len(tags)))
            for first in range(0, len(block.times) if tags else 0, batch):
                values = np.column_stack([block.values[tag][first : first + batch] for tag in tags])
                rows, columns = np.nonzero(~np.isnan(values))
                yield pd.DataFrame(
                    {
                        "time": block.times[first + rows],
                        "pump": pd.Categorical.from_codes(rows * 0, [samples.pump or ""]),
                        "tag": pd.Categorical.from_codes(columns, tags),
                        "value": values[rows, columns],
                    }
                )


def _failures(read: FailureLog) -> Iterator[pd.DataFrame]:
    rows = [
        (pump or "", failure.mode, failure.start, failure.end)
        for pump, failures in read.failures.items()
        for failure in failures
    ]
    frame = pd.DataFrame(rows, columns=["pump", "mode", "start", "end"])
    frame = frame.astype({"start": "datetime64[us]", "end": "datetime64[us]"})
    yield frame.sort_values(["start", "pump", "mode"], kind="stable")
