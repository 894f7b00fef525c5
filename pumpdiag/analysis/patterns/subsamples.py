"""Seeded samples of windows, for work that would grow with the square of the history."""

import numpy as np
from numpy.typing import NDArray

from pumpdiag.analysis.spans import Indices, Mask


def sample_rows(rows: Indices, most: int, seed: int) -> Indices:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def sample_keeping_rare(rows: Indices, groups: NDArray, most: int, seed: int) -> Indices:
    """Thins the largest groups first, so that rare patterns and run-ups stay whole."""
    if len(rows) <= most:
        return rows
    places, _ = _shuffled_places(groups, seed)
    return np.sort(rows[np.argsort(places, kind="stable")[:most]])


def held_out_quarter(groups: NDArray, seed: int) -> Mask:
    """A random quarter of each group; of two or three, one."""
    places, sizes = _shuffled_places(groups, seed)
    return places < (sizes + 2) // 4


def _shuffled_places(groups: NDArray, seed: int) -> tuple[Indices, Indices]:
    """Each item's place in a random order of its group, and that group's size."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), members))
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return places, sizes[members]
