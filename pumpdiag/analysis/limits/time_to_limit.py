"""When a trending symptom will reach its next limit."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

import numpy as np

from pumpdiag.domain.records.alarms import Alarm, Driver
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.limit_check import LimitsInForce

_TREND_WINDOWS = 56
_FEWEST_WINDOWS = 8
_CLEAR_TREND = 3.0
"""The change over those windows, in multiples of their scatter about the line."""
_FURTHEST = timedelta(days=365)


def with_times_to_limit(
    alarms: Iterable[Alarm], diagnosis: Diagnosis, limits: Mapping[str, LimitsInForce]
) -> tuple[Alarm, ...]:
    """Only an alarm that stands has them."""

    def timed(driver: Driver) -> Driver:
        if driver.tag not in limits or driver.tag not in diagnosis.windows.tags:
            return driver
        return driver.replace(time_to_limit=_time_left(diagnosis, driver.tag, limits[driver.tag]))

    return tuple(a.replace(drivers=tuple(map(timed, a.drivers))) if a.active else a for a in alarms)


def _time_left(diagnosis: Diagnosis, tag: str, limits: LimitsInForce) -> timedelta | None:
    """By the Theil-Sen line through the residuals, so that a change of load is no trend."""
    windows, expected = diagnosis.windows, diagnosis.expected[tag].to_numpy()
    residuals = windows.statistic("mean")[:, windows.tags.index(tag)] - expected
    rows = np.flatnonzero(np.isfinite(residuals))[-_TREND_WINDOWS:]
    if len(rows) < _FEWEST_WINDOWS:
        return None
    days = np.subtract(windows.ends[rows], windows.ends[rows[-1]]) / np.timedelta64(1, "D")
    values, (earlier, later) = residuals[rows], np.triu_indices(len(rows), 1)
    slope = np.median((values[later] - values[earlier]) / (days[later] - days[earlier]))
    now = np.median(values - slope * days)
    scatter = 1.4826 * np.median(np.abs(values - slope * days - now))
    if abs(slope * days[0]) <= _CLEAR_TREND * scatter:
        return None
    level = max if slope > 0 else min  # A fault that gathers pace runs ahead of the line.
    reading = np.median(expected[rows]) + level(now, np.median(values[-3:]))
    ahead = ((limit.value - reading) / slope for limit in (limits.alert, limits.trip) if limit)
    left = min((float(each) for each in ahead if 0 < each <= _FURTHEST.days), default=None)
    return None if left is None else timedelta(days=left)
