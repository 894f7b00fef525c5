"""Rows as aligned text."""

from collections.abc import Sequence


def print_rows(titles: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns that are empty throughout are left out."""
    cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    shown = [at for at in range(len(titles)) if any(row[at] for row in cells)]
    widths = {at: max(len(row[at]) for row in (titles, *cells)) for at in shown}
    for row in (titles, *cells):
        print("  " + "  ".join(row[at].ljust(widths[at]) for at in shown).rstrip())
