"""The engineer's decisions on patterns: applying them, and keeping them when patterns change."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pumpdiag.analysis.patterns.inference import tally
from pumpdiag.analysis.spans import rows_within
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import NO_PATTERN, Clustering
from pumpdiag.domain.records.decisions import AnchoredDecision, PatternDecision, anchor_to_windows
from pumpdiag.domain.records.history import NORMAL

_LEAST_INSIDE = 2 / 3
"""Of a new pattern's windows, the share that must lie in a decision's periods."""
_LEAST_PIECE, _LEAST_COVERED = 0.1, 0.5
"""Of those periods, the share that each such pattern must cover, and all of them together."""
_ORDINARY = 1.0
"""In spreads: no tag of an ordinary pattern departs further."""
_LEAST_ALIKE = 0.95
"""The cosine between two profiles of one pattern."""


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


def anchor(decision: PatternDecision, clustering: Clustering) -> AnchoredDecision:
    profile = clustering.levels.loc[decision.pattern].to_dict()
    shown = clustering.labels == decision.pattern
    return anchor_to_windows(decision, clustering.starts, clustering.length, shown, profile)


def locate(
    anchored: Iterable[AnchoredDecision], clustering: Clustering
) -> tuple[tuple[PatternDecision, ...], tuple[Finding, ...]]:
    """Each decision under the numbers of the patterns that now hold its windows.

    One that fits none has lapsed, and is listed under NO_PATTERN.
    """
    located: list[PatternDecision] = []
    findings = []
    for each in anchored:
        decision, taken = each.decision, {made.pattern for made in located}
        patterns = [pattern for pattern in _patterns_of(each, clustering) if pattern not in taken]
        located += [decision.replace(pattern=pattern) for pattern in patterns or [NO_PATTERN]]
        if not patterns:
            findings.append(lapsed(decision, "no new pattern holds the same windows"))
        elif patterns != [decision.pattern]:
            numbers = " and ".join(f"pattern {pattern}" for pattern in patterns)
            text = f"{_describe(decision)} now applies to {numbers}, where its windows lie."
            findings.append(Finding(code="decision_carried", text=text))
    return tuple(located), tuple(findings)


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


def _patterns_of(anchored: AnchoredDecision, clustering: Clustering) -> list[int]:
    return _by_windows(anchored, clustering) or _by_profile(anchored, clustering)


def _by_windows(anchored: AnchoredDecision, clustering: Clustering) -> list[int]:
    if not (anchored.periods and anchored.clustered):
        return []
    middles = np.add(clustering.starts, np.timedelta64(clustering.length) / 2)
    inside, known = (
        tally(clustering.labels[rows_within(middles, spans)], clustering.k)
        for spans in (anchored.periods, [(anchored.clustered.start, anchored.clustered.end)])
    )
    shares = inside / max(inside.sum(), 1)
    holds = inside >= _LEAST_INSIDE * known
    was_ordinary = max(map(abs, anchored.profile.values()), default=np.inf) < _ORDINARY
    if anchored.decision.action == "veto" and was_ordinary:
        # Widening it to all ordinary running silences nothing.
        holds |= (clustering.levels.abs().max(axis=1) < _ORDINARY).to_numpy() & (
            shares >= _LEAST_INSIDE
        )
    holds &= shares >= _LEAST_PIECE
    return (np.flatnonzero(holds) + 1).tolist() if shares[holds].sum() >= _LEAST_COVERED else []


def _by_profile(anchored: AnchoredDecision, clustering: Clustering) -> list[int]:
    then = pd.Series(anchored.profile, dtype=float)
    now = clustering.levels.reindex(columns=then.index).fillna(0)
    alike = (now @ then / (np.linalg.norm(now, axis=1) * np.linalg.norm(then))).fillna(0)
    return [int(alike.idxmax())] if alike.max() >= _LEAST_ALIKE else []
