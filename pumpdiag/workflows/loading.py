"""Everything known about a project or a pump, for showing. It never changes the project."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from pumpdiag import __version__
from pumpdiag.analysis.patterns.decisions import locate
from pumpdiag.analysis.quality.log_check import without_swaps
from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.analysis.spans import moment
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import LOG_DELAY
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.health import HealthStudy
from pumpdiag.domain.results.pump import EarlierModel, ProjectSummary, PumpResults
from pumpdiag.domain.results.reliability import Counting
from pumpdiag.plant.formulas import as_learned
from pumpdiag.presentation.comparisons import repair_findings
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.imports.future_readings import set_aside
from pumpdiag.workflows.limit_checks import unmodelled_alarms
from pumpdiag.workflows.performance import with_performance
from pumpdiag.workflows.readings import data_of, stored_readings
from pumpdiag.workflows.results import current_results
from pumpdiag.workflows.standby import partner_of
from pumpdiag.workflows.step_results import RELEARNED, StepResults
from pumpdiag.workflows.unit_changes import unit_findings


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
        last_import=manifest.last_import.files if manifest.last_import else (),
        downtime_price=manifest.downtime_price,
    )


def as_entered(project: Project, pump: PumpRecord) -> PumpResults:
    """With nothing that is computed."""
    table = pump.tag_table.values()
    return PumpResults(
        name=pump.name,
        settings=pump.settings,
        history=pump.history,
        sensor_files=pump.sensor_files,
        logs=pump.logs,
        limits={
            tag.name: Limits(alert=tag.alert, trip=tag.trip)
            for tag in table
            if (tag.alert, tag.trip) != (None, None)
        },
        tags=pump.tags,
        tag_table=pump.tag_table,
        data_sheet=pump.data_sheet,
        new_since=pump.new_since,
        energy_price=project.manifest.energy_price,
    )


def results_of(project: Project, pump: PumpRecord, counting: Counting | None = None) -> PumpResults:
    results = without_figures(project, pump)
    counting = counting or Counting(downtime_price=project.manifest.downtime_price)
    return with_performance(replace(results, reliability=reliability([results], counting)), project)


def without_figures(project: Project, pump: PumpRecord) -> PumpResults:
    """Its results but for reliability and performance."""
    found: dict[str, Any] = {
        "decisions": tuple(each.decision.replace(pattern=NO_PATTERN) for each in pump.decisions),
        "next_step": pump.next_step,
        "alarm_records": pump.alarms,
        "findings": [*set_aside(pump), *unit_findings(pump)],
    }
    trouble = [
        f"The samples of {file.name} are missing from the project. Import it again."
        for file in pump.sensor_files
        if not all(map(project.parts.holds, file.blocks))
    ]
    try:
        _add_computed(found, project, pump)
    except InputError as error:
        trouble += [str(error)] if pump.tags and not trouble else []
        found["next_step"] = Step.PREPROCESS
    _add_partner(found, project, pump)
    damage = (Finding(code="damaged_part", level="warning", text=text) for text in trouble)
    return replace(
        as_entered(project, pump),
        sisters=tuple(sister.name for sister in project.sisters_of(pump)),
        findings=(*project.findings, *damage, *found.pop("findings")),
        **found,
    )


def service_record(project: Project, pump: PumpRecord) -> PumpResults:
    """Only what reliability is counted from, which is much quicker to load."""
    health = None
    if pump.model:
        with suppress(InputError):  # Its log still counts, and its own page names the trouble.
            health = current_results(project, pump)[0].health
    return PumpResults(
        pump.name, history=pump.history, logs=pump.logs, data_sheet=pump.data_sheet, health=health
    )


def _add_computed(found: dict[str, Any], project: Project, pump: PumpRecord) -> None:
    """One at a time, so that damaged samples cost only the results that need them."""
    if pump.model is None:
        checked = unmodelled_alarms(project, pump)
        found["limit_check"], found["alarm_records"], found["unmodelled_alarms"] = checked
    if pump.latest_run is None:
        return
    latest = StepResults(project, pump, pump.latest_run)
    model = StepResults(project, pump, pump.model) if pump.model and pump.draft else latest
    found["prepared"] = latest.prepared
    found["clustering"] = latest.clustering if latest.has(Step.CLUSTER) else None
    found["review"] = latest.review if latest.has(Step.REVIEW) else None
    if patterns := next((steps for steps in (latest, model) if steps.has(Step.CLUSTER)), None):
        found["decisions"], notes = locate(pump.decisions, patterns.clustering)
        found["findings"] += notes
    if pump.model is None:
        return
    found["learned"] = model.learned
    found["findings"] += [RELEARNED] if RELEARNED in model.training.findings else []
    results, found["trace"] = current_results(project, pump, steps=model)
    found |= {key: getattr(results, key) for key in ("diagnosis", "health")}
    found["alarm_records"], found["limit_check"] = results.records, results.limit_check
    found["repairs"] = results.repairs.checks
    found["observations"] = repair_findings(results.repairs.checks, pump.tag_table)
    found["findings"] += results.findings
    found["study"] = health_study(project, pump) if pump.study else None
    if before := pump.earlier_model:
        record = StepResults(project, pump, before).training.track_record
        found["earlier"] = EarlierModel(before.settings, before.at, record)


def _add_partner(found: dict[str, Any], project: Project, pump: PumpRecord) -> None:
    if not pump.sensor_files or (partner := partner_of(project, pump)) is None:
        return
    found["partner"], runs = partner.name, partner.runs
    spare = project.pump(partner.name)
    ran_until = moment(runs[-1, 1]) if runs is not None and len(runs) else datetime.max
    now, failures = max(file.period.end for file in pump.sensor_files), spare.history.failures
    since = [f for f in failures if (f.end or f.start + LOG_DELAY) >= ran_until and f.start <= now]
    repaired = any(f.end and ran_until <= f.end <= now for f in failures)
    if since and not repaired and now > ran_until:
        found["spare_failure"] = since[-1]
    elif not repaired and (standing := [record for record in spare.alarms if record.active]):
        alarm = standing[-1].latest
        if alarm.breaches or not spare.history.dismisses(alarm):
            found["spare_alarm"] = spare.name, alarm

    trips = [o for o in found["health"].outages if o.may_be_a_trip] if "health" in found else []

    def checked(prepared: Prepared) -> Prepared:
        check = without_swaps(prepared.check, runs, prepared.sampling.step, trips)
        return prepared.replace(check=check)

    if "prepared" in found:
        found["prepared"] = checked(found["prepared"])
    if learned := found.get("learned"):
        found["learned"] = replace(learned, prepared=checked(learned.prepared))


def health_study(project: Project, pump: PumpRecord, progress: Progress = silent) -> HealthStudy:
    assert pump.model
    name = f"study-{pump.study}"
    if (study := project.cache.load(HealthStudy, name, __version__)) is None:
        from pumpdiag.analysis.health.study import study_health

        prepared = StepResults(project, pump, pump.model).prepared
        readings = stored_readings(project, data_of(project, pump), prepared.sampling)
        readings = as_learned(readings, prepared.tag_table)
        study = study_health(readings, prepared, pump.history, pump.settings, progress)
        project.cache.save(name, __version__, study)
    return study
