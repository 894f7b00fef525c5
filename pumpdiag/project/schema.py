"""`project.json`: the engineer's work, and what each model was learned from.

The field names here and in `domain.records` are the format. A new field needs a default; any
other change raises FORMAT_VERSION and needs a migration.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from hashlib import sha256
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.decisions import AnchoredDecision
from pumpdiag.domain.records.energy_price import EnergyPrice
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.imported_files import (
    LogRecord,
    SensorRecord,
    StoredSamples,
    clock_files,
    slow_files,
)
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.records.tags import Tag, TagTable
from pumpdiag.domain.records.unit_change import UnitChange
from pumpdiag.domain.value import Value

FORMAT_VERSION = 2


Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
"""It becomes part of a file's name, and anyone may have written the manifest."""


class PumpData(Value):
    """What analysis is told of a pump, as it stood at one time."""

    files: tuple[StoredSamples, ...]
    slow_files: tuple[StoredSamples, ...] = ()
    """Beside `files`: those of tags that are read seldom."""
    tag_names: dict[str, str]
    tag_table: TagTable = {}
    unit_changes: tuple[UnitChange, ...] = ()
    history: History
    until: datetime | None = None
    """Later readings are left out."""

    @property
    def units(self) -> dict[str, str]:
        return {name: tag.unit for name, tag in self.tag_table.items() if tag.unit}

    @property
    def blocks(self) -> tuple[str, ...]:
        return tuple(block for file in (*self.files, *self.slow_files) for block in file.blocks)


class Run(Value):
    """A pass through the wizard's steps: all that is needed to compute their results again."""

    data: PumpData
    settings: Settings
    decisions: tuple[AnchoredDecision, ...] = ()
    at: datetime
    ids: tuple[Id, ...]
    """One for each step that was run. It names the files that hold the step's results."""


class PumpRecord(Value):
    name: str
    aliases: tuple[str, ...] = ()
    """What files call this pump, where that is not its name."""
    settings: Settings = Settings()
    data_sheet: DataSheet = DataSheet()
    history: History = History()
    decisions: tuple[AnchoredDecision, ...] = ()
    alarms: tuple[AlarmRecord, ...] = ()
    sensor_files: tuple[SensorRecord, ...] = ()
    logs: tuple[LogRecord, ...] = ()
    tag_names: dict[str, str] = {}
    """For a tag that some files spell another way: the name that it goes by."""
    rows: TagTable = Field({}, exclude=True)
    """Its rows of the project's tag table, which the manifest hands it."""
    unit_changes: tuple[UnitChange, ...] = ()
    """Stored samples stay as they were read, and are converted as they are loaded."""
    units_searched: str = ""
    """Identifies the readings and quantities that were last searched whole for such changes."""
    new_since: datetime | None = None
    took_turns_with: str | None = None
    """In a fleet, the one pump that may be its standby partner although no name suggests it."""

    next_step: Step | None = Step.PREPROCESS
    draft: Run | None = None
    """The wizard's steps, where they are ahead of the model in use."""
    model: Run | None = None
    earlier_model: Run | None = None
    study: Id | None = None

    @property
    def tags(self) -> tuple[str, ...]:
        calculated = (name for name, row in self.rows.items() if row.formula and self.sensor_files)
        return tuple(dict.fromkeys([*self.measured_tags, *calculated]))

    @property
    def measured_tags(self) -> tuple[str, ...]:
        spelled = (tag for file in self.sensor_files for tag in file.tags)
        return tuple(dict.fromkeys(self.tag_names.get(tag, tag) for tag in spelled))

    @property
    def tag_table(self) -> TagTable:
        return {tag: self.rows.get(tag) or Tag(name=tag) for tag in self.tags}

    @property
    def blocks(self) -> tuple[str, ...]:
        return tuple(block for file in self.sensor_files for block in file.blocks)

    @property
    def readings_id(self) -> str:
        """It changes whenever the stored samples do."""
        return digest(self.blocks)

    def stale_from(self, step: Step | None) -> "PumpRecord":
        steps = [stale for stale in (step, self.next_step) if stale is not None]
        return self.replace(next_step=min(steps, default=None))

    @property
    def data(self) -> PumpData:
        until = self.settings.units_confirmed or date.min
        changes = tuple(c.confirmed if c.at.date() <= until else c for c in self.unit_changes)
        return PumpData(
            files=tuple(file.samples for file in clock_files(self.sensor_files)),
            slow_files=tuple(file.samples for file in slow_files(self.sensor_files)),
            tag_names=self.tag_names,
            tag_table=self.tag_table,
            unit_changes=changes if self.settings.convert_units else (),
            history=self.history,
        )

    @property
    def name_id(self) -> str:
        """For results that are carried on from one import to the next, with or without a model."""
        return digest([self.name])

    @property
    def latest_run(self) -> Run | None:
        return self.draft or self.model

    def needs(self) -> set[str]:
        """The parts that it names, and the ids of its computed results."""
        runs = filter(None, (self.draft, self.model, self.earlier_model))
        of_runs = (name for run in runs for name in (*run.data.blocks, *run.ids))
        return {*self.blocks, *of_runs, self.name_id, *filter(None, [self.study])}


