"""Which values go with which time, in a table that has several times."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pumpdiag.importing.sensors.layout.body import Body
from pumpdiag.importing.sensors.layout.plan import NUMBER, Column, Time

Pair = tuple[Time, list[Column]]


def find_pairs(body: Body, times: Sequence[Time], free: Sequence[Column]) -> list[Pair]:
    """Each time with its own columns; nothing if the layout is not paired."""
    mapping = body.mapping
    if mapping.layout == "paired":
        return _shared_out(body, times, _named_from_beside(times, free))
    if mapping.layout or mapping.tag_column or mapping.time_column:
        return []
    times = [time for time in times if not body.ignores(time.date)]
    pairs = _shared_out(body, times, free := _named_from_beside(times, free))
    keyed = any(each.is_a("tag", "pump") and each.holds_names for each in free)
    own = body.remembered.layout == "paired" or all(
        _dates_own_samples(body, time, pairs[0][0]) for time, _ in pairs[1:]
    )
    return pairs if len(pairs) > 1 and own and not keyed else []


def _shared_out(body: Body, times: Sequence[Time], free: Sequence[Column]) -> list[Pair]:
    """A time comes before its values, unless the table starts with values and ends with a time."""
    starts = [time.date.index for time in times]
    numeric = [column.index for column in free if column.kinds[NUMBER] > 0.5]
    times_follow = numeric and starts and numeric[0] < starts[0] and free[-1].index < starts[-1]
    edges = [-1, *starts] if times_follow else [*starts, body.grid.width]
    return [
        (time, columns)
        for time, (start, end) in zip(times, pairwise(edges), strict=True)
        if (columns := [column for column in free if start < column.index < end])
    ]


def _named_from_beside(times: Sequence[Time], free: Sequence[Column]) -> list[Column]:
    """In `Tag, Time, Value, Tag, Time, Value`, each tag's name stands in a column of its own."""
    columns = {column.index: column for column in free}
    for time in times:
        name = columns.pop(min(time.indices) - 1, None)
        value = columns.get(max(time.indices) + 1)
        if not (name and value and name.holds_names and len(name.counts) == 1):
            return list(free)
        if value.name and not value.is_a("value"):
            return list(free)
        columns[value.index] = replace(value, name=name.filled[0])
    return list(columns.values())


def _dates_own_samples(body: Body, time: Time, first: Time) -> bool:
    """Unlike `Last service`, which repeats one date down the rows."""
    repeats = body.repeats(time.indices) - body.repeats(first.indices)
    return time.date.name == first.date.name or (repeats < 0.5 and not time.date.is_a("other_time"))
