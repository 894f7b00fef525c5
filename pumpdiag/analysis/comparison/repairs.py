"""Did the repair work? The running before and after it, against earlier healthy running."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256

import numpy as np

from pumpdiag.analysis.comparison.changes import Comparer
from pumpdiag.analysis.comparison.events import first_after
from pumpdiag.analysis.comparison.running_windows import PERIOD_WINDOWS, RunningWindows
from pumpdiag.analysis.preparation.failure_stops import logged_end
from pumpdiag.analysis.spans import Indices, Mask, moment, row_at
from pumpdiag.domain.results.comparison import Comparison, RepairCheck, RepairVerdict
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.value import Value

_FEWEST_AFTER = 3
"""Windows: a pump that has only just been restarted is not yet warm or run in."""
_MOST_TAGS = 4
_TROUBLE = ("worse", "not_cured", "different")


class CheckedRepairs(Value):
    checks: tuple[RepairCheck, ...] = ()
    basis: str = ""
    """A digest of all that they rest on. Empty if any new window could change them."""


def check_repairs_again(
    windows: RunningWindows, outages: Sequence[Outage], trained: datetime, earlier: CheckedRepairs
) -> CheckedRepairs:
    """Running after both the training period and the last repair only follows up its trouble."""
    repairs = _repairs(windows, outages)
    ends = (row_at(windows.starts, repair.end) + PERIOD_WINDOWS for repair in repairs)
    rows = slice(max([row_at(windows.starts, trained - windows.length), *ends]))
    arrays = {name: getattr(windows, name)[rows] for name in ("starts", "levels", "healthy")}
    words = repr((windows.tags, windows.history, repairs)).encode()
    basis = sha256(b"".join([words, *(each.tobytes() for each in arrays.values())])).hexdigest()
    if basis == earlier.basis:
        return earlier
    checks = check_repairs(replace(windows, **arrays), outages)
    if any(check.verdict in _TROUBLE for check in checks):
        return CheckedRepairs(checks=check_repairs(windows, outages))
    return CheckedRepairs(checks=checks, basis=basis)


def check_repairs(
    windows: RunningWindows, outages: Sequence[Outage] = ()
) -> tuple[RepairCheck, ...]:
    """One for each failure and job within the readings, oldest first."""
    if not len(windows.starts) or not (repairs := _repairs(windows, outages)):
        return ()
    comparer, healthy = Comparer(windows), windows.healthy.copy()
    checks = []
    for repair in repairs:
        reference = _reference(windows, healthy, repair.start)
        checks.append(check := _judged(comparer, repair, reference))
        if check.after and check.verdict in _TROUBLE:
            first = windows.row_at(check.after.period.start)
            last = _lasts_until(comparer, check, reference, first)
            accepted = any(span.end > repair.end for span in windows.history.references)
            checks[-1] = check.replace(stands=last == len(healthy) and not accepted)
            if check.verdict != "different" and not accepted:
                healthy[first:last] = False
    return tuple(checks)


def _repairs(windows: RunningWindows, outages: Sequence[Outage]) -> list[RepairCheck]:
    """Pieces of work with no running between them are one repair."""
    history = windows.history
    work = [(job.start, job.end or job.start, job.text or "Maintenance") for job in history.jobs]
    for failure in history.failures:
        end = logged_end(failure)
        seen = [o for o in outages if o.kind == "logged" and o.overlaps(failure.start, end)]
        if failure.end:
            work.append((failure.start, end, failure.mode))
        elif all(outage.end_source != "ongoing" for outage in seen):
            work.append((failure.start, max([end, *(o.end for o in seen)]), failure.mode))
    repairs: list[RepairCheck] = []
    first, last = moment(windows.starts[0]), moment(windows.starts[-1]) + windows.length
    for start, end, text in sorted(work):
        previous = repairs[-1] if repairs else None
        if previous and row_at(windows.starts, previous.end) >= row_at(windows.starts, start):
            texts = dict.fromkeys([*previous.work.split("; "), text])
            if start <= max(last, previous.end):
                repairs[-1] = previous.replace(end=max(end, previous.end), work="; ".join(texts))
        elif start > first:
            repairs.append(
                RepairCheck(start=start, end=max(end, start), work=text, verdict="not_known")
            )
    return repairs


def _reference(windows: RunningWindows, healthy: Mask, start: datetime) -> Indices:
    """All healthy running before the repair, since the engineer last accepted a new normal."""
    accepted = (span.start for span in windows.history.references if span.start < start)
    first = windows.row_at(max(accepted, default=moment(windows.starts[0])))
    return first + np.flatnonzero(healthy[first : row_at(windows.starts, start)])


def _judged(comparer: Comparer, repair: RepairCheck, reference: Indices) -> RepairCheck:
    windows = comparer.windows
    rows = first_after(windows, repair.start, repair.end)
    if len(reference) < PERIOD_WINDOWS or len(rows) < _FEWEST_AFTER:
        return repair
    last_rows = windows.last_before(repair.start)
    before, after = (comparer.compare(reference, each, reference) for each in (last_rows, rows))
    if not after.changes:
        return repair
    across = comparer.compare(last_rows, rows, reference) if _faults(after) else None
    new_duty = any(t.name in after.unlike and t.quantity in ("flow", "speed") for t in windows.tags)
    verdict, tags = _verdict(before, after, _faults(across) if across else [], new_duty)
    tags = tags[:_MOST_TAGS]
    return repair.replace(verdict=verdict, before=_only(before, tags), after=_only(after, tags))


def _verdict(
    before: Comparison, after: Comparison, stepped: Sequence[str], new_duty: bool
) -> tuple[RepairVerdict, list[str]]:
    """With the tags behind it. `stepped` are those that changed across the repair itself."""
    left = _faults(after)
    new = [tag for tag in left if tag in stepped or tag not in _moved(before)]
    harms = [change.tag for change in after.changes if change.tag in left and change.harmful]
    if harms and not new_duty:
        return "worse" if set(harms) & set(new) else "not_cured", harms
    if stepped := [tag for tag in left if tag in stepped]:
        return "different", stepped
    if left:
        return "not_known", left
    if back := _faults(before) or [tag for tag in _moved(before) if tag not in _moved(after)]:
        return "worked", back
    return "as_healthy", [change.tag for change in after.changes if not change.is_condition][:1]


def _lasts_until(comparer: Comparer, check: RepairCheck, reference: Indices, first: int) -> int:
    """The first window of the later run in which what the repair left is gone, or else the end."""
    assert check.after
    windows, left = comparer.windows, {change.tag: change.change for change in check.after.changes}
    count = len(windows.starts)
    restarts = (row_at(windows.starts, logged_end(f)) for f in windows.history.failures)
    latest = max(count - PERIOD_WINDOWS, first)
    for row in sorted({latest, *(row for row in restarts if first < row < latest)}):
        rows = np.arange(row, min(row + PERIOD_WINDOWS, count))
        later = comparer.compare(reference, rows, reference)
        read = [change for change in later.changes if change.tag in left]
        if read and not any(c.size == "large" and c.change * left[c.tag] > 0 for c in read):
            return row
    return count


def _faults(comparison: Comparison) -> list[str]:
    large = (c for c in comparison.changes if c.size == "large")
    return [change.tag for change in large if change.harmful is not False]


def _moved(comparison: Comparison) -> list[str]:
    return [c.tag for c in comparison.changes if c.size != "usual" and c.harmful is not False]


def _only(comparison: Comparison, tags: Sequence[str]) -> Comparison:
    by_tag = {change.tag: change for change in comparison.changes}
    return comparison.replace(changes=[by_tag[tag] for tag in tags if tag in by_tag])
