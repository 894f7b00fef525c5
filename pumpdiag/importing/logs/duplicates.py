"""Joining the rows that describe one failure."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pumpdiag.domain.records.history import LOGGING_LAG
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.vocabulary import means

_ONE_JOB = timedelta(days=7)
"""Rows further apart than this are two failures, even under one number: numbers get reused."""
_DAY, _DAYS_RUNNING = timedelta(days=1), 7
"""A diary that has the same entry on this many days running tells of one failure."""


def merge_rows(entries: Sequence[Entry]) -> None:
    """The earliest row takes in the others, which are marked as left out."""
    by_order: dict[tuple[str | None, str], Entry] = {}
    by_mode: dict[tuple[object, str], Entry] = {}
    latest: dict[object, Entry] = {}
    counted: set[tuple[object, ...]] = set()
    usable = [entry for entry in entries if not entry.left_out]
    repeats = _repeated_daily(usable)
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
        job = job or (alike[0] if (machine, entry.mode, entry.start) in repeats else None)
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


def _repeated_daily(entries: Sequence[Entry]) -> set[tuple[object, str, datetime]]:
    days = {((e.pump, e.marks), e.mode, _start(e)) for e in entries if e.date_only and not e.order}
    week = [count * _DAY for count in range(_DAYS_RUNNING)]
    firsts = (d for d in days if all((*d[:2], d[2] + later) in days for later in week))
    return {(machine, mode, day + later) for machine, mode, day in firsts for later in week[1:]}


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


def _overlaps(earlier: Entry, later: Entry) -> bool:
    if earlier.date_only and _start(earlier).date() == _start(later).date():
        return True
    lag = _start(earlier) + LOGGING_LAG
    # An order can stay open for months, while the pump is back and fails again.
    is_another_order = earlier.order and later.order and _start(later) > lag
    return _start(later) <= (earlier.end or lag) and not is_another_order


def _absorb(first: Entry, other: Entry, adds: bool) -> None:
    first.end = max(filter(None, [first.end, other.end]), default=None)
    if first.date_only and other.start and other.start.date() == _start(first).date():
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
