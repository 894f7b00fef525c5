"""Which columns hold the samples' times."""

import re
from collections.abc import Sequence

from pumpdiag.importing.sensors.layout.body import Body
from pumpdiag.importing.sensors.layout.grid import CLOCK, DATE, NUMBER, STAMP
from pumpdiag.importing.sensors.layout.plan import Column, TimeColumns
from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.times.stamps import DOTTED_CLOCK, FORM, NO_CLOCK
from pumpdiag.importing.vocabulary import plain

_CLOCK_PARTS = ("hour", "minute", "second")


class TimeFinder:
    def __init__(self, body: Body) -> None:
        self._body = body

    def find(self, anchor: int) -> list[TimeColumns]:
        """Every time in the table, from the left. Column `anchor` is known to hold one."""
        columns = self._body.columns
        model = next((each for each in columns if each.index == anchor), None)
        found: list[TimeColumns] = []
        taken: set[int] = set()
        for column in columns:
            if column.index not in taken and (column == model or self._holds_dates(column, model)):
                found.append(self._completed(column, taken))
                taken |= found[-1].indices
        return found

    def own_time(self, times: Sequence[TimeColumns]) -> TimeColumns:
        """The sample's time, rather than that of the query, the day or the export."""

        def rank(time: TimeColumns) -> tuple[bool, ...]:
            constant = (
                len({tuple(row[index] for index in time.indices) for row in self._body.rows}) == 1
            )
            timed = len(time.indices) > 1 or self._body.share(time.date, STAMP, NUMBER) > 0
            counted = self._body.numeric(time.date) > 0.5
            universal = "utc" in plain(time.date.name)
            return constant, not timed, time.date.is_a("other_time"), counted, universal

        return min(times, key=rank)

    def _holds_dates(self, column: Column, model: Column | None) -> bool:
        body = self._body
        if body.share(column, DATE, STAMP) > 0.5:
            return not self._holds_clocks(column)
        own = model.name if model else ""
        alike = " " in own and own.split()[-1:] == column.name.split()[-1:]
        if not body.cells(column):  # The time column of a paired tag that has no samples.
            return alike or (column.is_a("time") and column.name == own)
        # `Run time` in hours is a tag, so a number must be plainly headed as a time.
        alike = alike and model is not None and body.numeric(model) > 0.5
        return (column.is_a("time") or alike) and self._holds_counts(column)

    def _holds_clocks(self, column: Column) -> bool:
        body = self._body
        if body.share(column, STAMP) > 0.5:  # Excel and Access put bare times on their day zero.
            years = stamps_of(body.cells(column)).dates % FORM // 10_000
            return 0 < len(years) * 0.9 < ((years == 1899) | (years == 1900)).sum()
        if column.is_a("clock") and self._all_match(column, DOTTED_CLOCK):
            return any(each.is_a("time") and not each.is_a("clock") for each in body.columns)
        if body.numeric(column) > 0.5 and column.is_a("time") and not self._holds_counts(column):
            cells = body.cells(column)
            return (stamps_of([""] * len(cells), cells).clocks != NO_CLOCK).sum() > 0.9 * len(cells)
        return body.share(column, CLOCK) > 0.5

    def _holds_counts(self, column: Column) -> bool:
        return self._body.grid.counts_time(column.index).sum() > len(self._body.cells(column)) / 2

    def _completed(self, date: Column, taken: set[int]) -> TimeColumns:
        """With the columns that add the time of day, or its fraction of a second."""
        near = [
            each
            for each in self._body.columns
            if 0 < abs(each.index - date.index) <= 6 and each.index not in taken
        ]
        near.sort(key=lambda column: (abs(column.index - date.index), column.index < date.index))
        if date.is_a("year"):
            return TimeColumns(date, parts=self._parts(near, ("month", "day", *_CLOCK_PARTS)))
        clock: list[Column] = []
        parts = {}
        clocks = stamps_of(self._body.cells(date)).clocks
        if (clocks <= 0).sum() > 0.9 * len(clocks):
            clock = [column for column in near if self._holds_clocks(column)][:1]
            parts = {} if clock else self._parts(near, _CLOCK_PARTS)
        after = next((each for each in near if each.index == (clock or [date])[0].index + 1), None)
        if after and self._holds_milliseconds(after):
            parts["milliseconds"] = after
        elif after and clock and {"am", "pm"} & set(map(plain, self._body.cells(after))):
            clock.append(after)
        return TimeColumns(date, tuple(clock), parts)

    def _holds_milliseconds(self, column: Column) -> bool:
        pattern = r"\d{1,3}" if column.is_a("milliseconds") else r"0[.,]\d+"
        return column.is_a("milliseconds", "second") and self._all_match(column, pattern)

    def _all_match(self, column: Column, pattern: str) -> bool:
        cells = self._body.cells(column)
        return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > 0.9 * len(cells)

    def _parts(self, near: Sequence[Column], names: Sequence[str]) -> dict[str, Column]:
        parts = {}
        for name in names:
            fitting = [each for each in near if each.is_a(name) and self._all_match(each, r"\d\d?")]
            if not fitting:
                break
            parts[name] = fitting[0]
        return parts
