"""Joining the rows that describe one failure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.vocabulary import means

_ONE_JOB = timedelta(days=7)
"""Rows further apart than this are two failures, even under one number: numbers get reused."""


def merge_rows(entries: Sequence[Entry]) -> None:
    """The earliest row takes in the others, which are marked as left out."""
    usable = [entry for entry in entries if not entry.left_out]
    by_number: dict[tuple[str | None, str], Entry] = {}
    by_mode: dict[tuple[str | None, str], Entry] = {}
    latest: dict[str | None, Entry] = {}
    for entry in sorted(usable, key=lambda entry: (_start(entry), not entry.mode)):
        if means(entry.mode, "log_cells.back"):
            _close(latest.get(entry.pump), entry)
            continue
        job = by_number.get((entry.pump, entry.number)) if entry.number else None
        alike = [by_mode.get((entry.pump, entry.mode)), by_mode.get((entry.pump, ""))]
        alike += [] if entry.mode else [latest.get(entry.pump)]
        if job and _start(entry) - _start(job) > _ONE_JOB:
            job = None
        first = job or next((other for other in alike if other and _overlaps(other, entry)), entry)
        if first is not entry:
            _absorb(first, entry)
        if first.mode:
            by_mode.pop((entry.pump, ""), None)
        by_number[entry.pump, entry.number] = by_mode[entry.pump, first.mode] = first
        latest[entry.pump] = first
    for entry in entries:
        undated = entry.lost and entry.times.start is None and not entry.times.trouble
        if undated and entry.number and (job := by_number.get((entry.pump, entry.number))):
            _absorb(job, entry)


def _close(failure: Entry | None, repair: Entry) -> None:
    if failure and failure.times.end is None and _start(repair) > _start(failure):
        failure.times = replace(failure.times, end=_start(repair))
    repair.left_out, repair.mode = f"Says that the pump is back ({repair.mode})", ""


def _start(entry: Entry) -> datetime:
    assert entry.times.start is not None
    return entry.times.start


def _overlaps(earlier: Entry, later: Entry) -> bool:
    if earlier.times.date_only and _start(earlier).date() == _start(later).date():
        return True
    return _start(later) <= (earlier.times.end or _start(earlier))


def _absorb(first: Entry, other: Entry) -> None:
    end = max(filter(None, [first.times.end, other.times.end]), default=None)
    start = other.times.start
    timed = start and not other.times.date_only and start.date() == _start(first).date()
    first.times = replace(other.times if first.times.date_only and timed else first.times, end=end)
    first.mode = first.mode or other.mode
    also = f"Also logged as {other.mode}" if other.mode not in ("", first.mode) else ""
    notes = [*first.note.split("; "), other.note, also]
    first.note = "; ".join(list(dict.fromkeys(filter(None, notes)))[:10])
    other.left_out, other.lost = f"Part of the failure in {first.place}", False
