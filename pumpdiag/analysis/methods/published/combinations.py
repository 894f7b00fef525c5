"""The search over how many top patterns each mode gets."""

import itertools
from collections.abc import Callable, Sequence
from math import prod

from pumpdiag.domain.progress import Progress, silent

MOST_COMBINATIONS = 100
Sizes = tuple[int, ...]


def searches_all(limits: Sequence[int]) -> bool:
    return prod(limits) <= MOST_COMBINATIONS


def search(
    limits: Sequence[int], merit: Callable[[Sizes], float], progress: Progress = silent
) -> tuple[Sizes, list[Sizes]]:
    """The best sizes, each from 1 to its limit, and all that were tried. Ties go to the first."""
    tried: dict[Sizes, float] = {}

    def best_after(candidates: Sequence[Sizes], expected: int) -> Sizes:
        for sizes in candidates:
            if sizes not in tried:
                progress(len(tried) / expected, "Comparing combinations of patterns")
                tried[sizes] = merit(sizes)
        return max(tried, key=tried.__getitem__)

    options = [range(1, limit + 1) for limit in limits]
    if searches_all(limits):
        return best_after(list(itertools.product(*options)), prod(limits)), list(tried)
    best = (1,) * len(limits)
    for mode, sizes in enumerate(options):
        best = best_after([(*best[:mode], n, *best[mode + 1 :]) for n in sizes], sum(limits))
    return best, list(tried)
