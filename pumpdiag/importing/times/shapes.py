"""Where the parts of a date and time stand in a cell.

A cell's shape is its text with every digit set to 0. A column has few shapes, so each is studied
once here, and the digits of all its cells are then picked out by position.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from pumpdiag.importing.vocabulary import means, plain, section

Span = tuple[int, int]

_ZEROS = str.maketrans("123456789", "000000000")
_COLON_CLOCK = re.compile(
    r"(?<!0)(?P<hour>00?):(?P<minute>00?)(?::(?P<second>00?)(?:[.,:](?P<fraction>0+))?)?(?!0)"
)
_WORDED_CLOCK = re.compile(
    r"(?<!0)(?P<hour>00?)[h時时시] ?(?P<minute>00?)[m分분]?(?: ?(?P<second>00?)[s秒초])?(?!0)"
)
_DOTTED_CLOCK = re.compile(
    r"(?<=0[ T_-])(?P<hour>00?)[.-](?P<minute>00)"
    r"(?:[.-](?P<second>00)(?:[.,](?P<fraction>0+))?)?(?![0.])"
)
_PACKED_CLOCK = re.compile(
    r"(?<=^0{8})[ T_-]?(?P<hour>00)(?P<minute>00)(?:(?P<second>00)(?:\.(?P<fraction>0+))?)?(?!0)"
)
_BARE_HOUR = re.compile(r"(?<= )(?P<hour>00?)(?= ?[AaPp]\.?[Mm]\.?$)")
_LAST_HOUR = re.compile(r"(?<=0[ T])(?P<hour>00?)h?$")
_OFFSET = re.compile(
    r"(?:(?:UTC|GMT) ?)?(?P<sign>[+−-])(?P<offset_hour>00?)(?::?(?P<offset_minute>00))?"
    r"(?: ?UTC)?\s*$|(?<![A-Za-z])(?:Z|z|UTC|GMT)\s*$"
)
_ZONE_NAME = re.compile(
    r"\s*(\[[\w/+-]+\]|\([A-Za-z ]+\)|(?<= )[A-Z]{1,3}[SDE]T|(?<= )(MES?Z|MSK|WIB)"
    r"|(?<=:00 | [AP]M )(?!GMT)[A-Z]{2,3}T)\s*$"
)
_AM, _PM = (
    "|".join(section("calendar")[half].replace(".", r"\.?\s?").split()) for half in ("am", "pm")
)
_HALF_DAY = re.compile(rf"(?i)(?<![a-z])(?:({_AM})|({_PM}))(?![a-z])")
_TOKEN = re.compile(r"0+|[^0\s.,/:'\"=()_-]+")
_NUMBER = re.compile(r"\s*0+(?:[.,]0+)?(?:[eE]\+?0+)?\s*")


@dataclass(frozen=True)
class Shape:
    spans: dict[str, Span] = field(default_factory=dict)
    """Byte positions of `year`, `month` and `day`, or of `first`, `middle` and `year` where their
    order is open, and of `hour`, `minute`, `second`, `fraction` and the offset's parts."""
    month: int | None = None
    """Set where the month is named."""
    damaged_month: bool = False
    separator: str = ""
    half_day: Literal["am", "pm"] | None = None
    offset_sign: int | None = None
    number: bool = False
    """A plain number, which may count days or seconds, or be a date with no separators."""

    @property
    def has_date(self) -> bool:
        return "year" in self.spans

    @property
    def has_clock(self) -> bool:
        return "hour" in self.spans


def shape_of_cell(cell: str) -> Shape | None:
    return study(shape_of(cell))


def shape_of(cell: str) -> str:
    return cell.translate(_ZEROS)


