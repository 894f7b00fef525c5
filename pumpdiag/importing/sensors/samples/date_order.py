"""The one date order of a table."""

from collections.abc import Sequence

import numpy as np

from pumpdiag.importing.sensors.layout.plan import Plan
from pumpdiag.importing.sensors.samples.series import Series
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.times.order import DateOrder, changes, days_of, decide_order, stated_order
from pumpdiag.importing.times.stamps import DAY, FORM, Form

_ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def table_date_order(series: Sequence[Series], plan: Plan, tally: Tally) -> DateOrder | None:
    mapping, remembered = plan.source.mapping, plan.source.remembered
    dates = [each.column("dates") for each in series] or [np.zeros(0, np.int32)]
    days = np.concatenate([each[changes(each)] for each in dates])
    # Unless samples are taken round the clock, they may be a month apart as well as a day.
    daily = any(np.ptp(each.column("clocks")) >= DAY / 2 for each in series if each.length)
    hint = _shown_by_table(plan) or remembered.date_order
    order = decide_order(
        days, mapping.date_order, hint, steps=(1,) if daily else (1, 28, 29, 30, 31)
    )
    either_way = not np.isnat(days_of(days, "dmy") - days_of(days, "mdy")).any()
    if order and either_way and not mapping.date_order:
        tally.add("date_order", _ORDER_NAMES[order])
    return order


def _shown_by_table(plan: Plan) -> DateOrder | None:
    """By a heading such as `Date (MM/DD/YYYY)`, or by WinCC's serial beside each time."""
    date, row = plan.groups[0].time.date, plan.rows[plan.first_row]
    if stated := stated_order(date.labels):
        return stated
    own = stamps_of([row[date.index]]).dates
    for dates in (stamps_of([row[column.index]]).dates for column in plan.spare_times):
        orders: list[DateOrder] = [
            o for o in ("dmy", "mdy") if days_of(own, o) == days_of(dates, o)
        ]
        if len(orders) == 1 and dates // FORM == Form.YEAR_MONTH_DAY:
            return orders[0]
    return None
