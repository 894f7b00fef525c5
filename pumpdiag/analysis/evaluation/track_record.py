"""A back-test's alarms set against the failure log, and the verdict on them."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from pumpdiag.analysis.evaluation.backtest import Trial
from pumpdiag.analysis.evaluation.binomial import at_least, share_interval
from pumpdiag.analysis.preparation.failure_stops import logged_end, matched_in
from pumpdiag.analysis.spans import moment, row_at
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.evaluation import (
    FailureOutcome,
    SensitivityOption,
    TrackRecord,
    Verdict,
)
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import UNKNOWN, Failure

_YEAR, _WEEK = timedelta(days=365.25), timedelta(weeks=1)
_BRIDGED_WINDOWS = 2
_FEWEST_FAILURES, _FEWEST_FOR_GOOD = 3, 5
_SIGNIFICANCE = 0.025
_MOSTLY_NAMED = 0.7
_FIRST_OF_ITS_MODE = "The model had learned no failure of this mode by then."

Raised = Sequence[tuple[int, int, str]]


def track_record(
    prepared: Prepared, trials: Sequence[Trial], aucs: dict[str, float], per_year: float
) -> TrackRecord:
    test = _Test(prepared, trials)
    alarms = test.joined([trial.alarms for trial in trials])
    outcomes = test.outcomes(alarms)
    tested = [outcome for outcome in outcomes if outcome.outcome != "not_tested"]
    warned, luck = len(_caught(outcomes)), test.luck(alarms)
    false_alarms, years = test.false_alarms(alarms), test.healthy_years(alarms)
    noisy = false_alarms > 1 + max(2, 2 * per_year) * years
    return TrackRecord(
        verdict=_verdict(tested, warned, luck, noisy),
        outcomes=outcomes,
        false_alarms=false_alarms,
        running_years=years,
        alarm_share=sum(after - first for first, after, _ in alarms) / max(len(test.ends), 1),
        warned_by_chance=luck * len(tested),
        warned_interval=share_interval(warned, len(tested)) if tested else None,
        named_alarms=test.hits(alarms, named=True),
        unknown_alarms=test.hits(alarms, named=False),
        aucs=aucs,
        sensitivity=tuple(_sensitivity(test, trials)),
    )


def naming_findings(record: TrackRecord) -> Iterator[Finding]:
    nameable = _nameable(record.outcomes)
    named, modes = _named(nameable), len({outcome.mode for outcome in record.outcomes})
    # Four right of five may be luck, but are no reason to doubt the log.
    if len(nameable) < _FEWEST_FOR_GOOD or modes < 2 or named >= _MOSTLY_NAMED * len(nameable):
        return
    if at_least(named, len(nameable), 1 / modes) > 2 * _SIGNIFICANCE:
        yield Finding(
            code="names_no_better_than_chance",
            level="warning",
            text=f"In the back-test, {named} of {len(nameable)} warnings had the right mode, "
            "which is no better than chance. Check the modes in the failure log.",
        )


def _verdict(tested: Sequence[FailureOutcome], warned: int, luck: float, noisy: bool) -> Verdict:
    if len(tested) < _FEWEST_FAILURES:
        return "too_few_failures"
    if at_least(warned, len(tested), luck) > _SIGNIFICANCE:
        promising = warned >= max(0.5, 2 * luck) * len(tested)
        return "too_few_failures" if promising else "no_better_than_chance"
    nameable = _nameable(tested)
    sound = warned >= 0.8 * len(tested) and _named(nameable) >= _MOSTLY_NAMED * len(nameable)
    return "good" if sound and len(tested) >= _FEWEST_FOR_GOOD and not noisy else "fair"


def _nameable(outcomes: Sequence[FailureOutcome]) -> list[FailureOutcome]:
    return [o for o in outcomes if o.called and o.note != _FIRST_OF_ITS_MODE]


def _named(outcomes: Sequence[FailureOutcome]) -> int:
    return sum(outcome.outcome == "named" for outcome in outcomes)


def _caught(outcomes: Sequence[FailureOutcome]) -> tuple[datetime, ...]:
    return tuple(outcome.start for outcome in outcomes if outcome.outcome in ("named", "warned"))


def _sensitivity(test: "_Test", trials: Sequence[Trial]) -> Iterator[SensitivityOption]:
    for setting in trials[0].by_setting if trials else ():
        alarms = test.joined([[(*span, "") for span in t.by_setting[setting]] for t in trials])
        yield SensitivityOption(
            false_alarms_per_year=setting,
            false_alarms=test.false_alarms(alarms),
            caught=_caught(test.outcomes(alarms)),
        )


class _Test:
    """All folds' test windows, end to end."""

    def __init__(self, prepared: Prepared, trials: Sequence[Trial]) -> None:
        self._prepared, self._trials, self._length = prepared, trials, prepared.windows.length
        rows = np.concatenate([np.empty(0, np.intp), *(trial.rows for trial in trials)])
        self.ends = prepared.windows.ends[rows]
        self._running = prepared.windows.running_share[rows]
        self._lately = max(timedelta(days=2), 4 * self._length)
        period = prepared.period
        self._failures = [
            (matched.failure, matched.failed_at, matched.repaired_at)
            for matched in matched_in(prepared, prepared.history)
            if period.start <= matched.failure.start <= period.end + self._lately
        ]

    def joined(self, by_trial: Sequence[Raised]) -> Raised:
        offsets = np.cumsum([0, *(len(trial.rows) for trial in self._trials)]).tolist()
        pairs = zip(offsets, by_trial, strict=False)
        return [
            (n + first, n + after, mode) for n, alarms in pairs for first, after, mode in alarms
        ]

    def outcomes(self, alarms: Raised) -> tuple[FailureOutcome, ...]:
        return tuple(self._outcome(*failure, alarms) for failure in self._failures)

    def luck(self, alarms: Raised) -> float:
        """The chance that a failure at a random moment would count as warned of."""
        standing = np.zeros(len(self.ends), bool)
        for first, after, _ in alarms:
            standing[first : after + _BRIDGED_WINDOWS] = True
        until_next = np.diff(self.ends, append=self.ends[-1:]) / np.timedelta64(self._length)
        weights = until_next.clip(1, self._lately / self._length)
        return float(np.average(standing, weights=weights)) if len(weights) else 0.0

    def hits(self, alarms: Raised, *, named: bool) -> tuple[int, int]:
        """How many came true, of how many. One that still stands is not yet decided."""
        run_up, came_true = self._prepared.baseline.run_up, []
        for first, after, mode in alarms:
            start, end = moment(self.ends[first]), moment(self.ends[after - 1])
            if after < len(self.ends) and (mode != UNKNOWN) == named:
                modes = [
                    f.mode for f, at, back in self._failures if start <= back and at <= end + run_up
                ]
                came_true.append(mode in modes if named else bool(modes))
        return sum(came_true), len(came_true)

    def healthy_years(self, alarms: Raised) -> float:
        """The running time in which an alarm would have counted as false."""
        running = self._running[~self._excused(alarms)].sum(dtype=float)
        return float(running) * (self._length / _YEAR)

    def false_alarms(self, alarms: Raised) -> int:
        """A long one counts once for each week begun, so that staying in alarm does not pay."""
        count, excused = 0, self._excused(alarms)
        undecided = row_at(self.ends, self._prepared.period.end - self._prepared.baseline.run_up)
        for first, after in _unbroken(alarms):
            if first >= undecided and after == len(self.ends):
                continue  # Its failure may be yet to come.
            false = np.count_nonzero(~excused[first:after])
            if false > _BRIDGED_WINDOWS * excused[first]:
                count += math.ceil(false * (self._length / _WEEK))
        return count

    def _excused(self, alarms: Raised) -> np.ndarray:
        """The windows in which an alarm is not false."""
        history, run_up = self._prepared.history, self._prepared.baseline.run_up
        spans = [(failed - 1.5 * run_up, repaired) for _, failed, repaired in self._failures]
        # With no end logged and no stop, nothing says when the fault was put right.
        spans += [
            (at, at + run_up)
            for f, at, repaired in self._failures
            if repaired == logged_end(f) and not f.end
        ]
        spans += [(v.start - run_up, v.end) for v in history.verdicts if v.verdict == "confirmed"]
        spans += [(v.start, v.end) for v in history.verdicts if v.verdict == "instrument"]
        spans += [(mark.start, mark.end) for mark in history.marks if mark.kind != "note"]
        excused = np.zeros(len(self.ends), bool)
        for start, end in spans:
            excused[row_at(self.ends, start) : row_at(self.ends, end + self._length)] = True
        # Slow wear alarms long before the run-up. Only the later half of a run is excused.
        since = 0
        for _, failed, _ in self._failures:
            row = row_at(self.ends, failed)
            for first, after in _unbroken(alarms):
                if first < row <= after + _BRIDGED_WINDOWS:
                    excused[max(first, (since + row) // 2) : row] = True
            since = row
        return excused

    def _outcome(
        self, failure: Failure, failed: datetime, repaired: datetime, alarms: Raised
    ) -> FailureOutcome:
        untested = FailureOutcome(mode=failure.mode, start=failure.start, outcome="not_tested")
        trial = next((t for t in reversed(self._trials) if t.fold.start < failed), None)
        if trial is None:
            return untested.replace(note="There was too little history before it to learn from.")
        last = row_at(self.ends, failed) - 1  # An alarm at the very moment warns of nothing.
        if last < 0 or failed - moment(self.ends[last]) > self._lately:
            return untested.replace(note="No running was judged shortly before it.")
        standing = [a for a in alarms if a[0] <= last < a[1] + _BRIDGED_WINDOWS]
        if not standing:
            during = any(last < first < row_at(self.ends, repaired) for first, _, _ in alarms)
            note = "An alarm came only after it had begun." if during else ""
            return untested.replace(outcome="missed", note=note)
        first, _, called = standing[-1]
        if called != failure.mode:
            first = max(start for start, _ in _unbroken(alarms) if start <= first)
        known, raised = failure.mode in trial.scores, moment(self.ends[first])
        stops = (min(s.end, failed) - max(s.start, raised) for s in self._prepared.stops)
        return untested.replace(
            outcome="named" if called == failure.mode else "warned",
            lead=failed - raised,
            standby=sum((stop for stop in stops if stop > timedelta(days=1)), timedelta()),
            called=called,
            note="" if known else _FIRST_OF_ITS_MODE,
        )


def _unbroken(alarms: Raised) -> list[tuple[int, int]]:
    """Alarms that differ only by a change of name are one."""
    breaks = [n + 1 for n, (one, other) in enumerate(pairwise(alarms)) if one[1] < other[0]]
    edges = pairwise([0, *breaks, len(alarms)] if alarms else [])
    return [(alarms[first][0], alarms[after - 1][1]) for first, after in edges]
