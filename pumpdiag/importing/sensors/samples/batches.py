"""Reads one batch of rows by the plan. Batches are independent, so threads share them out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.sensors.layout.grid import kind_of
from pumpdiag.importing.sensors.layout.plan import NUMBER, Plan
from pumpdiag.importing.sensors.samples.numbers import NumberReader
from pumpdiag.importing.sensors.samples.skipped_rows import report_skipped
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.vocabulary import means, tidy

STAMP_PARTS = ("dates", "clocks", "offsets")
Rows = NDArray[np.intp] | slice
Key = tuple[str, ...]
"""A row's cells in the key columns."""
Arrays = dict[object, NDArray[Any]]
"""`dates`, `clocks` and `offsets`; each column's values by its index, and `("units", index)`."""


@dataclass
class ReadBatch:
    row_count: int
    pieces: dict[tuple[int, Key], Arrays] = field(default_factory=dict)
    """The rows of each series, by group and key."""
    skipped: list[Callable[[int, Tally], None]] = field(default_factory=list)
    """These report on rows by number, so they wait for the number of the batch's first row."""
    tally: Tally = field(default_factory=Tally)


def read_batch(batch: Batch, plan: Plan, readers: Mapping[int, NumberReader]) -> ReadBatch:
    read = ReadBatch(len(batch))
    slid = _slid_rows(batch, plan)
    slid[list(batch.missing_a_cell)] = True
    for index, group in enumerate(plan.groups if len(batch) else ()):
        stamps = group.time.stamps(lambda column: batch.column(column.index).text(), samples=True)
        found: dict[object, Any] = {key: getattr(stamps, key) for key in STAMP_PARTS}
        for at in (each.index for each in (*group.grades, *(v.column for v in group.values))):
            found[at], found["units", at] = readers[at].read(batch.column(at))
        for value in group.values:
            for other in value.other_types:
                instead, _ = readers[other.index].read(batch.column(other.index))
                own = found[value.column.index]
                np.copyto(own, instead, where=np.isnan(own) & ~np.isnan(instead))
        keep = (stamps.dates != 0) & ~slid
        if not keep.all():
            numbered = np.any([~np.isnan(found[v.column.index]) for v in group.values], axis=0)
            read.skipped.append(partial(report_skipped, batch, plan, group, stamps, numbered, slid))
        if batch.ends_abruptly and keep[-1]:
            read.tally.add("last_row_cut")
            keep[-1] = False
        read.tally.add("damaged_month", count=stamps.damaged_months)
        for key, rows in _split(batch, plan, keep):
            read.pieces[index, key] = {n: a[rows] for n, a in found.items() if a is not None}
    return read


def _slid_rows(batch: Batch, plan: Plan) -> NDArray[np.bool_]:
    """Rows whose cells are not under their headers, as numbers and words hold the separator too."""
    last, separator = plan.columns[-1].index, plan.source.table.separator
    if separator == "space":
        return ~batch.column(last).filled() | batch.column(last + 1).filled()
    if separator != "," or len(batch.columns) <= last + 1:
        return np.zeros(len(batch), bool)
    beyond = batch.column(last + 1).written.dictionary_encode()
    cells = beyond.dictionary.to_pylist()
    # A note typed beside a row does no harm.
    slid = [kind_of(cell.strip()) == NUMBER or means(cell, "status.normal") for cell in cells]
    return np.array(slid, bool)[beyond.indices.to_numpy()]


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
