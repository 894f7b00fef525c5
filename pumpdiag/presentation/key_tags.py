"""The tags that matter: what a trend view opens on, and what the report charts."""

import numpy as np
import pandas as pd

from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.pump import Learned, PumpResults
from pumpdiag.presentation.table import Column, Table


def key_tags(results: PumpResults, count: int = 6, alarm: Alarm | None = None) -> tuple[str, ...]:
    """The drivers of `alarm` (or of the active one), each mode's signs, then the other tags."""
    alarms = results.alarms
    first = [alarm] if alarm else [a for a in (*alarms, *results.watches) if a.active]
    prepared = results.learned.prepared if results.learned else results.prepared
    ranked = [
        *(driver.tag for a in first for driver in a.drivers[:3]),
        *(indicative_tags(results.learned) if results.learned else ()),
        *(driver.tag for a in reversed(alarms) for driver in a.drivers[:2]),
        *(results.study.ranking if results.study else ()),
        *(prepared.windows.tags if prepared else ()),
        *results.tags,
    ]
    return tuple(dict.fromkeys(ranked))[:count]


def indicative_tags(learned: Learned) -> tuple[str, ...]:
    """The two tags that show each mode most clearly: every mode's first, then its second."""
    tags = learned.clustering.levels.columns.tolist()
    best = [
        [tags[at] for at in np.argsort(-sizes, kind="stable")[:2]]
        for sizes in _signs(learned).values()
    ]
    return tuple(dict.fromkeys(tag for rank in zip(*best, strict=True) for tag in rank))


def signs_table(learned: Learned, tags: TagTable) -> Table:
    """The tags, ranked by how far they move before a failure."""
    by_mode = _signs(learned)
    signs = pd.DataFrame(by_mode, learned.clustering.levels.columns if by_mode else None)
    ranked = signs.max(axis=1).sort_values(ascending=False, kind="stable")
    columns = (
        Column("Tag"),
        Column("Departure before failure", "number", "× scatter", decimals=1),
        Column("Largest before"),
    )
    rows = ((label_of(tags, tag), size, signs.loc[tag].idxmax()) for tag, size in ranked.items())
    note = (
        "How far each tag's level or unsteadiness lies from usual in the patterns that point to a "
        "failure, in multiples of its usual scatter."
    )
    nothing = "No pattern points to a failure, so the tags cannot be ranked."
    return Table.of("Sensor ranking", columns, rows, note, ranked.index, nothing)


def _signs(learned: Learned) -> dict[str, np.ndarray]:
    """For each mode, how far each tag departs in its patterns."""
    clustering, by_mode = learned.clustering, dict[str, list[int]]()
    row_of = {pattern: row for row, pattern in enumerate(clustering.levels.index)}
    for summary in learned.review.patterns:
        if summary.assigned and summary.pattern in row_of:
            by_mode.setdefault(summary.assigned, []).append(row_of[summary.pattern])
    levels, unsteadiness = clustering.levels.to_numpy(), clustering.unsteadiness.to_numpy()
    sizes = np.nan_to_num(np.fmax(np.abs(levels), unsteadiness)).clip(min=0)
    return {mode: sizes[rows].mean(axis=0) for mode, rows in by_mode.items()}
