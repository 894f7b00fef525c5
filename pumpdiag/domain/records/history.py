"""What is known to have happened to a pump. Times are in the plant's clock, with no zone."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, Self

from pydantic import model_validator

from pumpdiag.domain.value import Value

NORMAL = "Normal"
"""The state of a window that points to no failure mode."""
UNKNOWN = "Unknown"
"""The mode of an alarm that matches no learned mode."""
UNSPECIFIED = "Failure"
"""The mode of a failure whose record names none."""
LOGGING_LAG = timedelta(hours=12)
"""People log a failure up to a shift or so away from when it happened."""
LOG_DELAY = 2 * LOGGING_LAG
"""The furthest that an entry's time can lie from its stop."""


class Interval(Value):
    start: datetime
    end: datetime

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end < self.start:
            raise ValueError("the end is before the start")
        return self

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return self.start <= end and start <= self.end


def span_of(intervals: Iterable[Interval]) -> Interval:
    starts, ends = zip(*((each.start, each.end) for each in intervals), strict=True)
    return Interval(start=min(starts), end=max(ends))


def merged(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """In order, with those that touch made one."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


class Failure(Value):
    mode: str
    start: datetime
    end: datetime | None = None
    """When the pump was back in service."""
    source: Literal["log", "status", "typed", "detected"] = "log"
    """`detected` is an outage found in the readings and confirmed by the engineer."""
    date_only: bool = False
    """The record gives a day but no time, so `start` is that day's midnight."""
    note: str = ""
    cause: str = ""
    order: str = ""
    """The work order's number."""
    cost: float | None = None
    labour_hours: float | None = None
    downtime_hours: float | None = None
    """Kept where the start has no time of day, so that it gives no end."""

    @property
    def down_until(self) -> datetime:
        """For counting downtime only: with no time of day, it may be early by up to a day."""
        return max(self.start, self.end or self.start + timedelta(hours=self.downtime_hours or 0))


class MaintenanceJob(Value):
    """Work that was no failure, such as a planned overhaul."""

    start: datetime
    end: datetime | None = None
    text: str = ""
    order: str = ""
    cost: float | None = None
    labour_hours: float | None = None


class Mark(Interval):
    """A span that the engineer marked on the plot. `excluded` is left out of training."""

    kind: Literal["planned_stop", "excluded", "note"]
    text: str = ""


class AlarmVerdict(Interval):
    """The engineer's judgement of the alarm that covered this span."""

    mode: str
    verdict: Literal["confirmed", "false", "instrument"]
    note: str = ""


class History(Value):
    failures: tuple[Failure, ...] = ()
    """In order of start."""
    jobs: tuple[MaintenanceJob, ...] = ()
    marks: tuple[Mark, ...] = ()
    verdicts: tuple[AlarmVerdict, ...] = ()
    references: tuple[Interval, ...] = ()
    """Running that the engineer calls healthy. Each defines normal until the next one begins."""
    mode_names: dict[str, str] = {}
    """The engineer's name for each mode that was merged or renamed; later logs follow it."""

    @property
    def modes(self) -> tuple[str, ...]:
        return tuple(sorted({failure.mode for failure in self.failures}))

    @property
    def rebuilds(self) -> list[datetime]:
        """The ends of the jobs that took a shift or more: greasing and inspections do not."""
        return [j.end for j in self.jobs if j.end and j.end - j.start >= timedelta(hours=8)]

    def is_same_for_training(self, other: "History") -> bool:
        """Whether a model would learn the same from both. Notes make no difference."""
        return self._training_inputs() == other._training_inputs()

    def _training_inputs(self) -> tuple[object, ...]:
        return (
            [(f.mode, f.start, f.end, f.source, f.date_only) for f in self.failures],
            self.rebuilds,
            [mark.replace(text="") for mark in self.marks if mark.kind != "note"],
            self.references,
            [verdict.replace(note="") for verdict in self.verdicts],
        )

    def with_mode_renamed(self, old: str, new: str) -> "History":
        """Renaming to the name of another mode merges the two."""
        names = {logged: new if now == old else now for logged, now in self.mode_names.items()}
        return self.replace(
            failures=tuple(f.replace(mode=new) if f.mode == old else f for f in self.failures),
            verdicts=tuple(v.replace(mode=new) if v.mode == old else v for v in self.verdicts),
            mode_names={old: new, **names},
        )

    def dismisses(self, alarm: Interval) -> bool:
        verdict = self.verdict_on(alarm)
        return verdict is not None and verdict.verdict != "confirmed"

    def verdict_on(self, alarm: Interval) -> AlarmVerdict | None:
        """Matched by time, since retraining can move an alarm's start."""
        given = (v for v in self.verdicts if v.start == alarm.start or _overlap_strictly(v, alarm))
        return min(given, key=lambda verdict: abs(verdict.start - alarm.start), default=None)


def _overlap_strictly(one: Interval, other: Interval) -> bool:
    return one.start < other.end and other.start < one.end


def failure_mode(named: str) -> str:
    """A failure logged as `Unknown` is renamed: that name is for alarms that match no mode."""
    return f"{UNKNOWN} cause" if name_key(named) == name_key(UNKNOWN) else named


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, spacing or the width of their letters."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
