"""The default method's Train step. The back-test repeats all of it on each training side."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.evaluation.backtest import Fold, StateScores, Trial, back_test
from pumpdiag.analysis.evaluation.metrics import aucs_of, evaluate
from pumpdiag.analysis.evaluation.track_record import naming_findings, track_record
from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule
from pumpdiag.analysis.methods.default.cases import Case, Lessons, gather, lessons_of
from pumpdiag.analysis.methods.default.departures import Healthy
from pumpdiag.analysis.methods.default.evidence import (
    bars_for,
    evidence_in,
    overridden,
    place_in_patterns,
    sustained,
)
from pumpdiag.analysis.methods.default.following import after_stops
from pumpdiag.analysis.methods.default.healthy import learn_healthy
from pumpdiag.analysis.methods.default.model import DefaultPrepared, DefaultTraining, Model
from pumpdiag.analysis.methods.default.naming import classify
from pumpdiag.analysis.methods.default.patterns import count_patterns, propose, shapes_to_cluster
from pumpdiag.analysis.methods.default.teaching import (
    Example,
    Word,
    examples_in,
    fit_detectors,
    fit_rule,
    learned_run_ups,
    overrides_from,
)
from pumpdiag.analysis.methods.default.time_to_failure import FEWEST_FAILURES, courses_of
from pumpdiag.analysis.methods.default.watching import Watched, standing, watch
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns import kmeans
from pumpdiag.analysis.patterns.decisions import decided_modes
from pumpdiag.analysis.preparation.run_ups import default_horizon
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.model import Detector
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings

_SETTINGS_TRIED = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 12.0, 52.0)
_MOST_FOLDS, _FEWEST_FOLDS = 8, 3
_FOLD_BUDGET = 8_000_000
"""Windows times tags times folds: a large history gets fewer, longer folds."""
_PLAIN_WINDOWS = 200


@dataclass(frozen=True)
class _Taught:
    examples: Sequence[Example]
    rule: AlarmRule
    detectors: dict[str, Detector]
    healthy_evidence: Floats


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
    teacher = _Teacher(prepared, lessons, clustering, review, settings)
    assigned = {p.pattern: p.assigned for p in review.patterns if p.assigned}
    taught = teacher.teach(lessons, clustering.centres, assigned)
    folds = np.clip(_FOLD_BUDGET // prepared.windows.samples.size, _FEWEST_FOLDS, _MOST_FOLDS)
    news = _first_of_each_mode(case for case in lessons.cases if case.rows is None)
    trials = back_test(prepared, teacher.try_fold, int(folds), portion(progress, 0.15, 0.95), news)
    evaluation = evaluate(prepared, trials, settings.horizon or default_horizon(prepared))
    aucs = aucs_of(evaluation.curves) if evaluation else {}
    record = track_record(prepared, trials, aucs, settings.false_alarms_per_year)
    lenders = {e.case.pump for e in taught.examples if e.case and e.borrowed}
    return DefaultTraining(
        model=Model(centres=clustering.centres, detectors=taught.detectors, rule=taught.rule),
        track_record=record,
        evaluation=evaluation,
        run_ups=learned_run_ups(taught.examples, taught.rule),
        pattern_modes=assigned,
        sisters=tuple(sorted(lenders)),
        findings=(*_findings(lessons, taught.rule), *naming_findings(record)),
    )


class _Teacher:
    """The engineer's decisions are on today's patterns. Every fold applies them to its windows."""

    def __init__(
        self,
        prepared: Prepared,
        lessons: Lessons,
        clustering: Clustering,
        review: Review,
        settings: Settings,
    ) -> None:
        self._prepared, self._clustering, self._settings = prepared, clustering, settings
        self._borrowed = [case for case in lessons.cases if case.rows is None]
        proposed = {p.pattern: p.proposed for p in review.patterns if p.proposed}
        changes = (p.decision for p in review.patterns if p.decision and p.assigned != p.proposed)
        given = (
            p.decision for p in review.patterns if p.decision and p.decision.action != "accept"
        )
        decided = decided_modes([*changes, *given], proposed)
        self._overrides = overrides_from(lessons, clustering.centres, decided)
        self._own_word = self._word_on(lessons.values)
        # Patterns that it shares with other modes must not bring back a mode that was struck out.
        self._struck_out = set(proposed.values()) - {p.assigned for p in review.patterns}

    def teach(self, lessons: Lessons, centres: Floats, abnormal: Collection[int]) -> _Taught:
        words = [self._word_for(case) for case in lessons.cases]
        own = {mode: mask[: len(lessons.values)] for mode, mask in self._own_word.items()}
        examples = examples_in(lessons, centres, abnormal, [*words, own])
        examples = [example for example in examples if example.mode not in self._struck_out]
        per_year = self._settings.false_alarms_per_year
        rule, evidence = fit_rule(lessons, examples, own[None], self._overrides, per_year)
        shown = [(example.mode, example.values) for example in examples]
        detectors = fit_detectors(shown, lessons.values[lessons.healthy], self._settings)
        return _Taught(examples, rule, detectors, evidence)

    def try_fold(self, fold: Fold) -> Trial | None:
        prepared, windows = self._prepared, self._prepared.windows
        healthy = learn_healthy(
            windows, fold.history, prepared.baseline.run_up, fold.learn_until, fold.end
        )
        if healthy is None:
            return None
        borrowed = [case for case in self._borrowed if case.end <= fold.learn_until]
        lessons = gather(prepared, healthy, fold.history, borrowed, fold.learn_until)
        shapes = shapes_to_cluster(lessons, self._settings.seed)
        centres = kmeans.fit_once(shapes, self._clustering.k, self._settings.seed)
        taught = self.teach(lessons, centres, propose(count_patterns(lessons, centres)[0]))
        return self._trial(fold, healthy, lessons, taught)

    def _trial(self, fold: Fold, healthy: Healthy, lessons: Lessons, taught: _Taught) -> Trial:
        windows, departures, rule = self._prepared.windows, healthy.departures, taught.rule
        tested = fold.tested(windows.ends[departures.rows])
        values = np.nan_to_num(departures.values[tested])
        watched = Watched(
            departures=departures.values[tested],
            evidence=evidence_in(values, rule.filters),
            recovered=departures.recovered[tested],
            restarts=after_stops(windows, departures.rows)[tested],
            word={mode: mask[tested] for mode, mask in self._own_word.items()},
        )
        scores = watched.scores(rule.usual, rule.bars)
        by_setting = {}
        for setting in sorted({*_SETTINGS_TRIED, self._settings.false_alarms_per_year}):
            bars = bars_for(taught.healthy_evidence, lessons.aspects, windows.length, setting)
            by_setting[setting] = list(standing(watched, watched.scores(rule.usual, bars)))
        return Trial(
            fold=fold,
            rows=departures.rows[tested],
            alarms=[
                (s.first, s.after, s.mode) for s in watch(rule, taught.detectors, watched, scores)
            ],
            scores=_state_scores(taught.detectors, values, sustained(scores)),
            by_setting=by_setting,
            without_pfiff=dict(self._without_pfiff(lessons, values, sustained(scores))),
        )

    def _without_pfiff(
        self, lessons: Lessons, values: Floats, scores: Floats
    ) -> Iterator[tuple[str, StateScores]]:
        """The classifier taught the 1 to 4 days before each failure, whatever their pattern."""
        for quarters in range(1, 5):
            before: timedelta = default_horizon(self._prepared) * quarters / 4
            near = ((c, np.abs(c.seconds_left) <= before.total_seconds()) for c in lessons.cases)
            shown = [(case.mode, case.values[rows]) for case, rows in near if rows.any()]
            healthy = lessons.values[lessons.healthy]
            detectors = fit_detectors(shown, healthy, self._settings, _PLAIN_WINDOWS)
            yield (
                f"{format_duration(before)} before failure",
                _state_scores(detectors, values, scores),
            )

    def _word_for(self, case: Case) -> Word:
        if case.rows is None:
            return self._word_on(case.values)
        return {mode: mask[case.rows] for mode, mask in self._own_word.items()}

    def _word_on(self, values: Floats) -> Word:
        if not self._overrides.modes:
            return {None: np.zeros(len(values), bool)}
        return overridden(self._overrides, *place_in_patterns(values, self._clustering.centres))


def _first_of_each_mode(cases: Iterable[Case]) -> list[datetime]:
    latest_first = sorted(cases, key=lambda case: case.end, reverse=True)
    return list({case.mode: case.end for case in latest_first}.values())


def _state_scores(detectors: Mapping[str, Detector], values: Floats, scores: Floats) -> StateScores:
    """The evidence of a fault, shared among the modes as the classifier would."""
    votes = classify(detectors, values)
    shares = 1 / (1 + np.exp(-2 * votes.clip(-20, 20))) * scores[:, None]
    return {NORMAL: -scores, **dict(zip(detectors, shares.T, strict=True))}


def _findings(lessons: Lessons, rule: AlarmRule) -> Iterator[Finding]:
    if not lessons.cases and not rule.modes:
        yield Finding(
            code="no_failures",
            text="There is no failure to learn from, so any departure from healthy running will "
            "be called Unknown.",
        )
    if unseen := [mode for mode in lessons.modes if mode not in rule.modes]:
        yield Finding(
            code="mode_without_pattern",
            level="warning",
            text=f"No abnormal pattern is tied to {', '.join(unseen)}, so the model cannot name "
            "it. The tags showed nothing before it, or its patterns were vetoed or reassigned.",
        )
    if thin := [m for m in rule.modes if len(courses_of(rule.precedents, m)) < FEWEST_FAILURES]:
        yield Finding(
            code="no_time_to_failure",
            text=f"No time to failure is given for {', '.join(thin)}: that takes "
            f"{FEWEST_FAILURES} failures of a mode that showed beforehand.",
        )
