"""Plant-clock times as plot coordinates: seconds since 1970, with no zone."""

from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Times
from pumpdiag.presentation.formats import format_date, format_time

MINUTE, HOUR, DAY = 60, 3600, 86400
_EPOCH = datetime(1970, 1, 1)
_MONTH = 30.44 * DAY
_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(count * MINUTE for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR for count in (1, 2, 3, 6, 12)),
    *(count * DAY for count in (1, 2, 4, 7, 14)),
)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 600)


def seconds(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()


def all_seconds(times: Times) -> NDArray[np.float64]:
    # Times from pandas need not be in nanoseconds, so they are never cast to integers.
    return (np.asarray(times) - np.datetime64(_EPOCH)) / np.timedelta64(1, "s")


def moment(position: float) -> datetime:
    return _EPOCH + timedelta(seconds=position)


def rounded(position: float, within: float) -> float:
    """The nearest round time, such as a whole hour, at a grain no coarser than `within`."""
    step = max((step for step in _STEPS if step <= min(within, HOUR)), default=1)
    return round(position / step) * step


def format_position(position: float, with_seconds: bool = False) -> str:
    time = moment(position)
    return format_time(time) + (f":{time:%S}" if with_seconds else "")


def time_ticks(start: float, end: float, most: float) -> list[tuple[float, str]]:
    """Round times with their labels. pyqtgraph's date axis consults the laptop's time zone."""
    least = (end - start) / max(most, 1)
    if least > _STEPS[-1]:
        return _month_ticks(start, end, least)
    step = next(step for step in _STEPS if step >= least)
    positions = np.arange(np.ceil(start / step), np.floor(end / step) + 1) * step
    return [(position, _label(position, step)) for position in positions.tolist()]


def _label(position: float, step: int) -> str:
    time = moment(position)
    if position % DAY == 0:
        return format_date(time).removesuffix(f" {time.year}")
    return f"{time:%H:%M:%S}" if step < MINUTE else f"{time:%H:%M}"


def _month_ticks(start: float, end: float, least: float) -> list[tuple[float, str]]:
    step = next((step for step in _MONTH_STEPS if step * _MONTH >= least), _MONTH_STEPS[-1])
    years = range(moment(start).year, moment(end).year + 1)
    months = (month for month in range(years.start * 12, years.stop * 12) if month % step == 0)
    firsts = (datetime(month // 12, month % 12 + 1, 1) for month in months)
    return [
        (seconds(day), format_date(day).removeprefix("1 ") if step < 12 else str(day.year))
        for day in firsts
        if start <= seconds(day) <= end
    ]
