"""Which tags to learn from. The default method keeps steady and patchy tags: any may warn."""

import numpy as np

from pumpdiag.analysis.preparation.windows import Mask
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.learning.prepared import TagChoice
from pumpdiag.domain.records.settings import Settings

_JUDGED_ROWS = 20_000
# A fixed-speed drive holds its speed closer than this; no bearing holds its temperature so close.
_LEAST_RELATIVE_RANGE = 0.0025
_LEAST_COMPLETE_SHARE = 0.75
_STEADY = "It barely varies while the pump runs."


def choose_tags(
    readings: Readings, running: Mask, check: DataCheck, settings: Settings
) -> tuple[TagChoice, ...]:
    rows = np.flatnonzero(running) if running.any() else np.arange(len(running))
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _JUDGED_ROWS)).astype(np.intp)]
    samples = {tag: column[rows] for tag, column in readings.values.items()}
    unusable = {
        tag.tag: f"The data check found it unusable: {'; '.join(tag.reasons)}."
        for tag in check.tags
        if tag.grade == "unusable"
    }
    reasons = {
        tag: "You left it out."
        if tag in settings.ignore
        else unusable.get(tag) or _fault_of(sample)
        for tag, sample in samples.items()
    }
    candidates = {tag: samples[tag] for tag, reason in reasons.items() if not reason}
    if not candidates:
        raise InputError(
            "No tag is left to learn from: each is empty, constant, unusable or left out.",
            "Add an export with tags that vary while the pump runs, or leave fewer out.",
        )
    if settings.method == "published":
        varying = {tag: sample for tag, sample in candidates.items() if not _barely_varies(sample)}
        if varying:
            reasons |= dict.fromkeys(candidates.keys() - varying.keys(), _STEADY)
        reasons |= _too_patchy(varying or candidates)
    return tuple(TagChoice(tag=tag, kept=not why, reason=why) for tag, why in reasons.items())


def _fault_of(sample: Floats) -> str:
    present = sample[~np.isnan(sample)]
    if not len(present):
        return "It has no readings while the pump runs."
    return "It never changes while the pump runs." if present.min() == present.max() else ""


def _barely_varies(sample: Floats) -> bool:
    """Judged without the extremes, which are starts, stops and spikes."""
    present = np.sort(sample[~np.isnan(sample)])
    trimmed = len(present) // 200
    low, middle, high = map(float, present[[trimmed, len(present) // 2, -1 - trimmed]])
    return high - low <= _LEAST_RELATIVE_RANGE * abs(middle)


def _too_patchy(samples: dict[str, Floats]) -> dict[str, str]:
    """A gap in one tag costs the whole row, so the patchiest tags go until most rows are whole."""
    missing = {tag: np.isnan(sample) for tag, sample in samples.items()}
    best_first = sorted(missing, key=lambda tag: np.count_nonzero(missing[tag]))
    lost = missing[best_first[0]]
    allowed = 1 - _LEAST_COMPLETE_SHARE * (1 - lost.mean())
    reasons = {}
    for tag in best_first[1:]:
        if (with_tag := lost | missing[tag]).mean() <= allowed:
            lost = with_tag
        else:
            reasons[tag] = (
                f"It is missing for {missing[tag].mean() * 100:.3g} % of the running time, "
                "which would cost too many rows."
            )
    return reasons
