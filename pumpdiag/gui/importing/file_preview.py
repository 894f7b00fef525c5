"""A summary of how a file was read. It is made in the worker, so that the samples stay there."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pumpdiag import api
from pumpdiag.api import FileToAdd
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import FailureLog, SensorFile, TagList
from pumpdiag.domain.inputs.row_kinds import RowKind
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.imported_files import LeftOutRow
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.presentation.formats import counted, format_time, listed
from pumpdiag.presentation.table import Column, Table, without_empty_columns

_MOST_PUMPS_NAMED = 8


@dataclass(frozen=True)
class Understanding:
    sentence: str
    table: Table
    mapping: TableMapping
    findings: tuple[Finding, ...]
    modes: tuple[str, ...] = ()
    left_out: tuple[LeftOutRow, ...] = ()
    row_kinds: tuple[RowKind, ...] = ()


def understand(file: FileToAdd, project: Path, progress: Progress = silent) -> Understanding:
    read = api.inspect_file(
        file.path, file.kind, file.settings, project=project, pump=file.pump, progress=progress
    )
    assert not isinstance(read, TagList)
    return _of_log(read) if isinstance(read, FailureLog) else _of_sensors(read)


def _of_sensors(read: SensorFile) -> Understanding:
    columns = (
        *(Column("Pump"), Column("Tag"), Column("Unit"), Column("Good samples", "count")),
        *(Column("First value", "number"), Column("First", "time"), Column("Last", "time")),
    )
    table = without_empty_columns(Table.of("Tags", columns, _tag_rows(read)))
    ends = [b.times[at] for p in read.pumps for b in p.blocks if len(b.times) for at in (0, -1)]
    tags = {tag for pump in read.pumps for block in pump.blocks for tag in block.values}
    sentence = counted(len(tags), "tag") + _of_pumps([pump.pump for pump in read.pumps])
    if ends:
        first, last = (format_time(_moment(end)) for end in (min(ends), max(ends)))
        sentence += f", from {first} to {last}"
    if any(pump.status for pump in read.pumps):
        sentence += ", with a status column"
    return Understanding(f"{sentence}.", table, read.mapping, read.findings)


def _tag_rows(read: SensorFile) -> Iterator[tuple[Any, ...]]:
    for pump in read.pumps:
        for block in pump.blocks:
            for tag, values in block.values.items():
                good = np.flatnonzero(~np.isnan(values))
                names = (pump.pump, tag, read.units.get(tag), len(good))
                if len(good):
                    yield *names, values[good[0]], *map(_moment, block.times[good[[0, -1]]])
                else:
                    yield *names, None, None, None


def _of_log(log: FailureLog) -> Understanding:
    failures = [(pump, failure) for pump, each in log.failures.items() for failure in each]
    failures.sort(key=lambda pair: pair[1].start)
    columns = (
        Column("Pump"),
        Column("Mode", "mode"),
        Column("Start", "time"),
        Column("End", "time"),
        Column("Order"),
        Column("Cost", "number"),
    )
    rows = ((pump, f.mode, f.start, f.end, f.order or None, f.cost) for pump, f in failures)
    table = Table.of("Failures", columns, rows, when_empty="The log lists no failures.")
    modes = tuple(sorted({failure.mode for _, failure in failures}))
    sentence = f"{counted(len(failures), 'failure')}{_of_pumps(list(log.failures))}"
    sentence += f", in {counted(len(modes), 'mode')}." if modes else "."
    if log.left_out:
        sentence += f" The other {len(log.left_out):,} of its {log.rows:,} rows are left out."
    table, left_out = without_empty_columns(table), log.left_out
    return Understanding(sentence, table, log.mapping, log.findings, modes, left_out, log.row_kinds)


def _of_pumps(pumps: list[str | None]) -> str:
    if len(pumps) > _MOST_PUMPS_NAMED:
        return f" of {counted(len(pumps), 'pump')}"
    return f" of {listed(filter(None, pumps))}" if any(pumps) else ""


def _moment(time: np.datetime64) -> Any:
    return time.astype("datetime64[s]").item()
