"""Bringing a pump's history in line with its files, without undoing the engineer's edits."""

from collections.abc import Iterable
from datetime import timedelta

from pumpdiag.domain.records.history import UNSPECIFIED, Failure, name_key
from pumpdiag.domain.records.imported_files import LogRecord
from pumpdiag.domain.records.settings import Step
from pumpdiag.importing.logs.status_failures import failures_from_status
from pumpdiag.project.schema import PumpRecord

# People log a failure up to a shift or so away from when the control system saw it.
_LOGGING_LAG = timedelta(hours=12)


def with_log(logs: tuple[LogRecord, ...], new: LogRecord) -> tuple[LogRecord, ...]:
    """A log saved again under its old name corrects the old one over the time that it covers."""
    starts = [failure.start for failure in new.failures]
    kept = []
    for log in logs:
        if log.sha256 == new.sha256:
            continue
        if log.name == new.name and starts:
            first, last = min(starts) - 2 * _LOGGING_LAG, max(starts) + 2 * _LOGGING_LAG
            outside = tuple(f for f in log.failures if not first <= f.start <= last)
            if not outside:
                continue
            log = log.replace(failures=outside)
        kept.append(log)
    return (*kept, new)


def reconciled(before: PumpRecord, after: PumpRecord) -> PumpRecord:
    """`after`, with the failures that its files have gained or lost since `before`."""
    names = {name_key(mode): mode for mode in after.history.modes}
    names |= {name_key(logged): name for logged, name in after.history.mode_names.items()}
    was, now = _recorded(before, names), _recorded(after, names)
    current = after.history.failures
    withdrawn = set(was) - set(now)
    kept = [failure for failure in current if failure not in withdrawn]
    # What the engineer typed, changed or deleted stands, even if the file now says more about it.
    overruled = set(was) ^ set(current)
    added = [
        failure
        for failure in now
        if failure not in was and not any(_one_event(failure, edit) for edit in overruled)
    ]
    failures = tuple(sorted((*kept, *added), key=lambda failure: (failure.start, failure.mode)))
    if set(failures) == set(current):
        return after
    history = after.history.replace(failures=failures)
    return after.replace(history=history).stale_from(Step.PREPROCESS)


def _recorded(pump: PumpRecord, names: dict[str, str]) -> list[Failure]:
    """Each failure once. The latest log knows best, and a status column knows no modes."""
    runs = [run for file in pump.sensor_files for run in file.status]
    sources: list[Iterable[Failure]] = [log.failures for log in reversed(pump.logs)]
    failures: list[Failure] = []
    for source in (*sources, failures_from_status(runs)):
        spelled = (f.replace(mode=names.setdefault(name_key(f.mode), f.mode)) for f in source)
        failures += [f for f in spelled if not any(_one_event(f, known) for known in failures)]
    return failures


def _one_event(one: Failure, other: Failure) -> bool:
    from_status = (one.source == "status") != (other.source == "status")
    if one.mode != other.mode and not from_status and UNSPECIFIED not in (one.mode, other.mode):
        return one.start == other.start and not one.date_only
    if one.date_only or other.date_only:
        slack = 2 * _LOGGING_LAG - timedelta(seconds=1)
    else:
        slack = timedelta(0) if one.source == other.source == "status" else _LOGGING_LAG
    first, second = sorted((one, other), key=lambda failure: failure.start)
    return second.start <= first.start + slack or second.start < (first.end or first.start)
