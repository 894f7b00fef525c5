"""The published method's Train step: choose each mode's patterns, and teach them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from pumpdiag.analysis.evaluation.backtest import back_test
from pumpdiag.analysis.evaluation.metrics import aucs_of, evaluate
from pumpdiag.analysis.evaluation.track_record import track_record
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.methods.published import combinations
from pumpdiag.analysis.methods.published.combinations import Sizes
from pumpdiag.analysis.methods.published.features import fit_usual
from pumpdiag.analysis.methods.published.folds import FOLDS, try_fold
from pumpdiag.analysis.methods.published.model import Model, PublishedPrepared, PublishedTraining
from pumpdiag.analysis.methods.published.paper_protocol import MOST_TESTED, Labelling, PaperProtocol
from pumpdiag.analysis.patterns.classifiers import MOST_WINDOWS
from pumpdiag.analysis.patterns.decisions import apply_decisions, decided_modes
from pumpdiag.analysis.patterns.pfiff import rank_patterns, top_patterns
from pumpdiag.analysis.preparation.run_ups import clear_of_failures, coming_modes, default_horizon
from pumpdiag.analysis.preparation.windows import mostly_running
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.evaluation import Evaluation, LabellingScore
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.settings import Settings


class _Candidates:
    """The labellings that PF-IFF offers, within the engineer's decisions."""

    def __init__(self, clustering: Clustering, review: Review, most: int) -> None:
        self._clustering = clustering
        self._ranking = rank_patterns(review.counts, review.scores)
        proposed = {p.pattern: p.proposed for p in review.patterns if p.proposed}
        self.decided = decided_modes((p.decision for p in review.patterns if p.decision), proposed)
        self.limits = [min(most, len(patterns)) for patterns in self._ranking.values()]

    def by_mode(self, sizes: Sizes) -> dict[str, int]:
        return dict(zip(self._ranking, sizes, strict=True))

    def name(self, sizes: Sizes) -> str:
        return ", ".join(f"{mode}: {n}" for mode, n in self.by_mode(sizes).items())

    def pattern_modes(self, sizes: Sizes) -> dict[int, str]:
        proposed = top_patterns(self._ranking, self.by_mode(sizes))
        return apply_decisions(proposed, self.decided)

    def leaves_a_normal_pattern(self, sizes: Sizes) -> bool:
        return len(self.pattern_modes(sizes)) < self._clustering.k

    def labelling(self, sizes: Sizes) -> Labelling:
        return {
            mode: np.isin(self._clustering.labels, patterns)
            for mode, patterns in _by_mode(self.pattern_modes(sizes)).items()
        }


def train(
    prepared: PublishedPrepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    review: Review,
    settings: Settings,
    progress: Progress,
) -> PublishedTraining:
    horizon = settings.horizon or default_horizon(prepared)
    candidates = _Candidates(clustering, review, settings.top_patterns)
    protocol = PaperProtocol(prepared, clustering, horizon, settings)
    sizes, evaluation = _evaluate(prepared, protocol, candidates, portion(progress, 0, 0.7))
    progress(0.7, "Training the classifier")
    detectors = protocol.fit_on_all(candidates.labelling(sizes))
    by_mode, decided = candidates.by_mode(sizes), candidates.decided
    on_fold = partial(try_fold, prepared, clustering, by_mode, decided, settings)
    trials = back_test(prepared, on_fold, FOLDS, portion(progress, 0.8, 1))
    held_out = evaluate(prepared, trials, horizon)
    aucs = aucs_of(held_out.curves) if held_out else {}
    healthy = _healthiest(prepared, clustering, clear_of_failures(prepared, horizon))
    pattern_modes = candidates.pattern_modes(sizes)
    usual = fit_usual(prepared.windows, healthy)
    return PublishedTraining(
        model=Model(centres=clustering.centres, detectors=detectors, usual=usual),
        track_record=track_record(prepared, trials, aucs, settings.false_alarms_per_year),
        evaluation=evaluation,
        run_ups=dict.fromkeys(review.counts.columns, settings.run_up or horizon),
        pattern_modes=pattern_modes,
        findings=(
            *_pattern_findings(list(review.counts.columns), pattern_modes),
            *_search_findings(protocol, candidates.limits, list(review.counts.columns), settings),
        ),
    )


