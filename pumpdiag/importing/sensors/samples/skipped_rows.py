"""Rows that gave no sample: footers, repeated headers, damage, or the start of another table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.columns import names_time
from pumpdiag.importing.sensors.layout.plan import Group, Plan
from pumpdiag.importing.sensors.samples.numbers import Numbers
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.times.stamps import Stamps
from pumpdiag.importing.vocabulary import means, plain, terms

_EXAMPLES = 12
_ONE_TABLE = "Save each table as a file or a sheet of its own."


@dataclass(frozen=True)
class SkippedRows:
    reason: str
    """The code of a finding."""
    group: Group
    count: int
    examples: Mapping[int, list[str]]
    """The cells of the first few and the last, by row within the batch."""
    restarts: frozenset[int]
    """The examples after which the times start again."""


def find_skipped_rows(
    batch: Batch,
    group: Group,
    stamps: Stamps,
    numbers: Mapping[int, Numbers],
    slid: NDArray[np.bool_],
) -> Iterator[SkippedRows]:
    undated = stamps.dates == 0
    has_number, has_text = np.zeros((2, len(batch)), bool)
    for value in group.values:
        has_number |= ~np.isnan(numbers[value.column.index].values)
    for column in [group.time.date, *(value.column for value in group.values[:3])]:
        text = pc.ascii_trim_whitespace(batch.column(column.index).written)
        has_text |= pc.binary_length(text).to_numpy() > 0
    summary = np.zeros(len(batch), bool)
    label = rf"(?i)^\s*({'|'.join(terms('cells.summary'))})\b|\pL:\s*$"
    lost = np.flatnonzero(undated & has_number)
    for cells in batch.columns[: group.values[0].column.index + 1][-6:]:
        summary[lost] |= np.asarray(pc.match_substring_regex(cells.written.take(lost), label))
    reasons = {
        "rows_misaligned": slid & ~undated,
        "summary": summary,
        "rows_without_time": undated & has_number & ~summary,
        "rows_not_data": undated & ~has_number & has_text,
    }
    for reason, flags in reasons.items():
        if len(rows := np.flatnonzero(flags)):
            shown = [*rows[:_EXAMPLES].tolist(), int(rows[-1])]
            examples = dict(zip(shown, batch.rows(shown), strict=True))
            restarts = frozenset(row for row in examples if _times_restart(stamps, row))
            yield SkippedRows(reason, group, len(rows), examples, restarts)


def _times_restart(stamps: Stamps, row: int) -> bool:
    following = row + int(np.argmax(stamps.dates[row:] > 0))
    same = (stamps.dates == stamps.dates[following]) & (stamps.clocks == stamps.clocks[following])
    return following > row and bool(same[:row].any())


def report(skipped: SkippedRows, first_row: int, plan: Plan, tally: Tally) -> None:
    """`first_row` is the batch's first row in the table."""
    time, table = skipped.group.time.date.index, plan.source.table
    for row, cells in skipped.examples.items():
        cells = cells + [""] * (plan.columns[-1].index + 1 - len(cells))
        own = [cells[value.column.index] for value in skipped.group.values]
        text = cells[time] or next(filter(None, own), "")
        if any(means(cell, "cells.cut_short") for cell in cells):
            tally.add("export_cut_short", "it ends with `Resize to show all values`")
        elif skipped.reason == "summary":
            tally.add("rows_not_data", f"`{cells[time] or next(filter(None, cells))}`")
        elif skipped.reason == "rows_not_data" and not text[:1].isdigit():
            if label := _foreign_label(cells, skipped.group, row in skipped.restarts, plan):
                raise table.error(
                    f"A second header starts here, with `{label}`.", _ONE_TABLE, first_row + row
                )
            tally.add("rows_not_data", f"`{text}`", bool(text))
        else:
            written = " ".join(cells[index] for index in sorted(skipped.group.time.indices)).strip()
            shown = f"`{written}`" if written else "blank"
            reason = skipped.reason.replace("not_data", "without_time")
            tally.add(reason, f"{shown} in {table.place(first_row + row)}")
    tally.add(
        skipped.reason.replace("summary", "rows_not_data"),
        "others",
        skipped.count - len(skipped.examples),
    )


def _foreign_label(cells: list[str], group: Group, restarts: bool, plan: Plan) -> str | None:
    """Exports pasted one under another must be of the same columns."""
    above = plan.rows[: plan.first_row]
    if cells[0].startswith("#") or not above:
        return None
    if restarts and len(group.values) == 1 and not plan.keys.tag:
        known = {plain(cell) for row in above for cell in row}
        return next((cell for cell in cells if cell and plain(cell) not in known), None)
    time = cells[group.time.date.index]
    units = all(is_unit(cells[value.column.index]) for value in group.values if value.unit)
    if (
        restarts
        or names_time(time)
        or time in group.time.date.labels
        or (units and group.values[0].unit)
    ):
        for index in (value.column.index for value in group.values):
            if cells[index] and plain(cells[index]) not in {plain(row[index]) for row in above}:
                return cells[index]
    return None
