"""Failures as a status column records them."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.records.history import UNSPECIFIED, Failure
from pumpdiag.domain.records.imported_files import StatusRun


def failures_from_status(runs: Sequence[StatusRun]) -> tuple[Failure, ...]:
    """One failure per outage. The runs may come from several files, in any order, and overlap."""
    ordered = sorted(runs, key=lambda run: (run.start, run.end, run.status))
    normal = _Stretches([run for run in ordered if run.status == "normal"])
    sound = _Stretches([run for run in ordered if run.status in ("normal", "stopped")])
    outages: list[_Outage] = []
    for run in ordered:
        if run.status == "normal":
            continue
        if outages and outages[-1].goes_on_with(run, normal.first_from(outages[-1].end)):
            outages[-1].add(run)
        elif run.status != "stopped":
            outages.append(_Outage(run))
    return tuple(
        outage.failure(sound.first_from(outage.end), following)
        for outage, following in zip(outages, [*outages[1:], None], strict=False)
    )


class _Stretches:
    def __init__(self, runs: Sequence[StatusRun]) -> None:
        self._starts = [run.start for run in runs]
        self._reaches = list(accumulate((run.end for run in runs), max))

    def first_from(self, time: datetime) -> datetime | None:
        """The first moment at or after `time` that one of the runs covers."""
        later = bisect_left(self._starts, time)
        if later and self._reaches[later - 1] > time:
            return time
        return self._starts[later] if later < len(self._starts) else None


class _Outage:
    def __init__(self, run: StatusRun) -> None:
        self.first, self.last, self.end, self.mode = run, run, run.end, run.mode

    def add(self, run: StatusRun) -> None:
        self.mode = self.mode or run.mode
        if run.end >= self.end:
            self.last, self.end = run, run.end

    def goes_on_with(self, run: StatusRun, normal_again: datetime | None) -> bool:
        if run.status == "stopped":
            # A stop straight after the trip is the repair. After the recovery, it is standby.
            down = self.last.status != "recovering" and self._follows_at(run.start)
            return down and (normal_again is None or normal_again > run.start)
        if run.start < self.end:
            return True
        if normal_again is not None and normal_again <= run.start:
            return False
        if run.status == "recovering":
            return True
        another_mode = bool(run.mode and self.mode and run.mode != self.mode)
        return self.last.status != "recovering" and not another_mode

    def _follows_at(self, time: datetime) -> bool:
        """Whether `time` follows with no gap, or one that is small beside the outage."""
        # A run does not know its step, so the shortest gap applies.
        pause = longest_pause(step=timedelta(0))
        return time - self.end <= max(pause, (self.end - self.first.start) / 10)

    def failure(self, sound_again: datetime | None, following: "_Outage | None") -> Failure:
        relapse = following.first.start if following else None
        over = min((time for time in (sound_again, relapse) if time), default=None)
        unseen = self.first.status == "recovering"
        return Failure(
            mode=self.mode or UNSPECIFIED,
            start=self.first.start,
            end=over if over is not None and self._follows_at(over) else None,
            source="status",
            note="The status shows the recovery, but not the moment of failure." if unseen else "",
        )
