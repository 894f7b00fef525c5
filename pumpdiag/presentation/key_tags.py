"""The tags that matter: what a trend view opens on, and what the report charts."""

import pandas as pd

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.results.pump import Learned, PumpResults
from pumpdiag.presentation.table import Column, Table


def key_tags(results: PumpResults, count: int = 6, alarm: Alarm | None = None) -> tuple[str, ...]:
    """The drivers of `alarm` (or of the active one), each mode's signs, then the other tags."""
    alarms = results.alarms
    first = [alarm] if alarm else [a for a in (*alarms, *results.watches) if a.active]
    prepared = results.learned.prepared if results.learned else results.prepared
    ranked = [
        *(driver.tag for a in first for driver in a.drivers[:3]),
        *(telling_tags(results.learned) if results.learned else ()),
        *(driver.tag for a in reversed(alarms) for driver in a.drivers[:2]),
        *(results.study.ranking if results.study else ()),
        *(prepared.windows.tags if prepared else ()),
        *results.tags,
    ]
    return tuple(dict.fromkeys(ranked))[:count]


def telling_tags(learned: Learned) -> tuple[str, ...]:
    """The two tags that show each mode most clearly: every mode's first, then its second."""
    best = [sizes.nlargest(2).index for sizes in _signs(learned).values()]
    return tuple(dict.fromkeys(tag for rank in zip(*best, strict=True) for tag in rank))


def signs_table(learned: Learned) -> Table:
    """The tags, ranked by how far they move before a failure."""
    signs = pd.DataFrame(_signs(learned))
    ranked = signs.max(axis=1).sort_values(ascending=False, kind="stable")
    columns = (
        Column("Tag"),
        Column("Departure before failure", "number", "× scatter", decimals=1),
        Column("Largest before"),
    )
    rows = ((tag, size, signs.loc[tag].idxmax()) for tag, size in ranked.items())
    note = (
        "How far each tag's level or unsteadiness lies from usual in the patterns that point to a "
        "failure, in multiples of its usual scatter."
    )
    nothing = "No pattern points to a failure, so the tags cannot be ranked."
    return Table.of("Sensor ranking", columns, rows, note, ranked.index, nothing)


def _signs(learned: Learned) -> dict[str, pd.Series]:
    """For each mode, how far each tag departs in its patterns."""
    clustering, by_mode = learned.clustering, dict[str, list[int]]()
    for summary in learned.review.patterns:
        if summary.assigned and summary.pattern in clustering.levels.index:
            by_mode.setdefault(summary.assigned, []).append(summary.pattern)
    sizes = clustering.levels.abs().fillna(0).clip(lower=clustering.unsteadiness.fillna(0))
    return {mode: sizes.loc[patterns].mean() for mode, patterns in by_mode.items()}
