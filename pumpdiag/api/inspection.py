"""Reading a file without adding it to a project."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import (
    FailureLog,
    FileKind,
    LogMemory,
    RawPreview,
    SensorFile,
    TagList,
)
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.lists.data_sheets import looks_like_data_sheets
from pumpdiag.importing.lists.tag_list import looks_like_tag_list, read_tag_list
from pumpdiag.importing.logs.reader import looks_like_log, read_failure_log
from pumpdiag.importing.sensors.reader import read_sensor_file
from pumpdiag.importing.tables.formats import preview
from pumpdiag.plant.guessing import GUESSABLE, with_guesses
from pumpdiag.plant.ownership import with_owners
from pumpdiag.plant.unit_letters import with_lettered_units
from pumpdiag.project.folder import open_project
from pumpdiag.reports.csv_files import write_csv
from pumpdiag.system.paths import AnyPath, check_target, paths_of, reading
from pumpdiag.workflows.imports.saved_mappings import (
    log_memory,
    remembered_sensor_mapping,
)
from pumpdiag.workflows.options import sort_options

Inspection = SensorFile | FailureLog | TagList
_SAMPLES_AT_A_TIME = 1_000_000


def inspect_file(
    file: AnyPath,
    kind: FileKind = "sensors",
    settings: Mapping[str, Any] | None = None,
    *,
    project: AnyPath | None = None,
    pump: str | None = None,
    progress: Progress = silent,
) -> Inspection:
    """Read a file as an import would; with `project`, using the mapping remembered there."""
    path = Path(file)
    options = sort_options(settings, with_sensors=kind != "failures")
    opened = open_project(Path(project)) if project is not None else None
    with reading(path):
        if kind == "failures":
            memory = log_memory(opened, pump, path) if opened else LogMemory()
            return read_failure_log(path, options.log_mapping, memory, progress)
        if kind == "tags" and looks_like_tag_list(path):
            tag_list = read_tag_list(path)
            return TagList(_guessed(tag_list.tags), tag_list.findings)
        read = read_sensor_file(
            path,
            options.sensor_mapping,
            remembered=remembered_sensor_mapping(opened, pump) if opened else None,
            dtype=np.float64,
            progress=progress,
        )
    if kind != "tags" and all(map(read.units.get, read.tags)):
        return read
    guessed = _guessed(_tags_of(read))
    tags = with_lettered_units(guessed, guessed, read.values_of)
    if kind == "tags":
        return TagList(tuple(tags), read.findings)
    return replace(read, units=read.units | {tag.name: tag.unit for tag in tags if tag.unit})


def kind_of_file(file: AnyPath) -> FileKind:
    """A first guess at what a dropped file is, from its first rows."""
    with reading(path := Path(file)):
        with suppress(InputError):  # Reading it as an export says what is wrong with it.
            if looks_like_data_sheets(path):
                return "datasheets"
            if looks_like_tag_list(path):
                return "tags"
        return "failures" if looks_like_log(path) else "sensors"


def is_familiar_log(project: AnyPath, file: AnyPath, pump: str | None = None) -> bool:
    """Whether the project has taken in a log with these headings, and this one raises no doubt."""
    known = log_memory(open_project(Path(project)), None).by_kind
    try:
        log = inspect_file(file, "failures", project=project, pump=pump) if known else None
    except InputError:
        return False
    return isinstance(log, FailureLog) and log.kind in known


def preview_file(file: AnyPath, mapping: TableMapping | None = None) -> RawPreview:
    """A file's first rows as text, even where it cannot be understood."""
    with reading(Path(file)):
        return preview(Path(file), mapping or TableMapping())


def export_inspection(
    read: Inspection, target: AnyPath | BinaryIO, *, source: AnyPath | None = None
) -> None:
    """Write each good sample, failure or tag as CSV, anywhere but over `source`."""
    frames = _frames(read)
    if hasattr(target, "write"):
        write_csv(target, frames)  # type: ignore[arg-type]
        return
    check_target(Path(target), paths_of(source))
    write_csv(Path(target), frames)


def _guessed(tags: Sequence[Tag]) -> tuple[Tag, ...]:
    return tuple(with_owners(list(map(with_guesses, tags)), {}))


def _tags_of(read: SensorFile) -> list[Tag]:
    return [
        Tag(
            name=tag,
            unit=read.units.get(tag, ""),
            description=read.descriptions.get(tag, ""),
            pumps=(samples.pump,) if samples.pump else (),
            guessed=GUESSABLE,
        )
        for samples in read.pumps
        for tag in dict.fromkeys(tag for block in samples.blocks for tag in block.values)
    ]


def _frames(read: Inspection) -> Iterator[pd.DataFrame]:
    if isinstance(read, TagList):
        rows = [
            (t.name, ";".join(t.pumps), t.quantity or "", t.position, t.unit) for t in read.tags
        ]
        return iter([pd.DataFrame(rows, columns=["tag", "pump", "quantity", "position", "unit"])])
    return _samples(read) if isinstance(read, SensorFile) else _failures(read)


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
