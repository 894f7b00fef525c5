"""Telling failures from preventive and cancelled work."""

import re

from pumpdiag.importing.logs.columns import Parts, is_flag
from pumpdiag.importing.logs.sheet import Column, Sheet, called
from pumpdiag.importing.vocabulary import means


class WorkFilter:
    """Only what a row plainly says leaves it out: a kind of work that is not known stays in."""

    def __init__(self, sheet: Sheet, parts: Parts) -> None:
        columns = [column for column in sheet.columns if column not in parts.modes]
        flags = [column for column in columns if is_flag(column)]
        self._statuses = called(columns, "status")
        self._types = [column for column in called(columns, "work_type") if _types_work(column)]
        self._states = [] if parts.modes else [c for c in self._statuses if _judges_pump(c)]
        self._cancelled = called(flags, "cancelled_flag")
        self._preventive = called(flags, "preventive_flag")
        self._breakdown = called(flags, "failure_flag")[:1]
        self._texts = [*parts.modes, *filter(None, [parts.description])]

    def reason_against(self, row: int) -> str | None:
        return self._cancellation(row) or self._other_work(row)

    def unknown_type(self, row: int) -> str | None:
        """The row's kind of work, where nothing says whether that is a failure."""
        if self._breakdown or self._preventive or _first(self._types, row, "corrective"):
            return None
        return next((column.cells[row] for column in self._types if column.cells[row]), None)

    def _cancellation(self, row: int) -> str | None:
        for column in self._statuses:
            # SAP lists several statuses in one cell.
            statuses = re.findall(r"\w+", column.cells[row])
            if any(means(status, "log_cells.cancelled") for status in statuses):
                return f"Cancelled or deleted ({_quoted(column, row)})"
        flagged = _first(self._cancelled, row, "yes")
        return flagged and f"Cancelled or deleted ({flagged})"

    def _other_work(self, row: int) -> str | None:
        if normal := _first(self._states, row, "normal"):
            return f"Says that nothing failed ({normal})"
        if _first(self._breakdown, row, "yes"):
            return None
        planned = _first(self._preventive, row, "yes") or _first(
            self._types, row, "preventive", "planned"
        )
        if planned:
            return f"Preventive or planned work ({planned})"
        if self._breakdown:
            return f"Not marked as a failure ({_quoted(self._breakdown[0], row)})"
        if _first(self._preventive, row, "no") or _first(self._types, row, "corrective"):
            return None
        named = [column for column in self._texts if column.cells[row]][:1]
        planned = _first(named, row, "planned")
        return planned and f"Preventive or planned work ({planned})"


def _types_work(column: Column) -> bool:
    telling = any(
        means(cell, "log_cells.planned", "log_cells.corrective") for cell in column.filled
    )
    return telling or not means(column.heading, "log_columns.any_type")


def _judges_pump(column: Column) -> bool:
    return any(means(cell, "log_cells.down") for cell in column.filled)


def _first(columns: list[Column], row: int, *meanings: str) -> str | None:
    """The first of the row's cells that has one of the meanings, with its column's name."""
    paths = [f"log_cells.{meaning}" for meaning in meanings]
    for column in columns:
        # `PM - Preventive maintenance` gives a code and its text.
        if any(means(part, *paths) for part in re.split(r" [-–] |: ", column.cells[row])):
            return _quoted(column, row)
    return None


def _quoted(column: Column, row: int) -> str:
    return f"{column.name} is {column.cells[row] or 'blank'}"
