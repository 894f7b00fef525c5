"""The saved model applied to readings. Nothing here is fitted, and scikit-learn is not needed.

Only new windows are summarised, but all are judged again, so that data diagnosed in pieces gives
the same alarms as in one piece.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pumpdiag.analysis.features import features_of
from pumpdiag.analysis.persistence import find_alarms
from pumpdiag.analysis.preprocessing import period_of, summarise
from pumpdiag.analysis.running import is_running
from pumpdiag.analysis.scoring import chunks, detector_scores, nearest_patterns, strongest_states
from pumpdiag.analysis.spans import moment
from pumpdiag.analysis.windows import Indices, Mask, complete, join_windows, mostly_running
from pumpdiag.domain.diagnosis import Diagnosis
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import NORMAL, History, Interval
from pumpdiag.domain.patterns import NO_PATTERN
from pumpdiag.domain.prepared import Windows
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.readings import Floats, Readings
from pumpdiag.domain.results import Learned


def diagnose(
    learned: Learned,
    readings: Readings,
    history: History,
    earlier: Diagnosis | None = None,
    progress: Progress = silent,
) -> Diagnosis:
    """With `earlier`, readings need only run from its `resume_from`."""
    if earlier and not len(readings.times):
        return rediagnose(learned, earlier, history)
    trained, period = learned.prepared.windows, period_of(readings)
    running = is_running(readings, learned.prepared.running)
    if earlier:
        first = readings.times.searchsorted(earlier.windows.starts[-1])
        readings, running = readings.rows(slice(first, None)), running[first:]
    windows = summarise(readings, trained.tags, trained.length, running, portion(progress, 0, 0.8))
    if earlier:
        windows = join_windows(earlier.windows, windows)
        period = Interval(start=earlier.period.start, end=max(period.end, earlier.period.end))
    progress(0.8, "Diagnosing")
    return _judge(learned, windows, period, history)


def rediagnose(learned: Learned, earlier: Diagnosis, history: History) -> Diagnosis:
    """For a changed model or history, where Preprocess has not run again."""
    return _judge(learned, earlier.windows, earlier.period, history)


def diagnose_prepared(learned: Learned, history: History) -> Diagnosis:
    """What `diagnose` gives for the very readings that Preprocess saw."""
    return _judge(learned, learned.prepared.windows, learned.prepared.period, history)


def _judge(learned: Learned, windows: Windows, period: Interval, history: History) -> Diagnosis:
    model = learned.training.model
    # A window that is still filling is not judged: more data could change the verdict.
    finished = windows.ends <= np.datetime64(period.end + learned.prepared.sampling.step)
    patterns, scores = _classify(learned, windows, np.flatnonzero(complete(windows) & finished))
    can_judge = bool(model.detectors) or not learned.review.counts.empty
    judged = np.flatnonzero((patterns != NO_PATTERN) & mostly_running(windows) & can_judge)
    index = pd.DatetimeIndex(windows.starts, name="start")
    expected = np.where(mostly_running(windows)[:, None], model.usual.level, np.nan)
    return Diagnosis(
        period=period,
        resume_from=moment(windows.starts[-1]),
        windows=windows,
        timeline=_timeline(index, list(model.detectors), patterns, scores, judged),
        expected=pd.DataFrame(expected.astype(np.float32), index, list(windows.tags)),
        spreads=dict(zip(windows.tags, model.usual.spread.tolist(), strict=True)),
        alarms=tuple(find_alarms(model, windows, judged, scores[judged], history, period.end)),
        findings=tuple(_findings(windows, finished, learned.prepared.period)),
    )


def _classify(learned: Learned, windows: Windows, rows: Indices) -> tuple[Indices, Floats]:
    detectors = learned.training.model.detectors.values()
    patterns = np.full(len(windows.starts), NO_PATTERN)
    scores = np.full((len(windows.starts), len(detectors)), np.nan)
    for chunk in chunks(rows):
        features = features_of(windows, learned.clustering.scaling, chunk)
        patterns[chunk] = nearest_patterns(features, learned.clustering.centres)
        for mode, detector in enumerate(detectors):
            scores[chunk, mode] = detector_scores(detector, features)
    return patterns, scores


def _timeline(
    index: pd.DatetimeIndex, modes: list[str], patterns: Indices, scores: Floats, judged: Indices
) -> pd.DataFrame:
    states = np.full(len(index), "", object)
    states[judged] = np.array([NORMAL, *modes], object)[strongest_states(scores[judged])]
    evidence = np.full(len(index), np.nan)
    evidence[judged] = 1 + np.tanh(scores[judged].max(axis=1, initial=-np.inf))
    return pd.DataFrame({"state": states, "pattern": patterns, "score": evidence}, index)


def _findings(windows: Windows, finished: Mask, training: Interval) -> Iterator[Finding]:
    new = finished & mostly_running(windows) & (windows.starts > np.datetime64(training.end))
    if len(blind := np.flatnonzero(new & ~complete(windows))):
        yield Finding(
            code="windows_not_judged",
            level="warning" if blind[-1] == np.flatnonzero(new)[-1] else "note",
            text=f"{len(blind):,} of the {np.count_nonzero(new):,} running windows since training "
            "were not judged, because the published method needs every tag and one was missing.",
            start=moment(windows.starts[blind[0]]),
            end=moment(windows.ends[blind[-1]]),
        )
