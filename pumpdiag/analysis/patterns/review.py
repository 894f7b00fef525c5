"""The Review step: which patterns belong to which failure mode."""

from collections.abc import Iterator, Sequence

from pumpdiag.analysis.methods.default import patterns as default
from pumpdiag.analysis.methods.default.cases import Sister, lessons_of
from pumpdiag.analysis.methods.published.documents import count_patterns, tally
from pumpdiag.analysis.patterns.decisions import apply_decisions, decided_modes, lapsed
from pumpdiag.analysis.patterns.pfiff import pfiff_scores, rank_patterns, top_patterns
from pumpdiag.analysis.preparation.run_ups import clear_of_failures, default_horizon
from pumpdiag.analysis.preparation.windows import mostly_running
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import Clustering, PatternDecision, PatternSummary, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, History
from pumpdiag.domain.records.settings import Settings


def review(
    prepared: Prepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    decisions: Sequence[PatternDecision],
    settings: Settings,
    progress: Progress = silent,
) -> Review:
    progress(0, "Scoring patterns")
    k, labels = clustering.k, clustering.labels
    if prepared.healthy:
        counts, failures = default.count_patterns(lessons_of(prepared, sisters), clustering.centres)
        proposed, healthy = default.propose(counts), counts[NORMAL].to_numpy()
    else:
        counts, failures = count_patterns(prepared, labels, k, settings)
        sizes = dict.fromkeys(counts.columns, settings.top_patterns)
        proposed = top_patterns(rank_patterns(counts, pfiff_scores(counts)), sizes)
        clear = clear_of_failures(prepared, settings.run_up or default_horizon(prepared))
        healthy = tally(labels[clear & mostly_running(prepared.windows)], k)
    modes = [document for document in counts.columns if document != NORMAL]
    standing, lapses = _sift(decisions, k, {*prepared.history.modes, *modes})
    assigned = apply_decisions(proposed, decided_modes(standing.values(), proposed))
    windows = tally(labels, k)
    patterns = tuple(
        PatternSummary(
            pattern=pattern,
            windows=int(windows[place]),
            failures=int(failures[place]),
            healthy_share=float(healthy[place] / max(healthy.sum(), 1)),
            proposed=proposed.get(pattern),
            assigned=assigned.get(pattern),
            decision=standing.get(pattern),
        )
        for place, pattern in enumerate(range(1, clustering.k + 1))
    )
    findings = (*lapses, *_findings(prepared.history, modes, patterns, settings))
    return Review(counts=counts, scores=pfiff_scores(counts), patterns=patterns, findings=findings)


def _sift(
    decisions: Sequence[PatternDecision], k: int, modes: set[str]
) -> tuple[dict[int, PatternDecision], list[Finding]]:
    """The decisions that still make sense, by pattern, and a finding for each that does not."""
    known = {*modes, NORMAL, UNKNOWN, None}
    standing, lapses = {}, []
    for decision in decisions:
        if not 1 <= decision.pattern <= k:
            lapses.append(lapsed(decision, "there is no such pattern"))
        elif decision.action in ("accept", "reassign") and decision.mode not in known:
            lapses.append(lapsed(decision, f"the failure history has no mode {decision.mode}"))
            standing[decision.pattern] = decision.replace(action=None, mode=None)
        else:
            standing[decision.pattern] = decision
    return standing, lapses


def _findings(
    history: History, modes: Sequence[str], patterns: Sequence[PatternSummary], settings: Settings
) -> Iterator[Finding]:
    if unseen := [mode for mode in history.modes if mode not in modes]:
        yield Finding(
            code="mode_without_readings",
            level="warning",
            text=f"No readings lead up to a failure of: {', '.join(unseen)}. "
            "Add the export that covers the time before it.",
        )
    if len(modes) == 1 and settings.method == "published":
        yield Finding(
            code="single_mode",
            level="warning",
            text="With one failure mode, PF-IFF only ranks patterns by how common they were "
            "before a failure, and the commonest is usually ordinary running.",
        )
    for summary in patterns:
        if summary.assigned and summary.healthy_share > 0.1:
            yield Finding(
                code="pattern_common_when_healthy",
                level="warning",
                text=f"Pattern {summary.pattern} points to {summary.assigned}, yet makes up "
                f"{summary.healthy_share * 100:.0f} % of healthy running. "
                "Veto it if it raises false alarms.",
            )
