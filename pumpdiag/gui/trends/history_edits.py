"""The changes to a pump's history that can be made on a plot. Each returns a new history."""

from collections.abc import Sequence
from datetime import datetime

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import (
    NORMAL,
    Failure,
    History,
    Interval,
    Mark,
    failure_mode,
    name_key,
)
from pumpdiag.domain.results.health import Outage
from pumpdiag.gui.trends.references import Reference

Entry = Failure | Mark
_NOUNS = {
    "planned_stop": "planned stop",
    "excluded": "span left out of training",
    "note": "note",
    "reference": "healthy reference",
}


def noun_of(entry: Entry) -> str:
    return "failure" if isinstance(entry, Failure) else _NOUNS[entry.kind]


def replaced(history: History, old: Entry | None, new: Entry | None) -> History:
    """With no `old` this adds, and with no `new` it deletes."""
    entries: list[Entry] = [
        *history.failures,
        *history.marks,
        *map(Reference.of, history.references),
    ]
    if old is not None and old in entries:
        entries.remove(old)
    if new is not None and new not in entries:
        entries.append(new)
    failures = (entry for entry in entries if isinstance(entry, Failure))
    marks = (entry for entry in entries if type(entry) is Mark)
    references = (Interval(start=e.start, end=e.end) for e in entries if isinstance(e, Reference))
    return history.replace(
        failures=tuple(sorted(failures, key=lambda failure: (failure.start, failure.mode))),
        marks=tuple(sorted(marks, key=lambda mark: mark.start)),
        references=tuple(sorted(references, key=lambda span: span.start)),
    )


def retimed(entry: Entry, start: datetime, end: datetime | None) -> Entry:
    if end is None and isinstance(entry, Mark):
        raise InputError(f"A {noun_of(entry)} needs an end.", "Type one such as 2025-03-01 14:00.")
    if end is not None and end < start:
        raise InputError("The end is before the start.", "Correct one of the two.")
    if (start, end) == (entry.start, entry.end):
        return entry
    if isinstance(entry, Failure):
        return entry.replace(start=start, end=end, date_only=False)
    return entry.replace(start=start, end=end)


def typed_mode(text: str, modes: Sequence[str]) -> str:
    """A mode that exists keeps its spelling, so that a slip of case makes no second mode."""
    text = failure_mode(text)
    key = name_key(text)
    if not key:
        raise InputError("The failure needs a mode.", "Choose one, or type a new one.")
    if key == name_key(NORMAL):
        raise InputError(f"“{NORMAL}” is not a failure mode.", "Name what went wrong.")
    return next((mode for mode in modes if name_key(mode) == key), " ".join(text.split()))


def confirmed_as_failure(history: History, outage: Outage, mode: str) -> History:
    """Also removes a planned-stop mark on it, unless the mark reaches well beyond the stop."""
    for mark in history.marks:
        shared = min(mark.end, outage.end) - max(mark.start, outage.start)
        if mark.kind == "planned_stop" and 2 * shared >= mark.end - mark.start:
            history = replaced(history, mark, None)
    end = outage.end if outage.end_source in ("logged", "detected") else None
    return replaced(
        history, None, Failure(mode=mode, start=outage.start, end=end, source="detected")
    )


def overruled_as_planned(history: History, outage: Outage, logged: Failure | None) -> History:
    """Also removes `logged`, the failure that was on record for this outage."""
    text = logged.note if logged else ""
    mark = Mark(kind="planned_stop", start=outage.start, end=outage.end, text=text)
    return replaced(history, logged, mark)
