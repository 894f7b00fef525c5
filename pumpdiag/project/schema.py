"""`project.json`: what the engineer entered, and the names of the parts that hold the rest."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Literal

from pumpdiag.domain.errors import ProjectError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import PatternDecision
from pumpdiag.domain.records.history import History, name_key
from pumpdiag.domain.records.imported_files import LogRecord, SensorRecord
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.results.pump import Limits
from pumpdiag.domain.value import Value

FORMAT_VERSION = 1


class ModelRecord(Value):
    settings: Settings
    decisions: tuple[PatternDecision, ...]
    trained_at: datetime
    prepared: str
    clustering: str
    review: str
    training: str
    health_model: str

    def parts(self) -> tuple[str, ...]:
        return self.prepared, self.clustering, self.review, self.training, self.health_model


class ResultsRecord(Value):
    """The results, and what they were made from, so that the next update can carry on."""

    from_prepared: str
    from_health_model: str
    from_blocks: tuple[str, ...]
    diagnosis: str
    trace: str
    health: str
    reliability: str
    findings: tuple[Finding, ...] = ()

    def parts(self) -> tuple[str, ...]:
        return self.diagnosis, self.trace, self.health, self.reliability


class PumpRecord(Value):
    name: str
    aliases: tuple[str, ...] = ()
    """What files call this pump, where that is not its name."""
    settings: Settings = Settings()
    history: History = History()
    decisions: tuple[PatternDecision, ...] = ()
    decision_findings: tuple[Finding, ...] = ()
    sensor_files: tuple[SensorRecord, ...] = ()
    logs: tuple[LogRecord, ...] = ()
    tag_names: dict[str, str] = {}
    """For a tag that some files spell another way: the name that it goes by."""
    units: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    limits: dict[str, Limits] = {}
    new_since: datetime | None = None

    next_step: Step | None = Step.PREPROCESS
    prepared: str | None = None
    clustering: str | None = None
    review: str | None = None
    model: ModelRecord | None = None
    earlier_model: ModelRecord | None = None
    results: ResultsRecord | None = None
    study: str | None = None

    @property
    def tags(self) -> tuple[str, ...]:
        spelled = (tag for file in self.sensor_files for tag in file.tags)
        return tuple(dict.fromkeys(self.tag_names.get(tag, tag) for tag in spelled))

    @property
    def blocks(self) -> tuple[str, ...]:
        return tuple(block for file in self.sensor_files for block in file.blocks)

    @property
    def group(self) -> str | frozenset[str] | None:
        """Pumps with equal groups are sisters."""
        named = name_key(self.settings.sister_group or "")
        return None if named == "alone" else named or frozenset(self.tags)

    def stale_from(self, step: Step | None) -> "PumpRecord":
        steps = [stale for stale in (step, self.next_step) if stale is not None]
        return self.replace(next_step=min(steps, default=None))

    def result_parts(self) -> Iterator[str]:
        """The parts that running the steps again would rebuild."""
        yield from filter(None, (self.prepared, self.clustering, self.review, self.study))
        yield from self.model.parts() if self.model else ()
        yield from self.results.parts() if self.results else ()

    def parts(self) -> set[str]:
        earlier = self.earlier_model.parts() if self.earlier_model else ()
        return {*self.blocks, *self.result_parts(), *earlier}


class Manifest(Value):
    format: Literal["pumpdiag project"] = "pumpdiag project"
    version: int = FORMAT_VERSION
    name: str
    site: str = ""
    logo: str | None = None
    checks: str | None = None
    simulated: bool = False
    as_of: datetime | None = None
    pumps: tuple[PumpRecord, ...] = ()

    def parts(self) -> set[str]:
        logo = {self.logo} if self.logo else set()
        return logo.union(*(pump.parts() for pump in self.pumps))


# A fleet is shown a pump at a time, and each look at the project finds the same text.
@lru_cache(maxsize=1)
def parse_manifest(text: bytes, file: str) -> Manifest:
    """Raises ValueError if the text is damaged, and ProjectError if it is too new."""
    fields = json.loads(text)
    if not isinstance(fields, dict) or fields.get("format") != "pumpdiag project":
        raise ValueError("not a pumpdiag project")
    version = fields.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ProjectError(
            f"This project was saved by a newer pumpdiag (format {version}; this release reads "
            f"up to {FORMAT_VERSION}), and has been left untouched.",
            "Install the newer release to open it.",
            file,
        )
    return Manifest.model_validate(fields)
