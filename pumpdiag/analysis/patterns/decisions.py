"""The engineer's decisions on patterns: applying them, and keeping them when patterns change."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering, PatternDecision
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.history import NORMAL

# Above a half, so that no pattern can inherit from two, or pass a decision on to two.
_LEAST_SHARED = 2 / 3


def apply_decisions(
    proposed: Mapping[int, str], decided: Mapping[int, str | None]
) -> dict[int, str]:
    return {pattern: mode for pattern, mode in sorted({**proposed, **decided}.items()) if mode}


def decided_modes(
    decisions: Iterable[PatternDecision], proposed: Mapping[int, str]
) -> dict[int, str | None]:
    """What each decision fixes its pattern to; None for normal."""
    decided: dict[int, str | None] = {}
    for decision in decisions:
        if decision.action:
            mode = decision.mode or proposed.get(decision.pattern)
            decided[decision.pattern] = (
                None if decision.action == "veto" or mode == NORMAL else mode
            )
    return decided


def carry_decisions(
    old: Clustering,
    new: Clustering,
    decisions: Sequence[PatternDecision],
    progress: Progress = silent,
) -> tuple[tuple[PatternDecision, ...], tuple[Finding, ...]]:
    """A decision moves to the new pattern that holds the same stretches of time, or lapses."""
    shared = _shared_windows(old, new)
    carried, findings = [], []
    for decision in decisions:
        heir = _heir(shared, decision.pattern)
        if heir is None:
            findings.append(lapsed(decision, "no new pattern holds the same windows"))
            continue
        carried.append(decision.replace(pattern=heir))
        if heir != decision.pattern:
            text = f"{_describe(decision)} now applies to pattern {heir}, which holds its windows."
            findings.append(Finding(code="decision_carried", text=text))
    return tuple(carried), tuple(findings)


def lapsed(decision: PatternDecision, reason: str) -> Finding:
    text = f"{_describe(decision)} has lapsed: {reason}. Review the patterns again."
    return Finding(code="decision_lapsed", level="warning", text=text)


def _describe(decision: PatternDecision) -> str:
    pattern = f"pattern {decision.pattern}" + (f" ({decision.name})" if decision.name else "")
    return {
        "accept": f"Your acceptance of {pattern}",
        "veto": f"Your veto of {pattern}",
        "reassign": f"Your reassignment of {pattern} to {decision.mode}",
        None: f"Your name for {pattern}",
    }[decision.action]


def _heir(shared: NDArray[np.intp], pattern: int) -> int | None:
    if not NO_PATTERN < pattern < len(shared):
        return None
    heir = int(shared[pattern].argmax())
    either = max(shared[pattern].sum(), shared[:, heir].sum(), 1)
    return heir if shared[pattern, heir] / either >= _LEAST_SHARED else None


def _shared_windows(old: Clustering, new: Clustering) -> NDArray[np.intp]:
    """Old by new pattern: the windows in both, counted in the shorter of the two lengths."""
    moments = np.union1d(old.starts, new.starts)
    before, after = _patterns_at(old, moments), _patterns_at(new, moments)
    both = (before != NO_PATTERN) & (after != NO_PATTERN)
    shared = np.zeros((old.k + 1, new.k + 1), np.intp)
    np.add.at(shared, (before[both], after[both]), 1)
    return shared


def _patterns_at(clustering: Clustering, moments: NDArray[np.datetime64]) -> NDArray[np.intp]:
    starts = clustering.starts
    length = np.diff(starts).min()
    rows = starts.searchsorted(moments, "right") - 1
    inside = (rows >= 0) & (moments < starts[rows] + length)
    return np.where(inside, clustering.labels[rows], NO_PATTERN)
