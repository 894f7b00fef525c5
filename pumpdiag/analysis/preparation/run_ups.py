"""Where each window stands in the pump's history: before which failure, or inside one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.preparation.window_length import PAPER_WINDOW, WANTED_WINDOWS
from pumpdiag.analysis.preparation.windows import complete
from pumpdiag.analysis.spans import Mask, row_at
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.records.history import NORMAL, Failure, History

_HORIZON = timedelta(days=4)


@dataclass(frozen=True)
class RunUp:
    failure: Failure
    windows: slice


def default_horizon(prepared: Prepared) -> timedelta:
    """4 days. A history of days or hours gets what 4 days are to the paper: 16 windows."""
    length = prepared.windows.length
    if prepared.period.end - prepared.period.start < WANTED_WINDOWS * PAPER_WINDOW:
        return min(_HORIZON, length * (_HORIZON / PAPER_WINDOW))
    return max(_HORIZON, 4 * length)


def run_ups(prepared: Prepared, longest: timedelta | None = None) -> list[RunUp]:
    """Per failure, the whole windows between the previous repair and its start.

    A window that the failure cuts is left out: it would teach that a stop predicts a stop.
    """
    starts, last_moments = prepared.windows.starts, _last_moments(prepared.windows)
    latest = prepared.period.end + default_horizon(prepared)
    found, repaired, since, previous = [], prepared.period.start, None, None
    for failure in sorted(prepared.history.failures, key=lambda failure: failure.start):
        if previous and failure.start > previous:  # failures logged together share a run-up
            since = repaired
        repaired = max(repaired if previous else failure.start, failure.end or failure.start)
        previous = failure.start
        limits = filter(None, [since, failure.start - longest if longest else None])
        first = max((row_at(starts, limit) for limit in limits), default=0)
        last = row_at(last_moments, failure.start)
        if first < last and failure.start <= latest and failure.mode != NORMAL:
            found.append(RunUp(failure, slice(first, last)))
    return found


def coming_modes(prepared: Prepared, within: timedelta) -> dict[str, Mask]:
    """Per mode, the windows that lie at most `within` before one of its failures."""
    masks: dict[str, Mask] = {}
    for run_up in run_ups(prepared, within):
        empty = np.zeros(len(prepared.windows.starts), bool)
        masks.setdefault(run_up.failure.mode, empty)[run_up.windows] = True
    return dict(sorted(masks.items()))


def during_failures(windows: Windows, history: History) -> Mask:
    return touching(windows, ((f.start, f.end or f.start) for f in history.failures))


def clear_of_failures(prepared: Prepared, horizon: timedelta) -> Mask:
    """The windows that the log calls normal."""
    near = [during_failures(prepared.windows, prepared.history)]
    return ~np.any(near + list(coming_modes(prepared, horizon).values()), axis=0)


def learnable(windows: Windows, history: History) -> Mask:
    excluded = ((mark.start, mark.end) for mark in history.marks if mark.kind == "excluded")
    return complete(windows) & ~touching(windows, excluded)


def touching(windows: Windows, spans: Iterable[tuple[datetime, datetime]]) -> Mask:
    """The windows that share time with any of the spans. A span may be a single moment."""
    mask, last_moments = np.zeros(len(windows.starts), bool), _last_moments(windows)
    for start, end in spans:
        after = row_at(windows.starts, end if end > start else start + timedelta.resolution)
        mask[row_at(last_moments, start) : after] = True
    return mask


def _last_moments(windows: Windows) -> Times:
    return np.subtract(windows.ends, np.timedelta64(1, "ns"))
