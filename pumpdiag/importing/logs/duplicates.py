"""Joining the rows that describe one failure."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import count, takewhile

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import LOGGING_LAG
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.vocabulary import means

_ONE_JOB = timedelta(days=7)
"""Rows further apart than this are two failures, even under one number: numbers get reused."""
_DAY, _DAYS_RUNNING = timedelta(days=1), 7
"""The same entry on this many days running may tell of one failure."""
_DAYS_OVERLAPPING = 3
"""Within such days, a second row on fewer days than this was merely entered twice."""


def merge_rows(entries: Sequence[Entry], daily_rows: str | None) -> None:
    """The earliest row takes in the others, which are marked as left out."""
    by_order: dict[tuple[str | None, str], Entry] = {}
    by_mode: dict[tuple[object, str], Entry] = {}
    latest: dict[object, Entry] = {}
    counted: set[tuple[object, ...]] = set()
    if daily_rows != "each":
        _merge_daily_rows(entries, daily_rows)
    usable = [entry for entry in entries if not entry.left_out]
    for entry in sorted(usable, key=lambda entry: (_start(entry), not entry.mode)):
        machine = entry.pump, entry.marks
        if means(entry.mode, "log_cells.back"):
            _close(latest.get(machine) or latest.get(entry.pump), entry)
            continue
        job = by_order.get((entry.pump, entry.order)) if entry.order else None
        if job and not _is_same_job(job, entry):
            job = None
        alike = [by_mode.get((machine, entry.mode)), by_mode.get((machine, ""))]
        alike += [] if entry.mode else [latest.get(machine)]
        first = job or next((other for other in alike if other and _overlaps(other, entry)), entry)
        # A row that was entered twice costs once, and a second order for one failure adds to it.
        spending = (id(first), entry.order, entry.cost, entry.labour_hours)
        if first is not entry:
            _absorb(first, entry, adds=spending not in counted)
        counted.add(spending)
        if first.mode:
            by_mode.pop((machine, ""), None)
        by_order[entry.pump, entry.order] = by_mode[machine, first.mode] = first
        latest[machine] = latest[entry.pump] = first
    for entry in entries:
        undated = entry.lost and entry.start is None and not entry.trouble
        if undated and entry.order and (job := by_order.get((entry.pump, entry.order))):
            _absorb(job, entry, adds=True)


def _merge_daily_rows(entries: Sequence[Entry], which: str | None) -> None:
    """A diary repeats a failure while it lasts, and a list of labels on the days before it."""
    by_day: dict[tuple[object, date], list[Entry]] = defaultdict(list)
    for entry in entries:
        if (entry.date_only or not entry.end) and not (entry.order or entry.left_out):
            by_day[(entry.pump, entry.marks, entry.mode), _day(entry)].append(entry)
    taken: dict[tuple[object, date], Entry] = {}
    # Where two runs overlap, a day has two rows: each pass takes one of them.
    for alike, day in sorted(by_day, key=lambda key: key[1]):
        while by_day[alike, day]:
            days = takewhile(bool, (by_day[alike, day + later * _DAY] for later in count()))
            run = [rows.pop() for rows in days]
            if len(run) < (_DAYS_OVERLAPPING if (alike, day) in taken else _DAYS_RUNNING):
                for entry in (each for each in run if (alike, _day(each)) in taken):
                    _absorb(taken[alike, _day(entry)], entry, adds=False)
                continue
            if which is None:
                cause = f"One entry is repeated on {len(run)} days running, from {run[0].place}."
                remedy = "Say which day is the failure: the last, if they mark the time before it."
                choices = ("first", "last", "each")
                raise InputError(cause, remedy, setting="daily_rows", choices=choices)
            failure = run[0 if which == "first" else -1]
            for entry in run:
                taken[alike, _day(entry)] = failure
                if entry is not failure:
                    _absorb(failure, entry, adds=entry.cost != failure.cost)


def _is_same_job(job: Entry, entry: Entry) -> bool:
    same_machine = job.marks == entry.marks or bool(job.pump and job.start == entry.start)
    return same_machine and _start(entry) - _start(job) <= _ONE_JOB


def _close(failure: Entry | None, repair: Entry) -> None:
    if failure and failure.end is None and _start(repair) > _start(failure):
        failure.end = repair.start
    repair.left_out, repair.mode = f"Says that the pump is back ({repair.mode})", ""


def _start(entry: Entry) -> datetime:
    assert entry.start is not None
    return entry.start


def _day(entry: Entry) -> date:
    return _start(entry).date()


def _overlaps(earlier: Entry, later: Entry) -> bool:
    if earlier.date_only and _day(earlier) == _day(later):
        return True
    lag = _start(earlier) + LOGGING_LAG
    # An order can stay open for months, while the pump is back and fails again.
    is_another_order = earlier.order and later.order and _start(later) > lag
    return _start(later) <= (earlier.end or lag) and not is_another_order


def _absorb(first: Entry, other: Entry, adds: bool) -> None:
    first.end = max(filter(None, [first.end, other.end]), default=None)
    if first.date_only and other.start and _day(other) == _day(first):
        first.start, first.date_only = other.start, other.date_only
    first.downtime_hours = first.downtime_hours or other.downtime_hours
    first.mode, first.cause = first.mode or other.mode, first.cause or other.cause
    for amount in ("cost", "labour_hours"):
        if adds and (more := getattr(other, amount)) is not None:
            setattr(first, amount, (getattr(first, amount) or 0) + more)
    also = f"Also logged as {other.mode}" if other.mode not in ("", first.mode) else ""
    notes = [*first.note.split("; "), other.note, also]
    first.note = "; ".join(list(dict.fromkeys(filter(None, notes)))[:10])
    other.left_out, other.lost = f"Part of the failure in {first.place}", False
