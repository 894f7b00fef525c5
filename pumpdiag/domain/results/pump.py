"""Everything known about a pump or a project: what the window, terminal and workbook show."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.evaluation import TrackRecord
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.energy_price import EnergyPrice
from pumpdiag.domain.records.history import Failure, History, Interval, span_of
from pumpdiag.domain.records.imported_files import LogRecord, SensorRecord, clock_files
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.settings import Names, Settings, Step
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.comparison import RepairCheck
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import Health, HealthModel, HealthStudy, HealthTrace
from pumpdiag.domain.results.limit_check import LimitCheck
from pumpdiag.domain.results.performance import Performance
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.domain.value import Value


@dataclass(frozen=True)
class Learned:
    """A trained model with the steps that led to it."""

    settings: Settings
    trained_at: datetime
    prepared: Prepared
    clustering: Clustering
    review: Review
    training: Training
    health_model: HealthModel


@dataclass(frozen=True)
class EarlierModel:
    settings: Settings
    trained_at: datetime
    track_record: TrackRecord


@dataclass(frozen=True)
class PumpResults:
    name: str
    settings: Settings = field(default_factory=Settings)
    history: History = field(default_factory=History)
    decisions: tuple[PatternDecision, ...] = ()
    sensor_files: tuple[SensorRecord, ...] = ()
    logs: tuple[LogRecord, ...] = ()
    limits: dict[str, Limits] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    tag_table: TagTable = field(default_factory=dict)
    data_sheet: DataSheet = field(default_factory=DataSheet)
    sisters: tuple[str, ...] = ()
    """The other pumps in its group."""
    partner: str | None = None
    """The other pump of its duty and standby pair."""
    new_since: datetime | None = None
    """Where the data ended before the latest import."""

    next_step: Step | None = Step.PREPROCESS
    """The first step that is stale or has not run; None when all are up to date."""
    prepared: Prepared | None = None
    clustering: Clustering | None = None
    review: Review | None = None
    """These three are the wizard's latest, which may be ahead of the model in use."""

    learned: Learned | None = None
    earlier: EarlierModel | None = None
    diagnosis: Diagnosis | None = None
    alarm_records: tuple[AlarmRecord, ...] = ()
    """Every incident that was raised, oldest first."""
    unmodelled_alarms: tuple[Alarm, ...] = ()
    """Of a pump with no diagnosis. Read `alarms`, which serves for any pump."""
    limit_check: LimitCheck | None = None
    spare_failure: Failure | None = None
    """Its standby partner's last failure, if that has had no repair and has not run since."""
    spare_alarm: tuple[str, Alarm] | None = None
    """Its standby partner's name and alarm, where one stands."""
    observations: tuple[Finding, ...] = ()
    """What else the summary should say, such as lost performance. A warning rules out Healthy."""
    trace: HealthTrace | None = None
    health: Health | None = None
    reliability: Reliability | None = None
    repairs: tuple[RepairCheck, ...] = ()
    study: HealthStudy | None = None
    performance: Performance | None = None
    """None for a pump without the tags for it."""
    energy_price: EnergyPrice | None = None
    findings: tuple[Finding, ...] = ()
    """About the pump as a whole: new data that does not match, damaged parts, lapsed decisions."""

    @property
    def units(self) -> dict[str, str]:
        return {name: tag.unit for name, tag in self.tag_table.items() if tag.unit}

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        """From the model, the limits and the record, oldest first and one at a time."""
        return self.diagnosis.alarms if self.diagnosis else self.unmodelled_alarms

    @property
    def watches(self) -> tuple[Alarm, ...]:
        return self.diagnosis.watches if self.diagnosis else ()

    def record_of(self, alarm: Alarm) -> AlarmRecord | None:
        """None for an alarm that was only found in hindsight."""
        return next((r for r in reversed(self.alarm_records) if r.holds(alarm)), None)

    @property
    def damage(self) -> list[Finding]:
        """What was saved for the pump and could not be read."""
        return [finding for finding in self.findings if finding.code == "damaged_part"]

    @property
    def log_only(self) -> bool:
        """It is known from work orders alone, and nobody expects a diagnosis of it."""
        return not self.sensor_files and bool(self.logs or self.history.failures)

    @property
    def has_unlearned_data(self) -> bool:
        """Whether data lies outside the training period, which by itself makes no step stale."""
        prepared, period = self.prepared, self.period
        if not (prepared and period):
            return False
        beyond = max(period.end - prepared.period.end, prepared.period.start - period.start)
        return beyond > prepared.windows.length

    @property
    def period(self) -> Interval | None:
        files = clock_files(self.sensor_files)
        return span_of(file.period for file in files) if files else None


@dataclass(frozen=True)
class ProjectSummary:
    folder: Path
    name: str
    pumps: tuple[str, ...]
    modes: tuple[str, ...] = ()
    """Of all the pumps, in order of first appearance, so that a new mode recolours nothing."""
    site: str = ""
    logo: bytes | None = None
    simulated: bool = False
    as_of: datetime | None = None
    """The day on which a sample is set. Other projects judge the age of their data from today."""
    checks: str | None = None
    """The project's own catalogue of recommended checks (TOML text)."""
    last_import: tuple[str, ...] = ()
    """The files that `undo_import` would take back."""
    downtime_price: float | None = None
    """Per hour."""


class ReportOptions(Value):
    start: datetime | None = None
    end: datetime | None = None
    sections: Names | None = None
    """The supporting sheets to write. None gives all for one pump, and none for a fleet."""
    whole_record: bool = False
    """The reliability figures are not cut to the period, which may be only last week."""
