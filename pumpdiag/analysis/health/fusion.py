"""Learn which tags make up the fused input vector, and their weights."""

from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.health.magnitude import fused_errors
from pumpdiag.analysis.preparation.baseline import learn_baseline
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.results.health import Fusion

_MOST_ROWS = 50_000
_MOST_TAGS = 12
"""Weights are variances, so the tags after these add next to nothing."""
_EQUALS = 3
_OFF_SCALE = 0.001


@dataclass(frozen=True)
class _Tag:
    name: str
    level: float
    spread: float
    size: float
    """The root mean square error, in healthy spreads."""
    reach: float
    falling: bool


def learn_fusion(readings: Readings, prepared: Prepared, healthy: Mask, running: Mask) -> Fusion:
    rows = slice(None, None, len(running) // _MOST_ROWS + 1)
    sample = readings.rows(rows)
    usual = _usual(readings, prepared, healthy, running)
    described = [_describe(sample, tag, *usual[tag], ~running[rows]) for tag in usual]
    tags = sorted(filter(None, described), key=lambda tag: -tag.size)[:_MOST_TAGS]
    sizes = np.array([tag.size for tag in tags])
    # A steady speed moves by thousands of spreads in a stop, and would leave one instrument to
    # decide alone. The heaviest tags are widened until they weigh the same.
    widening = np.maximum(sizes / sizes[:_EQUALS].min(initial=np.inf), 1)
    fusion = Fusion(
        tags=tuple(tag.name for tag in tags),
        levels=np.array([tag.level for tag in tags]),
        spreads=np.array([tag.spread for tag in tags]) * widening,
        weights=(sizes / widening) ** 2,
        limits=np.array([tag.reach for tag in tags]) / widening,
        falling=np.array([tag.falling for tag in tags], bool),
        block=prepared.windows.length,
    )
    return _scaled(fusion, fused_errors(sample, fusion)[healthy[rows]])


def _usual(
    readings: Readings, prepared: Prepared, healthy: Mask, running: Mask
) -> dict[str, tuple[float, float]]:
    """The healthy level and spread of the tags that show a stop; of all, if none has been seen.

    A tag that swings widely in an outage has a large variance too, but would end it at each swing.
    """
    shared, rule = prepared.baseline, prepared.running
    seen = rule.stops_seen and not running.all()
    tags = [*rule.thresholds, *rule.fallback] if seen else list(shared.tags)
    # The published method drops a tag that is steady while running, such as a fixed speed.
    dropped = learn_baseline(
        readings, [t for t in tags if t not in shared.tags], healthy, shared.run_up
    )
    return {
        tag: (float(level), float(spread))
        for baseline in (shared, dropped)
        for tag, level, spread in zip(baseline.tags, baseline.levels, baseline.spreads, strict=True)
        if tag in tags
    }


def _describe(
    sample: Readings, tag: str, level: float, spread: float, stopped: Mask
) -> _Tag | None:
    errors = (sample.values[tag].astype(np.float64) - level) / spread
    known = np.isfinite(errors)
    if not known.any():
        return None
    at_rest = errors[known & stopped]
    rest = float(np.median(at_rest)) if len(at_rest) else 0.0
    reach = max(float(np.quantile(np.abs(errors[known]), 1 - _OFF_SCALE)), abs(rest))
    size = float(np.sqrt(np.mean(np.minimum(np.abs(errors[known]), reach) ** 2)))
    # Before its first stop, a tag must still have room to fall to nothing.
    limit = 2 * reach if len(at_rest) else max(2 * reach, abs(level) / spread)
    return _Tag(tag, level, spread, size, limit, falling=rest < -3) if size else None


def _scaled(fusion: Fusion, healthy_errors: Floats) -> Fusion:
    errors = healthy_errors[healthy_errors > 0]
    if not len(errors):
        return fusion
    usual, steady = np.quantile(errors, [0.5, 0.99]).tolist()
    return fusion.replace(usual_error=usual, steady_error=steady)
