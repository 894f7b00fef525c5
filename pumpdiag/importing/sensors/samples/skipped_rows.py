"""Rows that gave no sample: footers, repeated headers, damage, or the start of another table."""

import numpy as np
from numpy.typing import NDArray

from pumpdiag.importing.columns import names_time
from pumpdiag.importing.sensors.layout.plan import Group, Plan
from pumpdiag.importing.sensors.tally import Tally
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.tables.cells import Batch
from pumpdiag.importing.text_buffers import matching
from pumpdiag.importing.times.stamps import Stamps
from pumpdiag.importing.vocabulary import means, plain, terms

_Flags = NDArray[np.bool_]
_EXAMPLES = 12
_ONE_TABLE = "Save each table as a file or a sheet of its own."


def report_skipped(
    batch: Batch,
    plan: Plan,
    group: Group,
    stamps: Stamps,
    has_number: _Flags,
    slid: _Flags,
    first_row: int,
    tally: Tally,
) -> None:
    """`first_row` is the batch's first row in the table."""
    table, undated = plan.source.table, stamps.dates == 0
    for reason, flags in _reasons(batch, group, undated, has_number, slid).items():
        rows, code = np.flatnonzero(flags).tolist(), reason.replace("summary", "rows_not_data")
        shown = sorted({*rows[:_EXAMPLES], *rows[-1:]})
        for row, cells in zip(shown, batch.rows(shown) if shown else (), strict=True):
            cells += [""] * (plan.columns[-1].index + 1 - len(cells))
            time, own = cells[group.time.date.index], (cells[v.column.index] for v in group.values)
            text = time or next(filter(None, own), "")
            if any(means(cell, "cells.cut_short") for cell in cells):
                tally.add("export_cut_short", "it ends with `Resize to show all values`")
            elif reason == "summary":
                tally.add(code, f"`{time or next(filter(None, cells))}`")
            elif reason == "rows_not_data" and not text[:1].isdigit():
                if label := _foreign_label(cells, group, _times_restart(stamps, row), plan):
                    cause = f"A second header starts here, with `{label}`."
                    raise table.error(cause, _ONE_TABLE, first_row + row)
                tally.add(code, f"`{text}`", bool(text))
            else:
                written = " ".join(cells[index] for index in sorted(group.time.indices)).strip()
                quoted = f"`{written}`" if written else "blank"
                where = f"{quoted} in {table.place(first_row + row)}"
                tally.add(reason.replace("not_data", "without_time"), where)
        tally.add(code, "others", len(rows) - len(shown))


def _reasons(
    batch: Batch, group: Group, undated: _Flags, has_number: _Flags, slid: _Flags
) -> dict[str, _Flags]:
    has_text, summary = np.zeros((2, len(batch)), bool)
    for column in [group.time.date, *(value.column for value in group.values[:3])]:
        has_text |= matching(batch.column(column.index).written, r"\S")
    label = rf"(?i)^\s*({'|'.join(terms('cells.summary'))})\b|\pL:\s*$"
    lost = np.flatnonzero(undated & has_number)
    for cells in batch.columns[: group.values[0].column.index + 1][-6:]:
        summary[lost] |= matching(cells.written.take(lost), label)
    return {
        "rows_misaligned": slid & ~undated,
        "summary": summary,
        "rows_without_time": undated & has_number & ~summary,
        "rows_not_data": undated & ~has_number & has_text,
    }


def _times_restart(stamps: Stamps, row: int) -> bool:
    following = row + int(np.argmax(stamps.dates[row:] > 0))
    same = (stamps.dates == stamps.dates[following]) & (stamps.clocks == stamps.clocks[following])
    return following > row and bool(same[:row].any())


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
    is_header = restarts or names_time(time) or time in group.time.date.labels
    if is_header or (units and group.values[0].unit):
        for index in (value.column.index for value in group.values):
            if cells[index] and plain(cells[index]) not in {plain(row[index]) for row in above}:
                return cells[index]
    return None
