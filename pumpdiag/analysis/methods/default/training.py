"""The default method's Train step. The back-test repeats all of it on each training side."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial

import numpy as np

from pumpdiag.analysis.evaluation.backtest import Fold, StateScores, Trial, back_test
from pumpdiag.analysis.evaluation.metrics import aucs_of, evaluate
from pumpdiag.analysis.evaluation.track_record import naming_findings, track_record
from pumpdiag.analysis.methods.default.evidence import episodes, evidence_in
from pumpdiag.analysis.methods.default.lessons import Lessons, gather, lessons_of
from pumpdiag.analysis.methods.default.model import DefaultPrepared, DefaultTraining, Model
from pumpdiag.analysis.methods.default.naming import modes_of, settled, votes_for
from pumpdiag.analysis.methods.default.patterns import documents_of, features_to_cluster
from pumpdiag.analysis.methods.default.reference import learn_reference
from pumpdiag.analysis.methods.default.teaching import fit_detectors, teach
from pumpdiag.analysis.methods.default.thresholds import supported_setting, thresholds_for
from pumpdiag.analysis.methods.default.time_to_failure import FEWEST_FAILURES, SIZES, courses_of
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.decisions import apply_decisions
from pumpdiag.analysis.patterns.inference import nearest_patterns
from pumpdiag.analysis.preparation.run_ups import default_horizon
from pumpdiag.analysis.spans import row_at
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

_SETTINGS_TRIED = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 12.0, 52.0)
_MOST_FOLDS, _FEWEST_FOLDS = 6, 3
_FOLD_BUDGET = 400_000
"""Windows times tags times folds: a large history gets fewer, longer folds."""


def train(
    prepared: DefaultPrepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    review: Review,
    settings: Settings,
    progress: Progress,
) -> DefaultTraining:
    progress(0, "Training the classifier")
    lessons = lessons_of(prepared, sisters)
    assigned = {p.pattern: p.assigned for p in review.patterns if p.assigned}
    decided = {
        p.pattern: p.assigned
        for p in review.patterns
        if p.decision and p.decision.action and (p.assigned != p.proposed or not p.assigned)
    }
    vetoed = [pattern for pattern, mode in decided.items() if mode is None]
    model, _ = teach(lessons, clustering.centres, assigned, vetoed, settings)
    folds = np.clip(_FOLD_BUDGET // prepared.windows.samples.size, _FEWEST_FOLDS, _MOST_FOLDS)
    latest_first = sorted(lessons.cases, key=lambda case: case.end, reverse=True)
    news = {case.mode: case.end for case in latest_first if case.borrowed}.values()
    on_fold = partial(_try_fold, prepared, lessons, clustering, decided, settings)
    trials = back_test(prepared, on_fold, int(folds), portion(progress, 0.15, 0.95), news)
    evaluation = evaluate(prepared, trials, settings.horizon or default_horizon(prepared))
    aucs = aucs_of(evaluation.curves) if evaluation else {}
    record = track_record(prepared, trials, aucs, settings.false_alarms_per_year)
    return DefaultTraining(
        model=model,
        track_record=record,
        evaluation=evaluation,
        run_ups=_run_ups(model),
        reference=prepared.reference.periods,
        pattern_modes=assigned,
        sisters=tuple(sorted({case.pump for case in model.precedents} - {prepared.pump})),
        findings=(*_findings(lessons, model, settings), *naming_findings(record)),
    )


def _try_fold(
    prepared: DefaultPrepared,
    today: Lessons,
    clustering: Clustering,
    decided: Mapping[int, str | None],
    settings: Settings,
    fold: Fold,
) -> Trial | None:
    if (found := learn_reference(prepared, fold.history, fold.learn_until)) is None:
        return None
    borrowed = [case for case in today.cases if case.borrowed and case.end <= fold.learn_until]
    lessons = gather(prepared, *found, borrowed, fold)
    departures = lessons.departures
    ends = prepared.windows.ends[departures.rows]
    features = features_to_cluster(lessons, settings.seed, row_at(ends, fold.learn_until))
    centres = kmeans.fit_once(features, clustering.k, settings.seed)
    # The engineer's decisions are on today's patterns, and pass to those that point the same way.
    todays = nearest_patterns(centres, clustering.centres).tolist()
    passed_on = {at: decided[pattern] for at, pattern in enumerate(todays, 1) if pattern in decided}
    assigned = apply_decisions(documents_of(lessons, centres).proposed, passed_on)
    vetoed = [pattern for pattern, mode in passed_on.items() if mode is None]
    model, healthy = teach(lessons, centres, assigned, vetoed, settings)
    evidence, tested = evidence_in(model, lessons.reference, departures), fold.tested(ends)
    scores, shapes = evidence.scores(model.thresholds)[tested], evidence.shapes[tested]
    recent = departures.recent[tested]
    return Trial(
        fold=fold,
        rows=departures.rows[tested],
        alarms=[
            named
            for first, after in episodes(scores)
            for named in settled(modes_of(model, shapes[first:after], recent[first:after]), first)
        ],
        scores=_state_scores(model.detectors, shapes, scores),
        by_setting={
            setting: episodes(evidence.scores(thresholds_for(lessons, healthy, setting))[tested])
            for setting in sorted({*_SETTINGS_TRIED, settings.false_alarms_per_year})
        },
        without_pfiff={
            name: _state_scores(detectors, shapes, scores)
            for name, detectors in _without_pfiff(lessons, default_horizon(prepared), settings)
        },
    )


def _without_pfiff(
    lessons: Lessons, horizon: timedelta, settings: Settings
) -> Iterator[tuple[str, dict[str, Detector]]]:
    """The classifier taught the 1 to 4 days before each failure, whatever their pattern."""
    empty = lessons.departures.averaged[:, :0]
    shapes = lessons.shapes(np.concatenate([empty, *(c.departures for c in lessons.cases)], axis=1))
    left = np.concatenate([[], *(case.seconds_left for case in lessons.cases)])
    for quarters in range(1, 5):
        near = np.abs(left) <= (before := horizon * quarters / 4).total_seconds()
        detectors = fit_detectors(
            lessons, shapes[near], lessons.followed_by[near], settings, most=150
        )
        yield f"{format_duration(before)} before failure", detectors


def _state_scores(detectors: Mapping[str, Detector], shapes: Floats, scores: Floats) -> StateScores:
    """The evidence of a fault, shared among the modes as the classifier would."""
    shares = (1 + np.tanh(votes_for(detectors, shapes))) / 2 * scores[:, None]
    return {NORMAL: -scores, **dict(zip(detectors, shares.T, strict=True))}


def _run_ups(model: Model) -> dict[str, timedelta]:
    """The typical time from a mode's first plain sign to its failure."""
    firsts = {
        mode: [np.interp(1, SIZES, course) for course in courses_of(model.precedents, mode)]
        for mode in model.modes
    }
    return {mode: timedelta(seconds=round(np.median(left or 0))) for mode, left in firsts.items()}


