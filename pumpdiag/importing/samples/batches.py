"""Reads one batch of rows by the plan. Batches are independent, so threads share them out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.layout.grid import NUMBER, kind_of
from pumpdiag.importing.layout.plan import Column, Group, Plan, TimeColumns
from pumpdiag.importing.samples.numbers import NumberReader, Numbers
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.times.stamps import NO_CLOCK, Stamps, read_stamps
from pumpdiag.importing.vocabulary import means, tidy

SAME_DAY = -1
"""In place of a packed date, where the date is written only on a day's first row."""
Rows = NDArray[np.intp] | slice
Key = tuple[str, ...]
"""A row's cells in `key_columns`."""


@dataclass(frozen=True)
class Piece:
    """The rows of one series within one batch."""

    group: int
    key: Key
    stamps: Stamps
    numbers: Mapping[int, Numbers]
    """By column."""


@dataclass(frozen=True)
class Leftovers:
    """Rows of a batch that gave no sample."""

    reason: str
    group: Group
    count: int
    examples: Mapping[int, list[str]]
    """The cells of the first few, by row within the batch."""


@dataclass
class ReadBatch:
    row_count: int
    ends_abruptly: bool
    pieces: list[Piece] = field(default_factory=list)
    leftovers: list[Leftovers] = field(default_factory=list)
    damaged_months: int = 0


def key_columns(plan: Plan) -> list[Column]:
    keys = plan.keys
    return [
        each for each in (keys.pump, keys.tag, keys.unit, keys.description, *keys.others) if each
    ]


def read_batch(
    batch: Batch, plan: Plan, readers: Mapping[int, NumberReader], delimited: bool
) -> ReadBatch:
    read = ReadBatch(len(batch), batch.ends_abruptly)
    if not len(batch):
        return read
    overlong = _overlong_rows(batch, plan) if delimited else np.zeros(len(batch), bool)
    for index, group in enumerate(plan.groups):
        stamps = _read_time(batch, group.time)
        columns = {
            each.index for value in group.values for each in (value.column, value.quality) if each
        }
        numbers = {column: readers[column].read(batch.column(column)) for column in columns}
        keep = (stamps.dates != 0) & ~overlong
        if not keep.all():
            has_number = reduce(
                np.logical_or,
                (~np.isnan(numbers[each.column.index].values) for each in group.values),
            )
            reasons = {
                "rows_too_long": overlong,
                "rows_without_time": ~keep & ~overlong & has_number,
                "rows_not_data": ~keep & ~has_number & _has_text(batch, group),
            }
            read.leftovers += [
                _leftovers(batch, group, *each) for each in reasons.items() if each[1].any()
            ]
        keep[-1] &= not batch.ends_abruptly
        read.damaged_months += stamps.damaged_months
        for key, rows in _split(batch, plan, keep):
            taken = {column: each.take(rows) for column, each in numbers.items()}
            read.pieces.append(Piece(index, key, stamps.take(rows), taken))
    return read


def _read_time(batch: Batch, time: TimeColumns) -> Stamps:
    def text(column: Column) -> pa.Array:
        return batch.column(column.index).text()

    def joined(names: tuple[str, ...], absent: str) -> list[pa.Array | str]:
        return [
            pc.utf8_trim_whitespace(text(time.parts[name])) if name in time.parts else absent
            for name in names
        ]

    date = text(time.date)
    if "month" in time.parts:
        date = pc.binary_join_element_wise(date, *joined(("month", "day"), "1"), "-")
    stamps = read_stamps(date)
    if time.clock:
        stamps = stamps.at_clocks(
            read_stamps(pc.binary_join_element_wise(*map(text, time.clock), " "), clocks_only=True)
        )
    elif "hour" in time.parts:
        clock = pc.binary_join_element_wise(*joined(("hour", "minute", "second"), "0"), ":")
        stamps = stamps.at_clocks(read_stamps(clock, clocks_only=True))
    if time.clock or "hour" in time.parts:
        # A date whose time of day is unreadable is not midnight.
        stamps = replace(
            stamps, dates=np.where(stamps.clocks == NO_CLOCK, np.int32(0), stamps.dates)
        )
    if "milliseconds" in time.parts:
        (cells,) = joined(("milliseconds",), "0")
        whole = pc.if_else(pc.match_substring_regex(cells, r"^\d{1,3}$"), cells, "0").cast(
            pa.int64()
        )
        stamps = replace(stamps, clocks=stamps.clocks + whole.to_numpy() * 1_000_000)
    if time.clock:
        blank = pc.equal(date, "").to_numpy(zero_copy_only=False) & (stamps.clocks != NO_CLOCK)
        stamps.dates[blank] = SAME_DAY
    return stamps


def _overlong_rows(batch: Batch, plan: Plan) -> NDArray[np.bool_]:
    """Rows whose cells have slid to the right. A note typed beside a row does no harm."""
    overlong = np.zeros(len(batch), bool)
    for cells in batch.columns[plan.columns[-1].index + 1 :][:1]:
        encoded = cells.written.dictionary_encode()
        slid = [
            kind_of(cell.strip()) == NUMBER or means(cell, "status.normal")
            for cell in encoded.dictionary.to_pylist()
        ]
        overlong |= np.array(slid)[encoded.indices.to_numpy()]
    return overlong


def _has_text(batch: Batch, group: Group) -> NDArray[np.bool_]:
    columns = [group.time.date, *(value.column for value in group.values[:3])]
    filled = (pc.binary_length(batch.column(each.index).written).to_numpy() > 0 for each in columns)
    return reduce(np.logical_or, filled)


def _leftovers(batch: Batch, group: Group, reason: str, rows: NDArray[np.bool_]) -> Leftovers:
    found = np.flatnonzero(rows)
    examples = {int(row): batch.rows(row, row + 1)[0] for row in (*found[:12], found[-1])}
    return Leftovers(reason, group, len(found), examples)


def _split(batch: Batch, plan: Plan, keep: NDArray[np.bool_]) -> Iterator[tuple[Key, Rows]]:
    """The rows of each series, in the file's order."""
    columns = [batch.column(each.index).text() for each in key_columns(plan)]
    if not columns:
        yield (), slice(None) if keep.all() else np.flatnonzero(keep)
        return
    joined = columns[0] if len(columns) == 1 else pc.binary_join_element_wise(*columns, "\0")
    encoded = joined.dictionary_encode()
    # Spellings that differ only in padding are one series.
    keys: dict[Key, int] = {}
    cells = (
        tuple(map(tidy, each.split("\0", len(columns) - 1)))
        for each in encoded.dictionary.to_pylist()
    )
    codes = np.array(
        [keys.setdefault(key, len(keys)) for key in cells],
        np.min_scalar_type(len(encoded.dictionary)),
    )
    codes = np.where(keep, codes[encoded.indices.to_numpy()], len(keys)).astype(codes.dtype)
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=len(keys)))
    for key, rows in zip(keys, np.split(order, ends), strict=False):
        if len(rows):
            yield key, rows
