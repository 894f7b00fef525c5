"""The digits of a column of dates and times, before the order of day and month is known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.importing.text_buffers import matching, text_buffers, text_from_buffers
from pumpdiag.importing.times.shapes import Shape, study

SECOND = 10**9
DAY = 86_400 * SECOND
NO_CLOCK = -1
NO_OFFSET = np.iinfo(np.int16).min
FORM = 10**8
DRIFT_SECONDS = 0.005
"""How far a spreadsheet's times stray from the whole second when a step is added row by row."""
DOTTED_CLOCK = r"[012]?\d(\.[0-5]\d){1,2}"
_Integers = NDArray[np.integer]
_EXCEL_1970 = 25_569
_ZEROS = bytes.maketrans(b"123456789", b"000000000")


class Form(IntEnum):
    """How a date was written. A packed date reads, in decimal: form, year, first, middle."""

    NONE = 0
    YEAR_MONTH_DAY = 1
    YEAR_LAST = 2
    DOTTED_YEAR_LAST = 3
    SHORT = 4
    DOTTED_SHORT = 5
    DASHED_SHORT = 6


@dataclass(frozen=True)
class Stamps:
    dates: NDArray[np.int32]
    """Packed as `Form` says; 0 where the cell holds no date."""
    clocks: NDArray[np.int64]
    """Nanoseconds since midnight, or NO_CLOCK."""
    offsets: NDArray[np.int16] | None = None
    """Minutes ahead of UTC, or NO_OFFSET; None where no cell has one."""
    damaged_months: int = 0


def read_stamps(cells: pa.Array | Sequence[str], *, clocks_only: bool = False) -> Stamps:
    """With `clocks_only`, a plain number is a time of day: a fraction of a day, or HHMM(SS)."""
    text = pa.array(cells, pa.string())
    text = _with_colons(text) if clocks_only else text
    count = len(text)
    dates, clocks = np.zeros(count, np.int32), np.full(count, NO_CLOCK, np.int64)
    offsets, damaged = None, 0
    edges, data = text_buffers(text)
    digits = np.frombuffer(data, np.uint8) - np.uint8(ord("0"))
    shapes = text_from_buffers(edges, bytes(data).translate(_ZEROS)).dictionary_encode()
    which = shapes.indices.to_numpy()
    spellings = shapes.dictionary.to_pylist()
    slack = _slack(spellings)
    for index, written in enumerate(spellings):
        if (shape := study(written)) is None:
            continue
        rows = np.flatnonzero(which == index)
        if shape.number:
            found = _from_numbers(text.take(rows), written, clocks_only, slack)
        else:
            found = _from_digits(shape, digits, edges[rows].astype(np.intp))
        dates[rows], clocks[rows] = found.dates, found.clocks
        damaged += len(rows) * shape.damaged_month
        if found.offsets is not None:
            offsets = np.full(count, NO_OFFSET, np.int16) if offsets is None else offsets
            offsets[rows] = found.offsets
    return Stamps(dates, clocks, offsets, damaged)


def _with_colons(text: pa.Array) -> pa.Array:
    """`93000` and `9.30` as `09:30`, and `930` too in a column of four digits at most."""
    if bytes(text_buffers(text)[1]).count(b":") >= len(text):
        return text
    dotted = pc.match_substring_regex(text, rf"^{DOTTED_CLOCK}$")
    # Where no hour is over 1, they are fractions of a day.
    if matching(text.filter(dotted), r"^(\d\d|[2-9])").any():
        text = pc.if_else(dotted, pc.replace_substring(text, ".", ":"), text)
    packed = pc.match_substring_regex(text, r"^\d{1,6}$")
    widest = pc.max(pc.binary_length(text.filter(packed))).as_py() or 0
    if widest < 3:
        return text
    padded = pc.utf8_lpad(text, 6 if widest > 4 else 4, "0")
    spaced = pc.replace_substring_regex(padded, r"(\d\d)", r":\1")
    return pc.if_else(packed, pc.utf8_ltrim(spaced, ":"), text)


