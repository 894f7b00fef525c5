"""The windows in which a pump ran, and which of them to compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.spans import Indices, Mask, moment, row_at, rows_within
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import Tag, TagTable

PERIOD_WINDOWS = 12
"""In a period that is chosen for the engineer: three days of running, with 6-hour windows."""
_OLDEST_REFERENCE = timedelta(days=365)


@dataclass(frozen=True)
class RunningWindows:
    starts: Times
    length: timedelta
    tags: Sequence[Tag]
    levels: Floats
    """Windows x tags: the median while running."""
    healthy: Mask
    history: History

    def row_at(self, time: datetime) -> int:
        """The first window whose middle is at or after `time`."""
        return row_at(self.starts, time - self.length / 2)

    def rows_in(self, period: Interval) -> Indices:
        return np.arange(self.row_at(period.start), self.row_at(period.end))

    def span_of(self, rows: Indices) -> Interval:
        first, last = map(moment, self.starts[rows[[0, -1]]])
        return Interval(start=first, end=last + self.length)

    def last_before(self, time: datetime) -> Indices:
        """They reach back no further than the failure before."""
        end = row_at(self.starts, time)
        first = max((row for row in self._restarts() if row < end), default=0)
        return np.arange(max(end - PERIOD_WINDOWS, first), end)

    def reference_for(self, rows: Indices) -> Indices:
        """Healthy running from early in the same run, before slow wear could have set in."""
        first = int(rows[0])
        healthy = np.flatnonzero(self.healthy[:first])
        if not len(healthy):
            return np.arange(min(first, PERIOD_WINDOWS))
        oldest = self.row_at(moment(self.starts[first]) - _OLDEST_REFERENCE)
        accepted = (self.row_at(span.start) for span in self.history.references)
        for since in sorted({oldest, *self._restarts(), *accepted}, reverse=True):
            if since >= oldest and len(run := healthy[healthy >= since]) >= PERIOD_WINDOWS:
                return run[:PERIOD_WINDOWS]
        return healthy[-PERIOD_WINDOWS:]

    def next_run(self, row: int) -> int:
        """The first window after the next failure, or else the end."""
        return min((each for each in self._restarts() if each > row), default=len(self.starts))

    def _restarts(self) -> list[int]:
        return [row_at(self.starts, failure.start) for failure in self.history.failures]


def running_windows(
    windows: Windows,
    table: TagTable,
    history: History,
    run_up: timedelta,
    doubted: Iterable[Interval] = (),
) -> RunningWindows:
    """`doubted` are alarms and watches, which are not taken as healthy."""
    tags = [table.get(name) or Tag(name=name) for name in windows.tags]
    kept = [
        at for at, tag in enumerate(tags) if tag.role != "ignored" and tag.quantity != "running"
    ]
    ran = np.flatnonzero(windows.samples.any(axis=1))
    starts = windows.starts[ran]
    middles = np.add(starts, np.timedelta64(windows.length / 2))
    healthy = healthy_rows(middles, np.ones(len(ran), bool), history, run_up)
    sure = healthy & ~rows_within(middles, ((span.start, span.end) for span in doubted))
    # With no known conditions an alarm may be a new duty, which the tags' scatter must include.
    if sure.sum() >= PERIOD_WINDOWS and any(tag.role == "condition" for tag in tags):
        healthy = sure
    healthy |= rows_within(middles, ((span.start, span.end) for span in history.references))
    levels = windows.statistic("median")[ran][:, kept].astype(float)
    return RunningWindows(
        starts, windows.length, [tags[at] for at in kept], levels, healthy, history
    )
