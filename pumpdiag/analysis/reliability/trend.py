"""Whether failures are coming faster: the Crow-AMSAA model and the Laplace test."""

from collections.abc import Sequence

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.reliability import FEWEST_FAILURES, Trend

_Z_95 = 1.959964


def fit_trend(pumps: Sequence[tuple[Floats, float]]) -> Trend | None:
    """From each pump's uptime at each of its failures and at the end, in days.

    The pumps share a shape, but each may have its own rate.
    """
    pumps = [(times, end) for times, end in pumps if end > 0]
    by_pump = [times[times > 0] / end for times, end in pumps]
    shares = np.sort(np.concatenate([[], *by_pump]))
    # A failure that ends the record lies at its end by definition, and shows no trend.
    informative = shares[shares < 1]
    if (count := len(informative)) < FEWEST_FAILURES:
        return None
    total = float(-np.log(informative).sum())
    spread = _overdispersion([own[own < 1] ** (count / total) for own in by_pump])
    low, high = (_gamma_quantile(count / spread, z) * spread / total for z in (-_Z_95, _Z_95))
    laplace = float((informative.mean() - 0.5) * np.sqrt(12 * count))
    # Crow-AMSAA alone is swayed by a few failures at the very start, so both tests must agree.
    critical = _Z_95 * spread**0.5
    worse, better = low > 1 and laplace > critical, high < 1 and laplace < -critical
    days = sum(end for _, end in pumps) / len(pumps)
    return Trend(
        shape=(count - 1) / total,
        uncorrected_shape=len(shares) / total,
        shape_interval=(low, high),
        laplace=laplace,
        verdict="worsening" if worse else "improving" if better else "steady",
        pumps=len(pumps),
        days=days,
        failure_days=shares * days,
    )


def _overdispersion(pumps: Sequence[Floats]) -> float:
    """The factor by which failures cluster more than the fit expects; 1 if they do not.

    One fault often raises several orders, or comes back after a poor repair. That spreads the
    gaps between failures more than chance would, and would otherwise pass for a trend.
    """
    seen, expected, count = 0.0, 0.0, 0
    for shares in pumps:
        gaps = np.diff(shares, prepend=0, append=1)
        seen += float(np.sum((gaps * len(gaps) - 1) ** 2))
        expected += len(gaps) * len(shares) / (len(gaps) + 1)
        count += len(shares)
    by_chance = 1 + _Z_95 * 2 / count**0.5
    return min(seen / expected, count) if seen / expected > by_chance else 1


def _gamma_quantile(count: float, z: float) -> float:
    """By Wilson and Hilferty: within 1 % from a count of 5, and it spares loading SciPy."""
    return count * (1 - 1 / (9 * count) + z / (3 * count**0.5)) ** 3
