"""Running the wizard's steps on the worker."""

from collections.abc import Callable
from functools import partial

from pumpdiag import api
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.workspace import Workspace, same_patterns
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.step_summaries import STEP_TITLES


def run_steps(
    workspace: Workspace,
    pump: str | None,
    last: Step,
    then: Callable[[], object] | None = None,
    first: Step | None = None,
) -> None:
    """Run what is stale up to `last`, for one pump or all, and from `first` at least."""

    def done(outcome: api.Outcome) -> None:
        if outcome.findings:
            workspace.notify(" ".join(finding.text for finding in outcome.findings))
        if then:
            then()

    workspace.notify("")
    title = "Running all steps" if last == Step.RESULTS else STEP_TITLES[last]
    # A pump's new failures make its sisters' models out of date, so they are reloaded too.
    pumps = [pump, *workspace.results(pump).sisters] if pump else None
    workspace.run(
        title,
        api.run_steps,
        workspace.folder,
        pump,
        last,
        first=first,
        done=done,
        reloads=pumps,
        rewrites=["decisions"],
    )


def follow_decisions(workspace: Workspace, pump: str, part: str) -> None:
    """A decision, or its undoing, goes straight into the review and into a model built on it."""
    if part == "decisions" and not is_stale(results := workspace.results(pump), Step.CLUSTER):
        last = Step.RESULTS if reviews_model_in_use(results) else Step.REVIEW
        done = partial(_warn_of_lost_alarm, workspace, workspace.assessments[pump])
        workspace.run(
            "Applying your decision",
            api.run_steps,
            workspace.folder,
            pump,
            last,
            done=done,
            reloads=[pump],
        )


def _warn_of_lost_alarm(workspace: Workspace, before: Assessment, _: api.Outcome) -> None:
    was, now = before.alarm, workspace.assessments[before.pump].alarm
    if was and not now:
        text = f"With this decision, the {was.mode} alarm on {before.pump} no longer stands."
        workspace.notify(f"{text} Undo brings it back.", "warning")
    elif now and not was:
        workspace.notify(f"With this decision, {before.pump} is in alarm: {now.mode}.")


def is_stale(results: PumpResults, step: Step) -> bool:
    return results.next_step is not None and results.next_step <= step


def reviews_model_in_use(results: PumpResults) -> bool:
    return results.learned is not None and same_patterns(
        results.learned.clustering, results.clustering
    )
