"""Which character separates the cells of a text file."""

import re
from collections import Counter

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.tables.cells import HEAD_ROWS
from pumpdiag.importing.times.shapes import shape_of_cell

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEPARATORS = "\t;|,"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?$', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')


def separator_of(text: str, mapping: TableMapping, remembered: TableMapping) -> str:
    chosen = _NAMED.get((mapping.separator or "").lower(), mapping.separator)
    if chosen and (len(chosen.encode()) > 1 or chosen in '"\r\n'):
        remedy = "Give one character or `tab`."
        raise InputError(f"`{chosen}` cannot separate cells.", remedy, setting="separator")
    return chosen or _remembered(text, remembered) or _likeliest(text)


def _remembered(text: str, remembered: TableMapping) -> str | None:
    """The last file's, if it cuts the same heading of the time out of this file's header."""
    separator = _NAMED.get(remembered.separator or "", remembered.separator)
    headings = {getattr(remembered, key, None) for key in ("time_column", "start_column")}
    lines = text[:300_000].splitlines()[remembered.skip_rows or 0 :][:10]
    if not separator or not all(separator in line for line in lines):
        return None
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines]
    even = len(set(map(len, rows))) == 1
    return separator if even and any(headings.intersection(row) for row in rows) else None


def _likeliest(text: str) -> str:
    """The character that rows hold most evenly. Of several, the one that frees most numbers."""
    if hint := _SEPARATOR_HINT.match(text):
        return hint[1]
    lines = [line for line in _QUOTED.sub("0", text[:300_000]).splitlines() if line.strip()]
    lines = lines[:HEAD_ROWS]
    shares = {}
    for separator in _SEPARATORS:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        evenly = max(counts.values(), default=0)
        shares[separator] = (evenly + 3 * counts.total()) / (4 * len(lines))
    best = max(shares.values())
    if best < 0.2 and sum(" " in line.strip() for line in lines) > len(lines) / 2:
        return " "

    def times_and_numbers(separator: str) -> float:
        cells = [cell for line in lines[-20:] for cell in line.split(separator)]
        return sum(shape_of_cell(cell.lstrip("+-")) is not None for cell in cells) / len(cells)

    rivals = [each for each in _SEPARATORS if shares[each] >= 0.85 * best]
    return max(rivals, key=times_and_numbers) if best else ","
