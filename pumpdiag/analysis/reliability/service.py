"""One pump's service over a period: when it ran, when it failed and when it was down.

Times are seconds from the period's start, as a fleet can have tens of thousands of failures.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.history import LOG_DELAY, UNSPECIFIED, Failure, Interval, merged
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import LONG_GAP, REPEAT_WITHIN, Basis, Counting

DAY = 86_400
Span = tuple[float, float]
_NEARLY_ALL = 0.9
"""Uptime is called running time if readings show this much of it."""


class Breakdown(NamedTuple):
    start: float
    down_from: float
    """Later than `start` where the pump ran on until its repair."""
    end: float
    mode: str
    finished: bool
    open_end: bool
    """Nothing tells how long it was down."""
    repeat: bool = False
    stood_by: bool = False
    """Its stop ran on into standby, so the readings cannot time its repair."""


@dataclass(frozen=True)
class Service:
    pump: PumpResults
    period: Interval
    length: float
    breakdowns: Sequence[Breakdown]
    """Those that reach into the period, whenever they began."""
    entries: Sequence[Failure]
    """The log's entries for those that began in it."""
    opened_until: float
    """The end of the failure with which the record opens; negative where there is none."""
    uptime: float
    basis: Basis
    starts: int
    unconfirmed: int
    failure_days: Floats
    """The uptime so far at each failure. Entries that overlap are one failure here."""
    lives: Floats
    censored: Floats
    """These two are the days of uptime from each repair: to a failure, or to the record's end."""


def service_of(pump: PumpResults, counting: Counting) -> Service | None:
    """None where nothing is on record for that time."""
    logged, start, end = _logged_period(pump), counting.start, counting.end
    if logged and counting.declared:
        edges = (logged.start, logged.end, start or logged.start, end or logged.end)
        logged = Interval(start=min(edges), end=max(edges))
    known = [span for span in (logged, pump.health and pump.health.period) if span]
    if not known:
        return None
    on_record = min(span.start for span in known)
    first = max(start or datetime.min, on_record)
    last = min(end or datetime.max, max(span.end for span in known))
    if last < first:
        return None

    def at(time: datetime) -> float:
        return (time - first).total_seconds()

    length, every = at(last), _breakdowns(pump, first)
    breakdowns = [b for b in every if b.start <= length and (b.start >= 0 or b.end > 0)]
    outages = np.array(merged((b.start, b.end) for b in breakdowns)).reshape(-1, 2)
    readings = _Readings(pump, first, length)
    # Time that neither readings nor a log cover could hide any number of failures.
    covered = [(at(logged.start), at(logged.end))] if logged else []
    unknown = _UptimeClock(covered, readings.spans).outside(length)
    running = _UptimeClock([(b.down_from, b.end) for b in every], readings.idle, unknown)
    uptime = float(running.time_outside(length))
    seen = float(np.diff(running.time_outside(readings.spans)).sum())
    opens = first == on_record and not readings.sees_start and len(outages) and outages[0, 0] <= 0
    lives, censored = _runs(outages, unknown, running, length)
    return Service(
        pump=pump,
        period=Interval(start=first, end=last),
        length=length,
        breakdowns=breakdowns,
        entries=[f for f in pump.history.failures if first <= f.start <= last],
        opened_until=float(outages[0, 1]) if opens else -1,
        uptime=uptime,
        basis="calendar" if not seen else "running" if seen >= _NEARLY_ALL * uptime else "mixed",
        starts=readings.starts,
        unconfirmed=readings.unconfirmed,
        failure_days=running.time_outside(outages[outages[:, 0] >= 0, 0]) / DAY,
        lives=lives / DAY,
        censored=censored / DAY,
    )


def _logged_period(pump: PumpResults) -> Interval | None:
    """Work that is planned for after a log was imported does not lengthen it."""
    failures = [f for f in pump.history.failures if f.source in ("log", "typed")]
    times = [time for f in failures for time in (f.start, f.down_until)]
    # Every pump is handed every log, but a kind of log that never names it may be another unit's.
    naming = [log for log in pump.logs if log.failures or log.jobs] or pump.logs[:1]
    kinds = {log.kind for log in naming}
    for log in pump.logs:
        if log.period and log.kind in kinds:
            done = max(log.added, *(f.start for f in log.failures), log.period.start)
            times += [log.period.start, min(log.period.end, done)]
    return Interval(start=min(times), end=max(times)) if times else None


