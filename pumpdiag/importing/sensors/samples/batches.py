"""Reads one batch of rows by the plan. Batches are independent, so threads share them out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.sensors.layout.grid import kind_of
from pumpdiag.importing.sensors.layout.plan import NUMBER, Plan
from pumpdiag.importing.sensors.samples.numbers import NumberReader, Numbers
from pumpdiag.importing.sensors.samples.skipped_rows import SkippedRows, find_skipped_rows
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.times.stamps import Stamps
from pumpdiag.importing.vocabulary import means, tidy

Rows = NDArray[np.intp] | slice
Key = tuple[str, ...]
"""A row's cells in the key columns."""


@dataclass(frozen=True)
class Piece:
    """The rows of one series within one batch."""

    group: int
    key: Key
    stamps: Stamps
    numbers: Mapping[int, Numbers]
    """By column."""


@dataclass
class ReadBatch:
    row_count: int
    pieces: list[Piece] = field(default_factory=list)
    skipped: list[SkippedRows] = field(default_factory=list)
    last_row_cut: bool = False
    damaged_months: int = 0


def read_batch(batch: Batch, plan: Plan, readers: Mapping[int, NumberReader]) -> ReadBatch:
    read = ReadBatch(len(batch))
    if not len(batch):
        return read
    slid = _slid_rows(batch, plan)
    slid[list(batch.missing_a_cell)] = True
    for index, group in enumerate(plan.groups):
        stamps = group.time.stamps(lambda column: batch.column(column.index).text(), samples=True)
        columns = [each.index for each in (*group.grades, *(each.column for each in group.values))]
        numbers = {column: readers[column].read(batch.column(column)) for column in columns}
        for value in group.values:
            for other in value.other_types:
                instead = readers[other.index].read(batch.column(other.index)).values
                own = numbers[value.column.index].values
                np.copyto(own, instead, where=np.isnan(own) & ~np.isnan(instead))
        keep = (stamps.dates != 0) & ~slid
        if not keep.all():
            read.skipped += find_skipped_rows(batch, group, stamps, numbers, slid)
        if batch.ends_abruptly and keep[-1]:
            read.last_row_cut, keep[-1] = True, False
        read.damaged_months += stamps.damaged_months
        for key, rows in _split(batch, plan, keep):
            taken = {column: each.take(rows) for column, each in numbers.items()}
            read.pieces.append(Piece(index, key, stamps.take(rows), taken))
    return read


def _slid_rows(batch: Batch, plan: Plan) -> NDArray[np.bool_]:
    """Rows whose cells are not under their headers, as numbers and words hold the separator too."""
    last, separator = plan.columns[-1].index, plan.source.table.separator
    if separator == "space":
        return ~batch.column(last).filled() | batch.column(last + 1).filled()
    if separator != "," or len(batch.columns) <= last + 1:
        return np.zeros(len(batch), bool)
    beyond = batch.column(last + 1).written.dictionary_encode()
    # A note typed beside a row does no harm.
    slid = [
        kind_of(cell.strip()) == NUMBER or means(cell, "status.normal")
        for cell in beyond.dictionary.to_pylist()
    ]
    return np.array(slid)[beyond.indices.to_numpy()]


def _split(batch: Batch, plan: Plan, keep: NDArray[np.bool_]) -> Iterator[tuple[Key, Rows]]:
    """The rows of each series, in the file's order."""
    columns = [batch.column(each.index).text() for each in plan.keys.columns]
    if not columns:
        yield (), slice(None) if keep.all() else np.flatnonzero(keep)
        return
    joined = columns[0] if len(columns) == 1 else pc.binary_join_element_wise(*columns, "\0")
    encoded = joined.dictionary_encode()
    # Spellings that differ only in padding are one series.
    keys: dict[Key, int] = {}
    spellings = (each.split("\0", len(columns) - 1) for each in encoded.dictionary.to_pylist())
    places = [keys.setdefault(tuple(map(tidy, cells)), len(keys)) for cells in spellings]
    codes = np.array(places, np.min_scalar_type(len(places)))
    codes = np.where(keep, codes[encoded.indices.to_numpy()], len(keys)).astype(codes.dtype)
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=len(keys)))
    for key, rows in zip(keys, np.split(order, ends), strict=False):
        if len(rows):
            yield key, rows
