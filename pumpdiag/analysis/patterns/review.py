"""Which patterns belong to which failure mode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from pumpdiag.analysis.patterns.decisions import apply_decisions, decided_modes, lapsed
from pumpdiag.analysis.patterns.inference import tally
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import Clustering, PatternSummary, Review
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, History


@dataclass(frozen=True)
class Documents:
    """What a method counts for PF-IFF, and what it concludes from the scores."""

    counts: pd.DataFrame
    """Pattern by document."""
    scores: pd.DataFrame
    """PF-IFF, in the same shape. It is what `proposed` goes by."""
    failures: Indices
    """Per pattern, how many separate failures it came before."""
    healthy: Indices
    """Per pattern, its windows of healthy running."""
    proposed: dict[int, str]
    reasons: dict[int, str]
    """Why each pattern that has no mode has none."""
    findings: tuple[Finding, ...] = ()


def review_patterns(
    history: History,
    clustering: Clustering,
    documents: Documents,
    decisions: Sequence[PatternDecision],
) -> Review:
    k, labels = clustering.k, clustering.labels
    counts, healthy, proposed = documents.counts, documents.healthy, documents.proposed
    modes = [document for document in counts.columns if document != NORMAL]
    standing, lapses = _sift(decisions, {*history.modes, *modes})
    assigned = apply_decisions(proposed, decided_modes(standing.values(), proposed))
    windows = tally(labels, k)
    patterns = tuple(
        PatternSummary(
            pattern=pattern,
            windows=int(windows[place]),
            failures=int(documents.failures[place]),
            healthy_share=float(healthy[place] / max(healthy.sum(), 1)),
            proposed=proposed.get(pattern),
            assigned=assigned.get(pattern),
            decision=standing.get(pattern),
            reason=_reason(documents, pattern),
        )
        for place, pattern in enumerate(range(1, clustering.k + 1))
    )
    findings = (*lapses, *documents.findings, *_findings(history, modes, patterns))
    return Review(counts=counts, scores=documents.scores, patterns=patterns, findings=findings)


def _reason(documents: Documents, pattern: int) -> str:
    if (mode := documents.proposed.get(pattern)) is None:
        return documents.reasons[pattern]
    counts = documents.counts.loc[pattern]
    before = counts.drop(NORMAL, errors="ignore")
    return (
        f"PF-IFF ties it to {mode}, which followed {before[mode]:,} of its "
        f"{before.sum():,} windows in run-ups."
    )


def _sift(
    decisions: Sequence[PatternDecision], modes: set[str]
) -> tuple[dict[int, PatternDecision], list[Finding]]:
    """The decisions that still make sense, by pattern, and a finding for each that does not."""
    known = {*modes, NORMAL, UNKNOWN, None}
    standing, lapses = {}, []
    for decision in decisions:
        if decision.action in ("accept", "reassign") and decision.mode not in known:
            lapses.append(lapsed(decision, f"the failure history has no mode {decision.mode}"))
            standing[decision.pattern] = decision.replace(action=None, mode=None)
        else:
            standing[decision.pattern] = decision
    return standing, lapses


def _findings(
    history: History, modes: Sequence[str], patterns: Sequence[PatternSummary]
) -> Iterator[Finding]:
    if unseen := [mode for mode in history.modes if mode not in modes]:
        yield Finding(
            code="mode_without_readings",
            level="warning",
            text=f"No readings lead up to a failure of: {', '.join(unseen)}. "
            "Add the export that covers the time before it.",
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