def _from_digits(shape: Shape, digits: NDArray[np.uint8], starts: NDArray[np.intp]) -> Stamps:
    def part(name: str) -> NDArray[np.int32]:
        number = np.zeros(len(starts), np.int32)
        for position in range(*shape.spans.get(name, (0, 0)))[:9]:
            number *= 10
            number += digits[position:].take(starts)
        return number

    def length(name: str) -> int:
        return min(len(range(*shape.spans.get(name, (0, 0)))), 9)

    dates = np.zeros(len(starts), np.int32)
    if "first" in shape.spans:
        form = {".": Form.DOTTED_SHORT, "-": Form.DASHED_SHORT}.get(shape.separator, Form.SHORT)
        if length("year") == 4:
            form = Form.DOTTED_YEAR_LAST if shape.separator == "." else Form.YEAR_LAST
        dates = _pack(form, part("year"), part("first"), part("middle"))
    elif shape.has_date:
        year = part("year") if length("year") == 4 else full_year(part("year"))
        dates = _pack(Form.YEAR_MONTH_DAY, year, shape.month or part("month"), part("day"))
    if not shape.has_clock:
        return Stamps(dates, np.full(len(starts), NO_CLOCK, np.int64))
    hour, minute, second = part("hour"), part("minute"), part("second")
    if shape.half_day:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (shape.half_day == "pm"))
    clocks = (hour * 3600 + minute * 60 + second).astype(np.int64) * SECOND
    if "fraction" in shape.spans:
        clocks += part("fraction") * 10 ** (9 - length("fraction"))
    impossible = (hour > 24) | (minute > 59) | (second > 60)
    dates[impossible], clocks[impossible] = 0, NO_CLOCK
    if shape.offset_sign is None:
        return Stamps(dates, clocks)
    offsets = shape.offset_sign * (part("offset_hour") * 60 + part("offset_minute"))
    return Stamps(dates, clocks, offsets.astype(np.int16))


def full_year(two_digits: NDArray[np.int32]) -> NDArray[np.int32]:
    return two_digits + np.where(two_digits < 69, np.int32(2000), np.int32(1900))


def _pack(
    form: Form, year: _Integers, first: _Integers | int, middle: _Integers
) -> NDArray[np.int32]:
    return (int(form) * FORM + year * 10_000 + first * 100 + middle).astype(np.int32)


def _from_numbers(text: pa.Array, shape: str, clocks_only: bool, slack: float) -> Stamps:
    """The size of a number tells what it counts: no two readings give a year near ours."""
    text = pc.replace_substring(pc.utf8_trim_whitespace(text), ",", ".")
    numbers = text.cast(pa.float64()).to_numpy()
    length = len(shape.strip()) if set(shape.strip()) == {"0"} else None
    if clocks_only:
        clocks = np.where(numbers <= 1, _rounded(np.minimum(numbers, 1) * 86_400, slack), NO_CLOCK)
        return Stamps(np.zeros(len(text), np.int32), clocks)
    if length in (8, 12, 14) and matching(text, "^(19|20)").all():
        return read_stamps(pc.utf8_replace_slice(text, 8, 8, "T"))
    return _from_counts(numbers, slack)


def _from_counts(numbers: NDArray[np.float64], slack: float) -> Stamps:
    seconds = np.full(len(numbers), np.nan)
    for per_day in (1, 1e6):  # Excel's serials, and WinCC's
        fits = (numbers >= 20_000 * per_day) & (numbers < 80_000 * per_day)
        seconds[fits] = (numbers[fits] / per_day - _EXCEL_1970) * 86_400
    serial = np.isfinite(seconds)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (numbers >= 3e8 * per_second) & (numbers < 4.2e9 * per_second)
        seconds[fits] = numbers[fits] / per_second
    known = np.isfinite(seconds)
    seconds[~known] = 0
    exact = np.rint(seconds * 1e6).astype(np.int64) * 1000
    days, clocks = np.divmod(np.where(serial, _rounded(seconds, slack), exact), DAY)
    dates = np.where(known, _pack_days(days.astype("datetime64[D]")), np.int32(0))
    clocks[~known | (serial & (numbers < 80_000) & (clocks == 0))] = NO_CLOCK
    offsets = np.where(serial, NO_OFFSET, 0).astype(np.int16)
    return Stamps(dates, clocks, offsets if (known & ~serial).any() else None)


def _slack(shapes: list[str]) -> float:
    """The seconds by which serials can be out, given the decimals that they were saved with."""
    fractions = (re.fullmatch(r"\s*0{1,5}[.,](0+)\s*", shape) for shape in shapes)
    decimals = max((len(match[1]) for match in fractions if match), default=20)
    return max(43_200 / 10 ** max(decimals, 4) * 1.01, DRIFT_SECONDS)


def _rounded(seconds: NDArray[np.float64], slack: float) -> NDArray[np.int64]:
    """A serial is a rounded fraction, so 45365.41667 means 10:00:00."""
    for unit in (60, 1):
        whole = np.rint(seconds / unit) * unit
        seconds = np.where(np.abs(seconds - whole) <= slack, whole, seconds)
    return np.rint(seconds * 1000).astype(np.int64) * 1_000_000


def _pack_days(days: NDArray[np.datetime64]) -> NDArray[np.int32]:
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    return _pack(Form.YEAR_MONTH_DAY, year + 1970, month + 1, (days - months).astype(np.int64) + 1)
