"""What each column of a table is for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.columns import AnyColumn, Holds
from pumpdiag.importing.sensors.units import split_unit
from pumpdiag.importing.tables.cells import CellTable
from pumpdiag.importing.time_columns import TimeColumns
from pumpdiag.importing.vocabulary import means

STATUSES = ("status.normal", "status.broken", "status.recovering")
BLANK, NUMBER, DATE, STAMP, CLOCK, TEXT = range(6)
"""The kinds of cell."""


@dataclass(frozen=True)
class Source:
    """A table, with the engineer's settings and the way that the last file was read."""

    table: CellTable
    mapping: SensorMapping
    remembered: SensorMapping
    lone_tag: str
    """The name for a table's only value column, if it has none of its own."""


@dataclass(frozen=True)
class Column(AnyColumn):
    index: int
    name: str
    """Empty where the header gives none."""
    labels: tuple[str, ...]
    filled: list[str] = field(compare=False)
    kinds: list[float] = field(compare=False)
    """The share of each kind among the filled cells."""
    unit: str = ""
    description: str = ""

    @property
    def title(self) -> str:
        return self.name or f"column {self.index + 1}"

    def is_called(self, name: str) -> bool:
        names = [self.title, f"column {self.index + 1}", *self.labels]
        names += [split_unit(each)[0] for each in names]
        return name.strip().casefold() in [each.casefold() for each in names]

    @property
    def holds(self) -> Holds:
        _, number, date, stamp, clock, _ = self.kinds
        shares: dict[Holds, float] = {"dates": date + stamp, "clocks": clock, "numbers": number}
        return next((name for name in shares if shares[name] > 0.5), "text")

    @property
    def is_timely(self) -> bool:
        """`Run time` in hours is a tag, so a number must be plainly headed as a time."""
        return self.is_a("time")

    def share_meaning(self, *paths: str) -> float:
        return self.share(lambda cell: means(cell, *paths))

    @cached_property
    def holds_names(self) -> bool:
        """Text other than states."""
        states = ("cells.on", "cells.off", "cells.bad", *STATUSES)
        return self.kinds[TEXT] > 0.5 and self.share_meaning(*states) < 0.5


Time = TimeColumns[Column]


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

    time: Time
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
