"""Which column plays which part, judged by its heading and by its cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pumpdiag.domain.mapping import LogMapping
from pumpdiag.importing.logs.sheet import Column, Sheet
from pumpdiag.importing.logs.words import listed, rank, says
from pumpdiag.importing.times.parsing import stamps_of

NO_COLUMN = "none"
"""In a mapping: the log has no such column, whatever its headings suggest."""
_KEYS = ("pump_column", "mode_column", "start_column", "end_column")
TAG_NUMBER = re.compile(r"[\w./-]{0,12}[^\W\d][ _-]?\d[\w./-]{0,12}")


@dataclass(frozen=True)
class TimeColumns:
    date: Column | None
    """None for an end that gives only the time of day."""
    clock: Column | None = None


@dataclass(frozen=True)
class Parts:
    starts: Sequence[TimeColumns]
    """The best first. A row that leaves one blank takes its start from the next."""
    end: TimeColumns | None
    downtime: tuple[Column, int] | None
    """With the seconds in its unit."""
    pump: Column | None
    modes: Sequence[Column]
    """A text, and perhaps the code that it spells out."""
    description: Column | None
    number: Column | None

    @property
    def only_finish(self) -> bool:
        start = self.starts[0].date
        return start is not None and _is_end(start)

    def names(self) -> dict[str, str | None]:
        end = (self.end.date or self.end.clock) if self.end else None
        columns = (self.pump, next(iter(self.modes), None), self.starts[0].date, end)
        return {key: c.name if c else None for key, c in zip(_KEYS, columns, strict=True)}


def parts_of(sheet: Sheet, mapping: LogMapping) -> Parts | None:
    """None where no column holds dates."""
    chosen = {
        key: None if _is_none(sheet, name) else sheet.named(name, key)
        for key in _KEYS
        if (name := getattr(mapping, key))
    }
    starts, end = _times(sheet, chosen)
    if not starts:
        return None
    timed = [column for pair in (*starts, end) if pair for column in (pair.date, pair.clock)]
    rest = [c for c in sheet.columns if c not in timed and c.holds not in ("dates", "clocks")]
    pump = chosen["pump_column"] if "pump_column" in chosen else _pump(rest, chosen.values())
    rest = [column for column in rest if column is not pump]
    modes = _modes(sheet, rest)
    if "mode_column" in chosen and chosen["mode_column"] not in modes[:1]:
        modes = list(filter(None, [chosen["mode_column"]]))
    return Parts(
        starts=starts,
        end=end,
        downtime=None if end or "end_column" in chosen else _downtime(rest),
        pump=pump,
        modes=modes,
        description=_best([column for column in rest if column not in modes], "description"),
        number=_best(rest, "number"),
    )


def with_remembered(sheet: Sheet, mapping: LogMapping, remembered: LogMapping | None) -> LogMapping:
    """The last log's columns apply only to a log that has them all."""
    names = {key: name for key in _KEYS if (name := getattr(remembered, key, None))}
    columns = [sheet.find(name) for name in names.values() if not _is_none(sheet, name)]
    if not all(column and column.filled for column in columns):
        return mapping
    return mapping.replace(**{key: getattr(mapping, key) or name for key, name in names.items()})


def called(columns: Iterable[Column], part: str) -> list[Column]:
    """Those whose heading names the part, the most telling first."""
    ranks = {column: rank(column.heading, f"columns.{part}") for column in columns}
    named = {column: place for column, place in ranks.items() if place is not None}
    return sorted(named, key=lambda column: named[column])


def is_flag(column: Column) -> bool:
    return bool(column.filled) and all(says(c, "cells.yes", "cells.no") for c in column.filled)


def _is_none(sheet: Sheet, name: str) -> bool:
    return name.strip().casefold() == NO_COLUMN and not sheet.find(name)


def _best(columns: Iterable[Column], part: str) -> Column | None:
    return next((column for column in called(columns, part) if column.filled), None)


def _is_end(column: Column) -> bool:
    """`Failure end` names both parts, and so does `Restart`."""
    start = rank(column.heading, "columns.start")
    named_outright = start is not None and "*" not in listed()["columns"]["start"].split()[start]
    return says(column.heading, "columns.end") and not named_outright


def _holds_dates(column: Column) -> bool:
    if column.holds == "numbers" and says(column.heading, "columns.start", "columns.end"):
        # Excel's serials and 20240131 are dates. Order numbers can pass for seconds since 1970.
        stamps = stamps_of(column.filled)
        return bool(stamps.dates.all()) and not says(column.heading, "columns.number")
    return column.holds == "dates"


