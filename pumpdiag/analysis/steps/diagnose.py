"""The saved model applied to readings. Nothing here is fitted, and scikit-learn is not needed.

Only new windows are summarised. They are judged with all that bear on them, so that data diagnosed
in pieces gives the same alarms as in one piece.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from pumpdiag.analysis.methods.protocol import Judged
from pumpdiag.analysis.preparation.windows import join_windows
from pumpdiag.analysis.quality.screening import join_faults
from pumpdiag.analysis.running.rule import is_running, judge_rows
from pumpdiag.analysis.spans import moment, period_of
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.results.diagnosis import Diagnosis
from pumpdiag.domain.results.pump import Learned


def diagnose(
    learned: Learned,
    readings: Readings,
    history: History,
    earlier: Diagnosis | None = None,
    progress: Progress = silent,
    *,
    judged_alike: bool = False,
) -> Diagnosis:
    """With `earlier`, readings need only run from its `resume_from`.

    `judged_alike` says that it came from this very model and history.
    """
    if earlier and not len(readings.times):
        return rediagnose(learned, earlier, history)
    prepared, period = learned.prepared, period_of(readings.times)
    running = is_running(readings, prepared.running)
    if earlier and _began_at_rest(earlier.windows, readings):
        # Rows with no tag to tell by keep the state before them, which these readings lack.
        running &= np.logical_or.accumulate(judge_rows(readings, prepared.running)[1])
    method = method_of(learned.settings)
    windows, faults = method.summarise(prepared, readings, running, portion(progress, 0, 0.8))
    if earlier:
        windows = join_windows(earlier.windows, windows)
        seam = moment(earlier.windows.starts[-1]) - windows.length
        faults = join_faults(earlier.instrument_faults, faults, seam)
        period = Interval(start=earlier.period.start, end=max(period.end, earlier.period.end))
    progress(0.8, "Diagnosing")
    return _diagnosis(learned, windows, faults, period, history, earlier if judged_alike else None)


def rediagnose(learned: Learned, earlier: Diagnosis, history: History) -> Diagnosis:
    """For a changed model or history, where Preprocess has not run again."""
    return _diagnosis(learned, earlier.windows, earlier.instrument_faults, earlier.period, history)


def diagnose_prepared(learned: Learned, history: History) -> Diagnosis:
    """What `diagnose` gives for the very readings that Preprocess saw."""
    seen = learned.prepared
    return _diagnosis(learned, seen.windows, seen.instrument_faults, seen.period, history)


def _began_at_rest(earlier: Windows, readings: Readings) -> bool:
    window = earlier.starts.searchsorted(readings.times[0], "right") - 1
    return bool(window >= 0 and earlier.running_share[window] < 0.5)


def _diagnosis(
    learned: Learned,
    windows: Windows,
    faults: tuple[InstrumentFault, ...],
    period: Interval,
    history: History,
    earlier: Diagnosis | None = None,
) -> Diagnosis:
    method = method_of(learned.settings)
    judged = method.judge(learned.prepared, learned.training, windows, period.end, history, earlier)
    resume_from = moment(windows.starts[-1]) - method.look_back(learned.prepared)
    index = pd.DatetimeIndex(windows.starts, name="start")
    if earlier and judged.kept:
        judged = _after(earlier, judged)
    return Diagnosis(
        period=period,
        resume_from=max(resume_from, period.start),
        windows=windows,
        timeline=_timeline(index, judged),
        expected=pd.DataFrame(judged.expected.astype(np.float32), index, list(windows.tags)),
        spreads=dict(zip(windows.tags, judged.spreads.tolist(), strict=True)),
        alarms=judged.alarms,
        watches=judged.watches,
        instrument_faults=faults,
        findings=judged.findings,
    )


def _after(earlier: Diagnosis, judged: Judged) -> Judged:
    kept, until = judged.kept, moment(earlier.windows.starts[judged.kept])
    was = {name: column.to_numpy()[:kept] for name, column in earlier.timeline.items()}
    old, new = np.flatnonzero(was["state"] != ""), judged.rows >= kept
    return replace(
        judged,
        rows=np.append(old, judged.rows[new]),
        states=np.append(was["state"][old], judged.states[new]),
        scores=np.append(was["score"][old], judged.scores[new]),
        patterns=np.append(was["pattern"], judged.patterns[kept:]),
        expected=np.vstack([earlier.expected.to_numpy()[:kept], judged.expected[kept:]]),
        alarms=(*(each for each in earlier.alarms if each.start <= until), *judged.alarms),
        watches=(*(each for each in earlier.watches if each.start <= until), *judged.watches),
    )


def _timeline(index: pd.DatetimeIndex, judged: Judged) -> pd.DataFrame:
    states, scores = np.full(len(index), "", object), np.full(len(index), np.nan)
    states[judged.rows], scores[judged.rows] = judged.states, judged.scores
    return pd.DataFrame({"state": states, "pattern": judged.patterns, "score": scores}, index)
