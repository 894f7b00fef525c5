"""Numbers, times and lists as they are written in a sentence."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from pumpdiag.domain.durations import format_duration
from pumpdiag.domain.records.history import Interval

# Not strftime's %b, which follows the locale once Qt has started.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def format_date(time: date) -> str:
    return f"{time.day} {_MONTHS[time.month - 1]} {time.year}"


def format_time(time: datetime) -> str:
    return f"{format_date(time)} {time:%H:%M}"


def format_dates(period: Interval) -> str:
    return f"{format_date(period.start)} to {format_date(period.end)}"


def format_ends(start: datetime, end: datetime) -> tuple[str, str]:
    """With the time of day only where the span is short enough for it to matter."""
    words = format_date if end - start > timedelta(days=3) else format_time
    return words(start), words(end)


def format_period(period: Interval) -> str:
    return " to ".join(format_ends(period.start, period.end))


def format_roughly(length: timedelta) -> str:
    """A length of time with no more digits than an estimate deserves."""
    days = length / timedelta(days=1)
    if days >= 730:
        return f"{days / 365.25:.1f} years"
    for least, unit in ((2, timedelta(days=1)), (1 / 12, timedelta(hours=1))):
        if days >= least:
            return format_duration(round(length / unit) * unit)
    return format_duration(length)


def format_range(low: timedelta, high: timedelta) -> str:
    if low <= timedelta(0):
        return f"up to {format_roughly(high)}"
    first, last = format_roughly(low), format_roughly(high)
    if first == last:
        return f"about {first}"
    return f"{first.removesuffix(' ' + last.split()[-1])} to {last}"


def decimals_for(size: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits of a number of this size."""
    if not size or not math.isfinite(size):
        return 0
    return min(max(digits - 1 - math.floor(math.log10(abs(size))), 0), 12)


def format_number(number: float, unit: str = "", decimals: int | None = None) -> str:
    places = decimals_for(number) if decimals is None else decimals
    return f"{number:z,.{places}f} {unit}".rstrip()


def format_percent(share: float, decimals: int = 0) -> str:
    return f"{100 * share:.{decimals}f} %"


def counted(count: int, noun: str) -> str:
    """`no alarms`, `1 alarm`, `1,200 alarms`."""
    return f"1 {noun}" if count == 1 else f"{f'{count:,}' if count else 'no'} {noun}s"


def listed(names: Iterable[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 5 more`."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves a tag's name as it is."""
    return text[:1].upper() + text[1:]


def looks_like_formula(text: str) -> bool:
    """Whether a spreadsheet would run it."""
    return bool(_FORMULA.match(text))
