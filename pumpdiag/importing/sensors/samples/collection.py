"""Streams a table's rows into series."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from pumpdiag.domain.progress import Progress
from pumpdiag.importing.decimal_marks import Mark, decide_marks
from pumpdiag.importing.limits import MAX_SAMPLES, MAX_TAGS
from pumpdiag.importing.sensors.layout.grid import NoSamplesError
from pumpdiag.importing.sensors.layout.plan import NUMBER, Plan
from pumpdiag.importing.sensors.layout.planner import plan_table
from pumpdiag.importing.sensors.layout.quality_columns import may_grade
from pumpdiag.importing.sensors.samples.batches import Key, ReadBatch, read_batch
from pumpdiag.importing.sensors.samples.numbers import NumberReader
from pumpdiag.importing.sensors.samples.series import Series
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.tables.cells import HEAD_ROWS, Batch, Pending
from pumpdiag.importing.tables.survey import Survey

_THREADS = min(os.cpu_count() or 1, 4)
_EXCEL_ROWS = 1_048_576
_CELLS_FOR_DECIMAL_MARK = 20_000


class Collection:
    def __init__(self, plan: Plan, dtype: np.dtype, progress: Progress) -> None:
        self.plan, self.codebook, self.tally = plan, Codebook(), Tally()
        self.series: dict[tuple[int, Key], Series] = defaultdict(Series)
        """By group and key."""
        graded = [each.index for each in plan.columns if may_grade(each)]
        table = plan.source.table
        table.numeric = {}
        self.survey = Survey(table, plan.first_row, graded)
        batches = self.survey.batches()
        fraction, load = next(batches)
        marks, is_set = _marks(first := load(), plan), bool(plan.source.mapping.decimal)
        used = set(marks.values()) - {None}
        self.decimal = used.pop() if len(used) == 1 else None
        reader = partial(NumberReader, self.codebook, dtype, mark_is_set=is_set)
        readers = {each.index: reader(each.title, marks.get(each.index)) for each in plan.columns}
        plain = (value.column.index for value in plan.values if value.column.kinds[NUMBER] == 1)
        table.numeric = {at: dtype for at in plain if marks[at] == "." and at not in graded}
        batches = chain([(fraction, lambda: first)], batches)
        self._gather(_in_order(lambda load: read_batch(load(), plan, readers), batches), progress)

    def _gather(self, batches: Iterator[tuple[float, ReadBatch]], progress: Progress) -> None:
        plan, row = self.plan, self.plan.first_row
        for done, batch in batches:
            # Before room is made for all the rows that are expected.
            _check_limits(plan, len(self.series | batch.pieces), (row + batch.row_count) / done)
            # A long file may hold its tags one after another, so its progress says little of each.
            growth = 1.0 if done == 1 else 1.5 if plan.keys.tag or plan.keys.pump else 1.1 / done
            for key, piece in batch.pieces.items():
                self.series[key].append(piece, growth)
            for report in batch.skipped:
                report(row, self.tally)
            self.tally.absorb(batch.tally)
            row += batch.row_count
            progress(done, f"Reading {plan.source.table.file}")
        for series in self.series.values():
            series.fill_dates()
        if row == _EXCEL_ROWS:
            self.tally.add("export_cut_short", "it ends at the last row that Excel can hold")


def collect(plan: Plan, dtype: np.dtype, progress: Progress) -> Collection:
    """A plan rests on the first rows, so it is made again if the rest do not bear it out."""
    collected = Collection(plan, dtype, progress)
    if len(plan.source.table.head) == HEAD_ROWS:
        with suppress(NoSamplesError):
            whole = plan_table(plan.source, collected.survey.rows())
            commas = (cell for each in whole.columns for cell in each.counts if "," in cell)
            differs = whole != plan or (not collected.decimal and any(commas))
            if differs and whole.first_row == plan.first_row:
                collected.series.clear()
                return Collection(whole, dtype, progress)
    return collected


def _in_order(
    read: Callable[[Callable[[], Batch]], ReadBatch], batches: Iterator[Pending]
) -> Iterator[tuple[float, ReadBatch]]:
    """Only a few batches are in hand at once, which bounds the memory."""
    with ThreadPoolExecutor(_THREADS) as pool:
        started = ((done, pool.submit(read, load)) for done, load in batches)
        waiting = deque(islice(started, _THREADS))
        while waiting:
            waiting.extend(islice(started, 1))
            done, future = waiting.popleft()
            yield done, future.result()


def _marks(first: Batch, plan: Plan) -> dict[int, Mark | None]:
    table, chosen, earlier = plan.source.table, plan.source.mapping.decimal, plan.source.remembered
    columns = {each.column.index: each.column for each in plan.values}
    titles = {index: column.title for index, column in columns.items()}
    if chosen:
        return dict.fromkeys(titles, chosen)
    count = min(len(first), max(_CELLS_FOR_DECIMAL_MARK // len(titles), 100))
    rows = np.random.default_rng(0).permutation(len(first))[:count]
    samples = {column: first.column(column).written.take(np.sort(rows)) for column in titles}
    for column in titles if table.separator else ():
        planned = pa.array(columns[column].filled, pa.string())
        samples[column] = pa.concat_arrays([samples[column], planned])
    same_program = earlier.separator in (None, table.separator)
    return decide_marks(samples, titles, table.separator, earlier.decimal if same_program else None)


def _check_limits(plan: Plan, series: int, expected_rows: float) -> None:
    table = plan.source.table
    if series > MAX_TAGS:
        cause = f"It holds more than {MAX_TAGS:,} tags, which is the limit."
        remedy = "Export only this pump's tags, or correct the tag column."
        raise table.error(cause, remedy, setting="tag_column")
    samples = expected_rows * len(plan.values)
    if samples > MAX_SAMPLES:
        cause = f"It holds about {samples:,.0f} samples, and the limit is {MAX_SAMPLES:,}."
        raise table.error(cause, "Export fewer tags, or at a longer interval.")
