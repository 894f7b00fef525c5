"""Testing a method on held-out failures, forward in time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.failure_stops import matched_in
from pumpdiag.analysis.spans import Indices, row_at
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress
from pumpdiag.domain.records.history import History

_GAP_WINDOWS = 4
"""Left between learning and testing, as neighbouring windows are near copies."""

StateScores = Mapping[str, Floats]


@dataclass(frozen=True)
class Fold:
    history: History
    """As it was known when learning stopped."""
    learn_until: datetime
    start: datetime
    end: datetime

    def tested(self, ends: np.ndarray) -> slice:
        """Of windows with these ends, the ones that this fold tests."""
        return slice(*(row_at(ends, t + timedelta.resolution) for t in (self.start, self.end)))


@dataclass(frozen=True)
class Trial:
    """What one fold's model made of its test windows."""

    fold: Fold
    rows: Indices
    """The windows that it judged. Alarms are places in this: raised at, and cleared at."""
    alarms: Sequence[tuple[int, int, str]]
    scores: StateScores
    """For normal and each mode that it knew."""
    by_setting: Mapping[float, Sequence[tuple[int, int]]] = field(default_factory=dict)
    without_pfiff: Mapping[str, StateScores] = field(default_factory=dict)


def back_test(
    prepared: Prepared,
    try_fold: Callable[[Fold], Trial | None],
    most: int,
    progress: Progress,
    news: Iterable[datetime] = (),
) -> list[Trial]:
    """`news` are other times at which the engineer would train again."""
    folds, trials = folds_of(prepared, most, news), []
    for done, fold in enumerate(folds):
        progress(done / len(folds), "Testing on later failures")
        if (trial := try_fold(fold)) and len(trial.rows):
            trials.append(trial)
    return trials


def folds_of(prepared: Prepared, most: int, news: Iterable[datetime] = ()) -> list[Fold]:
    """Learning stops at a repair, so that each failure lies wholly on one side."""
    cuts = _cuts(prepared, news)
    if len(cuts) > most:
        # Early models know little, so they are replaced soonest.
        places = np.arange(most) + (len(cuts) - most) * (np.arange(most) / most) ** 2
        cuts = [cuts[int(place)] for place in places]
    starts = [cut + _GAP_WINDOWS * prepared.windows.length for cut in cuts]
    last = prepared.period.end + prepared.sampling.step
    return [
        Fold(_known_by(prepared.history, cut), cut, start, end)
        for cut, start, end in zip(cuts, starts, [*starts[1:], last], strict=False)
    ]


def _cuts(prepared: Prepared, news: Iterable[datetime]) -> list[datetime]:
    period, run_up = prepared.period, prepared.baseline.run_up
    events = sorted(
        (matched.failed_at, min(matched.repaired_at, period.end))
        for matched in matched_in(prepared, prepared.history)
        if period.start <= matched.failure.start <= period.end
    )
    halfway = period.start + (period.end - period.start) / 2
    first = min(halfway, events[0][0] - run_up) if events else halfway
    earliest = min(period.start + 2 * run_up, period.start + (period.end - period.start) / 4)
    gap = (_GAP_WINDOWS + 2) * prepared.windows.length
    calm = (t for t in news if not any(at - run_up <= t < at for at, _ in events))
    cuts = {
        cut
        for cut in (first, *calm, *(repaired for _, repaired in events))
        if earliest <= cut < period.end - gap
        and not any(failed - gap <= cut < repaired for failed, repaired in events)
    }
    return sorted(cuts)


def _known_by(history: History, time: datetime) -> History:
    return history.replace(
        failures=tuple(failure for failure in history.failures if failure.start <= time),
        verdicts=tuple(verdict for verdict in history.verdicts if verdict.end <= time),
    )
