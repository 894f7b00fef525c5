"""A `Table` as cells: numbers as numbers, dates as dates, and the app's colours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import median

from pumpdiag.presentation.colours import heat_colour, mode_colour, state_colour
from pumpdiag.presentation.formats import decimals_for
from pumpdiag.presentation.shades import blend, text_colour_on
from pumpdiag.presentation.table import Cell, Column, Table
from pumpdiag.reports.layout.grid import Entry
from pumpdiag.reports.layout.styles import CELL, HEADER, TIME_FORMAT, Style
from pumpdiag.reports.layout.text_size import PADDING, text_width

MOST_ROWS = 1_048_000
"""Excel's limit, less room for the title and notes."""
_WIDEST_COLUMN, _ROWS_MEASURED = 420, 300
_NEVER_WRAPPED, _MOST_WRAPPED, _SHRINK = 130, 0.7, 1.15
_MOST_STRETCH = 1.6
_HUGE = 1e10
_UNITS = {"days": 86400, "h": 3600, "min": 60, "s": 1}


@dataclass(frozen=True)
class Cells:
    """A table, ready for a grid."""

    title: str
    note: str
    header: list[Entry]
    rows: list[list[Entry]]
    widths: list[float]


def cells_of(table: Table, modes: Sequence[str]) -> Cells:
    table = first_rows(table, MOST_ROWS, "Excel holds no more; report a shorter period.")
    if not table.rows:
        return Cells(table.title, table.when_empty, [], [], [])
    header, columns, widths, hottest = [], [], [], table.hottest
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        if column.kind == "duration":
            column, cells = _in_one_unit(column, cells)
        across = "left" if column.is_text or column.kind == "time" else "right"
        style = CELL.but(across=across)
        header.append(Entry(column.heading, HEADER.but(across=across, number_format="@_)")))
        columns.append([_entry(cell, column, style, modes, hottest) for cell in cells])
        widths.append(_width(column, cells))
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Cells(table.title, table.note, header, rows, widths)


def first_rows(table: Table, most: int, remedy: str) -> Table:
    """The first `most` rows, with a note if any were cut."""
    if len(table.rows) <= most:
        return table
    note = f"Only {most:,} of {len(table.rows):,} rows are shown. {remedy} {table.note}"
    return replace(table, rows=table.rows[:most], note=note.strip())


def by_pump(tables: Mapping[str, Table], named: bool) -> Table:
    """Several pumps' tables as one, with a Pump column."""
    first = next(iter(tables.values()))
    if not named:
        return first
    rows = tuple((pump, *row) for pump, table in tables.items() for row in table.rows)
    note = _once_or_by_pump({pump: table.note for pump, table in tables.items() if table.note})
    nothing = _once_or_by_pump({pump: table.when_empty for pump, table in tables.items()})
    return Table(first.title, (Column("Pump"), *first.columns), rows, note, (), nothing)


def _once_or_by_pump(texts: Mapping[str, str]) -> str:
    if len(distinct := set(texts.values())) == 1:
        return distinct.pop()
    return " ".join(f"{pump}: {text}" for pump, text in texts.items())


def fitted(widths: Sequence[float], page: float) -> list[float]:
    """Column widths stretched to fill the page, or narrowed by wrapping long text to fit it."""
    widths = widths or [page / 8] * 8
    spare = [max(width - _NEVER_WRAPPED, 0) for width in widths]
    excess = max(sum(widths) - _SHRINK * page, 0)
    given_up = min(excess / sum(spare), _MOST_WRAPPED) if any(spare) else 0
    widths = [width - given_up * room for width, room in zip(widths, spare, strict=True)]
    stretch = min(max(page / sum(widths), 1), _MOST_STRETCH)
    left_over = page - stretch * sum(widths)
    return [width * stretch for width in widths] + [left_over] * (left_over > 1)


def unit_for(lengths: Sequence[timedelta]) -> tuple[str, timedelta]:
    """The unit that suits most of these lengths, and its size."""
    usual = median([length.total_seconds() for length in lengths if length] or [_UNITS["days"] * 2])
    unit = next((unit for unit, seconds in _UNITS.items() if usual >= 2 * seconds), "s")
    return unit, timedelta(seconds=_UNITS[unit])


def _in_one_unit(column: Column, cells: tuple[Cell, ...]) -> tuple[Column, tuple[Cell, ...]]:
    unit, size = unit_for([cell for cell in cells if isinstance(cell, timedelta)])
    numbers = tuple(cell / size if isinstance(cell, timedelta) else cell for cell in cells)
    least = min((n for n in numbers if isinstance(n, float) and n), default=1)
    decimals = column.decimals or min(max(decimals_for(least, 1), 1), 3)
    return replace(column, kind="number", unit=unit, decimals=decimals), numbers


def _entry(cell: Cell, column: Column, style: Style, modes: Sequence[str], hottest: float) -> Entry:
    if cell is None or cell == "":
        return Entry(None, style)
    if isinstance(cell, str):
        return Entry(cell, _coloured(cell, column, style, modes))
    if isinstance(cell, datetime):
        return Entry(cell, style.but(number_format=TIME_FORMAT, wrap=False))
    if isinstance(cell, timedelta):
        unit, size = unit_for([cell])
        return Entry(round(cell / size, 1), style.but(number_format=f'0.0 "{unit}"_)'))
    if column.kind == "percent":
        places = column.decimals or 0
        return Entry(_rounded(cell, places + 2), style.but(number_format=f"{0:.{places}f}%_)"))
    if column.heat:
        fill = heat_colour(round(cell / hottest * 16) / 16)
        style = style.but(fill=fill, colour=text_colour_on(fill))
    if abs(cell) >= _HUGE:
        return Entry(cell, style.but(number_format="0.00E+00_)"))
    places = column.decimals_of(cell)
    return Entry(_rounded(cell, places), style.but(number_format=f"#,##{0:.{places}f}_)"))


def _rounded(number: float, shown: int) -> float:
    """To a digit more than is shown, unless Excel would then round it the other way."""
    kept = round(number, shown + 1)
    return round(number, shown + 6) if f"{kept:.{shown + 1}f}".endswith("5") else kept


def _coloured(text: str, column: Column, style: Style, modes: Sequence[str]) -> Style:
    if column.kind not in ("mode", "state"):
        return style
    colour = mode_colour(text, modes) if column.kind == "mode" else state_colour(text)
    return style.but(fill=blend(colour, "#FFFFFF", 0.6))


def _width(column: Column, cells: Sequence[Cell]) -> float:
    """Headings take two lines. A number that does not fit would show as ####."""
    if column.kind == "time":
        texts = ["0000-00-00 00:00"]
    else:
        texts = list(map(column.format, set(cells[:_ROWS_MEASURED] if column.is_text else cells)))
    needed = max(text_width(text, CELL) for text in texts)
    words = column.heading.split()
    heading = min(
        max(text_width(" ".join(line), HEADER) for line in (words[:cut], words[cut:]))
        for cut in range(len(words) + 1)
    )
    return min(max(needed, heading, 30), _WIDEST_COLUMN) + PADDING + 2
