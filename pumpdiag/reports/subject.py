"""A pump as one report covers it: its results, its assessment and the period."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self, TypeVar

import numpy as np

from pumpdiag.domain.inputs.readings import Readings, Times
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.health import Outage
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults, ReportOptions
from pumpdiag.presentation.assessment.pump_assessment import Assessment, assess

Load = Callable[[], PumpResults]
Read = Callable[[str, Sequence[str]], Readings]
Span = TypeVar("Span", bound=Interval)


@dataclass(frozen=True)
class Subject:
    results: PumpResults
    """Without the trace, which has a row per sample: a fleet's would not fit in memory."""
    load: Load
    """Loads the results again, with the trace."""
    assessment: Assessment
    options: ReportOptions
    read: Read
    standing: str = ""
    """Why it is one of its fleet's bad actors, and what to do; empty if it is none."""

    @classmethod
    def of(cls, load: Load, project: ProjectSummary, options: ReportOptions, read: Read) -> Self:
        whole = load()
        return cls(replace(whole, trace=None), load, assess(whole, project, options), options, read)

    @property
    def name(self) -> str:
        return self.results.name

    @property
    def period(self) -> Interval | None:
        """The part of the report's period that has data."""
        if not (held := self.results.period):
            return None
        start, end = max(held.start, self.start), min(held.end, self.end)
        return Interval(start=start, end=end) if start <= end else None

    @property
    def start(self) -> datetime:
        return self.options.start or datetime.min

    @property
    def end(self) -> datetime:
        return self.options.end or datetime.max

    @property
    def alarms(self) -> list[Alarm]:
        return self.within(self.results.alarms)

    @property
    def outages(self) -> list[Outage]:
        """Stops included."""
        return self.within(self.results.health.outages if self.results.health else ())

    def within(self, spans: Iterable[Span]) -> list[Span]:
        return [span for span in spans if span.overlaps(self.start, self.end)]

    def rows(self, times: Times) -> slice:
        """Those of ascending `times` that lie in the period."""
        if not (period := self.period):
            return slice(0, 0)
        first = np.searchsorted(times, np.datetime64(period.start)) if self.options.start else 0
        return slice(int(first), int(np.searchsorted(times, np.datetime64(period.end), "right")))
