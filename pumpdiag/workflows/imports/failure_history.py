"""Bringing a pump's history in line with its files, without undoing the engineer's edits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import TypeVar

from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.records.history import (
    LOGGING_LAG,
    UNSPECIFIED,
    Failure,
    MaintenanceJob,
    name_key,
)
from pumpdiag.domain.records.imported_files import LeftOutRow, LogRecord
from pumpdiag.domain.records.settings import Step
from pumpdiag.importing.logs.sheet import NO_COLUMN
from pumpdiag.importing.logs.status_failures import failures_from_status
from pumpdiag.project.schema import PumpRecord

Event = TypeVar("Event", Failure, MaintenanceJob)
_MOST_LEFT_OUT = 1_000
"""Rows kept of those that a log left out, shared among its pumps. The preview lists them all."""


def records_of(
    log: FailureLog, shares: Mapping[str, Sequence[str | None]], source: PurePath, sha256: str
) -> dict[str, LogRecord]:
    """Each pump's part of the log. `shares` gives what the log calls each pump."""
    left_out: dict[str | None, list[LeftOutRow]] = defaultdict(list)
    for row in log.left_out:
        left_out[row.pump].append(row)
    most = max(2, _MOST_LEFT_OUT // max(1, len(shares)))
    telling = {pump: sorted(rows, key=_is_sure)[:most] for pump, rows in left_out.items()}
    whole = LogRecord(
        name=source.name,
        folder=source.parent.name,
        sha256=sha256,
        added=datetime.now(),
        findings=log.findings,
        mapping=log.mapping,
        failures=(),
        rows=log.rows,
        period=log.period,
        kind=log.kind,
    )
    records = {}
    for pump, own in shares.items():
        rows = [row for called in dict.fromkeys([*own, None]) for row in telling.get(called, ())]
        records[pump] = whole.replace(
            failures=_by_start(each for called in own for each in log.failures.get(called, ())),
            jobs=_by_start(each for called in own for each in log.jobs.get(called, ())),
            site=next((log.sites[called] for called in own if called and called in log.sites), ""),
            left_out=sorted(sorted(rows, key=_is_sure)[:most], key=lambda row: row.row),
        )
    return records


def _is_sure(row: LeftOutRow) -> bool:
    return not row.lost


def _by_start(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: event.start))


def with_log(logs: tuple[LogRecord, ...], new: LogRecord) -> tuple[LogRecord, ...]:
    """A log saved again under its old name corrects the old one over the time that it covers."""
    kept = []
    for log in logs:
        if log.sha256 == new.sha256:
            continue
        # Said to be of one site though they list other failures, two folders' logs add up.
        beside = log.folder not in ("", new.folder) and new.mapping.site_column == NO_COLUMN
        if log.name == new.name and not beside:
            failures, jobs = _outside(log.failures, new.failures), _outside(log.jobs, new.jobs)
            if not (failures or jobs):
                continue
            log = log.replace(failures=failures, jobs=jobs)
        kept.append(log)
    return (*kept, new)


def _outside(old: tuple[Event, ...], new: tuple[Event, ...]) -> tuple[Event, ...]:
    if not new:
        return old
    first, last = new[0].start - 2 * LOGGING_LAG, new[-1].start + 2 * LOGGING_LAG
    return tuple(event for event in old if not first <= event.start <= last)


def reconciled(before: PumpRecord, after: PumpRecord) -> PumpRecord:
    """`after`, with the failures that its files have gained or lost since `before`."""
    names = {name_key(mode): mode for mode in after.history.modes}
    names |= {name_key(logged): name for logged, name in after.history.mode_names.items()}
    was, now = _recorded(before, names), _recorded(after, names)
    current = after.history.failures
    withdrawn = set(was) - set(now)
    kept = [failure for failure in current if failure not in withdrawn]
    # What the engineer typed, changed or deleted stands, even if the file now says more about it.
    overruled, known = _Calendar(set(was) ^ set(current)), set(was)
    added = [failure for failure in now if failure not in known and not overruled.has(failure)]
    failures = tuple(sorted((*kept, *added), key=lambda failure: (failure.start, failure.mode)))
    jobs = after.history.jobs if after.logs == before.logs else _jobs(after.logs)
    if set(failures) == set(current) and jobs == after.history.jobs:
        return after
    history = after.history.replace(failures=failures, jobs=jobs)
    return after.replace(history=history).stale_from(Step.PREPROCESS)


def _jobs(logs: Sequence[LogRecord]) -> tuple[MaintenanceJob, ...]:
    """The latest log that has an order knows best what it was, and when it was done."""
    jobs: list[MaintenanceJob] = []
    for log in logs:
        orders = ({job.order for job in log.jobs} | {f.order for f in log.failures}) - {""}
        entered = {(job.start, job.text) for job in log.jobs}
        jobs = [j for j in jobs if not (j.order in orders or (j.start, j.text) in entered)]
        jobs += log.jobs
    return _by_start(jobs)


def _recorded(pump: PumpRecord, names: dict[str, str]) -> list[Failure]:
    """Each failure once. The latest log knows best, and a status column knows no modes."""
    runs = [run for file in pump.sensor_files for run in file.status]
    sources: list[Sequence[Failure]] = [log.failures for log in reversed(pump.logs)]
    failures: list[Failure] = []
    for source in (*sources, failures_from_status(runs)):
        known = _Calendar(failures if source else ())
        for failure in source:
            mode = names.setdefault(name_key(failure.mode), failure.mode)
            spelled = failure if mode == failure.mode else failure.replace(mode=mode)
            failures += [] if known.has(spelled) else [spelled]
    return failures


class _Calendar:
    """Failures by the weeks that they touch, so that each is compared with only a few."""

    def __init__(self, failures: Iterable[Failure]) -> None:
        self._by_week: dict[int, list[Failure]] = defaultdict(list)
        for failure in failures:
            for week in self._weeks(failure):
                self._by_week[week].append(failure)

    def has(self, failure: Failure) -> bool:
        near = (other for week in self._weeks(failure) for other in self._by_week.get(week, ()))
        return any(_one_event(failure, other) for other in near)

    @staticmethod
    def _weeks(failure: Failure) -> range:
        last = max(failure.end or failure.start, failure.start + 2 * LOGGING_LAG)
        return range(failure.start.toordinal() // 7, last.toordinal() // 7 + 1)


def _one_event(one: Failure, other: Failure) -> bool:
    from_status = (one.source == "status") != (other.source == "status")
    if one.mode != other.mode and not from_status and UNSPECIFIED not in (one.mode, other.mode):
        return one.start == other.start and not one.date_only
    if one.date_only or other.date_only:
        slack = 2 * LOGGING_LAG - timedelta(seconds=1)
    else:
        slack = timedelta(0) if one.source == other.source == "status" else LOGGING_LAG
    first, second = sorted((one, other), key=lambda failure: failure.start)
    return second.start <= first.start + slack or second.start < (first.end or first.start)