@lru_cache(maxsize=20_000)
def study(shape: str) -> Shape | None:
    """None where the shape is not a date, a time of day or a number."""
    if "0" not in shape or len(shape) > 80:
        return None
    if _NUMBER.fullmatch(shape):
        return Shape(number=True)
    rest = re.sub(r"[\s'\"=]", " ", shape).rstrip()
    rest = _ZONE_NAME.sub("", rest)
    spans: dict[str, Span] = {}
    clock = _find_clock(rest)
    half_day: Literal["am", "pm"] | None = None
    sign = None
    if clock:
        offset = _OFFSET.search(rest, clock.end())
        sign = offset and (-1 if offset["sign"] in ("-", "−") else 1)
        if half := _HALF_DAY.search(rest):
            half_day = "am" if half[1] else "pm"
        for match in filter(None, [clock, offset, half]):
            spans |= {name: match.span(name) for name, text in match.groupdict().items() if text}
            rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    date = _find_date(rest)
    if date is None or not (clock or date.spans):
        return None
    in_bytes = {
        name: (len(shape[:start].encode()), len(shape[:end].encode()))
        for name, (start, end) in (spans | date.spans).items()
    }
    return Shape(in_bytes, date.month, date.damaged_month, date.separator, half_day, sign)


def _find_clock(text: str) -> re.Match[str] | None:
    for pattern in (_PACKED_CLOCK, _COLON_CLOCK, _WORDED_CLOCK, _BARE_HOUR):
        if match := pattern.search(text):
            return match
    # Only after a whole date, since a date can be spelled with the same marks.
    third = list(re.finditer(r"0+|[^\W\d_T]{3,}", text))[2:3]
    patterns = (
        (_DOTTED_CLOCK, _LAST_HOUR) if re.search(r"0[-/.]\w+[-/.]0", text) else (_DOTTED_CLOCK,)
    )
    return next(
        filter(None, (each.search(text, end.end()) for end in third for each in patterns)), None
    )


def _find_date(text: str) -> Shape | None:
    numbers, months = [], []
    for token in _TOKEN.finditer(text):
        if token[0][0] == "0":
            numbers.append(token.span())
        elif month := month_named(token[0]):
            months.append(month)
        elif not (
            means(token[0], "calendar.filler", "calendar.weekdays")
            or _ZONE_NAME.search(f" {token[0]}")
        ):
            return None
    if months:
        # French and Spanish Tuesdays look like March, and come before the month.
        return _named_date(numbers, *months[-1])
    separator = text[numbers[0][1] : numbers[0][1] + 1] if numbers else ""
    return _numeric_date(numbers, separator)


def _named_date(numbers: list[Span], month: int, damaged: bool) -> Shape | None:
    lengths = [end - start for start, end in numbers]
    if lengths in ([4, 1], [4, 2]):
        return Shape({"year": numbers[0], "day": numbers[1]}, month, damaged)
    if lengths in ([1, 2], [2, 2], [1, 4], [2, 4]):
        return Shape({"day": numbers[0], "year": numbers[1]}, month, damaged)
    return None


def _numeric_date(numbers: list[Span], separator: str) -> Shape | None:
    lengths = [end - start for start, end in numbers]
    if not numbers:
        return Shape()
    if lengths == [8]:
        at = numbers[0][0]
        return Shape({"year": (at, at + 4), "month": (at + 4, at + 6), "day": (at + 6, at + 8)})
    if len(numbers) != 3 or lengths[1] > 2 or separator == ",":
        return None
    if lengths[0] == 4 and lengths[2] <= 2:
        return Shape(dict(zip(("year", "month", "day"), numbers, strict=True)))
    if lengths[0] <= 2 and lengths[2] in (2, 4):
        spans = dict(zip(("first", "middle", "year"), numbers, strict=True))
        return Shape(spans, separator=separator)
    return None


def month_named(word: str) -> tuple[int, bool] | None:
    """The month, and whether its accented letter was lost to a wrong encoding."""
    damaged = bool(re.search(r"[\ufffd?ÃÂï]", word))
    if not damaged:
        month = _months().get(plain(word))
        return (month, False) if month else None
    pattern = ".".join(map(re.escape, re.split(r"[^a-z]+", word.lower())))
    fitting = {month for name, month in _months().items() if re.fullmatch(pattern, name)}
    return (fitting.pop(), True) if len(fitting) == 1 else None


@cache
def _months() -> dict[str, int]:
    lists = enumerate(section("calendar")["months"], start=1)
    return {plain(name): month for month, names in lists for name in names.split()}
