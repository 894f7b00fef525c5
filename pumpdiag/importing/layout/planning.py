"""From a table's first rows to the plan for reading it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pumpdiag.domain.mapping import SensorMapping
from pumpdiag.importing.layout.body import Body, best
from pumpdiag.importing.layout.grid import CLOCK, Grid, find_samples
from pumpdiag.importing.layout.header import Header
from pumpdiag.importing.layout.keys import find_keys
from pumpdiag.importing.layout.plan import Column, Group, Keys, Plan, TimeColumns, ValueColumn
from pumpdiag.importing.layout.quality_columns import pair_with_quality
from pumpdiag.importing.layout.time_columns import TimeFinder
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.units import split_unit


def plan_table(
    table: CellTable, mapping: SensorMapping, remembered: SensorMapping, lone_tag: str
) -> Plan:
    """`lone_tag` names the tag of a table whose only value column has no name of its own."""
    grid = Grid(table, mapping.skip_rows or 0)
    first_row, anchor = find_samples(grid, mapping.time_column)
    first_row, header_rows = _as_set(grid, first_row, mapping)
    header = Header(grid, first_row, anchor, header_rows)
    body = Body(grid, first_row, header.columns())
    body.columns = _used_columns(body)
    finder = TimeFinder(grid, first_row, body.columns)
    chosen = body.required(mapping.time_column, "time_column")
    times = finder.find(
        chosen.index if chosen and grid.share(chosen.index, first_row, CLOCK) < 0.5 else anchor
    )
    free = _free_columns(body, times, mapping)
    chosen = chosen or body.called(remembered.time_column)
    own = next(
        (each for each in times if chosen and chosen.index in each.indices), None
    ) or finder.own_time(times)
    pairs = _pairs(body, finder, times, free, mapping)
    keys = Keys() if pairs else find_keys(body, free, own, mapping, remembered)
    groups = [
        Group(time, _value_columns(body, columns, keys, mapping, remembered))
        for time, columns in pairs or [(own, free)]
    ]
    groups = [group for group in groups if group.values]
    if not groups:
        raise grid.no_samples(
            "It has times but no column of values.", "Export it again with the tags."
        )
    if keys.tag is None:
        groups = _named(groups, header.preamble("tag") or lone_tag, header.preamble("unit"))
    spare = () if pairs else tuple(each.date for each in times if each != own)
    return Plan(header.rows, first_row, tuple(body.columns), tuple(groups), keys, spare)


def _as_set(grid: Grid, first_row: int, mapping: SensorMapping) -> tuple[int, int | None]:
    """The first row of samples and the number of header rows, where the user gave them."""
    if mapping.header_rows is None:
        return first_row, None
    if mapping.skip_rows is not None or first_row < mapping.header_rows:
        first_row = (mapping.skip_rows or 0) + mapping.header_rows
    if first_row >= len(grid.rows):
        cause = "No rows of samples are left under the header."
        raise grid.no_samples(cause, "Lower it with --set header_rows=N.", "header_rows")
    return first_row, mapping.header_rows


def _used_columns(body: Body) -> list[Column]:
    """Without spacers, and without notes typed beside the table."""
    last_named = max((each.index for each in body.columns if each.name), default=None)
    if last_named is None:
        return [each for each in body.columns if body.cells(each)]
    beyond = [each for each in body.columns[last_named + 1 :] if body.filled(each) > 0.5]
    if body.table.separator == "," and beyond and all(map(str.isdigit, body.cells(beyond[-1]))):
        raise body.table.error(
            "The rows have more cells than the header, "
            "as when commas both separate cells and mark decimals.",
            "Export it again with semicolons between cells, or name every column.",
            body.first_row,
        )
    return [
        each for each in body.columns[: last_named + 1] if each.name or body.cells(each)
    ] + beyond


def _free_columns(body: Body, times: Sequence[TimeColumns], mapping: SensorMapping) -> list[Column]:
    timed = {index for time in times for index in time.indices}
    return [
        column
        for column in body.columns
        if column.index not in timed
        and not any(map(column.is_called, mapping.ignore))
        and not _is_index(body, column, min(timed))
    ]


def _is_index(body: Body, column: Column, first_time: int) -> bool:
    unnamed = column.index < first_time and (not column.name or column.name in "#№")
    if not (unnamed or column.is_a("index")):
        return False
    cells = body.cells(column)
    numbers = [cell for cell in cells if re.fullmatch(r"\d+([.,]0+)?", cell)]
    return len(set(numbers)) > 0.8 * len(cells)


def _pairs(
    body: Body,
    finder: TimeFinder,
    times: Sequence[TimeColumns],
    free: Sequence[Column],
    mapping: SensorMapping,
) -> list[tuple[TimeColumns, list[Column]]]:
    """Each time column with the columns up to the next; nothing if the layout is not paired."""
    if mapping.layout in ("wide", "long") or (
        mapping.layout is None and (mapping.tag_column or mapping.time_column)
    ):
        return []
    starts = [time.date.index for time in times] + [body.grid.width]
    pairs = [
        (time, [column for column in free if start < column.index < end])
        for time, (start, end) in zip(times, pairwise(starts), strict=True)
    ]
    pairs = [(time, columns) for time, columns in pairs if columns]
    if mapping.layout == "paired":
        return pairs
    keyed = any(each.is_a("tag", "pump") and body.holds_names(each) for each in free)
    stray = any(column.index < starts[0] and body.numeric(column) for column in free)
    # A column such as `Last service` repeats one date down the rows.
    own = [
        time
        for time, _ in pairs
        if body.repeats(time.indices) < 0.8 and not time.date.is_a("other_time")
    ]
    return pairs if len(own) == len(pairs) > 1 and not keyed and not stray else []


def _value_columns(
    body: Body,
    free: Sequence[Column],
    keys: Keys,
    mapping: SensorMapping,
    remembered: SensorMapping,
) -> tuple[ValueColumn, ...]:
    taken = (keys.pump, keys.tag, keys.unit, keys.description, *keys.others)
    status = body.called(mapping.status_column)
    free = [each for each in free if each not in taken and each != status]
    free = [
        each
        for each in free
        if not (each.is_a("comment") and (keys.tag or body.numeric(each) < 0.5))
    ]
    graded = pair_with_quality(body, free, long=keys.tag is not None)
    if keys.tag:
        columns = [column for column, _ in graded]
        value = body.required(mapping.value_column, "value_column") or body.called(
            remembered.value_column
        )
        value = (
            value
            or best(columns, "value")
            or (columns[0] if len(columns) == 1 or (columns and not keys.tag.name) else None)
        )
        if value:
            quality = graded[0][1] if graded else None
            if not keys.tag.name and value in columns[:-1]:
                quality = quality or columns[columns.index(value) + 1]
            labels = [
                each
                for each in columns
                if each != value and each.is_a("status") and not body.numeric(each)
            ]
            return (
                ValueColumn(value, "", split_unit(value.name)[1], quality),
                *(ValueColumn(each, each.title) for each in [*labels, status] if each),
            )
    graded += [(status, None)] if status else []
    return tuple(
        ValueColumn(column, column.title, column.unit, quality) for column, quality in graded
    )


def _named(groups: Sequence[Group], lone_tag: str, lone_unit: str) -> list[Group]:
    """Tags without their units, and told apart where a header repeats."""
    everything = [value for group in groups for value in group.values]
    bare = Counter(split_unit(tag)[0] for tag in {value.tag for value in everything})
    generic = [each for each in everything if not each.column.name or _is_generic(each.column.name)]
    lone = (
        generic[0]
        if len(generic) == 1
        and all(each in generic or each.column.is_a("status") for each in everything)
        else None
    )

    def name(value: ValueColumn) -> ValueColumn:
        tag, unit = split_unit(value.tag)
        if value == lone:
            return replace(value, tag=lone_tag, unit=value.unit or unit or lone_unit)
        tag = tag if bare[tag] == 1 else value.tag
        return replace(value, tag=re.sub(r"[ .](ValueY|Value)$", "", tag), unit=value.unit or unit)

    return [Group(group.time, tuple(map(name, group.values))) for group in groups]


def _is_generic(name: str) -> bool:
    return Column(0, name, (name,)).is_a("value") and name.casefold() != "state"
