"""The published method's diagnosis of windows."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from pumpdiag.analysis.methods.protocol import Judged
from pumpdiag.analysis.methods.published.alarms import find_alarms
from pumpdiag.analysis.methods.published.features import patterns_and_scores
from pumpdiag.analysis.methods.published.model import PublishedPrepared, PublishedTraining
from pumpdiag.analysis.patterns.inference import strongest_states
from pumpdiag.analysis.preparation.windows import complete, finished_by, mostly_running
from pumpdiag.analysis.spans import Mask, moment
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.patterns import NO_PATTERN
from pumpdiag.domain.learning.prepared import Windows
from pumpdiag.domain.records.history import NORMAL, History, Interval
from pumpdiag.domain.results.diagnosis import Diagnosis


def judge(
    prepared: PublishedPrepared,
    training: PublishedTraining,
    windows: Windows,
    last: datetime,
    history: History,
    earlier: Diagnosis | None = None,
) -> Judged:
    model, finished = training.model, finished_by(windows, last, prepared.sampling.step)
    placed = np.flatnonzero(complete(windows) & finished)
    patterns, scores = patterns_and_scores(
        windows, prepared.scaling, model.centres, model.detectors, placed
    )
    can_judge = bool(model.detectors or training.run_ups)
    rows = np.flatnonzero((patterns != NO_PATTERN) & mostly_running(windows) & can_judge)
    return Judged(
        rows=rows,
        states=np.array([NORMAL, *model.detectors], object)[strongest_states(scores[rows])],
        scores=1 + np.tanh(scores[rows].max(axis=1, initial=-np.inf)),
        patterns=patterns,
        expected=np.where(mostly_running(windows)[:, None], model.usual.level, np.nan),
        spreads=model.usual.spread,
        alarms=tuple(find_alarms(model, windows, rows, scores[rows], history, last)),
        findings=tuple(_findings(windows, finished, prepared.period)),
    )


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
