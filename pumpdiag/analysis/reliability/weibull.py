"""A Weibull distribution fitted to running lives, by maximum likelihood."""

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.reliability import WeibullFit

FEWEST_LIVES = 5
"""With fewer, the shape's interval spans wear-out and early failure alike."""
_SHAPES = (0.02, 100.0)
_Z_95 = 1.959964


def fit_weibull(lives: Floats, censored: Floats) -> WeibullFit | None:
    """Both in days. A censored life is known only to have lasted at least that long."""
    lives, censored = np.sort(lives[lives > 0]), censored[censored > 0]
    if len(lives) < FEWEST_LIVES:
        return None
    logs = np.log(np.concatenate([lives, censored]))
    longest = logs.max()
    logs -= longest
    shape = _shape(logs, len(lives))
    if shape > 0.99 * _SHAPES[1]:  # Lives all alike have no best shape.
        return None
    log_scale = np.log(np.exp(shape * logs).sum() / len(lives)) / shape
    shape_error, scale_error = _log_errors(shape * (logs - log_scale), shape, len(lives))
    scale = float(np.exp(log_scale + longest))
    return WeibullFit(
        shape=shape,
        shape_interval=_interval(shape, shape_error),
        scale_days=scale,
        scale_interval=_interval(scale, scale_error),
        censored=len(censored),
        lives_days=lives,
        probabilities=_plotting_positions(lives, censored),
    )


def _shape(logs: Floats, failures: int) -> float:
    """Bisection on the likelihood equation, which rises with the shape."""
    low, high = _SHAPES
    for _ in range(50):
        shape = (low * high) ** 0.5
        slope = np.average(logs, weights=np.exp(shape * logs)) - logs[:failures].mean() - 1 / shape
        low, high = (shape, high) if slope < 0 else (low, shape)
    return float(shape)


def _log_errors(reduced: Floats, shape: float, failures: int) -> Floats:
    """Standard errors of the logs of shape and scale, from the observed information."""
    hazards = np.exp(reduced)
    across = -shape * (hazards * reduced).sum()
    information = [[failures + (hazards * reduced**2).sum(), across], [across, shape**2 * failures]]
    return np.sqrt(np.diag(np.linalg.inv(information)))


def _interval(value: float, log_error: float) -> tuple[float, float]:
    factor = float(np.exp(_Z_95 * log_error))
    return value / factor, value * factor


def _plotting_positions(lives: Floats, censored: Floats) -> Floats:
    """Johnson's ranks, which allow for censoring, as Benard's median ranks."""
    count = len(lives) + len(censored)
    at_risk = count - np.arange(len(lives)) - np.searchsorted(np.sort(censored), lives)
    ranks = (count + 1) * (1 - np.cumprod(at_risk / (at_risk + 1)))
    return (ranks - 0.3) / (count + 0.4)
