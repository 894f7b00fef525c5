"""What a model learns from: healthy running, and the run-ups of a pump and of its sisters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from pumpdiag.analysis.evaluation.backtest import Fold
from pumpdiag.analysis.methods.default.departures import Departures, depart
from pumpdiag.analysis.methods.default.model import DefaultPrepared, Reference
from pumpdiag.analysis.methods.default.parameters import PARAMETERS
from pumpdiag.analysis.methods.default.reference import (
    healthy_by_log,
    least_spreads,
    tags_of,
    vouched_for,
)
from pumpdiag.analysis.methods.default.whitening import shapes_of, whitening_of
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.preparation.failure_stops import logged_end, matched_in
from pumpdiag.analysis.preparation.run_ups import touching
from pumpdiag.analysis.spans import Indices, Mask, row_at
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, Failure, History
from pumpdiag.domain.records.tags import Tag

_LEAST_ORDINARY = 2.0
"""Noise floors can leave healthy running with no length to speak of."""
_SISTER_WINDOWS = 90
_SISTER_CASES_PER_MODE = 20


@dataclass(frozen=True)
class Case:
    """A failure or a confirmed alarm, with its windows."""

    pump: str
    mode: str
    start: datetime
    end: datetime
    departures: Floats
    """Scales x windows x aspects."""
    seconds_left: Floats
    """From each window to the failure; NaN for an alarm that was put right in time."""
    borrowed: bool = False


@dataclass(frozen=True)
class Loan:
    tags: Sequence[Tag]
    cases: Sequence[Case]
    least: Floats
    """Per tag, in spreads: the least change that matters. Infinite where it is no symptom."""


@dataclass(frozen=True)
class Lessons:
    reference: Reference
    departures: Departures
    healthy: Mask
    vouched: Mask
    unlogged: Mask
    """Not healthy, with no failure logged. Each mask has a row for each of `departures`."""
    cases: Sequence[Case]
    window: timedelta

    @property
    def modes(self) -> list[str]:
        return sorted({case.mode for case in self.cases})

    @cached_property
    def followed_by(self) -> np.ndarray:
        """For each window of the cases, in their order, the mode of the failure that came."""
        return np.array([case.mode for case in self.cases for _ in case.seconds_left], str)

    @cached_property
    def whitening(self) -> Floats:
        return np.array(
            [
                whitening_of(each[self.healthy], self.reference.noise_floors)
                for each in self.departures.averaged
            ]
        )

    @cached_property
    def ordinary(self) -> Floats:
        lengths = np.linalg.norm(self.departures.averaged[:, self.healthy] @ self.whitening, axis=2)
        return np.maximum(np.quantile(lengths, PARAMETERS.standing_out, axis=1), _LEAST_ORDINARY)

    def shapes(self, departures: Floats) -> Floats:
        return shapes_of(departures, self.whitening, self.ordinary)


def lessons_of(prepared: DefaultPrepared, sisters: Sequence[Sister]) -> Lessons:
    end = prepared.period.end
    whole = Fold(prepared.history, learn_until=end + prepared.sampling.step, start=end, end=end)
    borrowed = borrowed_cases(prepared, sisters)
    return gather(prepared, prepared.reference, prepared.healthy, borrowed, whole)


def gather(
    prepared: Prepared,
    reference: Reference,
    healthy: Mask,
    borrowed: Sequence[Case],
    fold: Fold,
) -> Lessons:
    """Departures reach to the fold's end, beyond what `healthy` and its history cover."""
    windows, history, until = prepared.windows, fold.history, min(fold.end, prepared.period.end)
    # A repair is known as soon as it is done, so a back-test may know of later ones too.
    departures = depart(reference, windows, until, prepared.sampling.step, prepared.history)
    return Lessons(
        reference=reference,
        departures=departures,
        healthy=healthy[departures.rows],
        vouched=(healthy & vouched_for(windows, history))[departures.rows],
        unlogged=(healthy_by_log(prepared, history, fold.learn_until) & ~healthy)[departures.rows],
        cases=[*_cases(prepared, history, departures), *borrowed],
        window=windows.length,
    )


def lend(prepared: DefaultPrepared) -> Loan:
    def thinned(case: Case) -> Case:
        rows = sample_rows(np.arange(len(case.seconds_left)), _SISTER_WINDOWS, seed=0)
        departures = case.departures[:, rows].astype(np.float32)
        return replace(case, departures=departures, seconds_left=case.seconds_left[rows])

    cases = list(map(thinned, lessons_of(prepared, ()).cases))
    return Loan(tags_of(prepared), cases, least_spreads(prepared.reference).min(axis=0))


