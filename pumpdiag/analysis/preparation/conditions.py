"""Choosing the tags that the others are predicted from.

A pump's duty is its flow and its speed. Where no tag gives one of them, the motor's load or the
head is its proxy, if healthy running shows that it has to be.
"""

from collections.abc import Sequence
from itertools import permutations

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

    def fit(chosen: list[int], rows: Floats = readings) -> Response:
        return response_to(rows, tags, within_block, speed_knots, chosen)

    def held_out_scatter(chosen: list[int]) -> Floats:
        """A row for each half. On the windows that were fitted, any condition seems to help."""
        halves = permutations((readings[::2], readings[1::2]))
        return np.array([_scatter(fit(chosen, fitted), rest) for fitted, rest in halves])

    flow, speed = among(conditions, "flow")[:1], among(conditions, "speed")[:1]
    surroundings = among(conditions, *SURROUNDINGS)
    known = among(conditions, "flow", "speed", "running", *SURROUNDINGS)
    best = fit([*flow, *speed, *surroundings])
    # Load comes first, as wear takes away head and leaves the load much as it was.
    by_ratio = [at for at in present if best.floors[at]]
    proxies: list[int] = []
    for at in among(by_ratio, "power", "current")[:1] + among(by_ratio, "discharge_pressure")[:1]:
        if len(flow + proxies + speed) == 2:
            break
        if _scatter(best, readings)[at] > _LEAST_SCATTER:
            trial = [*flow, *proxies, at, *speed, *surroundings]
            gains = held_out_scatter(best.conditions.tolist()) / held_out_scatter(trial)
            if (np.delete(gains.min(axis=0), [*proxies, at]) > _LEAST_GAIN).any():
                best, proxies = fit(trial), [*proxies, at]
    # Beside a flow or its proxy, a valve's position would only leak wear into it.
    if flow or proxies or not (others := [at for at in conditions if at not in known]):
        return best
    return fit([*speed, *surroundings, *others])


def _scatter(response: Response, readings: Floats) -> Floats:
    """By the median, so that no fault which the history hides decides it."""
    misses = transformed(response, readings) - predict(response, readings).values
    return np.maximum(1.4826 * median(np.abs(misses - median(misses))), 1e-9)
