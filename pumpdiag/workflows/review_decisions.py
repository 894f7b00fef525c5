"""Saving the engineer's decisions on patterns."""

from collections.abc import Sequence

from pumpdiag.analysis.patterns.decisions import anchor, locate
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord, new_id
from pumpdiag.workflows.step_results import StepResults


def with_decisions(
    project: Project, pump: PumpRecord, decisions: Sequence[PatternDecision]
) -> PumpRecord:
    """Decisions that had lapsed are let go, unless nothing has changed."""
    runs = (run for run in (pump.draft, pump.model) if run and len(run.ids) > Step.CLUSTER)
    if (run := next(runs, None)) is None:
        raise InputError(f"{pump.name} has no patterns yet.", "Run the Cluster step first.")
    clustering = StepResults(project, pump, run).clustering
    before = locate(pump.decisions, clustering)[0]
    if tuple(decisions) == before:
        return pump
    decisions = [decision for decision in decisions if decision.pattern != NO_PATTERN]
    for decision in decisions:
        if not 1 <= decision.pattern <= clustering.k:
            cause = f"{pump.name} has no pattern {decision.pattern}."
            raise InputError(cause, f"Its patterns are numbered 1 to {clustering.k}.")
    pump = pump.replace(decisions=tuple(anchor(decision, clustering) for decision in decisions))
    if _actions(decisions) != _actions(before):
        return pump.stale_from(Step.REVIEW)
    if pump.next_step is not None and pump.next_step <= Step.REVIEW:
        return pump
    # A name changes nothing that was learned, so only the review is made again.
    ids = tuple(new_id() if step == Step.REVIEW else old for step, old in enumerate(run.ids))
    named = run.replace(decisions=pump.decisions, ids=ids)
    return pump.replace(**{"draft" if pump.draft else "model": named})


def _actions(decisions: Sequence[PatternDecision]) -> set[PatternDecision]:
    return {d.replace(name="") for d in decisions if d.action and d.pattern != NO_PATTERN}
