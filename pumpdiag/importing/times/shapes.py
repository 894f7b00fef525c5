"""Where the parts of a date and time stand in a cell.

A cell's shape is its text with every digit set to 0. A column has few shapes, so each is studied
once here, and the digits of all its cells are then picked out by position.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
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
_MONTHS = {
    plain(name): month
    for month, names in enumerate(section("calendar")["months"], start=1)
    for name in names.split()
}
# The parts of a date, by the lengths of its numbers.
_BESIDE_MONTH = {"4 [12]": ("year", "day"), "[12] [24]": ("day", "year")}
_ALL_NUMBERS = {
    "4 [12] [12]": ("year", "month", "day"),
    "[12] [12] [24]": ("first", "middle", "year"),
    "": (),
}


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
    rest = _ZONE_NAME.sub("", re.sub(r"[\s'\"=]", " ", shape).rstrip())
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
    numeric = re.search(r"0[-/.]\w+[-/.]0", text)
    patterns = (_DOTTED_CLOCK, _LAST_HOUR) if numeric else (_DOTTED_CLOCK,)
    found = (pattern.search(text, end.end()) for end in third for pattern in patterns)
    return next(filter(None, found), None)


def _find_date(text: str) -> Shape | None:
    numbers, month, damaged = [], None, False
    for token in _TOKEN.finditer(text):
        if token[0][0] == "0":
            numbers.append(token.span())
        elif named := month_named(token[0]):
            month, damaged = named  # The last: French and Spanish Tuesdays look like March.
        elif not (
            means(token[0], "calendar.filler", "calendar.weekdays")
            or _ZONE_NAME.search(f" {token[0]}")
        ):
            return None
    if [end - start for start, end in numbers] == [8] and not month:
        numbers = list(pairwise(numbers[0][0] + at for at in (0, 4, 6, 8)))
    separator = text[numbers[0][1] : numbers[0][1] + 1] if numbers else ""
    lengths = [str(end - start) for start, end in numbers]
    for pattern, parts in (_BESIDE_MONTH if month else _ALL_NUMBERS).items():
        if re.fullmatch(pattern, " ".join(lengths)) and (month or separator != ","):
            return Shape(dict(zip(parts, numbers, strict=True)), month, damaged, separator)
    return None


def month_named(word: str) -> tuple[int, bool] | None:
    """The month, and whether its accented letter was lost to a wrong encoding."""
    if not re.search(r"[\ufffd?ÃÂï]", word):
        return (_MONTHS[plain(word)], False) if plain(word) in _MONTHS else None
    pattern = ".".join(map(re.escape, re.split(r"[^a-z]+", word.lower())))
    fitting = {month for name, month in _MONTHS.items() if re.fullmatch(pattern, name)}
    return (fitting.pop(), True) if len(fitting) == 1 else None
