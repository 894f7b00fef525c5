"""Rows as aligned text."""

from collections.abc import Sequence


def print_rows(titles: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns that are empty throughout are left out."""
    cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    shown = [column for column in range(len(titles)) if any(row[column] for row in cells)]
    widths = {column: max(len(row[column]) for row in (titles, *cells)) for column in shown}
    for row in (titles, *cells):
        print("  " + "  ".join(row[column].ljust(widths[column]) for column in shown).rstrip())
