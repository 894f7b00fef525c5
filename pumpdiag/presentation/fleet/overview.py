"""Every pump's state beside its record, most urgent first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from pumpdiag.domain.records.history import UNKNOWN, UNSPECIFIED, name_key
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import RankedPump, Reliability
from pumpdiag.presentation.alarms import mode_cell, suspect_label
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.colours import SUSPECT
from pumpdiag.presentation.formats import capitalised, counted, format_range
from pumpdiag.presentation.table import Column, Columns, Table

LOG_ONLY = "Log only"
NO_SERVICE = "No service given"
_LABELS = {
    "Alarm": "in alarm",
    "Down": "down",
    "Watch": "to watch",
    "Cannot tell": "that cannot be judged",
    "Stopped": "stopped",
    "No alarm": "with no alarm",
    "Healthy": "healthy",
    LOG_ONLY: "with a log and no sensors",
}


@dataclass(frozen=True)
class Fleet:
    pumps: Mapping[str, PumpResults]
    assessments: Mapping[str, Assessment]
    reliability: Reliability | None = None

    @cached_property
    def ranked(self) -> dict[str, RankedPump]:
        """Worst record first."""
        return {each.pump: each for each in self.reliability.ranking} if self.reliability else {}

    def is_bad_actor(self, pump: str) -> bool:
        return pump in self.ranked and self.ranked[pump].bad_actor

    def condition(self, pump: str) -> str:
        return LOG_ONLY if self.pumps[pump].log_only else self.assessments[pump].condition

    @cached_property
    def by_urgency(self) -> list[Assessment]:
        """A bad actor comes next after the pumps in trouble, even on a day when it runs well.

        Of the pumps that have only a log, which may be hundreds, only the bad actors follow.
        """
        places = {pump: place for place, pump in enumerate(self.ranked)}

        def order(found: Assessment) -> tuple[object, ...]:
            if self.pumps[found.pump].log_only:
                return 3, places[found.pump]
            if found.severity in ("High", "Medium"):
                return 0, found.urgency
            return (1, places[found.pump]) if self.is_bad_actor(found.pump) else (2, found.urgency)

        shown = (n for n, pump in self.pumps.items() if not pump.log_only or self.is_bad_actor(n))
        return sorted((self.assessments[name] for name in shown), key=order)


def services_of(pumps: Iterable[PumpResults]) -> dict[str, str]:
    """Each pump's service, in one spelling. Empty where all pumps have the same."""
    spelled = {"": NO_SERVICE}
    given = ((pump.name, pump.data_sheet.service) for pump in pumps)
    services = {name: spelled.setdefault(name_key(service), service) for name, service in given}
    return services if len(set(services.values())) > 1 else {}


def states_sentence(fleet: Fleet) -> str:
    conditions = list(map(fleet.condition, fleet.pumps))
    parts = [
        f"{conditions.count(key)} {text}" for key, text in _LABELS.items() if key in conditions
    ]
    total = capitalised(counted(len(conditions), "pump"))
    if set(conditions) == {LOG_ONLY}:
        return f"{total} {_LABELS[LOG_ONLY]}."
    return f"{total}: {', '.join(parts)}." if parts else f"{total}."


def fleet_table(fleet: Fleet) -> Table:
    record = Column("Record", "state", tip="A bad actor fails or costs far more than the others.")
    time_left = Column("Time to failure", tip="An 80 % range, counted from the end of the data.")
    age = Column("Age of data", "duration", tip="Since its last reading.", decimals=1, rough=True)
    trust = Column("Track record", tip="How the model did on failures that it had not seen.")
    failures = {pump: ranked.figures.failures for pump, ranked in fleet.ranked.items()}
    columns: Columns[Assessment] = {
        Column("Pump"): lambda a: a.pump,
        Column("State", "state"): lambda a: fleet.condition(a.pump),
        record: lambda a: "Bad actor" if fleet.is_bad_actor(a.pump) else "",
        Column("Failures", "count"): lambda a: failures.get(a.pump),
        Column("Suspected mode", "mode"): _mode_or_suspect,
        Column("Since", "time"): lambda a: a.since,
        time_left: lambda a: format_range(t.low, t.high) if (t := a.time_to_failure) else "",
        age: lambda a: a.data_age,
        trust: lambda a: a.trust,
        Column("New", tip="What the latest import brought."): lambda a: a.news,
    }
    nothing = "No pump has readings: see Bad actors."
    table = Table.listing("Pumps, most urgent first", fleet.by_urgency, columns, "", nothing)
    return replace(table, keys=tuple(found.pump for found in fleet.by_urgency))


def _mode_or_suspect(found: Assessment) -> str | None:
    if found.suspect and found.mode in (None, UNKNOWN, UNSPECIFIED):
        return SUSPECT + suspect_label(found.suspect).removeprefix("a ")
    return mode_cell(found.alarm) if found.alarm and found.alarm.mode == found.mode else found.mode
