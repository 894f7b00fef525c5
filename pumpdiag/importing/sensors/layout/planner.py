"""From a sample of a table's rows to the plan for reading it."""

import re
from copy import copy
from itertools import pairwise
from operator import itemgetter

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.layout.body import Body
from pumpdiag.importing.sensors.layout.grid import Grid, find_samples
from pumpdiag.importing.sensors.layout.header import Header
from pumpdiag.importing.sensors.layout.keys import find_keys
from pumpdiag.importing.sensors.layout.pairs import find_pairs
from pumpdiag.importing.sensors.layout.plan import (
    CLOCK,
    NUMBER,
    STAMP,
    Column,
    Group,
    Keys,
    Plan,
    Source,
    Time,
)
from pumpdiag.importing.sensors.layout.value_columns import value_columns, with_tag_names
from pumpdiag.importing.time_columns import counts_time, find_times
from pumpdiag.importing.vocabulary import plain


def plan_table(source: Source, rows: list[list[str]]) -> Plan:
    grid = Grid(source, rows)
    first_row, anchor = find_samples(grid)
    first_row, header_rows = _header_as_given(grid, first_row)
    header = Header(grid, first_row, anchor, header_rows)
    body = Body(grid, first_row, header.columns())
    body.columns = _used_columns(body)
    for setting in ("time_column", "tag_column", "value_column"):
        body.required(setting)
    times, own = _times(body, anchor)
    timed = {index for time in times for index in time.indices}
    free = [c for c in body.columns if c.index not in timed and not _is_index(c, min(timed))]
    pairs = find_pairs(body, times, free)
    keys = Keys() if pairs else find_keys(body, free, own)
    groups = [
        Group(time, values)
        for time, columns in pairs or [(own, free)]
        if (values := value_columns(body, columns, keys))
    ]
    if not groups:
        raise grid.no_samples("It has times but no column of values.", "Export it with the tags.")
    lone_tag = header.preamble("tag") or source.lone_tag
    groups = with_tag_names(groups, lone_tag, header.preamble("unit"))
    spare = [] if pairs else [each.date for each in times if each != own]
    overruled = () if pairs or keys.tag else _overruled(body, times, own, free)
    named = header.numbered_tags()
    return Plan(
        source, rows, header.rows, first_row, body.columns, groups, keys, spare, named, overruled
    )


def _overruled(body: Body, times: list[Time], own: Time, free: list[Column]) -> tuple[str, ...]:
    """Remembered as left out, these make the next file of this shape wide too."""
    if not (body.mapping.layout or body.mapping.time_column):
        return ()
    unset = copy(body)
    unset.mapping = unset.remembered = SensorMapping(ignore=body.mapping.ignore)
    if find_pairs(unset, times, free):
        return tuple({each.date.title: 0 for each in times if each.date.title != own.date.title})
    tag = find_keys(unset, free, own).tag
    return (tag.title,) if tag and tag.holds_names else ()


def _header_as_given(grid: Grid, first_row: int) -> tuple[int, int | None]:
    """The first row of samples, and the number of header rows unless that is to be worked out."""
    mapping, remembered = grid.mapping, grid.remembered
    if mapping.header_rows is None:
        top, count = remembered.skip_rows or 0, remembered.header_rows or 0
        labelled = any(remembered.time_column in row for row in grid.rows[top : top + count])
        same_shape = mapping.skip_rows is None and top + count == first_row and labelled
        full_row_above = grid.kinds[top - 1 : top].all(axis=1).any()
        return first_row, count if same_shape and not full_row_above else None
    if mapping.skip_rows is not None or first_row < mapping.header_rows:
        first_row = (mapping.skip_rows or 0) + mapping.header_rows
    if first_row >= len(grid.rows):
        cause = "No rows of samples are left under the header."
        raise grid.no_samples(cause, "Give fewer header rows.", "header_rows")
    return first_row, mapping.header_rows


def _used_columns(body: Body) -> list[Column]:
    """Without spacers, and without notes typed beside the table."""
    filled = [each for each in body.columns if each.filled]
    named = [each for each in body.columns if each.name]
    if not named:
        return filled
    beyond = [each for each in filled if each.index > named[-1].index and body.is_full(each)]
    if body.table.separator == "," and beyond and all(map(str.isdigit, beyond[-1].filled)):
        cause = "The rows have more cells than the header, as when commas also mark decimals."
        remedy = "Export it again with semicolons between cells, or name every column."
        raise body.table.error(cause, remedy, body.first_row)
    if body.table.separator == "space" and (beyond or named[-1] not in filled):
        cause = "Spaces separate the cells, and the header's words do not match the columns."
        raise body.table.error(cause, "Export it again with commas or tabs between cells.")
    within = body.columns[: named[-1].index + 1]
    return [each for each in within if each.name or each in filled] + beyond


def _times(body: Body, anchor: int) -> tuple[list[Time], Time]:
    """Every time in the table, and the one that dates the rows."""
    chosen = body.called(body.mapping.time_column)
    anchor = chosen.index if chosen and chosen.kinds[CLOCK] < 0.5 else anchor
    known = [column for column in body.columns if column.index == anchor]
    known += [each for model in known for each in body.columns if _is_time_like(model, each)]
    times, _ = find_times(
        body.columns, known, lambda a, b: abs(a.index - b.index) <= 6, samples=True
    )
    if not times:
        remedy = "Correct the numbers of header rows and of rows to skip, or leave them unset."
        cause = "No times are left under the header."
        raise body.grid.no_samples(cause, remedy, "header_rows", "skip_rows")
    chosen = chosen or body.called(body.remembered.time_column)
    named = [time for time in times if chosen and chosen.index in time.indices]
    return times, min(named or times, key=lambda time: _objections(body, time))


def _is_time_like(model: Column, column: Column) -> bool:
    """A paired table's other times: `Flow Time` is one by its heading alone, and may be empty."""
    alike = " " in model.name and model.name.split()[-1:] == column.name.split()[-1:]
    if not column.filled:
        return alike or (column.is_timely and column.name == model.name)
    return alike and model.holds == "numbers" and counts_time(column.filled).mean() > 0.5


def _objections(body: Body, time: Time) -> tuple[bool, ...]:
    """To its being the sample's time, rather than that of the query, the day or the export."""
    date = time.date
    constant = len(set(map(itemgetter(*time.indices), body.rows))) == 1
    timed = len(time.indices) > 1 or date.kinds[STAMP] or date.kinds[NUMBER]
    universal = "utc" in plain(date.name)
    return constant, not timed, date.is_a("other_time"), date.holds == "numbers", universal


def _is_index(column: Column, first_time: int) -> bool:
    unnamed = column.index < first_time and column.name in ("", "#", "№")
    if not (unnamed or column.is_a("index")):
        return False
    cells = column.filled
    numbers = [int(match[1]) for cell in cells if (match := re.fullmatch(r"(\d+)([.,]0+)?", cell))]
    rising = sum(later > earlier for earlier, later in pairwise(numbers))
    one_way = max(rising, len(numbers) - 1 - rising) >= 0.8 * (len(numbers) - 1)
    may_be_tag = column.name in ("No", "NO", "Id")
    return len(set(numbers)) > 0.8 * len(cells) and (one_way or not may_be_tag)
