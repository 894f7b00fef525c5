"""Lengths of time as engineers type and read them."""

import re
from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

_SPELLINGS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w week weeks",
}
_SECONDS = {word: seconds for seconds, words in _SPELLINGS.items() for word in words.split()}
_TYPED = re.compile(r"\s*(\d{1,9}(?:[.,]\d+)?)\s*([a-z]+)\s*")


def parse_duration(typed: Any) -> Any:
    """Read `6h` or `14 days`. The ISO 8601 form that projects store is left to pydantic."""
    if not isinstance(typed, str) or typed.startswith("P"):
        return typed
    match = _TYPED.fullmatch(typed.lower())
    if not match or match[2] not in _SECONDS:
        raise ValueError("give a number and a unit, such as 30s, 10min, 6h or 14d")
    seconds = float(match[1].replace(",", ".")) * _SECONDS[match[2]]
    return timedelta(seconds=min(seconds, 1e12))


def format_duration(length: timedelta) -> str:
    """`6 h`, `1.5 min` or `14 days`: short, and accepted by `parse_duration`."""
    seconds = length.total_seconds()
    if seconds == 86400:
        return "1 day"
    for least, size, unit in ((172800, 86400, "days"), (3600, 3600, "h"), (60, 60, "min")):
        if abs(seconds) >= least:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{round(seconds, 3):g} s"


def format_exactly(length: timedelta) -> str:
    """For a setting, which must read back as it is: 100 min is not `1.7 h`."""
    seconds = length.total_seconds()
    if parse_duration(short := format_duration(length)) == length:
        return short
    return f"{seconds:.12g} s" if seconds % 60 else f"{seconds / 60:.12g} min"


Duration = Annotated[
    timedelta, Field(gt=timedelta(0), le=timedelta(days=3650)), BeforeValidator(parse_duration)
]