def _evaluate(
    prepared: Prepared, protocol: PaperProtocol, candidates: _Candidates, progress: Progress
) -> tuple[Sizes, Evaluation | None]:
    if not protocol.states:
        return (1,) * len(candidates.limits), None
    aucs: dict[Sizes, dict[str, float]] = {}

    def merit(sizes: Sizes) -> float:
        aucs[sizes] = _aucs(protocol, candidates.labelling(sizes))
        # A model with no normal pattern would stand in alarm for ever, whatever its AUC.
        return float(np.mean(list(aucs[sizes].values()))) + candidates.leaves_a_normal_pattern(
            sizes
        )

    best, tried = combinations.search(candidates.limits, merit, portion(progress, 0, 0.5))
    labelling = candidates.labelling(best)
    return best, Evaluation(
        protocol=protocol.description,
        curves=protocol.curves(labelling),
        confusion=protocol.confusion(labelling),
        combinations=tuple(
            LabellingScore(name=candidates.name(sizes), aucs=aucs[sizes], chosen=sizes == best)
            for sizes in tried
        ),
        without_pfiff=tuple(_without_pfiff(prepared, protocol, portion(progress, 0.5, 1))),
    )


def _without_pfiff(
    prepared: Prepared, protocol: PaperProtocol, progress: Progress
) -> Iterator[LabellingScore]:
    """Table 5: label the 1 to 4 days before each failure."""
    for quarters in range(1, 5):
        progress((quarters - 1) / 4, "Comparing with no PF-IFF")
        before = default_horizon(prepared) * quarters / 4
        aucs = _aucs(protocol, coming_modes(prepared, before))
        yield LabellingScore(name=f"{format_duration(before)} before failure", aucs=aucs)


def _aucs(protocol: PaperProtocol, labelling: Labelling) -> dict[str, float]:
    return aucs_of(protocol.curves(labelling))


def _healthiest(prepared: Prepared, clustering: Clustering, clear: Mask) -> Mask:
    """Running windows clear of any failure or, in a history with none, the nearest thing."""
    chosen = clustering.labels != NO_PATTERN
    for condition in (mostly_running(prepared.windows), clear):
        if (chosen & condition).any():
            chosen &= condition
    return chosen


def _by_mode(pattern_modes: Mapping[int, str]) -> dict[str, list[int]]:
    return {
        mode: [pattern for pattern in pattern_modes if pattern_modes[pattern] == mode]
        for mode in sorted(set(pattern_modes.values()))
    }


def _pattern_findings(modes: Sequence[str], pattern_modes: Mapping[int, str]) -> Iterator[Finding]:
    taught = _by_mode(pattern_modes)
    if taught:
        lists = "; ".join(f"{mode}: {', '.join(map(str, taught[mode]))}" for mode in taught)
        yield Finding(code="patterns_taught", text=f"The model learned these patterns. {lists}.")
    elif not modes:
        yield Finding(
            code="no_failures",
            level="warning",
            text="The published method learns only from the readings before past failures. With "
            "none, it can raise no alarm. Add a failure log, or use the default method.",
        )
    if left_out := [mode for mode in modes if mode not in taught]:
        yield Finding(
            code="mode_without_pattern",
            level="warning",
            text=f"No pattern is left for {', '.join(left_out)}, so the model cannot warn of it. "
            "Assign it one in the review, or ask for more patterns.",
        )


def _search_findings(
    protocol: PaperProtocol, limits: Sequence[int], modes: Sequence[str], settings: Settings
) -> Iterator[Finding]:
    states = protocol.states
    if untested := [state for state in (NORMAL, *modes) if modes and state not in states]:
        yield Finding(
            code="state_not_tested",
            text=f"There are too few windows to measure an AUC for: {', '.join(untested)}.",
        )
    if states and not combinations.searches_all(limits):
        yield Finding(
            code="searched_by_mode",
            text=f"There are more than {combinations.MOST_COMBINATIONS} combinations of patterns, "
            "so the search went one mode at a time.",
        )
    if modes and len(protocol.rows) > MOST_WINDOWS:
        yield Finding(
            code="classifier_sampled",
            text=f"Of the {len(protocol.rows):,} windows, the classifier learned from a random "
            f"{MOST_WINDOWS:,} and was tested on at most {MOST_TESTED:,} (seed {settings.seed}). "
            "Common patterns were thinned first, to keep rare ones and run-ups.",
        )
