"""The binomial distribution, for what a count of failures can and cannot show."""

import math
from collections.abc import Callable


def at_least(hits: int, tries: int, chance: float) -> float:
    """The probability of so many hits or more."""
    if hits <= 0 or chance >= 1:
        return float(hits <= tries)
    if chance <= 0:
        return 0.0
    logs = (
        math.log(math.comb(tries, n)) + n * math.log(chance) + (tries - n) * math.log1p(-chance)
        for n in range(hits, tries + 1)
    )
    return sum(map(math.exp, logs))


def share_interval(hits: int, tries: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95 % interval."""
    low = _crossing(lambda share: at_least(hits, tries, share) > 0.025)
    high = _crossing(lambda share: at_least(hits + 1, tries, share) > 0.975)
    return round(low, 4), round(high, 4)


def _crossing(is_above: Callable[[float], bool]) -> float:
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return (low + high) / 2