def _findings(lessons: Lessons, model: Model, settings: Settings) -> Iterator[Finding]:
    if not lessons.cases and not model.modes:
        yield Finding(
            code="no_failures",
            text="There is no failure to learn from, so alarms will have the mode Unknown, with a "
            "suspect where the tags' meanings are known.",
        )
    own = {case.mode for case in lessons.cases if not case.borrowed}
    for one, other in sorted({tuple(sorted(pair)) for pair in model.look_alikes.items()}):
        yield Finding(
            code="modes_alike",
            level="warning",
            text=f"{one} and {other} often look alike in these tags, so an alarm named for one may "
            "be the other. If they are the same fault, give them one name in the log.",
        )
    if unseen := sorted(own - {*model.modes, *model.look_alikes.values()}):
        yield Finding(
            code="mode_without_pattern",
            level="warning",
            text=f"No abnormal pattern is tied to {', '.join(unseen)}, so the model cannot name "
            "it. The tags showed nothing before it, or its patterns were vetoed or reassigned.",
        )
    if thin := [m for m in model.modes if len(courses_of(model.precedents, m)) < FEWEST_FAILURES]:
        yield Finding(
            code="no_time_to_failure",
            text=f"No time to failure is given for {', '.join(thin)}: that takes "
            f"{FEWEST_FAILURES} failures of a mode that showed beforehand.",
        )
    if (supported := supported_setting(lessons)) > settings.false_alarms_per_year:
        healthy = format_duration(int(lessons.healthy.sum()) * lessons.window)
        yield Finding(
            code="setting_not_supported",
            text=f"{healthy} of healthy running is too little to promise "
            f"{settings.false_alarms_per_year:g} false alarms a year. It supports about "
            f"{float(f'{supported:.1g}'):,g}.",
        )
