"""Puts a table's date and time columns together, and picks the time of the samples."""

from collections.abc import Sequence

from pumpdiag.importing.sensors.layout.body import Body
from pumpdiag.importing.sensors.layout.grid import CLOCK, DATE, NUMBER, STAMP, mentions_time
from pumpdiag.importing.sensors.layout.plan import FRACTIONS, Column, TimeColumns
from pumpdiag.importing.times.columns import Holds, mostly_match, time_part
from pumpdiag.importing.times.conversion import stamps_of
from pumpdiag.importing.vocabulary import plain

_CLOCK_PARTS = ("hour", "minute", "second")
_KINDS: dict[Holds, list[int]] = {"dates": [DATE, STAMP], "clocks": [CLOCK], "numbers": [NUMBER]}


class SampleTimes:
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
            return self._time_part(column) != "clock"
        own = model.name if model else ""
        alike = " " in own and own.split()[-1:] == column.name.split()[-1:]
        if not body.cells(column):  # The time column of a paired tag that has no samples.
            return alike or (column.is_a("time") and column.name == own)
        # `Run time` in hours is a tag, so a number must be plainly headed as a time.
        alike = alike and model is not None and body.numeric(model) > 0.5
        return (column.is_a("time") or alike) and self._holds_counts(column)

    def _time_part(self, column: Column) -> str | None:
        body = self._body
        if not (cells := body.cells(column)):
            return None
        if mentions_time(column.name) and mostly_match(cells, r"\D*\d\d?:\d\d(:\d\d)?\D*"):
            return "clock"  # Even in a spelling that cannot be read, which is then reported.
        common = [name for name, kinds in _KINDS.items() if body.share(column, *kinds) > 0.5]
        holds: Holds = common[0] if common else "text"
        as_time = column.is_a("time") and not (holds == "numbers" and self._holds_counts(column))
        # `10.30.15` is a time of day only where another column gives the date.
        as_clock = (as_time and column.is_a("clock")) and any(
            each.is_a("time") and not each.is_a("clock") for each in body.columns
        )
        return time_part(cells, holds, as_time=as_time, as_clock=as_clock, unpadded=True)

    def _holds_counts(self, column: Column) -> bool:
        return self._body.grid.counts_time(column.index).sum() > len(self._body.cells(column)) / 2

    def _completed(self, date: Column, taken: set[int]) -> TimeColumns:
        """With the columns that add the time of day, or its fraction of a second."""
        free = (each for each in self._body.columns if each.index not in taken)
        near = [each for each in free if 0 < abs(each.index - date.index) <= 6]
        near.sort(key=lambda column: (abs(column.index - date.index), column.index < date.index))
        if date.is_a("year"):
            return TimeColumns(date, parts=self._parts(near, ("month", "day", *_CLOCK_PARTS)))
        clock: list[Column] = []
        parts = {}
        clocks = stamps_of(self._body.cells(date)).clocks
        if (clocks <= 0).sum() > 0.9 * len(clocks):
            clock = [column for column in near if self._time_part(column) == "clock"][:1]
            parts = {} if clock else self._parts(near, _CLOCK_PARTS)
        after = next((each for each in near if each.index == (clock or [date])[0].index + 1), None)
        fraction = [name for name in FRACTIONS if after and self._parts([after], [name])]
        if after and fraction and fraction[0] not in parts:
            parts[fraction[0]] = after
        elif after and clock and {"am", "pm"} & set(map(plain, self._body.cells(after))):
            clock.append(after)
        return TimeColumns(date, tuple(clock), parts)

    def _parts(self, near: Sequence[Column], names: Sequence[str]) -> dict[str, Column]:
        parts = {}
        for name in names:
            pattern = FRACTIONS[name][0] if name in FRACTIONS else r"\d\d?"
            headed = (each for each in near if each.is_a(name))
            fitting = [each for each in headed if mostly_match(self._body.cells(each), pattern)]
            if not fitting:
                break
            parts[name] = fitting[0]
        return parts
