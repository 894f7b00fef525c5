"""How evenly samples are spaced."""

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Times

_MOST_INTERVALS = 200_000


def intervals(times: Times) -> NDArray[np.int64]:
    """Nanoseconds between distinct ascending times; evenly picked stretches of a long series."""
    ticks = times.view(np.int64)
    if len(ticks) > _MOST_INTERVALS:
        stretches = ticks[: len(ticks) // 200 * 200].reshape(200, -1)
        steps = np.diff(stretches[:, : _MOST_INTERVALS // 200]).ravel()
    else:
        steps = np.diff(ticks)
    return steps if steps.min(initial=1) > 0 else steps[steps > 0]


def usual(steps: NDArray[np.int64]) -> int:
    """The lower median, which is an interval that really occurs."""
    return int(np.quantile(steps, 0.5, method="lower")) if len(steps) else 0


def is_regular(steps: NDArray[np.int64], share: float = 0.7) -> bool:
    """Most intervals are about the usual one, or, where the rate changes, about the one before."""
    if len(steps) < 3:
        return True
    if np.count_nonzero(steps == steps[0]) > max(share, 0.5) * len(steps):
        return True
    near_usual = np.abs(steps - usual(steps)) <= 0.25 * usual(steps)
    near_previous = np.abs(np.diff(steps)) <= 0.1 * steps[1:]
    # A single gap proves nothing, however few the samples.
    return bool(max(near_usual.sum() + 1, near_previous.sum()) >= share * len(steps))
