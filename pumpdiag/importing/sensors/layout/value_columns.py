"""Which columns hold values, and the tags they go by."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pumpdiag.importing.sensors.layout.body import Body, best
from pumpdiag.importing.sensors.layout.plan import NUMBER, Column, Group, Keys, ValueColumn
from pumpdiag.importing.sensors.layout.quality_columns import pair_with_quality
from pumpdiag.importing.sensors.units import split_unit
from pumpdiag.importing.vocabulary import means


def value_columns(body: Body, columns: Sequence[Column], keys: Keys) -> tuple[ValueColumn, ...]:
    def wanted(column: Column) -> bool:
        remark = column.is_a("comment") and (keys.tag or column.kinds[NUMBER] < 0.5)
        return not remark and not body.ignores(column)

    status = body.called(body.mapping.status_column)
    taken = (*keys.columns, status)
    candidates = [each for each in columns if each not in taken and (wanted(each) or not keys.tag)]
    # Unwanted columns go only now, or their quality columns would pass to a neighbour.
    values = [
        ValueColumn(column, column.title, column.unit, tuple(filter(wanted, grades)))
        for column, grades in pair_with_quality(candidates, long=keys.tag is not None)
        if wanted(column)
    ]
    if keys.tag:
        named = body.called(body.mapping.value_column or body.remembered.value_column)
        values = _of_long_table(values, named)
    if status and status in columns:
        values.append(ValueColumn(status, status.title))
    return tuple(values)


def _of_long_table(values: Sequence[ValueColumn], named: Column | None) -> list[ValueColumn]:
    """The one value of each row and any status. With no such value, every column is a tag."""
    labels = [v for v in values if v.column.is_a("status") and not v.column.kinds[NUMBER]]
    columns = [each.column for each in values if each not in labels]
    headerless = not any(column.name for column in columns)
    column = named or best(columns or [each.column for each in labels], "value")
    if column is None and columns and (len(columns) == 1 or headerless):
        column = columns[0]
    if column is None:
        return list(values)
    grades = values[0].grades if values else ()
    if headerless and column in columns[:-1]:
        following = columns[columns.index(column) + 1]
        grades = grades or ((following,) if len(following.counts) <= 5 else ())
    typed = [each for each in columns if each.is_a("typed_value")]
    other_types = tuple(each for each in typed if each != column and column in typed)
    own = ValueColumn(column, "", split_unit(column.name)[1], grades, other_types)
    labels = [replace(each, grades=(), only_as_status=True) for each in labels]
    return [own, *(each for each in labels if each.column != column)]


def with_tag_names(groups: Sequence[Group], lone_tag: str, lone_unit: str) -> list[Group]:
    """Takes the units out of the names, unless only the unit tells two tags apart."""
    values = [value for group in groups for value in group.values]
    bare = Counter(split_unit(tag)[0] for tag in {value.tag for value in values})
    measured = [value for value in values if not value.column.is_a("status")]
    measured = [each for each in measured if not each.column.holds_names] or measured

    def named(value: ValueColumn) -> ValueColumn:
        tag, unit = split_unit(value.tag)
        is_nameless = not value.column.name or means(tag, "columns.value")
        if value.tag and [value] == measured and is_nameless:
            return replace(value, tag=lone_tag, unit=value.unit or unit or lone_unit)
        tag = tag if bare[tag] == 1 else value.tag
        return replace(value, tag=re.sub(r"[ .]ValueY?$", "", tag), unit=value.unit or unit)

    return [Group(group.time, tuple(map(named, group.values))) for group in groups]
