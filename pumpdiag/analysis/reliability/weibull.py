"""A Weibull distribution fitted to running lives, by maximum likelihood."""

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.reliability import FEWEST_FAILURES, WeibullFit

_SHAPES = (0.02, 100.0)
_HALF_CHI_SQUARED_95 = 1.920729
_SHAPES_TRIED = 121


def fit_weibull(lives: Floats, censored: Floats) -> WeibullFit | None:
    """Both in days. A censored life is known only to have lasted at least that long."""
    lives, censored = np.sort(lives[lives > 0]), censored[censored > 0]
    if len(lives) < FEWEST_FAILURES:
        return None
    logs = np.log(np.concatenate([lives, censored]))
    longest = logs.max()
    logs -= longest
    shape, log_error = _shape(logs, len(lives))
    if shape > 0.99 * _SHAPES[1]:  # Lives all alike have no best shape.
        return None
    shapes = shape * np.exp(log_error * np.linspace(-3, 3, _SHAPES_TRIED))
    shape_interval, log_scales = _likely_region(logs, len(lives), shapes)
    low, scale, high = np.exp(np.minimum(log_scales + longest, 700)).tolist()
    return WeibullFit(
        shape=shape,
        shape_interval=shape_interval,
        scale_days=scale,
        scale_interval=(low, high),
        censored=len(censored),
        lives_days=lives,
        probabilities=_plotting_positions(lives, censored),
    )


def _shape(logs: Floats, failures: int) -> tuple[float, float]:
    """The likeliest shape, by Newton's method on its logarithm, and that logarithm's error."""
    shape, of_failures = 1.0, logs[:failures].mean()
    for _ in range(40):
        weights = np.exp(shape * logs)
        weights /= weights.sum()
        mean = weights @ logs
        curvature = 1 + shape**2 * (weights @ (logs - mean) ** 2)
        step = (1 + shape * (of_failures - mean)) / curvature
        shape = min(max(shape * np.exp(min(max(step, -1), 1)), _SHAPES[0]), _SHAPES[1])
        if abs(step) < 1e-9:
            break
    return float(shape), float((failures * curvature) ** -0.5)


def _likely_region(
    logs: Floats, failures: int, shapes: Floats
) -> tuple[tuple[float, float], Floats]:
    """Likelihood-ratio intervals: the shape's, and the lowest, likeliest and highest log scale.

    Wald intervals, of ± 1.96 standard errors, are too narrow when there are few failures.
    """
    log_means = np.log(np.exp(np.outer(shapes, logs)).sum(axis=1) / failures)
    profile = np.log(shapes) + shapes * logs[:failures].mean() - log_means
    best = len(shapes) // 2
    # Bartlett's correction, which widens the region by what a small sample lacks.
    allowed = _HALF_CHI_SQUARED_95 * (1 + 1.5 / failures) / failures
    room = profile - profile[best] + allowed
    low = np.interp(0, room[: best + 1], shapes[: best + 1])
    high = np.interp(0, room[: best - 1 : -1], shapes[: best - 1 : -1])
    # At a given shape, a log scale that is u / shape too low loses exp(u) - 1 - u per failure.
    inside = room > 0
    u = np.outer([1, -1], np.sqrt(2 * room[inside]))
    for _ in range(4):
        u -= (np.expm1(u) - u - room[inside]) / np.expm1(u)
    edges = (log_means[inside] - u) / shapes[inside]
    log_scales = np.array([edges.min(), log_means[best] / shapes[best], edges.max()])
    return (float(low), float(high)), log_scales


def _plotting_positions(lives: Floats, censored: Floats) -> Floats:
    """Johnson's ranks, which allow for censoring, as Benard's median ranks."""
    count = len(lives) + len(censored)
    at_risk = count - np.arange(len(lives)) - np.searchsorted(np.sort(censored), lives)
    ranks = (count + 1) * (1 - np.cumprod(at_risk / (at_risk + 1)))
    return (ranks - 0.3) / (count + 0.4)
