"""Which columns name the pump and the tag of each row."""

from collections.abc import Sequence

from pumpdiag.importing.sensors.layout.body import Body, best
from pumpdiag.importing.sensors.layout.plan import NUMBER, STATUSES, Column, Keys, Time

PUMP_PER_SHEET = "sheet"
_NOT_NAMES = ("quality", "maybe_quality", "status", "comment", "unit", "description", "value")


def find_keys(body: Body, free: Sequence[Column], time: Time) -> Keys:
    free = [column for column in free if not body.ignores(column)]
    pump = _pump_column(body, free, time)
    free = [column for column in free if column != pump]
    tag = _tag_column(body, free, time)
    if tag is None:
        return Keys(pump)
    free = [column for column in free if column != tag]
    others = [each for each in free if each.holds_names and len(each.counts) <= 30]
    if tag.name == "_field":  # InfluxDB: every column after the value describes the series.
        others = [each for each in free if each.index > tag.index or each.holds_names]
    unit, description = best(free, "unit"), best(free, "description")
    return Keys(pump, tag, unit, description, tuple(filter(_may_name_series, others)))


def _may_name_series(column: Column) -> bool:
    return not column.is_a(*_NOT_NAMES) and not column.share_meaning("cells.good_quality")


def _pump_column(body: Body, free: Sequence[Column], time: Time) -> Column | None:
    if body.mapping.pump_column == PUMP_PER_SHEET and body.table.sheet:
        return body.called(body.mapping.pump_column)
    if body.mapping.pump_column is not None:
        return body.required("pump_column")
    if (known := body.called(body.remembered.pump_column)) in free:
        return known
    return best([c for c in free if c.is_a("pump") and _names_pumps(body, c, time)], "pump")


def _names_pumps(body: Body, column: Column, time: Time) -> bool:
    states = column.share_meaning("cells.on", "cells.off", *STATUSES)
    if not body.holds_labels(column) or states > 0.5:
        return False
    # Under plain `Pump`, numbers are more likely its speed, or on and off.
    numbered = all(map(str.isdigit, column.filled))
    return not numbered or column.rank("columns.pump") != 0 or body.repeats(time.indices) > 0.3


def _tag_column(body: Body, free: Sequence[Column], time: Time) -> Column | None:
    if body.mapping.layout in ("wide", "paired"):
        return None
    known = body.called(body.mapping.tag_column or body.remembered.tag_column)
    if body.mapping.tag_column or known in free:
        return known
    has_value = bool(best(free, "value") or body.mapping.value_column or body.mapping.layout)
    names = [each for each in free if each.holds_names and body.is_full(each)]
    labels = [each for each in free if has_value and body.holds_labels(each)]
    if headed := best(names, "tag") or best(labels, "tag"):
        return headed
    names = [each for each in names if _may_name_series(each)]
    numbers = [c for c in free if c.kinds[NUMBER] > 0.3 and not c.is_a("quality", "maybe_quality")]
    names = [each for each in names if not each.is_a("place") or len(each.counts) > 1]
    for column in names:
        unheaded = 0 < len(numbers) < 3 and column.index < numbers[0].index and not column.name
        shares_times = body.repeats(time.indices) > 0.3 or body.restarts_with(column, time.date)
        if has_value or unheaded or (len(numbers) == 1 and shares_times):
            return column
    if body.mapping.layout == "long":
        titles = [each.title for each in free]
        remedy = "Choose the tag column."
        raise body.table.error("No column names the tags.", remedy, None, "tag_column", titles)
    return None
