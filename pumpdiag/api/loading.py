"""Reading a project. Nothing here changes it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.health import Health, HealthModel, HealthStudy, HealthTrace
from pumpdiag.domain.results.pump import EarlierModel, Learned, ProjectSummary, PumpResults
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.domain.value import Value
from pumpdiag.project import folder
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError, Parts
from pumpdiag.project.schema import ModelRecord, PumpRecord
from pumpdiag.system.paths import AnyPath
from pumpdiag.workflows.readings import between, stored_readings

__all__ = ["fleet_reliability", "load_fleet", "load_pump", "load_readings", "open_project"]

V = TypeVar("V", bound=Value)
T = TypeVar("T")


def open_project(project: AnyPath) -> ProjectSummary:
    return summary_of(folder.open_project(Path(project)))


def load_pump(project: AnyPath, pump: str | None = None) -> PumpResults:
    """All that is known about a pump. A damaged part is left out, and named in `findings`."""
    opened = folder.open_project(Path(project))
    return results_of(opened, opened.pump(pump))


def load_fleet(project: AnyPath, *, progress: Progress = silent) -> tuple[PumpResults, ...]:
    opened = folder.open_project(Path(project))
    pumps = []
    for done, record in enumerate(opened.manifest.pumps):
        progress(done / len(opened.manifest.pumps), f"Opening {record.name}")
        pumps.append(results_of(opened, record))
    return tuple(pumps)


def load_readings(
    project: AnyPath,
    pump: str | None = None,
    tags: Sequence[str] | None = None,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
) -> Readings:
    """A pump's readings on one clock, as analysis sees them."""
    opened = folder.open_project(Path(project))
    record = opened.pump(pump)
    sampling = None
    if part := record.model.prepared if record.model else record.prepared:
        with suppress(DamagedPartError):
            sampling = opened.parts.read(Prepared, part).sampling
    readings = stored_readings(
        opened, record, sampling, tags=tags, since=start if sampling else None
    )
    return between(readings, start, end)


def fleet_reliability(pumps: Sequence[PumpResults]) -> Reliability | None:
    known = [pump.health for pump in pumps if pump.health]
    return reliability(known) if known else None


def summary_of(project: Project) -> ProjectSummary:
    manifest, logo = project.manifest, None
    if manifest.logo:
        with suppress(DamagedPartError):
            logo = project.parts.read_logo(manifest.logo)
    everyones = (failure for pump in manifest.pumps for failure in pump.history.failures)
    failures = sorted(everyones, key=lambda failure: failure.start)
    return ProjectSummary(
        folder=project.folder,
        name=manifest.name,
        pumps=project.pump_names,
        modes=tuple(dict.fromkeys(failure.mode for failure in failures)),
        site=manifest.site,
        logo=logo,
        simulated=manifest.simulated,
        as_of=manifest.as_of,
        checks=manifest.checks,
    )


class PartCache:
    """Reads each part once, and never reads back one that it wrote."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._values: dict[str, Value] = {}

    def read(self, kind: type[V], name: str) -> V:
        if not isinstance(value := self._values.get(name), kind):
            value = self._values[name] = self._parts.read(kind, name)
        return value

    def write(self, value: Value) -> str:
        name = self._parts.write(value)
        self._values[name] = value
        return name

    def learned(self, model: ModelRecord) -> Learned:
        return Learned(
            model.settings,
            model.trained_at,
            self.read(Prepared, model.prepared),
            self.read(Clustering, model.clustering),
            self.read(Review, model.review),
            self.read(Training, model.training),
            self.read(HealthModel, model.health_model),
        )


def results_of(project: Project, record: PumpRecord) -> PumpResults:
    cache = PartCache(project.parts)
    damage: list[str] = []

    def unless_damaged(load: Callable[[], T]) -> T | None:
        try:
            return load()
        except DamagedPartError as error:
            damage.append(str(error))
            return None

    def part(kind: type[V], name: str | None) -> V | None:
        return unless_damaged(lambda: cache.read(kind, name)) if name else None

    model, before, results = record.model, record.earlier_model, record.results
    learned = unless_damaged(lambda: cache.learned(model)) if model else None
    earlier = None
    if before and (training := part(Training, before.training)):
        earlier = EarlierModel(before.settings, before.trained_at, training.track_record)
    trace = part(HealthTrace, results.trace if results else None)
    loaded = {
        "prepared": part(Prepared, record.prepared),
        "clustering": part(Clustering, record.clustering),
        "review": part(Review, record.review),
        "diagnosis": part(Diagnosis, results.diagnosis if results and learned else None),
        "health": part(Health, results.health if results and trace else None),
        "reliability": part(Reliability, results.reliability if results else None),
        "study": part(HealthStudy, record.study),
    }
    next_step = Step.PREPROCESS if damage else record.next_step
    damage += [
        f"The samples of {file.name} are missing from the project. Import it again."
        for file in record.sensor_files
        if not all(map(project.parts.holds, file.blocks))
    ]
    return PumpResults(
        name=record.name,
        settings=record.settings,
        history=record.history,
        decisions=record.decisions,
        sensor_files=record.sensor_files,
        logs=record.logs,
        units=dict(record.units),
        descriptions=dict(record.descriptions),
        limits=dict(record.limits),
        tags=record.tags,
        sisters=tuple(sister.name for sister in project.sisters_of(record)),
        new_since=record.new_since,
        next_step=next_step,
        learned=learned,
        earlier=earlier,
        trace=trace,
        findings=(
            *project.findings,
            *(Finding(code="damaged_part", level="warning", text=t) for t in dict.fromkeys(damage)),
            *record.decision_findings,
            *(results.findings if results else ()),
        ),
        **loaded,  # type: ignore[arg-type]
    )
