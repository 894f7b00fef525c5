"""What reading a file gives."""

from dataclasses import dataclass, field
from typing import Literal

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.domain.records.history import Failure, Interval
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.value import Value


class StatusRun(Interval):
    """Consecutive rows with one status. `end` is the last row's time plus one step."""

    status: Literal["normal", "broken", "recovering", "stopped"]
    mode: str | None = None
    """Set where the status column names the failure mode."""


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


class LeftOutRow(Value):
    row: int
    """As a spreadsheet numbers it."""
    reason: str
    text: str = ""
    pump: str | None = None
    sheet: str | None = None
    failure: Failure | None = None
    """What the row would be, so that the engineer can take it back in."""


@dataclass(frozen=True)
class FailureLog:
    failures: dict[str | None, tuple[Failure, ...]]
    """By pump; None where the file does not say."""
    mapping: LogMapping
    left_out: tuple[LeftOutRow, ...] = ()
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class RawPreview:
    """A file's first rows as text, before any interpretation."""

    rows: tuple[tuple[str, ...], ...]
    sheets: tuple[str, ...] = ()
