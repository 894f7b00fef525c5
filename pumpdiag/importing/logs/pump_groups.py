"""Sheets kept by hand often name a pump once, for the rows under it."""

from collections.abc import Sequence

from pumpdiag.importing.logs.columns import TAG_NUMBER, Parts
from pumpdiag.importing.logs.sheet import Sheet
from pumpdiag.importing.vocabulary import means


def pumps_from_above(sheet: Sheet, parts: Parts, pumps: Sequence[str]) -> list[str]:
    """For each row, the pump of its group. All blank where the sheet is not grouped by pump."""
    names = list(pumps) if parts.pump else _subheadings(sheet)
    named = [name for name in names if name]
    # In a maintenance system's export, or where pumps recur, a blank is only a blank.
    if parts.number or len(named) < 2 or not names[0] or len(set(named)) < len(named):
        return [""] * len(names)
    for row in range(1, len(names)):
        names[row] = names[row] or names[row - 1]
    return names


def _subheadings(sheet: Sheet) -> list[str]:
    """Rows that hold nothing but a name such as P-101."""
    texts = map(sheet.text_of, range(len(sheet.row_numbers)))
    return [text if names_pump(text) and " | " not in text else "" for text in texts]


def names_pump(title: str) -> bool:
    """P-101 and Feed pump do; 2024 and Sheet1 do not."""
    pump = TAG_NUMBER.fullmatch(title) or means(title, "log_columns.place")
    return bool(pump) and not means(title, "log_cells.same_pump_sheet")
