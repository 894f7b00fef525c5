"""Whether a column's dates put the day, the month or the year first."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.importing.times.stamps import FORM, Form, full_year

DateOrder = Literal["dmy", "mdy", "ymd"]
_DOTTED = (Form.DOTTED_YEAR_LAST, Form.DOTTED_SHORT)
_STATED = re.compile(
    r"(?i)\b(?:([dtjg]+\Wm+\W[yja]+|dd\Wmm)|(m+\W[dtj]+\W[yja]+|mm\Wdd)|y+\Wm+\Wd+)\b"
)


def days_of(dates: NDArray[np.int32], order: DateOrder | None) -> NDArray[np.datetime64]:
    """Packed dates as days, with NaT for those that the calendar lacks."""
    form, year = dates // FORM, dates // 10_000 % 10_000
    first, middle = dates // 100 % 100, dates % 100
    short = form >= Form.SHORT
    day_first = (form != Form.YEAR_MONTH_DAY) & (order != "mdy")
    month, day = np.where(day_first, middle, first), np.where(day_first, first, middle)
    if order == "ymd":
        year, day = np.where(short, first, year), np.where(short, year, day)
    year = np.where(short, full_year(year), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (form != Form.NONE) & (month >= 1) & (month <= 12)
    real &= days.astype(months.dtype) == months
    return np.where(real, days, np.datetime64("NaT"))


def changes(dates: NDArray[np.int32]) -> NDArray[np.intp]:
    """The rows at which a new date starts."""
    return np.flatnonzero(np.concatenate([[True], dates[1:] != dates[:-1]])[: len(dates)])


def decide_order(
    dates: NDArray[np.int32],
    chosen: DateOrder | None = None,
    remembered: DateOrder | None = None,
    *,
    steps: Sequence[int] = (),
) -> DateOrder | None:
    """By a part over 12, else by continuity, else as remembered, else by asking.

    `dates` are packed, in the file's order. `steps` are the numbers of days by which one
    should follow another, as in sensor data. None where no date leaves the order open.
    """
    dates = dates[dates // FORM > Form.YEAR_MONTH_DAY]
    dates = dates[changes(dates)]
    if not len(dates):
        return None
    if chosen:
        return chosen
    distinct = np.unique(dates)
    fitting = _fitting(distinct)
    if steps and len(fitting) > 1:
        fitting = _most_continuous(dates, fitting, steps)
    if "dmy" in fitting and np.isin(distinct // FORM, _DOTTED).all() and remembered != "ymd":
        return "dmy"  # No country writes the month first with dots.
    if remembered in fitting:
        return remembered
    if (distinct // FORM != Form.DASHED_SHORT).any():  # Few put a short year before a slash.
        fitting = [order for order in fitting if order != "ymd"] or fitting
    days = [days_of(distinct, order) for order in fitting]
    differing = np.flatnonzero((np.array(days).view("i8") != days[0].view("i8")).any(axis=0))
    if not len(differing):
        return fitting[0]
    readings = " or ".join(str(each[differing[0]]) for each in days)
    cause = f"The date {_as_written(distinct[differing[0]])} could be {readings}."
    raise InputError(cause, "Choose the date order.", setting="date_order", choices=fitting)


def stated_order(headings: Iterable[str]) -> DateOrder | None:
    """As in `Date (MM/DD/YYYY)`."""
    stated = _STATED.search(" ".join(headings))
    return stated and ("dmy" if stated[1] else "mdy" if stated[2] else "ymd")


def unswapped(dates: NDArray[np.int32], order: DateOrder | None) -> NDArray[np.int32]:
    """The dates as they were before Excel took them for its own country's, if it did.

    Opening a foreign file, Excel converts the days up to 12, swapping day and month, and leaves
    the later days as text.
    """
    starts = changes(dates)
    days = dates[starts]
    stored = days // FORM == Form.YEAR_MONTH_DAY
    if stored[days > 0].all() or not stored.any() or (days[stored] % 100 > 12).any():
        return dates
    swapped = np.where(stored, days // 10_000 * 10_000 + days % 100 * 100 + days // 100 % 100, days)

    def travel(packed: NDArray[np.int32]) -> int:
        as_days = days_of(packed, order)
        return int(np.abs(np.diff(as_days[~np.isnat(as_days)]).astype(np.int64)).sum())

    if 2 * travel(swapped) >= travel(days):
        return dates
    return np.repeat(swapped, np.diff(starts, append=len(dates)))


def _fitting(distinct: NDArray[np.int32]) -> list[DateOrder]:
    orders: list[DateOrder] = ["dmy", "mdy"]
    if (distinct // FORM >= Form.SHORT).all():
        orders.append("ymd")
    real = {order: ~np.isnat(days_of(distinct, order)) for order in orders}
    possible = np.any(list(real.values()), axis=0)
    misfits = {order: int((possible & ~real[order]).sum()) for order in orders}
    if fitting := [order for order in orders if not misfits[order]]:
        return fitting
    only_day_first, only_month_first = misfits["mdy"], misfits["dmy"]
    if min(only_day_first, only_month_first) * 20 <= max(only_day_first, only_month_first):
        return ["dmy" if only_day_first > only_month_first else "mdy"]  # The others are slips.
    one, other = (_as_written(distinct[possible & ~real[order]][0]) for order in orders[:2])
    cause = f"Some dates put the month first ({one}) and others the day ({other})."
    remedy = "Export it again with one date format, or choose the date order."
    raise InputError(cause, remedy, setting="date_order", choices=orders[:2])


def _most_continuous(
    dates: NDArray[np.int32], orders: list[DateOrder], steps: Sequence[int]
) -> list[DateOrder]:
    def continuity(order: DateOrder) -> int:
        days = days_of(dates, order)
        days = days[~np.isnat(days)].astype(np.int64)
        as_met = days[np.sort(np.unique(days, return_index=True)[1])]
        return int(np.isin(np.abs(np.diff([as_met, np.sort(as_met)])), steps).sum())

    best = max(map(continuity, orders))
    return [order for order in orders if 2 * continuity(order) > best] or orders


def _as_written(date: np.int32) -> str:
    return f"{date // 100 % 100:02}/{date % 100:02}/{date // 10_000 % 10_000:02}"
