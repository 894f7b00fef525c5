"""The default method's diagnosis of windows. It needs numpy alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from pumpdiag.analysis.methods.default.alarm_rule import AlarmRule
from pumpdiag.analysis.methods.default.departures import Departures
from pumpdiag.analysis.methods.default.evidence import (
    CLEARING_SCORE,
    directions_of,
    evidence_in,
    overridden,
    place_in_patterns,
    sustained,
)
from pumpdiag.analysis.methods.default.expectation import judged_rows
from pumpdiag.analysis.methods.default.explaining import Explained, explain, sample_spreads
from pumpdiag.analysis.methods.default.following import after_stops
from pumpdiag.analysis.methods.default.healthy import depart
from pumpdiag.analysis.methods.default.model import DefaultPrepared, DefaultTraining
from pumpdiag.analysis.methods.default.time_to_failure import similar_failures, time_to_failure
from pumpdiag.analysis.methods.default.watching import Spell, Watched, watch
from pumpdiag.analysis.methods.protocol import Judged
from pumpdiag.analysis.preparation.windows import finished_by
from pumpdiag.analysis.spans import Indices, Mask, moment, runs_of
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, History

_TELLING_WINDOWS = 4


def judge(
    prepared: DefaultPrepared,
    training: DefaultTraining,
    windows: Windows,
    last: datetime,
    history: History,
) -> Judged:
    model, healthy = training.model, prepared.healthy
    finished = finished_by(windows, last, prepared.sampling.step)
    rule, expectation = model.rule, healthy.expectation
    rows = judged_rows(windows, expectation.usual_samples)
    rows = rows[finished[rows]]
    departures, shifts = depart(expectation, windows, rows)
    values = np.nan_to_num(departures.values)
    patterns, distances = place_in_patterns(values, model.centres)
    watched = Watched(
        departures=departures.values,
        evidence=evidence_in(values, rule.filters),
        recovered=departures.recovered,
        restarts=after_stops(windows, rows),
        word=overridden(rule.overrides, patterns, distances),
    )
    scores = watched.scores(rule.usual, rule.bars)
    spells = list(watch(rule, model.detectors, watched, scores))
    explained = explain(expectation, windows, departures, shifts, scores < CLEARING_SCORE)
    writer = _AlarmWriter(rule, windows, rows, values, scores, explained, last)
    expected = np.full((len(windows.starts), len(windows.tags)), np.nan, np.float32)
    expected[rows] = explained.expected[:, : len(windows.tags)]
    states, placed = np.full(len(rows), NORMAL, object), np.full(len(windows.starts), NO_PATTERN)
    placed[rows] = patterns
    for spell in spells:
        states[spell.first : spell.after] = spell.mode
    new = windows.starts > np.datetime64(prepared.period.end)
    return Judged(
        rows=rows,
        states=states,
        scores=sustained(scores),
        patterns=placed,
        expected=expected,
        spreads=sample_spreads(expectation),
        alarms=tuple(map(writer.alarm, spells)),
        findings=(
            *_unfamiliar(windows, rows, explained.unfamiliar & new[rows]),
            *_rebased(windows, departures, new),
            *_blind(windows, rows, finished & new),
        ),
    )


@dataclass(frozen=True)
class _AlarmWriter:
    rule: AlarmRule
    windows: Windows
    rows: Indices
    values: Floats
    scores: Floats
    explained: Explained
    last: datetime

    def alarm(self, spell: Spell) -> Alarm:
        start, active = self._end_of(spell.first), spell.after == len(self.rows)
        clearest = self._clearest(spell, active)
        telling = np.arange(max(clearest - _TELLING_WINDOWS + 1, spell.first - 1, 0), clearest + 1)
        drivers, alone = self.explained.drivers(telling)
        confidence, runner_up = self._confidence(spell, clearest)
        direction = directions_of(self.values[telling].sum(axis=0))
        # An alarm that is over keeps the estimate that it gave when it was raised.
        as_of = spell.after - 1 if active else spell.first
        estimate = None
        if spell.mode != UNKNOWN:
            size = float(
                self.values[as_of] @ self.rule.directions[self.rule.modes.index(spell.mode)]
            )
            estimate = time_to_failure(
                self.rule.precedents, spell.mode, size, self._end_of(as_of), self.windows.length
            )
        return Alarm(
            start=start,
            end=max(start, self.last) if active else self._cleared(spell.after),
            active=active,
            mode=spell.mode,
            confidence=confidence,
            runner_up=runner_up,
            drivers=drivers,
            check_instrument=alone,
            time_to_failure=estimate,
            similar=similar_failures(self.rule.precedents, direction, start),
        )

    def _clearest(self, spell: Spell, active: bool) -> int:
        """The latest plain window of a standing alarm; of a past one, the strongest by its name."""
        scores = self.scores[spell.first : spell.after]
        if active:
            return spell.first + int(np.flatnonzero(scores >= min(1, scores.max()))[-1])
        leads = spell.beliefs.argmax(axis=1) == (*self.rule.modes, UNKNOWN).index(spell.mode)
        return spell.first + int(np.argmax(scores * leads))

    def _end_of(self, row: int) -> datetime:
        return moment(self.windows.starts[self.rows[row]]) + self.windows.length

    def _cleared(self, row: int) -> datetime:
        """An alarm found to be over after a stop or a gap ended when that began."""
        renamed = self.scores[row] >= 1
        return self._end_of(row) if renamed else self._end_of(row - 1) + self.windows.length

    def _confidence(self, spell: Spell, row: int) -> tuple[float, str | None]:
        """Belief in the name, times that there is a fault at all; less where cases are few."""
        beliefs = spell.beliefs[: row - spell.first + 1][-_TELLING_WINDOWS:].mean(axis=0)
        others = dict(zip((*self.rule.modes, UNKNOWN), beliefs.tolist(), strict=True))
        belief = others.pop(spell.mode)
        real = 1 - 0.3 / max(float(self.scores[row]), 0.7) ** 2
        cases = sum(case.mode == spell.mode for case in self.rule.precedents.cases)
        experience = 1 - 0.25 / (cases + (4 if spell.mode == UNKNOWN else 0.5))
        runner_up = max(others, key=others.__getitem__, default=None)
        if runner_up == UNKNOWN and len(others) > 1 and others[UNKNOWN] < 0.1:
            runner_up = max(others.keys() - {UNKNOWN}, key=lambda mode: (others[mode], mode))
        return belief * real * experience, runner_up


def _unfamiliar(windows: Windows, rows: Indices, unfamiliar: Mask) -> Iterator[Finding]:
    runs = runs_of(unfamiliar)
    if len(runs := runs[runs[:, 1] - runs[:, 0] >= _TELLING_WINDOWS]):
        first, after = runs[-1]
        start = moment(windows.starts[rows[first]])
        yield Finding(
            code="outside_training",
            level="warning" if after == len(rows) else "note",
            text=f"From {start:%Y-%m-%d %H:%M}, the pump ran in conditions (such as load or "
            "season) outside any that the model has seen, so expected values are less sure. "
            "If that running was healthy, train again with it.",
            start=start,
            end=moment(windows.ends[rows[after - 1]]),
        )


def _rebased(windows: Windows, departures: Departures, new: Mask) -> Iterator[Finding]:
    rows = departures.rows[departures.rebased]
    if len(rows := rows[new[rows]]):
        start = moment(windows.starts[rows[-1]])
        yield Finding(
            code="new_baseline",
            text=f"After a start or repair at {start:%Y-%m-%d %H:%M}, the tags settled at slightly "
            "different levels. They were steady and unlike the fault before, so they were taken "
            "as the new healthy baseline.",
            start=start,
            end=start,
        )


def _blind(windows: Windows, rows: Indices, new: Mask) -> Iterator[Finding]:
    """Running to the end of the data, for longer than a start takes to settle, with no verdict."""
    since = rows[-1] + 1 if len(rows) else 0
    blind = since + np.flatnonzero((new & (windows.running_share == 1))[since:])
    if len(blind) >= _TELLING_WINDOWS:
        yield Finding(
            code="windows_not_judged",
            level="warning",
            text=f"The latest {len(blind):,} running windows were not judged, because the tags "
            "that the model uses were missing or frozen, or had too few samples.",
            start=moment(windows.starts[blind[0]]),
            end=moment(windows.ends[-1]),
        )
