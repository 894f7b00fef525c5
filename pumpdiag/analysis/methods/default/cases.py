"""The windows that lead up to each failure, of a pump and of its sisters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.methods.default.departures import Healthy
from pumpdiag.analysis.methods.default.healthy import dismissed_rows, middles
from pumpdiag.analysis.methods.default.model import DefaultPrepared
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.preparation.failure_stops import logged_end, matched_in
from pumpdiag.analysis.spans import Indices, Mask, row_at, rows_within
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, Failure, History, Interval

_STIRRING = 2.0
_SISTER_WINDOWS = 90
_SISTER_CASES_PER_MODE = 20


@dataclass(frozen=True)
class Case:
    """A failure or a confirmed alarm, with its windows."""

    pump: str
    mode: str
    start: datetime
    end: datetime
    values: Floats
    """Its windows' departures, zero where unknown."""
    seconds_left: Floats
    """From each window to the failure; NaN for an alarm that was put right in time."""
    rows: Indices | None
    """Its places among the pump's departures; None for a sister's."""


@dataclass(frozen=True)
class Loan:
    tags: tuple[str, ...]
    cases: Sequence[Case]


@dataclass(frozen=True)
class Lessons:
    """All that a model may learn from."""

    values: Floats
    """The pump's own departures, zero where unknown."""
    usable: Mask
    healthy: Mask
    dismissed: Mask
    cases: Sequence[Case]
    window: timedelta
    aspects: int
    """How many of the aspects are judged at all."""

    @property
    def modes(self) -> list[str]:
        return sorted({case.mode for case in self.cases})


def stirring(values: Floats, aspects: int) -> Mask:
    """The windows that depart further than nearly all healthy ones."""
    return np.linalg.norm(values, axis=1) > np.sqrt(aspects) + _STIRRING


def lessons_of(prepared: DefaultPrepared, sisters: Sequence[Sister]) -> Lessons:
    borrowed = sister_cases(prepared, sisters)
    return gather(prepared, prepared.healthy, prepared.history, borrowed)


def gather(
    prepared: Prepared,
    healthy: Healthy,
    history: History,
    borrowed: Sequence[Case],
    until: datetime | None = None,
) -> Lessons:
    windows, rows = prepared.windows, healthy.departures.rows
    if until:
        rows = rows[: row_at(windows.ends[rows], until + timedelta.resolution)]
    values = np.nan_to_num(healthy.departures.values[: len(rows)])
    spoiled = [(m.start, m.end) for m in history.marks if m.kind != "note"]
    spoiled += [(v.start, v.end) for v in history.verdicts if v.verdict == "instrument"]
    usable = ~rows_within(middles(windows, rows), spoiled)
    aspects = int(healthy.expectation.known.sum())
    own = _cases(prepared, history, windows.ends[rows], values, usable, aspects)
    return Lessons(
        values=values,
        usable=usable,
        healthy=healthy.is_healthy[: len(rows)],
        dismissed=dismissed_rows(windows, rows, history),
        cases=[*own, *borrowed],
        window=windows.length,
        aspects=aspects,
    )


def _cases(
    prepared: Prepared,
    history: History,
    ends: np.ndarray,
    values: Floats,
    usable: Mask,
    aspects: int,
) -> Iterator[Case]:
    quiet = ~stirring(values, aspects)
    taken = np.zeros(len(ends), bool)
    for event, first, after, failed in _spans(prepared, history, ends, quiet):
        rows = np.arange(first, after)
        rows = rows[usable[rows] & ~(taken[rows] & (failed is None))]
        if len(rows) and event.mode not in (NORMAL, UNKNOWN):
            taken[rows] = True
            left = (np.datetime64(failed or "NaT", "us") - ends[rows]) / np.timedelta64(1, "s")
            end = logged_end(event)
            yield Case(prepared.pump, event.mode, event.start, end, values[rows], left, rows)


