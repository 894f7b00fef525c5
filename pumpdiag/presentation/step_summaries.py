"""One plain sentence for each step of the wizard, saying what its result means."""

from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.formats import capitalised, counted, format_dates, listed
from pumpdiag.presentation.track_record import track_record_line

STEP_TITLES = {
    Step.PREPROCESS: "Preprocess",
    Step.CLUSTER: "Cluster",
    Step.REVIEW: "Review PF-IFF",
    Step.TRAIN: "Train",
    Step.RESULTS: "Results",
}


def step_sentence(step: Step, results: PumpResults) -> str:
    """Empty where the step has no result yet."""
    if step == Step.PREPROCESS and results.prepared:
        return preprocess_sentence(results.prepared)
    if step == Step.CLUSTER and results.clustering:
        return cluster_sentence(results.clustering)
    if step == Step.REVIEW and results.review:
        return review_sentence(results.review)
    if step == Step.TRAIN and results.learned:
        return track_record_line(results.learned.training.track_record)
    return results_sentence(results) if step == Step.RESULTS else ""


def preprocess_sentence(prepared: Prepared) -> str:
    kept, windows = sum(choice.kept for choice in prepared.choices), prepared.windows
    return (
        f"The model uses {kept} of {counted(len(prepared.choices), 'tag')}, summarised in "
        f"{counted(len(windows.starts), 'window')} of {format_duration(windows.length)} from "
        f"{format_dates(prepared.period)}, with "
        f"{counted(len(prepared.history.failures), 'failure')} on record and "
        f"{counted(len(prepared.check.gaps), 'gap')} in the data."
    )


def cluster_sentence(clustering: Clustering) -> str:
    sentence = f"The pump's running falls into {counted(clustering.k, 'pattern')}"
    silhouette = clustering.silhouettes.get(clustering.k)
    if silhouette is None:
        return f"{sentence}."
    if silhouette >= 0.5:
        apart = "are well apart"
    elif silhouette >= 0.25:
        apart = "overlap somewhat"
    else:
        apart = "shade into each other, as is usual where most running is healthy"
    return f"{sentence}, which {apart} (silhouette {silhouette:.2f})."


def review_sentence(review: Review) -> str:
    modes = [summary.assigned for summary in review.patterns if summary.assigned]
    decided = sum(bool(s.decision and s.decision.action) for s in review.patterns)
    after = f", after your {counted(decided, 'decision')}" if decided else ""
    if not modes:
        return f"No pattern is tied to a failure mode{after}, so the model can name none."
    point = "points" if len(modes) == 1 else "point"
    sentence = f"{len(modes)} of {len(review.patterns)} patterns {point} to a failure{after}"
    if set(modes) == {UNSPECIFIED}:
        return f"{sentence}."
    shares = listed((f"{modes.count(mode)} to {mode}" for mode in sorted(set(modes))), most=6)
    return f"{sentence}: {shares}."


def results_sentence(results: PumpResults) -> str:
    if not (diagnosis := results.diagnosis):
        return ""
    kinds = [outage.kind for outage in results.health.outages] if results.health else []
    events = [
        counted(len(diagnosis.alarms), "alarm"),
        counted(kinds.count("logged"), "logged outage"),
    ]
    if "detected" in kinds:
        events.append(counted(kinds.count("detected"), "detected outage"))
    active = [alarm.mode for alarm in diagnosis.alarms if alarm.active]
    standing = f"; the {listed(active)} alarm still stands" if active else ""
    return capitalised(f"{listed(events)} from {format_dates(diagnosis.period)}{standing}.")
