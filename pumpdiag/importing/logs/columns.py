"""Which column plays which part, judged by its heading and by its cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.logs.start_and_end import DateAndClock, is_end, start_and_end
from pumpdiag.importing.vocabulary import means, section

NO_COLUMN = "none"
"""In a mapping: the log has no such column, whatever its headings suggest."""
_KEYS = ("pump_column", "mode_column", "start_column", "end_column")
TAG_NUMBER = re.compile(r"[\w./-]{0,12}[^\W\d][ _-]?\d[\w./-]{0,12}")


@dataclass(frozen=True)
class Parts:
    starts: Sequence[DateAndClock]
    """The best first. A row that leaves one blank takes its start from the next."""
    end: DateAndClock | None
    downtime: tuple[Column, int] | None
    """With the seconds in its unit."""
    pump: Column | None
    location: Column | None
    """Tells the pump of a row that leaves it blank."""
    modes: Sequence[Column]
    """A text, and perhaps the code that it spells out."""
    description: Column | None
    number: Column | None

    @property
    def only_finish(self) -> bool:
        start = self.starts[0].date
        return bool(start and is_end(start) and not means(start.heading, "log_columns.stop"))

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
    starts, end = start_and_end(sheet, chosen)
    if not starts:
        return None
    timed = [column for pair in (*starts, end) if pair for column in (pair.date, pair.clock)]
    rest = [c for c in sheet.columns if c not in timed and c.holds not in ("dates", "clocks")]
    pump = chosen["pump_column"] if "pump_column" in chosen else _pump(rest, chosen.values())
    rest = [c for c in rest if c is not pump and not _describes_pump(sheet, c)]
    modes = _modes(sheet, rest)
    if "mode_column" in chosen and chosen["mode_column"] not in modes[:1]:
        modes = list(filter(None, [chosen["mode_column"]]))
    return Parts(
        starts=starts,
        end=end,
        downtime=None if end or "end_column" in chosen else _downtime(rest),
        pump=pump,
        location=_best(rest, "pump") if pump else None,
        modes=modes,
        description=_best([column for column in rest if column not in modes], "description"),
        number=_best(rest, "number"),
    )


def with_remembered(sheet: Sheet, mapping: LogMapping, remembered: LogMapping | None) -> LogMapping:
    """The last log's columns apply only to a log that has them all."""
    names = {key: name for key in _KEYS if (name := getattr(remembered, key, None))}
    columns = {key: sheet.find(name) for key, name in names.items() if not _is_none(sheet, name)}
    if not all(columns.values()):
        return mapping
    unused = [key for key, column in columns.items() if column and not column.filled]
    usable = {key: name for key, name in names.items() if key not in unused}
    return mapping.replace(**{key: getattr(mapping, key) or name for key, name in usable.items()})


def is_flag(column: Column) -> bool:
    answered = bool(column.filled) or "0" in column.cells
    return answered and all(means(cell, "log_cells.yes", "log_cells.no") for cell in column.filled)


def _is_none(sheet: Sheet, name: str) -> bool:
    return name.strip().casefold() == NO_COLUMN and not sheet.find(name)


def _describes_pump(sheet: Sheet, column: Column) -> bool:
    """SAP heads the equipment's name `Description` too, right after its number."""
    namesakes = sum(each.heading == column.heading for each in sheet.columns)
    follows_pump = any(each.index == column.index - 1 for each in called(sheet.columns, "pump"))
    return namesakes > 1 and follows_pump and means(column.heading, "log_columns.description")


def _best(columns: Iterable[Column], part: str) -> Column | None:
    return next((column for column in called(columns, part) if column.filled), None)


def _downtime(columns: Sequence[Column]) -> tuple[Column, int] | None:
    for column in called(columns, "downtime"):
        for seconds in section("log_downtime_units"):
            if column.holds == "numbers" and means(column.heading, f"log_downtime_units.{seconds}"):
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
        columns = [c for c in columns if not means(c.heading, "log_columns.asset_class")]
    if named := called(columns, "mode"):
        code = [column for column in named[1:] if "code" in column.heading.casefold()]
        return [named[0], *code[:1]]
    texts = [column for column in columns if column.holds == "text"]
    others = ("number", "status", "work_type", "pump", "place")
    unnamed = [
        c for c in texts if not means(c.heading, *(f"log_columns.{part}" for part in others))
    ]
    only = unnamed if len(unnamed) == 1 and not called(sheet.columns, "start") else []
    return [*called(texts, "cause"), *called(texts, "description"), *only][:1]


def _names_work(column: Column) -> bool:
    """`Type` can head the modes, or kinds of work such as PM and CM."""
    kinds = ("log_cells.preventive", "log_cells.planned", "log_cells.corrective")
    known = (means(cell, *kinds) for cell in column.filled)
    return means(column.heading, "log_columns.work_type") and 2 * sum(known) > len(column.filled)
