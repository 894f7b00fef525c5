"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and what is being done now."""


def silent(fraction: float, doing: str) -> None:
    """Progress that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a stage that takes the stretch from `start` to `end` of the whole."""
    return lambda fraction, doing: progress(start + fraction * (end - start), doing)