def _times(
    sheet: Sheet, chosen: dict[str, Column | None]
) -> tuple[list[TimeColumns], TimeColumns | None]:
    dated = [c for c in sheet.columns if _holds_dates(c) or not sheet.row_numbers]
    usable = [c for c in dated if not says(c.heading, "columns.other_date")]
    usable = [c for c in usable if c not in chosen.values()]
    ends = called(filter(_is_end, usable), "end")
    starts = called((column for column in usable if column not in ends), "start")
    unnamed = [c for c in usable if c not in (*starts, *ends) and c.holds == "dates"]
    if start := chosen.get("start_column"):
        named_as_start = says(start.heading, "columns.start") and not _is_end(start)
        starts = [start, *starts] if named_as_start else [start]
    elif not starts and len(unnamed) <= 2:
        starts = unnamed[:1] or ends[:1]
        ends = [column for column in (*ends, *unnamed) if column not in starts]
    end = chosen.get("end_column", ends[0] if ends else None)
    clocks = [c for c in sheet.columns if c not in dated and _holds_clocks(c)]
    if end in clocks:
        return [_with_clock(start, clocks) for start in starts], TimeColumns(None, end)
    pairs = [_with_clock(start, clocks, index == 0) for index, start in enumerate(starts)]
    if end:
        return pairs, _with_clock(end, clocks, True)
    closing = None if "end_column" in chosen else _best(filter(_is_end, clocks), "end")
    if closing is None or not pairs or closing is pairs[0].clock:
        return pairs, None
    return pairs, TimeColumns(None, closing)


def _holds_clocks(column: Column) -> bool:
    if says(column.heading, "columns.downtime"):
        return False
    if column.holds == "numbers":
        timely = says(column.heading, "columns.clock", "columns.start", "columns.end")
        return timely and all(re.fullmatch(r"\d{6}|0[.,]\d+", cell) for cell in column.filled)
    return column.holds == "clocks"


def _with_clock(date: Column, clocks: Sequence[Column], main: bool = False) -> TimeColumns:
    """A date's time of day stands beside it, or elsewhere under a heading for the same part."""
    part = "end" if _is_end(date) else "start"
    alike = [
        clock
        for clock in clocks
        if not clock.heading
        or says(clock.heading, "columns.clock")
        or _is_end(clock) == (part == "end")
    ]
    beside = [clock for clock in alike if clock.index == date.index + 1]
    elsewhere = called(alike, part) if main else []
    return TimeColumns(date, next(iter([*beside, *elsewhere]), None))


def _downtime(columns: Sequence[Column]) -> tuple[Column, int] | None:
    for column in called(columns, "downtime"):
        for seconds in listed()["downtime_units"]:
            if column.holds == "numbers" and says(column.heading, f"downtime_units.{seconds}"):
                return column, int(seconds)
    return None


def _pump(columns: Sequence[Column], taken: Iterable[Column | None]) -> Column | None:
    columns = [column for column in columns if column not in list(taken)]
    places = [column for column in columns if not column.heading] + called(columns, "place")
    tagged = (c for c in places if c.filled and all(map(TAG_NUMBER.fullmatch, c.filled)))
    return _best(columns, "pump") or next(tagged, None)


def _modes(sheet: Sheet, columns: Sequence[Column]) -> list[Column]:
    columns = [c for c in columns if c.filled and not is_flag(c) and not _names_work(c)]
    if called(sheet.columns, "maximo"):
        columns = [c for c in columns if not says(c.heading, "columns.asset_class")]
    if named := called(columns, "mode"):
        code = [column for column in named[1:] if "code" in column.heading.casefold()]
        return [named[0], *code[:1]]
    texts = [column for column in columns if column.holds == "text"]
    others = ("number", "status", "work_type", "pump", "place")
    unnamed = [c for c in texts if not says(c.heading, *(f"columns.{part}" for part in others))]
    only = unnamed if len(unnamed) == 1 and not called(sheet.columns, "start") else []
    return [*called(texts, "cause"), *called(texts, "description"), *only][:1]


def _names_work(column: Column) -> bool:
    """`Type` can head the modes, or kinds of work such as PM and CM."""
    kinds = ("cells.preventive", "cells.planned", "cells.corrective")
    known = sum(says(cell, *kinds) for cell in column.filled)
    return says(column.heading, "columns.work_type") and 2 * known > len(column.filled)
