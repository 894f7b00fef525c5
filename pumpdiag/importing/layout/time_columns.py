"""Which columns hold the samples' times."""

from collections.abc import Sequence

from pumpdiag.importing.layout.grid import CLOCK, DATE, NUMBER, STAMP, Grid, mentions_time
from pumpdiag.importing.layout.plan import Column, TimeColumns
from pumpdiag.importing.times.parsing import stamps_of
from pumpdiag.importing.times.stamps import FORM, NO_CLOCK
from pumpdiag.importing.vocabulary import plain

_CLOCK_PARTS = ("hour", "minute", "second")


class TimeFinder:
    def __init__(self, grid: Grid, first_row: int, columns: Sequence[Column]) -> None:
        self._grid, self._first_row, self._columns = grid, first_row, columns

    def find(self, anchor: int) -> list[TimeColumns]:
        """Every time in the table, from the left. `anchor` is known to hold one."""
        found: list[TimeColumns] = []
        for column in self._columns:
            taken = {index for each in found for index in each.indices}
            if column.index not in taken and (column.index == anchor or self._holds_dates(column)):
                found.append(self._completed(column, taken))
        return found

    def own_time(self, times: Sequence[TimeColumns]) -> TimeColumns:
        """The sample's time, rather than that of the query, the day or the export."""

        def rank(time: TimeColumns) -> tuple[bool, bool, bool, bool, bool]:
            timed = len(time.indices) > 1 or self._share(time.date, STAMP, NUMBER) > 0
            counted = self._share(time.date, NUMBER) > 0.5
            universal = "utc" in plain(time.date.name)
            return (
                not self.varies(time),
                not timed,
                time.date.is_a("other_time"),
                counted,
                universal,
            )

        return min(times, key=rank)

    def varies(self, time: TimeColumns) -> bool:
        rows = self._grid.rows[self._first_row :]
        return len({tuple(row[index] for index in time.indices) for row in rows}) > 1

    def _share(self, column: Column, *kinds: int) -> float:
        return self._grid.share(column.index, self._first_row, *kinds)

    def _cells(self, column: Column) -> list[str]:
        return [cell for cell in self._grid.cells(column.index, self._first_row) if cell]

    def _holds_dates(self, column: Column) -> bool:
        if self._share(column, DATE, STAMP) > 0.5:
            return not self._holds_clocks(column)
        # `Run time` in seconds is a tag, so a number must be plainly headed as a time.
        last_word = column.name.rpartition(" ")[2]
        paired = last_word == "Time" and any(
            each.name.endswith(" ValueY") for each in self._columns
        )
        if (column.is_a("time") or paired) and self._share(column, NUMBER) > 0:
            return self._grid.counts_time(column.index).sum() > len(self._cells(column)) / 2
        return False

    def _holds_clocks(self, column: Column) -> bool:
        if self._share(column, STAMP) > 0.5:  # Excel and Access put bare times on their day zero.
            years = stamps_of(self._cells(column)).dates % FORM // 10_000
            return bool(((years == 1899) | (years == 1900)).mean() > 0.9)
        if self._share(column, NUMBER) > 0.5 and mentions_time(column.name):
            cells = self._cells(column)
            return (
                stamps_of(cells, cells).clocks != NO_CLOCK
            ).mean() > 0.9 and not self._holds_counts(column)
        return self._share(column, CLOCK) > 0.5

    def _holds_counts(self, column: Column) -> bool:
        return bool(self._grid.counts_time(column.index).mean() > 0.5)

    def _completed(self, date: Column, taken: set[int]) -> TimeColumns:
        free = [column for column in self._columns if column.index not in (*taken, date.index)]
        free.sort(key=lambda column: abs(column.index - date.index - 0.1))
        if date.is_a("year"):
            return TimeColumns(date, parts=self._parts(free, ("month", "day", *_CLOCK_PARTS)))
        clock: list[Column] = []
        parts = {}
        if (stamps_of(self._cells(date)).clocks <= 0).mean() > 0.9:
            clock = [column for column in free if self._holds_clocks(column)][:1]
            parts = {} if clock else self._parts(free, _CLOCK_PARTS)
        after = (clock[0] if clock else date).index + 1
        for column in free:
            if column.index == after and column.is_a("milliseconds"):
                parts["milliseconds"] = column
            elif (
                column.index == after
                and clock
                and {"am", "pm"} & set(map(plain, self._cells(column)))
            ):
                clock.append(column)
        return TimeColumns(date, tuple(clock), parts)

    def _parts(self, free: Sequence[Column], names: Sequence[str]) -> dict[str, Column]:
        parts = {}
        for name in names:
            column = next(
                (each for each in free if each.is_a(name) and self._share(each, NUMBER) > 0.5), None
            )
            if column is None:
                break
            parts[name] = column
        return parts
