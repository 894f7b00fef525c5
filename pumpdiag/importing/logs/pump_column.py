"""Which pump each row of a log is about."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pumpdiag.importing.columns import filled_down
from pumpdiag.importing.logs.sheet import Column, Rows, Sheet, called
from pumpdiag.importing.vocabulary import means, plain

_TAG_NUMBER = re.compile(r"[\w./-]{0,12}[^\W\d][ _-]?\d[\w./-]{0,12}")
# P1 and P2 are priorities as often as pumps.
_PUMP_TAG = re.compile(r"(?i)([\w./-]*[\W_\d])?(P|PU|PMP)([ _-]\d+|\d{2,})[ -]?[A-Z]?")
_FRACTION = re.compile(r"-?\d+[.,]0*[1-9]\d*")
_FEW_ROWS = 12
"""In a log no longer than this, each pump may well appear only once."""


def pump_candidates(
    named: Sequence[Column], unexplained: Sequence[Column], pumps: Collection[str]
) -> tuple[list[Column], bool]:
    """The columns that may name the pump, best first, and whether the first is beyond doubt."""
    known = set(map(plain, pumps))
    headed = [c for c in called(named, "pump") if c.distinct]
    fullest = max((column.is_filled.sum() for column in headed), default=0)
    headed.sort(key=lambda column: 5 * column.is_filled.sum() < fullest)
    others = [column for column in unexplained if _holds_identifiers(column)]
    numbered = list(filter(_is_numbered, (*headed, *others)))
    pump_like = [c for c in (*headed, *others) if c.mostly(_is_pump_name)]
    machines = [c for c in numbered if c in headed or c.mentions("machine")]
    own = [c for c in (*headed, *others) if not known.isdisjoint(map(plain, c.values))]
    tags = [c for c in numbered if c.mostly(_TAG_NUMBER.fullmatch)]
    if own := [c for c in own if c in headed or c.holds == "text"]:
        best, rivals = own[0], [] if own[0] in headed else own
    elif headed or pump_like or machines:
        best = [*headed, *pump_like, *machines][0]
        # `Equipment` may hold only the sort of machine, such as Pump or Motor.
        rivals = pump_like if best in numbered and best in headed else pump_like + machines + tags
        if best in pump_like:
            rivals = [] if best in headed else pump_like
        elif best not in headed:  # `Unit` may be the plant that has the pumps.
            rivals += [column for column in others if not column.mentions("code")]
    else:
        return sorted((c for c in others if c.distinct > 1), key=lambda c: c not in numbered), False
    rivals = [rival for rival in rivals if rival.splits(best)]
    return list(dict.fromkeys([best, *rivals, *others])), not rivals


def is_serial(column: Column) -> bool:
    """It numbers the rows."""
    if column.distinct < len(column.codes) or column.mentions("machine"):
        return False
    numbers = [re.fullmatch(r"\D*?0*(\d[\d/-]*)", value) for value in column.values]
    counts = all(number and number[1] == str(n) for n, number in enumerate(numbers, start=1))
    long = all(numbers) and column.distinct > _FEW_ROWS
    return (counts or long) and not column.mostly(_is_pump_name)


def _holds_identifiers(column: Column) -> bool:
    filled = column.is_filled.sum()
    repeats = column.distinct < filled or filled <= _FEW_ROWS or column.mentions("machine")
    short = column.mostly(lambda cell: len(cell) < 50 and not _FRACTION.fullmatch(cell))
    answers = (column.is_flag or column.mentions("sorting")) and not column.mentions("machine")
    return bool(short and ((repeats and not answers) or column.mostly(_is_pump_name)))


def _is_pump_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text)
    worded = len(words) < 5 and any(means(word, "log_cells.pump") for word in words)
    return bool(_PUMP_TAG.fullmatch(text) or (worded and re.search(r"\d|\b[A-D]$", text)))


def with_pump_columns_stacked(sheet: Sheet, pumps: Collection[str]) -> Sheet:
    """A column of modes for each pump becomes a pump column and a mode column."""
    own = [c for c in sheet.columns if c.heading in pumps or _is_pump_name(c.heading)]
    if len(own) < 2 or any(column.holds not in ("text", "nothing") for column in own):
        return sheet
    filled = np.column_stack([column.is_filled for column in own])
    rows, which = np.nonzero(np.column_stack([filled, ~filled.any(axis=1)]))
    names = np.array([*(column.heading for column in own), ""], object)[which]
    modes = np.column_stack([*(c.each() for c in own), np.full(len(filled), "OK")])[rows, which]
    rest = [c for c in sheet.columns if c not in own]
    columns = [Column(c.index, c.heading, c.name, c.cells.take(rows)) for c in rest]
    for name, cells in (("Pump", names), ("Failure mode", modes)):
        columns.append(Column(-1, name, name, pa.array(cells, pa.string())))
    return replace(sheet, columns=columns, row_numbers=sheet.row_numbers[rows])


def pumps_from_above(sheet: Sheet, pumps: Sequence[str]) -> list[str]:
    """Sheets kept by hand often name a pump once, in its column or as a subheading."""
    names = list(pumps)
    if not any(names):
        names = [text if " | " not in text and names_pump(text) else "" for text in sheet.texts]
    named = [name for name in names if name]
    # Where pumps recur, a blank is only a blank.
    is_heading = len(set(named)) == len(named) > 1 and names[0]
    return filled_down(names) if is_heading else list(pumps)


def names_pump(title: str) -> bool:
    """P-101 and Feed pump do; 2024 and Sheet1 do not."""
    pump = _TAG_NUMBER.fullmatch(title) or means(title, "log_cells.pump")
    return bool(pump) and not means(title, "log_cells.same_pump_sheet")


def other_pump_columns(pump: Column, among: Sequence[Column], dated: Rows) -> list[Column]:
    """Each sort of machine may have a column of its own, so that each row fills just one."""
    others: list[Column] = []
    named = pump.is_filled
    for column in sorted(among, key=lambda column: -column.is_filled.sum()):
        if not (column.is_filled & named).any() and _is_numbered(column):
            others, named = [*others, column], named | column.is_filled
    return others if (named == dated).all() else []


def _is_numbered(column: Column) -> bool:
    return column.mostly(lambda cell: re.search(r"\d", cell))
