"""One alarm at a time: the limits' alarms joined with each other and with the model's."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from pumpdiag.analysis.symptoms import suspect_of
from pumpdiag.domain.records.alarms import Alarm, Breach, Driver
from pumpdiag.domain.records.history import NORMAL, UNKNOWN
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.diagnosis import Diagnosis

_TRAILING = timedelta(hours=12)
"""A breach that outlasts the model's alarm by less is the tail of that alarm."""


def joined(modelled: Sequence[Alarm], of_limits: Sequence[Alarm], tags: TagTable) -> list[Alarm]:
    """Where the model names a mode later than a limit was passed, that starts a new alarm."""
    alarms = list(modelled)
    for group in _overlapping(of_limits):
        whole = _as_one(group, tags)
        cursor: datetime | None = whole.start
        last = None
        for at, alarm in enumerate(alarms[: len(modelled)]):
            if cursor is None or not _meet(alarm, whole):
                continue
            if cursor < alarm.start and alarm.mode == UNKNOWN:
                alarm = alarm.replace(start=cursor)
            elif cursor < alarm.start:
                alarms.append(_part(group, cursor, alarm.start, False, tags))
            alarms[at], last = _with_breaches(alarm, group, tags), at
            cursor = None if alarm.active else alarm.end
        if cursor is None or (last is not None and cursor >= whole.end and not whole.active):
            continue
        if last is not None and whole.end - cursor < _TRAILING:
            alarms[last] = alarms[last].replace(end=max(cursor, whole.end), active=whole.active)
        else:
            alarms.append(_part(group, cursor, whole.end, whole.active, tags))
    return sorted(alarms, key=lambda alarm: alarm.start)


def outside(watches: Iterable[Alarm], alarms: Sequence[Alarm]) -> Iterator[Alarm]:
    """What is left of each watch before, between and after the alarms."""
    for watch in watches:
        start = watch.start
        for alarm in alarms:
            if not (alarm.start <= _until(watch) and start < _until(alarm)):
                continue
            if start < alarm.start:
                yield watch.replace(start=start, end=min(alarm.start, watch.end), active=False)
            if alarm.active or alarm.end > watch.end:
                break
            start = alarm.end
        else:
            if start == watch.start or start < watch.end or watch.active:
                yield watch.replace(start=start)


def timeline_with(diagnosis: Diagnosis, of_limits: Sequence[Alarm]) -> pd.DataFrame:
    """No window in which a limit was passed may be shown as normal, or its evidence as low."""
    timeline, windows = diagnosis.timeline, diagnosis.windows
    if not of_limits:
        return timeline
    states, scores = (np.array(timeline[name]) for name in ("state", "score"))
    for breach in (alarm.breaches[0] for alarm in of_limits):
        first = windows.ends.searchsorted(np.datetime64(breach.start), "right")
        rows = np.arange(first, windows.starts.searchsorted(np.datetime64(breach.end), "right"))
        rows = rows[windows.running_share[rows] > 0]
        scores[rows] = np.fmax(scores[rows], 1 + _gravity(breach)[2])
        states[rows[np.isin(states[rows], ["", NORMAL])]] = UNKNOWN
    return timeline.assign(state=states, score=scores)


def _until(alarm: Alarm) -> datetime:
    """A hand-held reading can be newer than the last sample, at which a standing alarm ends."""
    return datetime.max if alarm.active else alarm.end


def _meet(one: Alarm, other: Alarm) -> bool:
    return one.start <= _until(other) and other.start <= _until(one)


def _overlapping(alarms: Sequence[Alarm]) -> list[list[Alarm]]:
    groups: list[list[Alarm]] = []
    end = datetime.min
    for alarm in alarms:
        if alarm.start > end:
            groups.append([])
        groups[-1].append(alarm)
        end = max(end, _until(alarm))
    return groups


def _part(
    group: Sequence[Alarm], start: datetime, end: datetime, active: bool, tags: TagTable
) -> Alarm:
    within = [alarm for alarm in group if alarm.start <= end and start <= _until(alarm)]
    return _as_one(within, tags).replace(start=start, end=end, active=active)


def _as_one(group: Sequence[Alarm], tags: TagTable) -> Alarm:
    ranked = sorted(group, key=lambda alarm: _gravity(alarm.breaches[0]), reverse=True)
    drivers = _each_tag_once([*(alarm.drivers[0] for alarm in ranked), *ranked[0].drivers])
    suspect, reasons = suspect_of(drivers, tags)
    return ranked[0].replace(
        start=group[0].start,
        end=max(alarm.end for alarm in group),
        drivers=drivers,
        breaches=_gravest(breach for alarm in group for breach in alarm.breaches),
        suspect=suspect,
        reasons=reasons,
        check_instrument=len(drivers) == 1,
    )


def _with_breaches(alarm: Alarm, group: Sequence[Alarm], tags: TagTable) -> Alarm:
    limits = _as_one([each for each in group if _meet(each, alarm)], tags)
    passed = {breach.tag for breach in limits.breaches}
    drivers = _each_tag_once([*alarm.drivers, *(d for d in limits.drivers if d.tag in passed)])
    breaches = _gravest([*alarm.breaches, *limits.breaches])
    readings = {each.tag: each.reading for each in breaches if each.active or not alarm.active}
    return alarm.replace(
        breaches=breaches,
        drivers=tuple(_reading(d, readings[d.tag]) if d.tag in readings else d for d in drivers),
        check_instrument=alarm.check_instrument and len(passed) == 1,
    )


def _reading(driver: Driver, reading: float) -> Driver:
    """The limit's reading takes the place of the window's mean, so that a page gives one figure."""
    if driver.aspect != "level" or driver.actual == driver.expected:
        return driver
    scale = (reading - driver.expected) / (driver.actual - driver.expected)
    return driver.replace(actual=reading, departure=driver.departure * scale)


def _gravity(breach: Breach) -> tuple[bool, bool, float]:
    excess = abs(breach.reading - breach.limit) / (abs(breach.limit) or 1)
    return breach.active, breach.level == "trip", excess


def _gravest(breaches: Iterable[Breach]) -> tuple[Breach, ...]:
    by_tag = {breach.tag: breach for breach in sorted(breaches, key=_gravity)}
    return tuple(sorted(by_tag.values(), key=_gravity, reverse=True))


def _each_tag_once(drivers: Iterable[Driver]) -> tuple[Driver, ...]:
    first: dict[str, Driver] = {}
    for driver in drivers:
        first.setdefault(driver.tag, driver)
    return tuple(first.values())
