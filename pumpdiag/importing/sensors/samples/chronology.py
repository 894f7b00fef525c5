"""Dates the rows of a table's series and puts them in order, heeding what their order says."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Times
from pumpdiag.importing.sensors.layout.plan import Plan
from pumpdiag.importing.sensors.samples.series import Series
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.times.conversion import times_of
from pumpdiag.importing.times.order import (
    DateOrder,
    changes,
    days_of,
    decide_order,
    stated_order,
    unswapped,
)
from pumpdiag.importing.times.stamps import DAY, FORM, Form, Stamps, read_stamps

_EARLIEST, _LATEST = np.datetime64("1980-01-01", "ns"), np.datetime64("2090-01-01", "ns")
_HOUR = np.timedelta64(1, "h")
_FAR = np.timedelta64(3 * 365, "D")
_FAR_OUT_OF_PLACE = np.timedelta64(180, "D")
_CLOCK_CHANGE_MONTHS = (2, 3, 4, 9, 10, 11)
_ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def dated(stamps: Stamps, order: DateOrder | None, zone: str | None, tally: Tally) -> Times:
    repaired = unswapped(stamps.dates, order)
    tally.add("swapped_dates", count=repaired is not stamps.dates)
    if not zone and stamps.offsets is not None and not stamps.offsets.any():
        tally.add("universal_time")
    times = times_of(replace(stamps, dates=repaired), order, zone)
    if not (late := stamps.clocks >= DAY).any():
        return times
    # Hour 24 ends its date, unless the rows' order shows a clock that starts the day with it.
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


def table_date_order(series: Sequence[Series], plan: Plan, tally: Tally) -> DateOrder | None:
    mapping, remembered = plan.source.mapping, plan.source.remembered
    dates = [each.column("dates") for each in series] or [np.zeros(0, np.int32)]
    days = np.concatenate([each[changes(each)] for each in dates])
    # Unless samples are taken round the clock, they may be a month apart as well as a day.
    daily = any(np.ptp(each.column("clocks")) >= DAY / 2 for each in series if each.length)
    hint = _shown_by_table(plan) or remembered.date_order
    steps = (1,) if daily else (1, 28, 29, 30, 31)
    order = decide_order(days, mapping.date_order, hint, steps=steps)
    either_way = not np.isnat(days_of(days, "dmy") - days_of(days, "mdy")).any()
    if order and either_way and not mapping.date_order:
        tally.add("date_order", _ORDER_NAMES[order])
    return order


def _shown_by_table(plan: Plan) -> DateOrder | None:
    """By a heading such as `Date (MM/DD/YYYY)`, or by WinCC's serial beside each time."""
    date, row = plan.groups[0].time.date, plan.rows[plan.first_row]
    if stated := stated_order(date.labels):
        return stated
    own = read_stamps([row[date.index]]).dates
    for dates in (read_stamps([row[column.index]]).dates for column in plan.spare_times):
        orders = [o for o in get_args(DateOrder)[:2] if days_of(own, o) == days_of(dates, o)]
        if len(orders) == 1 and dates // FORM == Form.YEAR_MONTH_DAY:
            return orders[0]
    return None
