"""What reading a file gives."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

import numpy as np

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, SampleBlock
from pumpdiag.domain.inputs.row_kinds import RowKind
from pumpdiag.domain.records.history import Failure, Interval, MaintenanceJob
from pumpdiag.domain.records.imported_files import LeftOutRow, StatusRun
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.records.tags import Tag

FileKind = Literal["sensors", "failures", "tags", "datasheets"]


@dataclass(frozen=True)
class PumpSamples:
    pump: str | None
    """None where the file does not say."""
    blocks: tuple[SampleBlock, ...]
    status: tuple[StatusRun, ...] = ()


@dataclass(frozen=True)
class SensorFile:
    pumps: tuple[PumpSamples, ...]
    mapping: SensorMapping
    """The reading that was taken, with whatever was worked out filled in."""
    units: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    @property
    def tags(self) -> tuple[str, ...]:
        blocks = (block for samples in self.pumps for block in samples.blocks)
        return tuple(dict.fromkeys(tag for block in blocks for tag in block.values))

    def values_of(self, tag: str) -> Floats:
        blocks = (block for samples in self.pumps for block in samples.blocks)
        return np.concatenate([block.values[tag] for block in blocks if tag in block.values])


@dataclass(frozen=True)
class TagList:
    tags: tuple[Tag, ...]
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class FailureLog:
    failures: dict[str | None, tuple[Failure, ...]]
    """By pump; None where the file does not say."""
    mapping: LogMapping
    left_out: tuple[LeftOutRow, ...] = ()
    """Every row that is not a failure of its own, the maintenance jobs included."""
    findings: tuple[Finding, ...] = ()
    jobs: dict[str | None, tuple[MaintenanceJob, ...]] = field(default_factory=dict)
    period: Interval | None = None
    """From the first to the last time in any row."""
    kind: str = ""
    """Equal for logs with the same headings."""
    row_kinds: tuple[RowKind, ...] = ()
    sites: dict[str, str] = field(default_factory=dict)
    """Where each pump stands, if the log says so and its name does not."""

    @property
    def rows(self) -> int:
        return sum(map(len, self.failures.values())) + len(self.left_out)


@dataclass(frozen=True)
class LogMemory:
    """What a project knows that helps to read the next log."""

    last: LogMapping | None = None
    by_kind: dict[str, LogMapping] = field(default_factory=dict)
    pumps: tuple[str, ...] = ()
    """Their names and aliases."""
    earlier: dict[PurePath, FailureLog] = field(default_factory=dict)
    """By `source_of`, the logs whose pumps may have the next one's names and yet be others."""


def source_of(path: Path) -> PurePath:
    """A log's name under that of its folder, either of which may be its site."""
    return PurePath(path.absolute().parent.name, path.name)


@dataclass(frozen=True)
class RawPreview:
    """A file's first rows as text, before any interpretation."""

    rows: tuple[tuple[str, ...], ...]
    sheets: tuple[str, ...] = ()
