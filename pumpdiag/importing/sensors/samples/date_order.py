"""The one date order of a table."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.layout.plan import Plan
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.times.order import DateOrder, changes, days_of, decide_order
from pumpdiag.importing.times.stamps import FORM, Form

_ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def table_date_order(
    dates: Iterable[NDArray[np.int32]],
    table: CellTable,
    plan: Plan,
    mapping: SensorMapping,
    remembered: SensorMapping,
    tally: Tally,
) -> DateOrder | None:
    days = np.concatenate([each[changes(each)] for each in dates])
    hint = _shown_by_spare_time(table, plan) or remembered.date_order
    order = decide_order(days, mapping.date_order, hint, continuous=True)
    either_way = not np.isnat(days_of(days, "dmy") - days_of(days, "mdy")).any()
    if order and either_way and not mapping.date_order:
        tally.add("date_order", _ORDER_NAMES[order])
    return order


def _shown_by_spare_time(table: CellTable, plan: Plan) -> DateOrder | None:
    """WinCC, for one, writes each time again as a serial."""
    row = table.head[plan.first_row]
    own = stamps_of([row[plan.groups[0].time.date.index]]).dates
    for column in plan.spare_times:
        day = days_of(stamps_of([row[column.index]]).dates, None)
        orders: list[DateOrder] = [order for order in ("dmy", "mdy") if days_of(own, order) == day]
        if len(orders) == 1 and stamps_of([row[column.index]]).dates // FORM == Form.YEAR_MONTH_DAY:
            return orders[0]
    return None
