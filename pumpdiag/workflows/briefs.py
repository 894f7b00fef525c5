"""Each pump's brief: read from the cache, or made from its full results where that is outdated."""

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Self, TypeVar

from pydantic_core import to_json

from pumpdiag import __version__
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.health import Health
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.domain.value import Value
from pumpdiag.presentation.assessment.facts import FRESH_FOR
from pumpdiag.presentation.assessment.pump_assessment import assess
from pumpdiag.presentation.fleet.brief import Brief
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord, digest
from pumpdiag.workflows.loading import as_entered, results_of, without_figures
from pumpdiag.workflows.standby import possible_partners

FEW_PUMPS = 6
"""So few with readings are quick to load whole, and no briefs are kept for them."""
_AHEAD = [timedelta(hours=hours) for hours in (1, 8, 24, 72, 24 * 30, 24 * 3650)]
_RUNS = ("draft", "model", "earlier_model")


class _KeptBrief(Value):
    brief: Brief
    until: datetime
    """Up to this time, only the age of its data changes."""


class _Outline(Value):
    """What else the window's lists of pumps need."""

    partner: str | None
    next_step: Step | None
    alarm_records: tuple[AlarmRecord, ...]
    health: Health | None
    reliability: Reliability | None
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, results: PumpResults) -> Self:
        health = results.health
        return cls(
            partner=results.partner,
            next_step=results.next_step,
            alarm_records=results.alarm_records,
            health=health and health.replace(states=health.states[:0].copy()),
            reliability=results.reliability,
            findings=results.findings,
        )


K = TypeVar("K", _KeptBrief, _Outline)


class Briefs:
    def __init__(self, project: Project, detailed: bool = False) -> None:
        self._project, self._detailed, manifest = project, detailed, project.manifest
        self.are_kept = sum(bool(pump.sensor_files) for pump in manifest.pumps) > FEW_PUMPS
        self._site = ProjectSummary(
            project.folder, manifest.name, (), as_of=manifest.as_of, checks=manifest.checks
        )
        prices = manifest.energy_price, manifest.downtime_price
        self._shared = repr((manifest.checks, prices, project.findings))
        self._parts: set[str] = set()
        with suppress(OSError):
            self._parts = {path.name for path in project.parts.folder.iterdir()}

    def of(self, pump: PumpRecord) -> Brief:
        if not (pump.sensor_files or self._detailed):  # A long log names hundreds of such pumps.
            results = without_figures(self._project, pump)
            return Brief.of(results, assess(results, self._site))
        return self._kept_brief(pump, self._stamp(pump)) or self.in_full(pump)[1]

    def outdated(self, names: Iterable[str]) -> list[str]:
        pumps = map(self._project.pump, names if self.are_kept else ())
        return [pump.name for pump in pumps if not self._kept_brief(pump, self._stamp(pump))]

    def outline(self, pump: PumpRecord) -> tuple[PumpResults, Brief]:
        """With results that lack models, diagnoses and samples."""
        brief = self._kept_brief(pump, stamp := self._stamp(pump))
        if not (brief and (outline := self._load(_Outline, "outline", pump, stamp))):
            results, brief = self.in_full(pump)
            outline = _Outline.of(results)
        return replace(as_entered(self._project, pump), **dict(outline)), brief

    def in_full(self, pump: PumpRecord) -> tuple[PumpResults, Brief]:
        results = results_of(self._project, pump)
        stamp = self._stamp(pump)
        brief = Brief.of(results, assess(results, self._site), self._detailed or bool(stamp))
        if stamp and not results.damage:
            kept = self._kept_brief(pump, stamp) and self._load(_Outline, "outline", pump, stamp)
            if not kept:
                self._keep(pump, stamp, results, brief)
        return results, brief

    def _kept_brief(self, pump: PumpRecord, stamp: str | None) -> Brief | None:
        kept, today = self._load(_KeptBrief, "brief", pump, stamp), self._site.as_of
        today = today or datetime.now()
        holds = kept and kept.brief.assessment.as_of <= today <= kept.until
        return kept.brief.on(today) if kept and holds else None

    def _load(self, kind: type[K], name: str, pump: PumpRecord, stamp: str | None) -> K | None:
        return self._project.cache.load(kind, f"{name}-{pump.name_id}", stamp) if stamp else None

    def _keep(self, pump: PumpRecord, stamp: str, results: PumpResults, brief: Brief) -> None:
        kept = _KeptBrief(brief=brief, until=self._holds_until(results, brief))
        self._project.cache.save(f"outline-{pump.name_id}", stamp, _Outline.of(results))
        self._project.cache.save(f"brief-{pump.name_id}", stamp, kept)

    def _holds_until(self, results: PumpResults, brief: Brief) -> datetime:
        """Found by assessing it on later days, so that no rule about time is known here.

        What time changes it never changes back, but for an alarm that ends in the future.
        """
        found, today = brief.assessment, brief.assessment.as_of
        if self._site.as_of or any(not a.active and a.end > today for a in results.alarms):
            return today
        last_fresh = max(today, (found.data_end or today) + FRESH_FOR)
        days = sorted([today, last_fresh, *(today + ahead for ahead in _AHEAD)])

        def differs(day: datetime) -> bool:
            # As text, since NaN equals nothing.
            then = assess(results, replace(self._site, as_of=day))
            return repr(then) != repr(brief.on(day).assessment)

        return days[bisect_left(days, True, 1, key=differs) - 1]

    def _stamp(self, pump: PumpRecord) -> str | None:
        """Of all that its results depend on. None for a pump whose brief is not kept."""
        if not (self.are_kept and pump.sensor_files):
            return None
        runs = [getattr(pump, name) for name in _RUNS]
        inputs = [self._shared, *self._inputs(pump), repr([run and run.ids for run in runs])]
        inputs.append(pump.model_dump_json(include={"alarms", "next_step"}))
        if model := pump.model:
            # Without them it is diagnosed afresh, which is when damaged samples come to light.
            has_results = self._project.cache.holds(f"results-{model.ids[Step.PREPROCESS]}")
            inputs.append(f"{has_results} {method_of(model.settings).VERSION}")
        for spare in possible_partners(self._project, pump):
            run, standing = spare.latest_run, (each for each in spare.alarms if each.active)
            inputs += [*self._inputs(spare), run.ids[Step.PREPROCESS] if run else ""]
            inputs += [record.latest.model_dump_json() for record in standing]
        return f"{__version__} {digest(inputs)}"

    def _inputs(self, pump: PumpRecord) -> list[str]:
        """What was entered or imported, which learning and diagnosing leave as it is."""
        entered = pump.model_dump_json(exclude={*_RUNS, "alarms", "next_step", "units_searched"})
        rows = to_json(pump.rows, exclude={"__all__": {"pumps"}}).decode()
        return [entered, rows, *(block for block in pump.blocks if block not in self._parts)]


def with_brief_kept(project: Project, pump: PumpRecord) -> PumpRecord:
    """For a job to call while it has the pump's results at hand."""
    if (briefs := Briefs(project)).are_kept:
        project.put(pump)
        briefs.of(project.pump(pump.name))
    return pump
