"""The tags that matter: what a trend view opens on, and what the report charts."""

from pumpdiag.domain.diagnosis import Alarm
from pumpdiag.domain.results import Learned, PumpResults


def key_tags(results: PumpResults, count: int = 6, alarm: Alarm | None = None) -> tuple[str, ...]:
    """The drivers of `alarm` (or of the active one), each mode's signs, then the other tags."""
    alarms = results.diagnosis.alarms if results.diagnosis else ()
    first = [alarm] if alarm else [a for a in alarms if a.active]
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
    clustering, by_mode = learned.clustering, dict[str, list[int]]()
    for summary in learned.review.patterns:
        if summary.assigned and summary.pattern in clustering.levels.index:
            by_mode.setdefault(summary.assigned, []).append(summary.pattern)
    sizes = clustering.levels.abs().fillna(0).clip(lower=clustering.unsteadiness.fillna(0))
    best = [sizes.loc[patterns].mean().nlargest(2).index for patterns in by_mode.values()]
    return tuple(dict.fromkeys(tag for rank in zip(*best, strict=True) for tag in rank))
