"""What the name of a file or a sheet says once its period is taken away: a tag, or a site."""

import re
from pathlib import Path

from pumpdiag.importing.times.shapes import month_named

_DATE = r"20[0-3]\d([ _.-](0[1-9]|1[0-2])([ _.-]\d\d)?|(0[1-9]|1[0-2])[0-3]\d)([T_ -]\d{4,6})?"
_PERIOD = re.compile(rf"([ _.-]+(to[ _-])?({_DATE}|(week|wk|part)[ _-]?\d+))+$", re.IGNORECASE)
_PLAIN_SHEET = re.compile(r"(sheet|tabelle|feuil|hoja|data|week|q)? ?[\d ._-]*", re.IGNORECASE)
_ANY_PERIOD = re.compile(
    r"(?i)(\.(csv|tsv|txt|xls.?|ods|parquet|gz))+$|\(\d+\)|(?<!\d)(19|20)\d\d([ _.T-]?\d\d?)*"
    r"|(?<![a-z])(fy|q|h|w|wk|kw|week|v)[ _-]?\d\d?(?!\d)"
)


def tag_of_file(path: Path) -> str:
    """`FT-101` for `FT-101_2024-03.csv`."""
    return _PERIOD.sub("", Path(path.name.removesuffix(".gz")).stem)


def tag_of_sheet(sheet: str) -> str | None:
    """None where the sheet is named after a period, or not really named."""
    plain = _PLAIN_SHEET.fullmatch(sheet) or month_named(sheet.strip("0123456789 -_"))
    return None if plain else _PERIOD.sub("", sheet)


def without_period(name: str) -> str:
    """`North` for `North 2024`, `North_Mar-24.csv` and `North Q1 (2).xlsx`."""
    words = re.findall(r"[^\W_]+", _ANY_PERIOD.sub(" ", name))
    months = [word for word in words if month_named(word.strip("0123456789"))]
    return " ".join(w for w in words if w not in months and not (months and w.isdigit()))
