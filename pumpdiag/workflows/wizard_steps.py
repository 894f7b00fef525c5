"""Running the wizard's steps for the pumps of a project that is being edited."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord, Run, new_id
from pumpdiag.workflows.briefs import with_brief_kept
from pumpdiag.workflows.readings import data_of
from pumpdiag.workflows.results import with_alarms_recorded
from pumpdiag.workflows.standby import note_who_took_turns
from pumpdiag.workflows.step_results import StepResults
from pumpdiag.workflows.unit_changes import with_all_unit_changes
from pumpdiag.workflows.worker_pool import WorkerPool


def run_wizard(
    project: Project, firsts: Mapping[str, Step], last: Step, progress: Progress
) -> tuple[Finding, ...]:
    """Each pump from its first step to `last`. One that cannot be learned is skipped."""
    fresh = [name for name, first in firsts.items() if first == Step.PREPROCESS]
    teachers = [name for name in fresh if _has_new_lessons(project.pump(name))]
    skipped: dict[str, InputError] = {}

    def save() -> None:
        _mark_sisters_behind(project, [name for name in teachers if name not in skipped], firsts)
        project.save_so_far()

    with WorkerPool(len(firsts)) as pool:
        if len(firsts) > 1 and fresh and last > Step.PREPROCESS:
            # Sisters learn from each other's windows, so all of those come first.
            work = partial(_run_pump, firsts, Step.PREPROCESS)
            skipped = pool.attempt(work, project, fresh, portion(progress, 0, 0.15))
            firsts = {name: max(first, Step.CLUSTER) for name, first in firsts.items()}
            progress = portion(progress, 0.15, 1)
        names = [name for name in firsts if name not in skipped]
        skipped |= pool.attempt(partial(_run_pump, firsts, last), project, names, progress, save)
    in_alarm = [name for name in skipped if _is_past_a_limit(project, name)]
    if skipped and len(skipped) == len(firsts) and not in_alarm:
        raise skipped[next(iter(firsts))]
    if fresh:
        note_who_took_turns(project)
    teachers = [name for name in teachers if name not in skipped]
    return (
        *(_skipped(project.pump(name), skipped[name]) for name in firsts if name in skipped),
        *_mark_sisters_behind(project, teachers, firsts),
    )


def _is_past_a_limit(project: Project, name: str) -> bool:
    """Limits need no model, so a pump that could not be learned can still be in alarm."""
    with suppress(InputError):
        pump = with_all_unit_changes(project, project.pump(name))[0]
        project.put(with_alarms_recorded(project, pump))
    return any(record.active and record.latest.breaches for record in project.pump(name).alarms)


def _skipped(pump: PumpRecord, error: InputError) -> Finding:
    outcome = "keeps its earlier model" if pump.model else "has no model"
    return Finding(
        code="pump_skipped",
        level="warning",
        text=f"{pump.name} was skipped, and {outcome}. {error}",
        setting=error.setting,
        choices=error.choices,
    )


def _run_pump(
    firsts: Mapping[str, Step], last: Step, project: Project, name: str, progress: Progress
) -> PumpRecord:
    pump, first = project.pump(name), firsts[name]
    earlier = pump.latest_run if first > Step.PREPROCESS else None
    pump, readings = (pump, None) if earlier else with_all_unit_changes(project, pump)
    kept = earlier.ids[:first] if earlier else ()
    run = Run(
        data=earlier.data if earlier else data_of(project, pump),
        settings=pump.settings,
        decisions=pump.decisions,
        at=datetime.now().replace(microsecond=0),
        ids=(*kept, *(new_id() for _ in range(len(kept), min(last, Step.TRAIN) + 1))),
    )
    steps = StepResults(project, pump, run, is_new=True)
    steps.readings = readings
    results = ("prepared", "clustering", "review", "learned")[first : last + 1]
    shares = last - first + 1
    for done, result in enumerate(results):
        steps.progress = portion(progress, done / shares, (done + 1) / shares)
        getattr(steps, result)
    pump = pump.replace(study=pump.study if earlier else None)
    if last < Step.TRAIN:
        return pump.replace(draft=run, next_step=Step(last + 1))
    pump = pump.replace(draft=None, model=run, earlier_model=pump.model, next_step=None)
    pump = with_alarms_recorded(project, pump, portion(progress, 1 - 1 / shares, 1), steps)
    return with_brief_kept(project, pump)


def _has_new_lessons(pump: PumpRecord) -> bool:
    """Rerunning a pump whose failures are the same teaches its sisters nothing new."""
    taught = pump.latest_run.data.history if pump.latest_run else History()
    return not taught.is_same_for_training(pump.history)


def _mark_sisters_behind(
    project: Project, teachers: Sequence[str], just_run: Collection[str]
) -> tuple[Finding, ...]:
    behind = {
        sister.name: sister
        for name in teachers
        for sister in project.sisters_of(project.pump(name))
        if sister.name not in just_run and sister.model and method_of(sister.settings).USES_SISTERS
    }
    for sister in behind.values():
        project.put(sister.stale_from(Step.CLUSTER))
    text = (
        f"{', '.join(behind)} can learn from the failures of {', '.join(teachers)}. Run all steps "
        "for the fleet again to pass them on."
    )
    return (Finding(code="sisters_behind", text=text, command="learn"),) if behind else ()
