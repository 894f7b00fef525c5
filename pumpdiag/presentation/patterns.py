"""Patterns in words, and the tables of the Cluster and Review steps."""

import numpy as np

from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.presentation.table import Column, Table

_NOTABLE = 1.5
"""In multiples of usual scatter. A smaller departure is "slight"; under half of it is left out."""
_PATTERN = Column("Pattern", "count", tip="A group of windows in which the tags behave alike.")
_ACTIONS = {"accept": "Accepted", "veto": "Vetoed", "reassign": "Reassigned", None: ""}


def describe_pattern(clustering: Clustering, pattern: int, tags: TagTable, most: int = 3) -> str:
    """Such as `bearing temperature (TT-201) high, ZT-301 unsteady`."""
    if pattern not in clustering.levels.index:
        return ""
    levels = np.nan_to_num(clustering.levels.loc[pattern].to_numpy(float))
    unsteady = np.nan_to_num(clustering.unsteadiness.loc[pattern].to_numpy(float))
    sizes = np.maximum(np.abs(levels), unsteady)
    largest = sizes.max(initial=0)
    least = max(_NOTABLE, largest / 4) if largest >= _NOTABLE else _NOTABLE / 2
    degree = "" if largest >= _NOTABLE else "slightly "
    phrases = []
    for place in np.argsort(-sizes, kind="stable")[:most]:
        level = ["high" if levels[place] > 0 else "low"] if abs(levels[place]) >= least else []
        if words := level + (["unsteady"] if unsteady[place] >= least else []):
            label = label_of(tags, clustering.levels.columns[place])
            phrases.append(f"{label} {degree}{' and '.join(words)}")
    return ", ".join(phrases) or "All tags near usual"


def patterns_table(clustering: Clustering, review: Review, tags: TagTable) -> Table:
    columns = (
        _PATTERN,
        Column("Name"),
        Column("What it is", tip="The tags that differ most from usual."),
        Column("Windows", "count"),
        Column("Failures", "count", tip="How many separate failures it came before."),
        Column("Of healthy running", "percent", decimals=1, tip="A common pattern is no warning."),
        Column("Proposed", "mode", tip="The mode that PF-IFF gives it."),
        Column("Decision", tip="The engineer's review."),
        Column("Counts as", "mode", tip="The mode after the review. Empty for normal running."),
        Column("Why", tip="Why PF-IFF proposes what it does."),
    )
    rows = []
    for summary in review.patterns:
        decision = summary.decision or PatternDecision(pattern=summary.pattern)
        rows.append(
            (
                *(
                    summary.pattern,
                    decision.name,
                    describe_pattern(clustering, summary.pattern, tags),
                ),
                *(summary.windows, summary.failures, summary.healthy_share),
                *(summary.proposed, _ACTIONS[decision.action], summary.assigned, summary.reason),
            )
        )
    note = "A pattern with nothing under 'Counts as' is treated as normal running."
    return Table.of("Patterns", columns, rows, note, (s.pattern for s in review.patterns))


def pfiff_table(review: Review) -> Table:
    """The heat map: each pattern's score and count for each mode."""
    modes = [mode for mode in review.scores.columns if mode != NORMAL]
    tip = "High where the pattern is frequent before this mode and rare before the others."
    columns = (
        _PATTERN,
        *(Column(mode, "number", "score", tip, decimals=3, heat=True) for mode in modes),
        *(Column(mode, "count", "windows") for mode in modes),
        Column("Decision"),
        Column("Counts as", "mode"),
    )
    backed = review.scores.where(review.counts > 0)[modes]
    scores = dict(zip(backed.index, backed.to_numpy(), strict=True))
    counts = dict(zip(review.counts.index, review.counts[modes].to_numpy(), strict=True))
    shown = [summary for summary in review.patterns if modes and summary.pattern in scores]
    rows = (
        (
            *(s.pattern, *scores[s.pattern], *counts[s.pattern]),
            *(_ACTIONS[s.decision.action if s.decision else None], s.assigned),
        )
        for s in shown
    )
    note = (
        "PF-IFF (pattern frequency, inverse failure frequency) is high where a pattern is frequent "
        "before one mode and rare before the others. It is empty where no window backs it."
    )
    nothing = "There are no failures to score the patterns against."
    return Table.of("PF-IFF", columns, rows, note, (s.pattern for s in shown), nothing)
