"""Streams a table's rows into series."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from pumpdiag.domain.progress import Progress
from pumpdiag.importing.limits import MAX_SAMPLES, MAX_TAGS
from pumpdiag.importing.sensors.layout.plan import Plan
from pumpdiag.importing.sensors.layout.quality_columns import may_grade
from pumpdiag.importing.sensors.samples.batches import Key, ReadBatch, read_batch
from pumpdiag.importing.sensors.samples.decimal_marks import Mark, decide_marks
from pumpdiag.importing.sensors.samples.numbers import NumberReader
from pumpdiag.importing.sensors.samples.series import Series
from pumpdiag.importing.sensors.samples.skipped_rows import report
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import Batch, CellTable, Pending
from pumpdiag.importing.tables.survey import Survey

_THREADS = min(os.cpu_count() or 1, 4)
_EXCEL_ROWS = 1_048_576
_CELLS_FOR_DECIMAL_MARK = 20_000


@dataclass(frozen=True)
class Collected:
    series: dict[tuple[int, Key], Series]
    """By group and key."""
    codebook: Codebook
    decimal: Mark | None
    tally: Tally
    survey: Survey


def collect(plan: Plan, dtype: np.dtype, progress: Progress) -> Collected:
    table, mapping = plan.source.table, plan.source.mapping
    codebook, tally = Codebook(), Tally()
    survey = Survey(table, plan.first_row, [each.index for each in plan.columns if may_grade(each)])
    batches = survey.batches()
    fraction, load = next(batches)
    first = load()
    marks = _marks(first, plan)
    readers = {
        column.index: NumberReader(
            codebook, dtype, column.title, marks.get(column.index), bool(mapping.decimal)
        )
        for column in plan.columns
    }

    def read(load: Callable[[], Batch]) -> ReadBatch:
        return read_batch(load(), plan, readers)

    series: dict[tuple[int, Key], Series] = defaultdict(Series)
    row = plan.first_row
    for done, batch in _in_order(read, chain([(fraction, lambda: first)], batches)):
        # Before room is made for all the rows that are expected.
        _check_limits(table, plan, len(series), (row + batch.row_count) / done)
        # A long file may hold its tags one after another, so its progress says little about each.
        growth = 1.0 if done == 1 else 1.5 if plan.keys.tag or plan.keys.pump else 1.1 / done
        for piece in batch.pieces:
            series[piece.group, piece.key].append(piece, growth)
        for skipped in batch.skipped:
            report(skipped, row, plan, tally)
        tally.add("last_row_cut", count=batch.last_row_cut)
        tally.add("damaged_month", count=batch.damaged_months)
        row += batch.row_count
        progress(done, f"Reading {table.file}")
    _check_limits(table, plan, len(series), row)
    if row == _EXCEL_ROWS:
        tally.add("export_cut_short", "it ends at the last row that Excel can hold")
    used = set(marks.values()) - {None}
    return Collected(dict(series), codebook, used.pop() if len(used) == 1 else None, tally, survey)


def _in_order(
    read: Callable[[Callable[[], Batch]], ReadBatch], batches: Iterator[Pending]
) -> Iterator[tuple[float, ReadBatch]]:
    """Only a few batches are in hand at once, which bounds the memory."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[tuple[float, Future[ReadBatch]]] = deque()
        for fraction, load in batches:
            waiting.append((fraction, pool.submit(read, load)))
            if len(waiting) > _THREADS:
                done, future = waiting.popleft()
                yield done, future.result()
        for done, future in waiting:
            yield done, future.result()


def _marks(first: Batch, plan: Plan) -> dict[int, Mark | None]:
    table, chosen, earlier = plan.source.table, plan.source.mapping.decimal, plan.source.remembered
    titles = {each.column.index: each.column.title for each in plan.values}
    if chosen:
        return dict.fromkeys(titles, chosen)
    count = min(len(first), max(_CELLS_FOR_DECIMAL_MARK // len(titles), 100))
    rows = np.random.default_rng(0).permutation(len(first))[:count]
    samples = {column: first.column(column).written.take(np.sort(rows)) for column in titles}
    for column in titles if table.separator else ():
        planned = pa.array([row[column] for row in plan.rows[plan.first_row :]], pa.string())
        samples[column] = pa.concat_arrays([samples[column], planned])
    same_program = earlier.separator in (None, table.separator)
    return decide_marks(samples, titles, table.separator, earlier.decimal if same_program else None)


def _check_limits(table: CellTable, plan: Plan, series: int, expected_rows: float) -> None:
    if series > MAX_TAGS:
        cause = f"It holds more than {MAX_TAGS:,} tags, which is the limit."
        remedy = "Export only this pump's tags, or correct the tag column."
        raise table.error(cause, remedy, setting="tag_column")
    samples = expected_rows * len(plan.values)
    if samples > MAX_SAMPLES:
        cause = f"It holds about {samples:,.0f} samples, and the limit is {MAX_SAMPLES:,}."
        raise table.error(cause, "Export fewer tags, or at a longer interval.")
