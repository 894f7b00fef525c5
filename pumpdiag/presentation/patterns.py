"""Patterns in words, and the tables of the Cluster and Review steps."""

from dataclasses import replace

import numpy as np

from pumpdiag.domain.learning.patterns import Clustering, PatternSummary, Review
from pumpdiag.domain.records.history import NORMAL
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.presentation.table import Column, Columns, Table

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
    for index in np.argsort(-sizes, kind="stable")[:most]:
        level = ["high" if levels[index] > 0 else "low"] if abs(levels[index]) >= least else []
        if words := level + (["unsteady"] if unsteady[index] >= least else []):
            label = label_of(tags, clustering.levels.columns[index])
            phrases.append(f"{label} {degree}{' and '.join(words)}")
    return ", ".join(phrases) or "All tags near usual"


def patterns_table(clustering: Clustering, review: Review, tags: TagTable) -> Table:
    what = Column("What it is", tip="The tags that differ most from usual.")
    failures = Column("Failures", "count", tip="How many separate failures it came before.")
    healthy = Column("Of healthy running", "percent", "", "A common pattern is no warning.", 1)
    assigned = Column(
        "Counts as", "mode", tip="The mode after the review. Empty for normal running."
    )
    columns: Columns[PatternSummary] = {
        _PATTERN: lambda s: s.pattern,
        Column("Name"): lambda s: s.decision.name if s.decision else "",
        what: lambda s: describe_pattern(clustering, s.pattern, tags),
        Column("Windows", "count"): lambda s: s.windows,
        failures: lambda s: s.failures,
        healthy: lambda s: s.healthy_share,
        Column("Proposed", "mode", tip="The mode that PF-IFF gives it."): lambda s: s.proposed,
        Column("Decision", tip="The engineer's review."): _decision,
        assigned: lambda s: s.assigned,
        Column("Why", tip="Why PF-IFF proposes what it does."): lambda s: s.reason,
    }
    note = "A pattern with nothing under 'Counts as' is treated as normal running."
    table = Table.listing("Patterns", review.patterns, columns, note)
    return replace(table, keys=tuple(summary.pattern for summary in review.patterns))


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
        (s.pattern, *scores[s.pattern], *counts[s.pattern], _decision(s), s.assigned) for s in shown
    )
    note = (
        "PF-IFF (pattern frequency, inverse failure frequency) is high where a pattern is frequent "
        "before one mode and rare before the others. It is empty where no window backs it."
    )
    nothing = "There are no failures to score the patterns against."
    return Table.of("PF-IFF", columns, rows, note, (s.pattern for s in shown), nothing)


def _decision(summary: PatternSummary) -> str:
    return _ACTIONS[summary.decision.action if summary.decision else None]
