"""Sets every reliability figure and interval beside the truth of simulated fleets.

python -m tests.benchmarks.reliability_truth [--fleets 1000]
"""

import argparse
from collections import defaultdict
from datetime import datetime, timedelta
from math import gamma
from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.records.history import Failure, History, Interval
from pumpdiag.domain.records.imported_files import LogRecord
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.domain.results.pump import PumpResults

START, DAY, REPAIR_DAYS = datetime(2015, 1, 1), timedelta(days=1), 2


def logged_pump(name, spans, days, **more):
    """With a failure for each start and end in days, in a log that covers `days`."""
    failures = [
        Failure(
            mode="Seal", start=START + a * DAY, end=None if b is None else START + b * DAY, **more
        )
        for a, b in spans
    ]
    period = Interval(start=START, end=START + days * DAY)
    log = LogRecord(
        name="log.csv",
        sha256="",
        added=datetime(2100, 1, 1),
        mapping=LogMapping(),
        failures=(),
        period=period,
    )
    return PumpResults(name, history=History(failures=failures), logs=(log,))


class Renewals(NamedTuple):
    """Pumps that each repair makes as good as new."""

    pumps: int
    days: float
    shape: float
    life: float
    aged: bool = True
    """They were in service long before the log begins. Otherwise they were new."""

    def fleet(self, rng):
        for number in range(self.pumps):
            now, spans = -rng.uniform(5, 6) * self.life * self.aged, []
            while (now := now + self.life * rng.weibull(self.shape)) < self.days:
                start, now = now, now + rng.exponential(REPAIR_DAYS)
                spans += [(start, now if now < self.days else None)] if start > 0 else []
            yield logged_pump(f"P-{number}", spans, self.days)

    def judge(self, found):
        if fit := found.weibull:
            yield "Weibull shape", self.shape, fit.shape, fit.shape_interval
            yield "Weibull life", self.life, fit.scale_days, fit.scale_interval
        figures, mttf = found.overall, self.life * gamma(1 + 1 / self.shape)
        if self.aged and figures.mttr and figures.mtbf:
            yield "MTBF", mttf + REPAIR_DAYS, figures.mtbf / DAY, None
            yield "MTTR", REPAIR_DAYS, figures.mttr / DAY, None
            yield (
                "Unavailability",
                REPAIR_DAYS / (mttf + REPAIR_DAYS),
                1 - figures.availability,
                None,
            )
        if self.aged and found.trend:
            yield "Trend shape", 1, found.trend.shape, found.trend.shape_interval


class PowerLaw(NamedTuple):
    """Pumps whose failures come ever faster or slower, each at its own rate."""

    pumps: int
    days: float
    shape: float
    failures: float

    def fleet(self, rng):
        for number in range(self.pumps):
            count = rng.poisson(self.failures * rng.uniform(0.5, 1.5))
            times = np.sort(self.days * rng.random(count) ** (1 / self.shape))
            yield logged_pump(f"P-{number}", [(time, None) for time in times], self.days)

    def judge(self, found):
        if found.trend:
            yield "Trend shape", self.shape, found.trend.shape, found.trend.shape_interval


CASES = (
    Renewals(40, 730, 1, 730),
    Renewals(40, 1095, 2, 730),
    Renewals(40, 1095, 2, 730, aged=False),
    Renewals(40, 1826, 0.7, 730),
    Renewals(10, 1826, 0.5, 100),
    Renewals(6, 730, 1.5, 300),
    Renewals(1, 1826, 3, 200),
    PowerLaw(1, 1826, 1, 10),
    PowerLaw(1, 1826, 2, 15),
    PowerLaw(10, 1826, 0.6, 4),
)


def measure(case, fleets, seed=0):
    """For each figure: the fleets that gave it, its median over the truth, and its coverage."""
    rng, seen = np.random.default_rng(seed), defaultdict(list)
    for _ in range(fleets):
        for name, truth, estimate, interval in case.judge(reliability(list(case.fleet(rng)))):
            held = interval[0] <= truth <= interval[1] if interval else np.nan
            seen[name].append((estimate / truth, held))
    return {
        name: (len(rows), np.median(np.array(rows)[:, 0]), np.mean(np.array(rows)[:, 1]))
        for name, rows in seen.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fleets", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    for case in CASES:
        print(case)
        for name, (count, ratio, held) in measure(case, given.fleets, given.seed).items():
            coverage = "" if np.isnan(held) else f", interval holds it {held:.1%}"
            print(f"  {name}: {count} fleets, median {ratio:.2f} of the truth{coverage}")


if __name__ == "__main__":
    main()