class LastImport(Value):
    """What `undo` needs to take an import back."""

    files: tuple[str, ...]
    pumps: tuple[PumpRecord, ...]
    """Those that it changed, as they were before."""
    new_pumps: tuple[str, ...]
    new_sheets: tuple[str, ...]
    """The pumps whose data sheets it changed."""
    old_rows: tuple[Tag, ...]
    new_rows: tuple[Tag, ...]
    """Of the tag table."""
    as_of: datetime | None


class Manifest(Value):
    format: Literal["pumpdiag project"] = "pumpdiag project"
    version: int = FORMAT_VERSION
    name: str
    site: str = ""
    logo: str | None = None
    checks: str | None = None
    energy_price: EnergyPrice | None = None
    downtime_price: float | None = None
    simulated: bool = False
    as_of: datetime | None = None
    pumps: tuple[PumpRecord, ...] = ()
    tags: tuple[Tag, ...] = ()
    """The tag table. A name has several rows where pumps each have their own tag of that name."""
    exports: tuple[SensorRecord, ...] = ()
    """Files of several pumps, whole. Each pump has a record of its share, with the same blocks."""

    last_import: LastImport | None = None

    @model_validator(mode="after")
    def _hand_out_rows(self) -> Self:
        rows: dict[str, TagTable] = defaultdict(dict)
        for tag in self.tags:
            for name in tag.pumps:
                rows[name][tag.name] = tag
        self.__dict__["pumps"] = tuple(
            pump if pump.rows == rows[pump.name] else pump.replace(rows=rows[pump.name])
            for pump in self.pumps
        )
        return self

    def with_pump_at(self, place: int, pump: PumpRecord) -> "Manifest":
        """Without looking at the other pumps again, of which there may be hundreds."""
        if place < len(self.pumps) and self.pumps[place].name == pump.name:
            rows = self.pumps[place].rows
        else:
            rows = {tag.name: tag for tag in self.tags if pump.name in tag.pumps}
        pump = pump if pump.rows == rows else pump.replace(rows=rows)
        pumps = (*self.pumps[:place], pump, *self.pumps[place + 1 :])
        return self.model_copy(update={"pumps": pumps})

    def needs(self) -> set[str]:
        logo = {self.logo} if self.logo else set()
        exported = (export.blocks for export in self.exports)
        earlier = self.last_import.pumps if self.last_import else ()
        return logo.union(*exported, *(pump.needs() for pump in (*self.pumps, *earlier)))


def new_id() -> str:
    return uuid.uuid4().hex[-16:]


def digest(texts: Iterable[str]) -> str:
    """An id that is the same for the same texts."""
    return sha256("\n".join(texts).encode()).hexdigest()[:16]
