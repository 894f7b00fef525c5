"""Puts a series in time order, after seeing what its own order says."""

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Times
from pumpdiag.importing.sensors.tally import Tally

_EARLIEST, _LATEST = np.datetime64("1980-01-01", "ns"), np.datetime64("2090-01-01", "ns")
_HOUR = np.timedelta64(1, "h")
_FAR = np.timedelta64(3 * 365, "D")
_FAR_OUT_OF_PLACE = np.timedelta64(180, "D")
_CLOCK_CHANGE_MONTHS = (2, 3, 4, 9, 10, 11)


def with_hour_24(times: Times, late: NDArray[np.bool_]) -> Times:
    """Hour 24 ends its date, unless the rows' order shows a clock that starts the day with it."""
    if not late.any():
        return times
    readings = (times, np.where(late, times - 24 * _HOUR, times))
    return min(readings, key=lambda t: min((t[1:] < t[:-1]).sum(), (t[1:] > t[:-1]).sum()))


def rows_in_order(times: Times, tally: Tally) -> NDArray[np.intp] | slice:
    """The rows to keep, by time, and within one time in the order recorded."""
    plausible = (times >= _EARLIEST) & (times < _LATEST)
    if plausible.all() and (times[1:] >= times[:-1]).all():
        return _without_strays(times, _FAR, tally)
    tally.add("rows_without_time", "dates that the calendar lacks", int(np.isnat(times).sum()))
    _note_strays(times[~plausible & ~np.isnat(times)], tally)
    rows = np.flatnonzero(plausible)
    steps = np.diff(times[rows].view(np.int64))
    if (steps < 0).sum() > 0.9 * (steps != 0).sum():
        tally.add("newest_first")
        rows = rows[::-1]
    order = np.argsort(times[rows], kind="stable")
    # A file's own first and last rows may truly stand alone. One from its middle may not.
    ends_from_middle = not {0, len(rows) - 1} >= {*order[:1], *order[-1:]}
    far = _FAR_OUT_OF_PLACE if ends_from_middle else _FAR
    order = order[_without_strays(times[rows[order]], far, tally)]
    _note_steps_back(times[rows if len(order) == len(rows) else rows[np.sort(order)]], tally)
    return rows[order]


def _without_strays(times: Times, far: np.timedelta64, tally: Tally) -> slice:
    """A few rows at either end, far from all the others, are slips of a clock or a finger."""
    few = max(len(times) // 1000, min(len(times) // 10, 3))
    if not few:
        return slice(None)
    early = np.flatnonzero(np.diff(times[: few + 1]) > far)
    late = np.flatnonzero(np.diff(times[-few - 1 :]) > far)
    start = early[-1] + 1 if len(early) else 0
    end = len(times) - few + late[0] if len(late) else len(times)
    _note_strays(np.concatenate([times[:start], times[end:]]), tally)
    return slice(start, end)


def _note_strays(times: Times, tally: Tally) -> None:
    years, counts = np.unique(times.astype("datetime64[Y]"), return_counts=True)
    for year, count in zip(years, counts, strict=True):
        beyond = {"1700": " or earlier", "2250": " or later"}.get(str(year), "")
        tally.add("stray_times", f"in {year}{beyond}", count)


def _note_steps_back(times: Times, tally: Tally) -> None:
    back = np.flatnonzero(times[1:] < times[:-1])
    years = len(np.unique(times[back].astype("datetime64[Y]")))
    if len(back) > 2 * years:
        tally.add("unsorted")
        return
    for row in back:
        moment = times[row].astype("datetime64[s]").item()
        at_night = moment.month in _CLOCK_CHANGE_MONTHS and moment.hour in (23, 0, 1, 2, 3)
        if at_night and times[row] - times[row + 1] <= _HOUR:
            tally.add("clock_change", f"{moment:%Y-%m-%d} after {moment:%H:%M}", at=moment)
        else:
            tally.add("unsorted")