def _spans(
    prepared: Prepared, history: History, ends: np.ndarray, quiet: Mask
) -> Iterator[tuple[Failure, int, int, datetime | None]]:
    """Each event's first row, the row after its last, and when the pump failed."""
    length, run_up = prepared.windows.length, prepared.baseline.run_up
    quiet_rows = np.r_[-1, np.flatnonzero(quiet), len(quiet)]
    repaired, since, previous = 0, 0, None
    for matched in sorted(matched_in(prepared, history), key=lambda each: each.failure.start):
        failure, failed, stop = matched.failure, matched.failed_at, matched.main_stop
        since = since if failure.start == previous else repaired
        first = row_at(ends, failed - run_up)
        # Signs that were already there when the run-up began belong to it too.
        first = min(first, quiet_rows[quiet_rows.searchsorted(first, "right") - 1] + 1)
        after = row_at(ends, (stop.start if stop else logged_end(failure)) + length)
        if not stop and not failure.end:
            calm_again = quiet_rows[quiet_rows.searchsorted(min(after + 2, len(quiet)))]
            after = min(calm_again, row_at(ends, failed + run_up))
        if failed - run_up < prepared.period.end and failure.start >= prepared.period.start:
            yield failure, max(first, since), after, failed
        repaired = max(repaired, after, row_at(ends, logged_end(failure)))
        previous = failure.start
    for verdict in history.verdicts:
        if verdict.verdict == "confirmed" and not _led_to_failure(verdict, history, 4 * length):
            event = Failure(mode=verdict.mode, start=verdict.start, end=verdict.end)
            yield event, row_at(ends, verdict.start), row_at(ends, verdict.end + length), None


def _led_to_failure(alarm: Interval, history: History, grace: timedelta) -> bool:
    return any(alarm.overlaps(f.start - grace, logged_end(f)) for f in history.failures)


def lend(prepared: DefaultPrepared) -> Loan:
    def thinned(case: Case) -> Case:
        rows = sample_rows(np.arange(len(case.values)), _SISTER_WINDOWS, seed=0)
        values, seconds_left = case.values[rows], case.seconds_left[rows]
        return replace(case, values=values, seconds_left=seconds_left, rows=None)

    return Loan(prepared.windows.tags, list(map(thinned, lessons_of(prepared, ()).cases)))


def sister_cases(prepared: Prepared, sisters: Sequence[Sister]) -> list[Case]:
    """Some of each mode from first to last, each measured against its own pump's baseline."""
    by_mode: dict[str, list[tuple[Case, Sister]]] = {}
    for sister in sisters:
        if _why_not(prepared, sister):
            continue
        for case in sister.lessons.cases:
            by_mode.setdefault(case.mode, []).append((case, sister))
    kept = []
    for cases in by_mode.values():
        cases.sort(key=lambda lent: lent[0].start)
        places = np.linspace(0, len(cases) - 1, _SISTER_CASES_PER_MODE)
        kept += [_borrowed(*cases[n], prepared) for n in np.unique(places.astype(int))]
    return kept


def sister_findings(prepared: Prepared, sisters: Sequence[Sister]) -> Iterator[Finding]:
    for sister in sisters:
        if reason := _why_not(prepared, sister):
            text = f"Nothing was learned from the sister pump {sister.pump}: {reason}."
            yield Finding(code="sister_not_used", text=text)


def _why_not(prepared: Prepared, sister: Sister) -> str:
    if sister.lessons is None:
        return "it uses the published method"
    if len(set(prepared.windows.tags) & set(sister.lessons.tags)) < len(prepared.windows.tags) / 2:
        return "it lacks most of this pump's tags"
    return ""


def _borrowed(case: Case, sister: Sister, prepared: Prepared) -> Case:
    theirs = {tag: place for place, tag in enumerate(sister.lessons.tags)}
    places = np.array([theirs.get(tag, -1) for tag in prepared.windows.tags])
    values = case.values[:, np.append(places, places + len(theirs))] * np.tile(places >= 0, 2)
    return replace(case, pump=sister.pump, values=values)
