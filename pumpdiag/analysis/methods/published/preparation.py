"""The paper's preprocessing: drop steady tags and rows with gaps, then take z-scores."""

from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.published.features import fit_scaling
from pumpdiag.analysis.methods.published.model import PublishedPrepared
from pumpdiag.analysis.preparation.baseline import LARGEST_READING
from pumpdiag.analysis.preparation.run_ups import learnable
from pumpdiag.analysis.preparation.window_length import FEWEST_WINDOWS, enough_windows
from pumpdiag.analysis.preparation.windows import window_statistics
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats, Readings
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.progress import Progress

# A fixed-speed drive holds its speed closer than this; no bearing holds its temperature so close.
_LEAST_RELATIVE_RANGE = 0.0025


_LEAST_COMPLETE_SHARE = 0.75


_STEADY = "It barely varies while the pump runs."


def unsuited_tags(samples: dict[str, Floats]) -> dict[str, str]:
    varying = {tag: sample for tag, sample in samples.items() if not _barely_varies(sample)}
    steady = dict.fromkeys(samples.keys() - varying.keys(), _STEADY) if varying else {}
    return steady | _too_patchy(varying or samples)


def prepare(
    prepared: Prepared, readings: Readings, running: Mask, progress: Progress
) -> PublishedPrepared:
    windows, _ = summarise(prepared, readings, running, progress)
    chosen = learnable(windows, prepared.history)
    findings = enough_windows(prepared, int(chosen.sum()), FEWEST_WINDOWS)
    rows = len(readings.times)
    if dropped := rows - int(windows.samples.max(axis=1).sum()):
        text = f"{dropped:,} of {rows:,} rows were left out because a tag was missing in them."
        findings = (Finding(code="rows_with_gaps", text=text), *findings)
    fields = dict(prepared, windows=windows, findings=findings)
    return PublishedPrepared(**fields, scaling=fit_scaling(windows, chosen))


def summarise(
    prepared: Prepared, readings: Readings, running: Mask, progress: Progress
) -> tuple[Windows, tuple[InstrumentFault, ...]]:
    """From the rows in which no tag is missing."""
    tags, length = prepared.windows.tags, prepared.windows.length
    gapped = np.zeros(len(readings.times), bool)
    for tag in tags:
        gapped |= ~(np.abs(readings.values.get(tag, np.nan)) < LARGEST_READING)
    times, values = readings.times, readings.values
    windows = window_statistics(
        times, values, tags, length, usable=~gapped, running=running, progress=progress
    )
    return windows, ()


def look_back(prepared: Prepared) -> timedelta:
    return timedelta(0)


def lend(prepared: Prepared) -> None:
    """The paper learns from one pump."""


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
