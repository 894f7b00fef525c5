"""Choosing the tags that the others are predicted from.

A pump's duty is its flow and its speed. Where no tag gives one of them, the motor's load or the
head is its proxy, if healthy running shows that it has to be.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pumpdiag.analysis.preparation.response import (
    SURROUNDINGS,
    Response,
    predict,
    response_to,
    transformed,
)
from pumpdiag.analysis.robust import median
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.tags import Tag

_LEAST_PRESENT = 0.75
_LEAST_SCATTER = 0.015
"""At one duty, load and head keep within this share."""
_LEAST_GAIN = 1.5
"""A proxy must make some other tag this many times as predictable."""


def fit_response(
    readings: Floats, tags: Sequence[Tag], within_block: float = 0.8, speed_knots: int = 9
) -> Response:
    """`readings` are windows x tags, of healthy running in order of time."""
    present = np.flatnonzero(np.isfinite(readings).mean(axis=0) >= _LEAST_PRESENT).tolist()
    conditions = [at for at in present if tags[at].role == "condition"]

    def among(places: list[int], *quantities: str) -> list[int]:
        return [at for quantity in quantities for at in places if tags[at].quantity == quantity]

    flow, speed = among(conditions, "flow")[:1], among(conditions, "speed")[:1]
    surroundings = among(conditions, *SURROUNDINGS)
    known = among(conditions, "flow", "speed", "running", *SURROUNDINGS)
    fit = partial(response_to, readings, tags, within_block, speed_knots)
    best = fit([*flow, *speed, *surroundings])
    # Load comes first, as wear takes away head and leaves the load much as it was.
    by_ratio = [at for at in present if best.floors[at]]
    proxies: list[int] = []
    for at in among(by_ratio, "power", "current")[:1] + among(by_ratio, "discharge_pressure")[:1]:
        if len(flow + proxies + speed) == 2:
            break
        if (was := _scatter(best, readings))[at] > _LEAST_SCATTER:
            trial = fit([*flow, *proxies, at, *speed, *surroundings])
            if (np.delete(was / _scatter(trial, readings), [*proxies, at]) > _LEAST_GAIN).any():
                best, proxies = trial, [*proxies, at]
    # Beside a flow or its proxy, a valve's position would only leak wear into it.
    if flow or proxies or not (others := [at for at in conditions if at not in known]):
        return best
    return fit([*speed, *surroundings, *others])


def _scatter(response: Response, readings: Floats) -> Floats:
    """By the median, so that no fault which the history hides decides it."""
    misses = transformed(response, readings) - predict(response, readings).values
    return np.maximum(1.4826 * median(np.abs(misses - median(misses))), 1e-9)
