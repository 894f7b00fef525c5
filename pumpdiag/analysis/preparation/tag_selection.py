"""Which tags to learn from."""

from collections.abc import Callable, Collection

import numpy as np

from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.learning.prepared import TagChoice

_JUDGED_ROWS = 20_000
_FEWEST_SLOW_READINGS = 10
"""Fewer understate a tag's spread, so that its next ordinary reading raises an alarm."""


def choose_tags(
    readings: Readings,
    running: Mask,
    check: DataCheck,
    ignored: Collection[str],
    unsuited: Callable[[dict[str, Floats]], dict[str, str]],
) -> tuple[TagChoice, ...]:
    rows = np.flatnonzero(running) if running.any() else np.arange(len(running))
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _JUDGED_ROWS)).astype(np.intp)]
    samples = {tag: column[rows] for tag, column in readings.values.items()}
    unusable = {
        tag.tag: f"The data check found it unusable: {'; '.join(tag.reasons)}."
        for tag in check.tags
        if tag.grade == "unusable"
    }
    for tag in readings.slow.keys() - unusable.keys():
        if len(np.unique(samples[tag][~np.isnan(samples[tag])])) < _FEWEST_SLOW_READINGS:
            unusable[tag] = (
                f"It needs {_FEWEST_SLOW_READINGS} different readings in the training period to "
                "show what is usual."
            )
    reasons = {
        tag: "You left it out." if tag in ignored else unusable.get(tag) or _fault_of(sample)
        for tag, sample in samples.items()
    }
    candidates = {tag: samples[tag] for tag, reason in reasons.items() if not reason}
    if not candidates:
        raise InputError(
            "No tag is left to learn from: each is empty, constant, unusable or left out.",
            "Add an export with tags that vary while the pump runs, or leave fewer out.",
        )
    reasons |= unsuited(candidates)
    return tuple(TagChoice(tag=tag, kept=not why, reason=why) for tag, why in reasons.items())


def _fault_of(sample: Floats) -> str:
    present = sample[~np.isnan(sample)]
    if not len(present):
        return "It has no readings while the pump runs."
    return "It never changes while the pump runs." if present.min() == present.max() else ""
