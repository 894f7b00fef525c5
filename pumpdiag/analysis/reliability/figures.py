"""Failures, MTBF, availability and cost for one pump or a fleet, with the worst pumps first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import get_args

import numpy as np

from pumpdiag.analysis.reliability.service import DAY, Breakdown, Service, service_of
from pumpdiag.analysis.reliability.trend import fit_trend
from pumpdiag.analysis.reliability.weibull import fit_weibull
from pumpdiag.domain.records.history import UNSPECIFIED, Failure, Interval, merged
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.domain.results.reliability import (
    FEWEST_OF_A_BAD_ACTOR,
    MOST_BAD_ACTORS,
    Counting,
    Figures,
    Measure,
    RankedPump,
    Reliability,
    Trend,
)

_HOUR = 3600
_MEASURES: tuple[Measure, ...] = get_args(Measure)
_STANDS_OUT = 2
"""A bad actor has this many times the average of the other pumps."""


def reliability(
    pumps: Sequence[PumpResults], counting: Counting | None = None
) -> Reliability | None:
    """None where nothing is on record for that time."""
    counting = counting or Counting()
    downtime_price = counting.downtime_price
    services = [service for pump in pumps if (service := service_of(pump, counting))]
    if not services:
        return None
    whole, modes, ranking = _Tally(), defaultdict[str, _Tally](_Tally), []
    for service in services:
        own = _Tally().add(service, service.breakdowns, service.entries)
        ranking.append(_ranked(service, own.figures([service], downtime_price)))
        whole.add(service, service.breakdowns, service.entries)
        for mode, (breakdowns, entries) in _by_mode(service).items():
            modes[mode].add(service, breakdowns, entries)
    overall = whole.figures(services, downtime_price)
    by_mode = {mode: tally.figures(services, downtime_price) for mode, tally in modes.items()}
    bases = {service.basis for service in services}
    ranking.sort(key=lambda ranked: (*(-ranked.figures.size(m) for m in _MEASURES), ranked.pump))
    return Reliability(
        period=Interval(
            start=min(service.period.start for service in services),
            end=max(service.period.end for service in services),
        ),
        basis=bases.pop() if len(bases) == 1 else "mixed",
        overall=overall,
        by_mode=dict(sorted(by_mode.items(), key=lambda m: (-m[1].failures, -m[1].downtime, m[0]))),
        weibull=fit_weibull(
            np.concatenate([service.lives for service in services]),
            np.concatenate([service.censored for service in services]),
        ),
        trend=_trend(services),
        ranking=tuple(_with_bad_actors(ranking, overall)),
        ranked_by=next((measure for measure in _MEASURES if overall.size(measure)), "failures"),
        downtime_price=downtime_price,
        unconfirmed=sum(service.unconfirmed for service in services),
    )


@dataclass
class _Tally:
    """Two entries for one stop are two failures, but its time and its repair count once."""

    failures: list[Breakdown] = field(default_factory=list)
    entries: list[Failure] = field(default_factory=list)
    repairs: list[float] = field(default_factory=list)
    downtime: float = 0
    opening_failures: int = 0
    opening_downtime: float = 0

    def add(
        self, service: Service, breakdowns: Sequence[Breakdown], entries: Sequence[Failure]
    ) -> "_Tally":
        began = [breakdown for breakdown in breakdowns if breakdown.start >= 0]
        self.failures += began
        self.entries += entries
        repairs = merged((b.down_from, b.end) for b in began if b.finished)
        self.repairs += [end - start for start, end in repairs]
        for start, end in merged((b.down_from, b.end) for b in breakdowns):
            down = max(min(end, service.length) - max(start, 0), 0)
            self.downtime += down
            self.opening_downtime += down if end <= service.opened_until else 0
        if service.opened_until >= 0:
            self.opening_failures += sum(b.start <= service.opened_until for b in began)
        return self

    def figures(self, services: Sequence[Service], price: float | None) -> Figures:
        """A failure that opens the record has no uptime before it, so no rate includes it."""
        uptime = sum(service.uptime for service in services)
        failures_in_rate = len(self.failures) - self.opening_failures
        in_service = uptime + self.downtime - self.opening_downtime
        open_ends = sum(failure.open_end for failure in self.failures)
        # A log with no ends tells nothing of downtime, unless readings would have shown it.
        stood_by = any(failure.stood_by for failure in self.failures)
        seen_in_readings = all(s.basis == "running" for s in services) and not stood_by
        downtime_is_known = self.downtime > 0 or not open_ends or seen_in_readings
        costs = [entry.cost for entry in self.entries if entry.cost is not None]
        uncosted = len(self.entries) - len(costs)
        costs += [price * self.downtime / _HOUR] if price and downtime_is_known else []
        hours = [entry.labour_hours for entry in self.entries if entry.labour_hours is not None]
        return Figures(
            failures=len(self.failures),
            uptime=timedelta(seconds=uptime),
            starts=sum(service.starts for service in services),
            downtime=timedelta(seconds=self.downtime),
            mttf=_mean(uptime, failures_in_rate),
            mtbf=_mean(in_service, failures_in_rate),
            mttr=_mean(sum(self.repairs), len(self.repairs)),
            availability=uptime / in_service if in_service > 0 and downtime_is_known else None,
            cost=sum(costs) if costs else None,
            labour_hours=sum(hours) if hours else None,
            repeats=sum(failure.repeat for failure in self.failures),
            open_ends=open_ends,
            uncosted=uncosted,
        )


def _mean(seconds: float, count: int) -> timedelta | None:
    return timedelta(seconds=seconds / count) if count and seconds > 0 else None


def _by_mode(service: Service) -> dict[str, tuple[list[Breakdown], list[Failure]]]:
    groups: dict[str, tuple[list[Breakdown], list[Failure]]] = defaultdict(lambda: ([], []))
    for breakdown in service.breakdowns:
        groups[breakdown.mode][0].append(breakdown)
    for entry in service.entries:
        groups[entry.mode][1].append(entry)
    return groups


def _trend(services: Sequence[Service]) -> Trend | None:
    return fit_trend([(service.failure_days, service.uptime / DAY) for service in services])


def _ranked(service: Service, figures: Figures) -> RankedPump:
    return RankedPump(
        pump=service.pump.name,
        criticality=service.pump.data_sheet.criticality,
        figures=figures,
        basis=service.basis,
        trend=_trend([service]),
        mode=_commonest(b.mode for b in service.breakdowns if b.mode != UNSPECIFIED),
        cause=_commonest(entry.cause for entry in service.entries if entry.cause),
    )


def _commonest(names: Iterable[str]) -> str:
    """Of names that tie, the latest."""
    counts = Counter(reversed(list(names)))
    return counts.most_common(1)[0][0] if counts else ""


def _with_bad_actors(ranking: Sequence[RankedPump], fleet: Figures) -> Iterable[RankedPump]:
    others, found = len(ranking) - 1, 0
    for ranked in ranking:
        sizes = ((ranked.figures.size(measure), fleet.size(measure)) for measure in _MEASURES)
        bad = (
            others > 0
            and found < MOST_BAD_ACTORS
            and ranked.figures.failures >= FEWEST_OF_A_BAD_ACTOR
            and any(own > 0 and own * others >= _STANDS_OUT * (total - own) for own, total in sizes)
        )
        found += bad
        yield ranked.replace(bad_actor=True) if bad else ranked