def _breakdowns(pump: PumpResults, origin: datetime) -> list[Breakdown]:
    """With the times that the readings give, where there are any."""
    if pump.health:
        rows = [
            (o.start, o.start + o.ran_for, o.end - o.standby, o.mode, o.end_source, bool(o.standby))
            for o in pump.health.outages
            if o.kind == "logged"
        ]
    else:
        rows = [
            (f.start, f.start, f.down_until, f.mode, "logged", False) for f in pump.history.failures
        ]
    found, repaired, soon = [], -np.inf, REPEAT_WITHIN.total_seconds()
    for began, stopped, ended, mode, source, stood_by in sorted(rows, key=lambda row: row[0]):
        start, end = (began - origin).total_seconds(), (ended - origin).total_seconds()
        down_from = start if stopped == began else (stopped - origin).total_seconds()
        finished = source in ("logged", "detected") and end > down_from
        repeat = 0 < start - repaired <= soon
        found.append(
            Breakdown(
                start, down_from, end, mode or UNSPECIFIED, finished, end == start, repeat, stood_by
            )
        )
        repaired = max(repaired, end)
    return found


class _Readings:
    """What the readings add to the log: the time that they show, and when the pump stood in it."""

    def __init__(self, pump: PumpResults, origin: datetime, length: float) -> None:
        self.spans: Floats = np.zeros((0, 2))
        self.idle: Floats = np.zeros((0, 2))
        self.starts, self.unconfirmed, self.sees_start = 0, 0, False
        if not (health := pump.health):
            return

        def at(times: object) -> Floats:
            since = np.asarray(times, "datetime64[us]") - np.datetime64(origin, "us")
            return since / np.timedelta64(1, "s")

        def spans_of(spans: Iterable[Interval]) -> Floats:
            return at([(span.start, span.end) for span in spans]).reshape(-1, 2)

        ((first, last),) = spans_of([health.period])
        lost = spans_of(gap for gap in health.gaps if gap.end - gap.start > LONG_GAP)
        silent = spans_of(gap for gap in health.gaps if gap.end - gap.start <= LONG_GAP)
        other = spans_of(outage for outage in health.outages if outage.kind != "logged")
        detected = spans_of(outage for outage in health.outages if outage.kind == "detected")
        self.spans = _UptimeClock(lost, [(-np.inf, first), (last, np.inf)]).outside(length)
        self.idle = np.vstack([silent, other, at(health.stops)])
        starts = at(health.starts)
        self.starts = int(np.sum((starts >= 0) & (starts <= length)))
        self.unconfirmed = int(np.sum((detected[:, 1] >= 0) & (detected[:, 0] <= length)))
        self.sees_start = first <= 0


class _UptimeClock:
    """Counts the time from 0 that lies outside some spans. They may overlap, and be thousands."""

    def __init__(self, *spans: Sequence[Span] | Floats) -> None:
        every = np.concatenate([[(0, 0)], *filter(len, spans), [(np.inf, np.inf)]])
        starts, ends = np.maximum(every[every[:, 0].argsort(kind="stable")], 0).T
        free = np.array([np.maximum.accumulate(ends)[:-1], starts[1:]]).T
        self._free = free[free[:, 1] > free[:, 0]]
        self._lengths = self._free[:, 1] - self._free[:, 0]
        self._before = np.concatenate([[0], self._lengths[:-1].cumsum()])

    def outside(self, end: float) -> Floats:
        """The spans between those given, up to `end`."""
        return np.minimum(self._free[self._free[:, 0] < end], end)

    def time_outside(self, times: ArrayLike) -> Floats:
        """The time counted from 0 up to each of these."""
        starts = self._free[:, 0]
        span = starts[1:].searchsorted(times, "right")
        within = np.minimum(np.maximum(times - starts[span], 0), self._lengths[span])
        return self._before[span] + within


def _runs(
    outages: Floats, unknown: Floats, running: _UptimeClock, length: float
) -> tuple[Floats, Floats]:
    """The uptime of the runs that ended in a failure, and of those that are censored.

    Only a run that begins at a repair has a known age. The run before a pump's first failure is
    left out: as a life it would be too short, and as a survivor it would hide its failure.
    """
    repairs, failures = outages[:, 1], np.append(outages[1:, 0], np.inf)[: len(outages)]
    covered_until = np.append(unknown[:, 0], length)[unknown[:, 1].searchsorted(repairs, "right")]
    # Some historians fall silent with the pump, a little before the failure is logged.
    failed = failures <= covered_until + LOG_DELAY.total_seconds()
    ends = np.where(failed, failures, np.maximum(covered_until, repairs))
    ran = running.time_outside(ends) - running.time_outside(repairs)
    return ran[failed], ran[~failed]