def borrowed_cases(prepared: DefaultPrepared, sisters: Sequence[Sister]) -> list[Case]:
    """Some of each mode from first to last, each measured against its own pump's reference."""
    by_mode: dict[str, list[tuple[Case, Sister]]] = {}
    for sister in sisters:
        for case in sister.lessons.cases if sister.lessons else ():
            by_mode.setdefault(case.mode, []).append((case, sister))
    kept, least = [], least_spreads(prepared.reference).min(axis=0)
    for cases in by_mode.values():
        cases.sort(key=lambda lent: lent[0].start)
        for at in np.unique(np.linspace(0, len(cases) - 1, _SISTER_CASES_PER_MODE).astype(int)):
            case, sister = cases[at]
            if (places := _places(prepared, sister)) is not None:
                # A symptom keeps its size as an engineer sees it, however quiet either pump is.
                both = np.array([least, sister.lessons.least[places]])
                sizes = np.divide(*np.where(np.isfinite(both).all(axis=0), both, 1))
                departures = case.departures[
                    :, :, np.append(places, places + len(sister.lessons.tags))
                ] * np.append(sizes * (places >= 0), places >= 0)
                kept.append(replace(case, pump=sister.pump, departures=departures, borrowed=True))
    return kept


def sister_findings(prepared: Prepared, sisters: Sequence[Sister]) -> Iterator[Finding]:
    for sister in sisters:
        if sister.lessons is None or _places(prepared, sister) is None:
            why = "lacks most of this pump's tags" if sister.lessons else "uses another method"
            text = f"Nothing was learned from the sister pump {sister.pump}: it {why}."
            yield Finding(code="sister_not_used", text=text)


def _places(prepared: Prepared, sister: Sister) -> Indices | None:
    """Each tag's place among the sister's: by name, or else by what it measures; -1 if absent."""
    theirs: dict[object, list[int]] = {}
    for at, tag in enumerate(sister.lessons.tags):
        theirs[tag.name] = [at]
        if tag.quantity and tag.name not in prepared.windows.tags:
            theirs.setdefault((tag.quantity, tag.position), []).append(at)
    found = (theirs.get(t.name) or theirs.get((t.quantity, t.position)) for t in tags_of(prepared))
    places = np.array([free.pop(0) if free else -1 for free in found])
    return places if np.mean(places >= 0) >= 0.5 else None


def _cases(prepared: Prepared, history: History, departures: Departures) -> Iterator[Case]:
    ends = prepared.windows.ends[departures.rows]
    spoiled = [(m.start, m.end) for m in history.marks if m.kind != "note"]
    spoiled += [(v.start, v.end) for v in history.verdicts if v.verdict == "instrument"]
    usable = ~touching(prepared.windows, spoiled)[departures.rows]
    for event, start, end, failed in _events(prepared, history):
        rows = np.arange(row_at(ends, start), row_at(ends, end + prepared.windows.length))
        if len(rows := rows[usable[rows]]) and event.mode not in (NORMAL, UNKNOWN):
            left = np.subtract(np.datetime64(failed or "NaT", "us"), ends[rows]) / np.timedelta64(
                1, "s"
            )
            values = departures.averaged[:, rows]
            yield Case(prepared.pump, event.mode, event.start, logged_end(event), values, left)


def _events(
    prepared: Prepared, history: History
) -> Iterator[tuple[Failure, datetime, datetime, datetime | None]]:
    """Each event, the time in which its signs can show, and when the pump failed."""
    length, run_up = prepared.windows.length, prepared.baseline.run_up
    matches = matched_in(prepared, history)
    mended = [*(m.repaired_at for m in matches), *history.rebuilds]
    for matched in matches:
        failure, failed, stop = matched.failure, matched.failed_at, matched.main_stop
        repairs = [time + length for time in mended if time < failed - 4 * length]
        ran_on_until = failure.end or logged_end(failure) + PARAMETERS.scales[-1] * length
        end = stop.start if stop else ran_on_until
        if failure.start >= prepared.period.start:
            yield failure, max([failed - run_up, *repairs]), end, failed
    for verdict in history.verdicts:
        failures = (
            f for f in history.failures if verdict.overlaps(f.start - 4 * length, logged_end(f))
        )
        if verdict.verdict == "confirmed" and not any(failures):
            event = Failure(mode=verdict.mode, start=verdict.start, end=verdict.end)
            yield event, verdict.start, verdict.end, None
