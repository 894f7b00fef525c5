"""What each column of a table is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.units import split_unit
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.vocabulary import means, rank

_REMARK = re.compile(r"(?s)[(\[].*")
FRACTIONS = {
    "milliseconds": (r"\d{1,3}", 1e6),
    "microseconds": (r"\d{1,6}", 1e3),
    "fraction": (r"0[.,]\d+", 1e9),
}
"""Columns that add part of a second: what their cells look like, and their unit in nanoseconds."""


@dataclass(frozen=True)
class Source:
    """A table, with the engineer's settings and the way that the last file was read."""

    table: CellTable
    mapping: SensorMapping
    remembered: SensorMapping
    lone_tag: str
    """The name for a table's only value column, if it has none of its own."""


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    """Empty where the header gives none."""
    labels: tuple[str, ...] = ()
    """Every header cell above the column."""
    unit: str = ""
    description: str = ""

    @property
    def title(self) -> str:
        return self.name or f"column {self.index + 1}"

    def is_called(self, name: str) -> bool:
        names = [self.title, f"column {self.index + 1}", *self.labels]
        names += [split_unit(each)[0] for each in names]
        return name.strip().casefold() in [each.casefold() for each in names]

    def is_a(self, *kinds: str) -> bool:
        return any(self.rank(kind) is not None for kind in kinds)

    def rank(self, kind: str) -> int | None:
        """How early the vocabulary lists this column's header under `kind`."""
        places = (rank(_REMARK.sub("", label), f"columns.{kind}") for label in self.labels)
        return min((place for place in places if place is not None), default=None)


def names_time(cell: str) -> bool:
    return means(_REMARK.sub("", cell), "columns.time")


@dataclass(frozen=True)
class TimeColumns:
    date: Column
    clock: tuple[Column, ...] = ()
    """The time of day, then perhaps AM or PM."""
    parts: dict[str, Column] = field(default_factory=dict)
    """`month`, `day`, `hour`, `minute`, `second` and a fraction of it, where each has a column.
    With `month`, `date` holds the year."""

    @property
    def indices(self) -> set[int]:
        return {column.index for column in (self.date, *self.clock, *self.parts.values())}


@dataclass(frozen=True)
class ValueColumn:
    column: Column
    tag: str
    """Empty where the tag column alone names the tag."""
    unit: str = ""
    grades: tuple[Column, ...] = ()
    """Its quality columns."""
    other_types: tuple[Column, ...] = ()
    """Where the value stands in the rows that leave `column` blank."""
    only_as_status: bool = False
    """Beside a long table's value: the pump's status, or else nothing."""


@dataclass(frozen=True)
class Group:
    """Value columns that share a time. A paired table has several."""

    time: TimeColumns
    values: tuple[ValueColumn, ...]

    @property
    def grades(self) -> list[Column]:
        return list(dict.fromkeys(column for value in self.values for column in value.grades))


@dataclass(frozen=True)
class Keys:
    """Columns that say which series a row belongs to, or describe it."""

    pump: Column | None = None
    tag: Column | None = None
    unit: Column | None = None
    description: Column | None = None
    others: tuple[Column, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(filter(None, (self.pump, self.tag, self.unit, self.description, *self.others)))


@dataclass(frozen=True)
class Plan:
    source: Source
    rows: list[list[str]] = field(compare=False)
    """Those that it was made from."""
    header_rows: range
    first_row: int
    columns: Sequence[Column]
    groups: Sequence[Group]
    keys: Keys
    spare_times: Sequence[Column]
    numbered_tags: dict[str, str]
    """Names for the numbers in the tag column, from a list above the header."""
    overruled: tuple[str, ...]
    """Columns that would have made the table long or paired, had the user not said otherwise."""

    @property
    def values(self) -> list[ValueColumn]:
        return [value for group in self.groups for value in group.values]

    @property
    def layout(self) -> Literal["wide", "long", "paired"]:
        return "long" if self.keys.tag else "paired" if len(self.groups) > 1 else "wide"
