"""The Review step: which patterns belong to which failure mode."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pumpdiag.analysis.decisions import apply_decisions, decided_modes, lapsed
from pumpdiag.analysis.pfiff import pfiff_scores, rank_patterns, top_patterns
from pumpdiag.analysis.runs import clear_of_failures, default_horizon, run_ups
from pumpdiag.analysis.windows import Indices, mostly_running
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import NORMAL, UNKNOWN, History
from pumpdiag.domain.patterns import Clustering, PatternDecision, PatternSummary, Review
from pumpdiag.domain.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.settings import Settings


def review(
    prepared: Prepared,
    sisters: Sequence[Prepared],
    clustering: Clustering,
    decisions: Sequence[PatternDecision],
    settings: Settings,
    progress: Progress = silent,
) -> Review:
    progress(0, "Scoring patterns")
    counts, failures = _documents(prepared, clustering, settings)
    scores = pfiff_scores(counts)
    sizes = dict.fromkeys(counts.columns, settings.top_patterns)
    proposed = top_patterns(rank_patterns(counts, scores), sizes)
    standing, lapses = _sift(decisions, clustering.k, prepared.history)
    assigned = apply_decisions(proposed, decided_modes(standing.values(), proposed))
    horizon = settings.run_up or default_horizon(prepared)
    is_healthy = clear_of_failures(prepared, horizon) & mostly_running(prepared.windows)
    healthy = _tally(clustering.labels[is_healthy], clustering.k)
    windows = _tally(clustering.labels, clustering.k)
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
    findings = (*lapses, *_findings(prepared.history, list(counts.columns), patterns))
    return Review(counts=counts, scores=scores, patterns=patterns, findings=findings)


def _tally(labels: Indices, k: int) -> Indices:
    return np.bincount(labels, minlength=k + 1)[1:]


def _documents(
    prepared: Prepared, clustering: Clustering, settings: Settings
) -> tuple[pd.DataFrame, Indices]:
    """Pattern by mode counts, and how many separate failures each pattern came before."""
    counts: dict[str, Indices] = {}
    failures = np.zeros(clustering.k, np.intp)
    for run_up in run_ups(prepared, settings.run_up):
        tally = _tally(clustering.labels[run_up.windows], clustering.k)
        if tally.any():
            counts[run_up.failure.mode] = tally + counts.get(run_up.failure.mode, 0)
            failures += tally > 0
    patterns = pd.RangeIndex(1, clustering.k + 1, name="pattern")
    return pd.DataFrame(counts, patterns, pd.Index(sorted(counts), dtype=str)), failures


def _sift(
    decisions: Sequence[PatternDecision], k: int, history: History
) -> tuple[dict[int, PatternDecision], list[Finding]]:
    """The decisions that still make sense, by pattern, and a finding for each that does not."""
    known = {*history.modes, NORMAL, UNKNOWN, None}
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
    history: History, modes: Sequence[str], patterns: Sequence[PatternSummary]
) -> Iterator[Finding]:
    if unseen := [mode for mode in history.modes if mode not in modes]:
        yield Finding(
            code="mode_without_readings",
            level="warning",
            text=f"No readings lead up to a failure of: {', '.join(unseen)}. "
            "Add the export that covers the time before it.",
        )
    if len(modes) == 1:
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
