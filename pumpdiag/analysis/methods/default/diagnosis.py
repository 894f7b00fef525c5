"""The default method's diagnosis of windows: alarms and watches, each with its evidence."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from pumpdiag.analysis.methods.default.alarm_writer import AlarmWriter
from pumpdiag.analysis.methods.default.departures import Departures, depart, judged
from pumpdiag.analysis.methods.default.evidence import episodes, evidence_in, watch_scores
from pumpdiag.analysis.methods.default.model import (
    DefaultPrepared,
    DefaultTraining,
    Reference,
    Thresholds,
)
from pumpdiag.analysis.methods.default.naming import modes_of, settled
from pumpdiag.analysis.methods.default.reference import by_side, tags_of
from pumpdiag.analysis.methods.default.resuming import first_that_bears_on, settled_windows
from pumpdiag.analysis.methods.protocol import Judged
from pumpdiag.analysis.preparation.response import predict
from pumpdiag.analysis.preparation.windows import finished_by
from pumpdiag.analysis.robust import median
from pumpdiag.analysis.spans import Indices, Mask, moment, runs_of
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import NORMAL, UNKNOWN, History
from pumpdiag.domain.results.diagnosis import Diagnosis

_TELLING_WINDOWS = 4


def judge(
    prepared: DefaultPrepared,
    training: DefaultTraining,
    windows: Windows,
    last: datetime,
    history: History,
    earlier: Diagnosis | None = None,
) -> Judged:
    model, reference = training.model, prepared.reference
    kept = settled_windows(earlier) if earlier else 0
    skipped = first_that_bears_on(kept, reference, windows) if kept else 0
    lately = windows.rows(slice(skipped, None))
    departures = depart(reference, lately, last, prepared.sampling.step, history)
    evidence = evidence_in(model, reference, departures)
    scores, rows = evidence.scores(model.thresholds), skipped + departures.rows
    writer = AlarmWriter(prepared, training, evidence, scores, lately, last)
    states, alarms, open_to_change = np.full(len(rows), NORMAL, object), [], rows >= kept
    for first, after in episodes(scores * open_to_change):
        modes = modes_of(model, evidence.shapes[first:after], departures.recent[first:after])
        suspects = writer.suspects(first, after)
        # With no mode, the suspect is the alarm's name, so a new one begins a new alarm.
        names = [(m, s if m == UNKNOWN else None) for m, s in zip(modes, suspects, strict=True)]
        for begin, end, (mode, suspect) in settled(names, first):
            states[begin:end] = mode
            if mode != UNKNOWN:
                *_, (_, _, suspect) = settled(suspects[begin - first : end - first], begin)
            alarms.append(writer.alarm(begin, end, mode, suspect, followed=end < after))
    watched = np.zeros(len(rows), bool)
    drifts = watch_scores(evidence, reference, model.thresholds)
    for first, after in episodes(drifts * open_to_change):
        watched[first:after] = True
    watches = [
        writer.alarm(
            first, after, UNKNOWN, writer.suspect(first, after - 1), any(watched[after:][:1])
        )
        for first, after in runs_of(watched & (states == NORMAL)).tolist()
    ]
    expected = np.full((len(windows.starts), len(windows.tags)), np.nan, np.float32)
    patterns = np.full(len(windows.starts), NO_PATTERN)
    expected[rows], patterns[rows] = departures.expected, evidence.patterns
    new = finished_by(windows, last, prepared.sampling.step)
    new &= windows.starts > np.datetime64(prepared.period.end)
    standing = any(each.active for each in (*alarms[-1:], *watches[-1:]))
    return Judged(
        rows=rows,
        states=states,
        scores=scores,
        patterns=patterns,
        expected=expected,
        spreads=_sample_spreads(prepared),
        alarms=tuple(alarms),
        watches=tuple(watches),
        kept=kept,
        findings=(
            *_unfamiliar(reference, windows, new),
            *_blind(windows, rows, new),
            *(() if standing else _beginning(prepared, model.thresholds, departures, last)),
        ),
    )


def _sample_spreads(prepared: DefaultPrepared) -> Floats:
    """In the tags' own units: the spread of windows, and of samples inside them."""
    reference, windows = prepared.reference, prepared.windows
    by_ratio = 100 * reference.response.floors
    between = np.where(by_ratio, by_ratio, 1) * reference.spreads
    return np.hypot(between, np.nan_to_num(median(windows.statistic("std")[prepared.healthy])))


def _unfamiliar(reference: Reference, windows: Windows, new: Mask) -> Iterator[Finding]:
    seen = int(np.append(new, True).argmax())
    rows = seen + np.flatnonzero(judged(windows.rows(slice(seen, None))) & new[seen:])
    readings = windows.statistic("mean")[rows].astype(float)
    known = np.isfinite(readings[:, reference.response.conditions])
    runs = runs_of((predict(reference.response, readings).outside * known > 1).any(axis=1))
    if len(runs := runs[runs[:, 1] - runs[:, 0] >= _TELLING_WINDOWS]):
        first, after = rows[runs[-1] - [0, 1]]
        start = moment(windows.starts[first])
        yield Finding(
            code="outside_training",
            text=f"From {start:%Y-%m-%d %H:%M}, the pump ran in conditions (such as load or "
            "season) outside any that the model has seen, so a symptom must be larger to alarm. "
            "If that running was healthy, train again with it.",
            start=start,
            end=moment(windows.ends[after]),
        )


def _beginning(
    prepared: DefaultPrepared, thresholds: Thresholds, departures: Departures, last: datetime
) -> Iterator[Finding]:
    if (harm := by_side(departures.latest, thresholds.symptoms[0])).max() >= 1:
        label = tags_of(prepared)[int(harm.argmax())].label
        yield Finding(
            code="departure_beginning",
            text=f"In its last hours of running, {label} departed by an amount that will raise an "
            "alarm if it lasts.",
            start=last,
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
