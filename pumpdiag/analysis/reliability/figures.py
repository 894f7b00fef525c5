"""MTTF, MTBF, MTTR, availability and a Weibull fit, for one pump or a fleet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from pumpdiag.analysis.preparation.failure_stops import LOG_DELAY
from pumpdiag.analysis.reliability.weibull import FEWEST_LIVES, fit_weibull
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.health import Health, Outage
from pumpdiag.domain.results.reliability import Figures, Reliability

COUNTING_RULE = (
    "Logged and confirmed failures count if they began while there were readings. Uptime is "
    "the running hours: standby, planned stops, unconfirmed outages and gaps are neither uptime "
    "nor downtime, and a failure that the pump ran through adds no downtime. MTTF is uptime per "
    "failure; MTTR is downtime per finished repair; MTBF is MTTF plus the mean downtime of a "
    "failure; availability is uptime over uptime plus downtime. The Weibull fit needs "
    f"{FEWEST_LIVES} whole runs from a repair to a failure; the first run, the current run and "
    "runs with long gaps are censored."
)
_NO_TIME = timedelta(0)
_DAY = timedelta(days=1)
_MOST_UNSEEN = 0.1
"""A run of which more than this share lies in gaps has no known length."""

Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class _Record:
    """One pump's counted failures and running time."""

    failures: list[Outage]
    """Those that began in the period."""
    down: list[tuple[str, Span]]
    """Each mode's downtime inside the period, whenever the failure began."""
    uptime: timedelta
    starts: int
    lives: list[float]
    censored: list[float]


def reliability(
    pumps: Sequence[Health], start: datetime | None = None, end: datetime | None = None
) -> Reliability:
    """For all the data, or for the part of it between `start` and `end`."""
    period = start or datetime.min, end or datetime.max
    records = [_record(health, period) for health in pumps if health.period.overlaps(*period)]
    modes = {mode for record in records for mode, _ in record.down}
    by_mode = {mode: _figures([_of_mode(record, mode) for record in records]) for mode in modes}
    return Reliability(
        overall=_figures(records),
        by_mode=dict(sorted(by_mode.items(), key=lambda m: (-m[1].failures, -m[1].downtime, m[0]))),
        weibull=fit_weibull(
            np.array([life for record in records for life in record.lives]),
            np.array([life for record in records for life in record.censored]),
        ),
        counting_rule=_awaiting(pumps, period) + COUNTING_RULE,
    )


def _awaiting(pumps: Sequence[Health], period: Span) -> str:
    """Said first, as the figures are too good for as long as real failures go unconfirmed."""
    outages = (outage for health in pumps for outage in health.outages)
    count = sum(outage.kind == "detected" and outage.overlaps(*period) for outage in outages)
    return f"Detected outages not counted until they are confirmed: {count}. " if count else ""


def _mode(outage: Outage) -> str:
    return outage.mode or UNSPECIFIED


def _down(outage: Outage) -> Span:
    """A pump that runs on after a failure is stopped for repair at the end."""
    return outage.end - outage.downtime, outage.end


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class _Clock:
    """How much of any stretch of time lies in some spans."""

    def __init__(self, *spans: Sequence[Span] | Times) -> None:
        """They may overlap, and there may be many thousands."""
        every = np.vstack([np.asarray(each, "datetime64[us]").reshape(-1, 2) for each in spans])
        self._spans = every[every[:, 0].argsort()]
        reached = np.maximum.accumulate(self._spans[:-1, 1])
        self._spans[1:] = np.maximum(self._spans[1:], reached[:, None])

    def between(self, start: datetime, end: datetime) -> timedelta:
        within = np.clip(self._spans, np.datetime64(start, "us"), np.datetime64(end, "us"))
        return np.diff(within).sum().item()


def _record(health: Health, period: Span) -> _Record:
    start, end = _clipped((health.period.start, health.period.end), period)
    gaps = [(gap.start, gap.end) for gap in health.gaps]
    unseen, idle = _Clock(gaps), _Clock(gaps, list(map(_down, health.outages)), health.stops)
    counted = [
        outage
        for outage in health.outages
        if outage.kind == "logged"
        and health.period.start <= outage.start <= end
        and (outage.start >= start or outage.end > start)
        # Some historians fall silent with the pump, so a failure may open a gap.
        and unseen.between(outage.start - LOG_DELAY, outage.start) < LOG_DELAY
    ]
    failures = [outage for outage in counted if outage.start >= start]
    down = [(_mode(outage), _clipped(_down(outage), period)) for outage in counted]
    # A run ends at the failure and the next begins after the repair.
    edges = [start, *(e for span in _merged((o.start, o.end) for o in counted) for e in span), end]
    runs = [(a, max(a, b)) for a, b in list(pairwise(edges))[::2]]
    lives: list[float] = []
    censored: list[float] = []
    for index, (first, last) in enumerate(runs):
        seen = unseen.between(first, last) <= _MOST_UNSEEN * (last - first)
        whole = seen and 0 < index < len(runs) - 1
        (lives if whole else censored).append((last - first - idle.between(first, last)) / _DAY)
    starts = np.count_nonzero((health.starts >= start) & (health.starts <= end))
    uptime = end - start - idle.between(start, end)
    return _Record(failures, down, uptime, int(starts), lives, censored)


def _clipped(span: Span, period: Span) -> Span:
    start, end = (min(max(time, period[0]), period[1]) for time in span)
    return start, end


def _of_mode(record: _Record, mode: str) -> _Record:
    failures = [outage for outage in record.failures if _mode(outage) == mode]
    return replace(record, failures=failures, down=[own for own in record.down if own[0] == mode])


def _length(spans: Iterable[Span]) -> timedelta:
    return sum((end - start for start, end in _merged(spans)), _NO_TIME)


def _figures(records: Sequence[_Record]) -> Figures:
    """Two records of one stop are two failures, but its time and its repair count once."""
    pumps = [record.failures for record in records]
    failures = sum(map(len, pumps))
    uptime = sum((record.uptime for record in records), _NO_TIME)
    downtime = sum((_length(span for _, span in record.down) for record in records), _NO_TIME)
    repairs = [
        end - start
        for outages in pumps
        for start, end in _merged(
            _down(o) for o in outages if o.downtime and o.end_source in ("logged", "detected")
        )
    ]
    return Figures(
        failures=failures,
        uptime=uptime,
        starts=sum(record.starts for record in records),
        downtime=downtime,
        mttf=uptime / failures if failures else None,
        mtbf=(uptime + downtime) / failures if failures else None,
        mttr=sum(repairs, _NO_TIME) / len(repairs) if repairs else None,
        availability=uptime / (uptime + downtime) if uptime + downtime else None,
    )
