"""What a project notes about the files brought into it."""

from datetime import datetime

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import LeftOutRow, StatusRun
from pumpdiag.domain.records.history import Failure, Interval
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.value import Value


class FileRecord(Value):
    name: str
    sha256: str
    added: datetime
    findings: tuple[Finding, ...] = ()


class SensorRecord(FileRecord):
    mapping: SensorMapping
    period: Interval
    rows: int
    tags: tuple[str, ...]
    status: tuple[StatusRun, ...] = ()
    blocks: tuple[str, ...] = ()
    """The parts of the project that hold its samples."""


class LogRecord(FileRecord):
    mapping: LogMapping
    failures: tuple[Failure, ...]
    """As read, before the engineer's edits."""
    left_out: tuple[LeftOutRow, ...] = ()
