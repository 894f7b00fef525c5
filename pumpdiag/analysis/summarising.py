"""Readings to windows: one path, for training and for new data alike."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.default.instruments import screened_windows
from pumpdiag.analysis.preparation.baseline import LARGEST_READING
from pumpdiag.analysis.preparation.windows import Mask, window_statistics
from pumpdiag.analysis.spans import moment
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.instruments import InstrumentFault, Screen
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.history import Interval


def summarise(
    readings: Readings,
    tags: Sequence[str],
    length: timedelta,
    running: Mask,
    screen: Screen | None,
    progress: Progress,
) -> tuple[Windows, tuple[InstrumentFault, ...]]:
    """With no screen, as published: from the rows in which no tag is missing."""
    if screen:
        return screened_windows(readings, screen, length, running, progress)
    gapped = np.zeros(len(readings.times), bool)
    for tag in tags:
        gapped |= ~(np.abs(readings.values.get(tag, np.nan)) < LARGEST_READING)
    times, values = readings.times, readings.values
    windows = window_statistics(
        times, values, tags, length, usable=~gapped, running=running, progress=progress
    )
    return windows, ()


def period_of(readings: Readings) -> Interval:
    return Interval(start=moment(readings.times[0]), end=moment(readings.times[-1]))
