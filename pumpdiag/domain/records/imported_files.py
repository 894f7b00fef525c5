"""What a project notes about the files brought into it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.history import Failure, Interval, MaintenanceJob
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.value import Value

USUAL_ROUTE = timedelta(days=30)
"""How often a hand-held route is taken to be walked, until a second visit shows it."""
_SLOW = timedelta(hours=20)
_SLOWER = 10
_MOST_AT_A_VISIT = 3


class StatusRun(Interval):
    """Consecutive rows with one status. `end` is the last row's time plus one step."""

    status: Literal["normal", "broken", "recovering", "stopped"]
    mode: str | None = None
    """Set where the status column names the failure mode."""


class LeftOutRow(Value):
    row: int
    """As a spreadsheet numbers it."""
    reason: str
    text: str = ""
    pump: str | None = None
    sheet: str | None = None
    failure: Failure | None = None
    """What the row would be, so that the engineer can take it back in."""
    lost: bool = False
    """It may well be a failure, but cannot be used as it stands."""


class FileRecord(Value):
    name: str
    sha256: str
    added: datetime
    findings: tuple[Finding, ...] = ()


class StoredSamples(Value):
    """Where a project keeps the samples of one file."""

    name: str
    period: Interval
    blocks: tuple[str, ...]
    only: tuple[str, ...] | None = None
    """The pump's tags, where the blocks hold other pumps' too."""
    scales: tuple[tuple[str, float, float], ...] = ()


class SensorRecord(FileRecord):
    mapping: SensorMapping
    period: Interval
    rows: int
    tags: tuple[str, ...]
    status: tuple[StatusRun, ...] = ()
    blocks: tuple[str, ...] = ()
    """The parts of the project that hold its samples."""
    is_share: bool = False
    """Whether the blocks hold other pumps' tags too."""
    scales: tuple[tuple[str, float, float], ...] = ()
    """Each tag that the file has in another unit, with the factor and offset that convert it."""

    @property
    def samples(self) -> StoredSamples:
        only = self.tags if self.is_share else None
        return StoredSamples(
            name=self.name, period=self.period, blocks=self.blocks, only=only, scales=self.scales
        )


def slow_files(files: Sequence[SensorRecord]) -> list[SensorRecord]:
    """A pump's files of tags that are read at most daily, and far less often than the rest."""

    def spacing(file: SensorRecord) -> timedelta:
        span = file.period.end - file.period.start
        one_visit = file.rows <= _MOST_AT_A_VISIT and span < _SLOW
        return USUAL_ROUTE if one_visit else span / max(file.rows - 1, 1)

    least = max(_SLOW, _SLOWER * min(map(spacing, files), default=_SLOW))
    fast = {tag for file in files if spacing(file) < least for tag in file.tags}
    return [file for file in files if file.tags and fast.isdisjoint(file.tags)]


def clock_files(files: Sequence[SensorRecord]) -> list[SensorRecord]:
    """The others, which set the pump's clock and the period of its readings."""
    slow = {file.sha256 for file in slow_files(files)}
    return [file for file in files if file.sha256 not in slow]


class LogRecord(FileRecord):
    mapping: LogMapping
    failures: tuple[Failure, ...]
    """As read, before the engineer's edits."""
    jobs: tuple[MaintenanceJob, ...] = ()
    left_out: tuple[LeftOutRow, ...] = ()
    """Of a long log only some, starting with those that may be failures."""
    rows: int | None = None
    """In the whole log, whichever pump they are about."""
    period: Interval | None = None
    """From the first to the last time in the whole log, be the row a failure or not."""
    kind: str = ""
    """Equal for logs with the same headings."""
    site: str = ""
    """Where the log says that the pump stands."""
    folder: str = ""
    """The name of the folder that it came from, which may be all that tells two sites apart."""
