"""Learning healthy running from a history that may hold faults which nobody logged."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.baseline import healthy_rows
from pumpdiag.analysis.default.expectation import (
    fit_expectation,
    judged_rows,
    residuals,
    usual_samples,
)
from pumpdiag.analysis.default.following import after_stops, follow
from pumpdiag.analysis.spans import moment, row_at, rows_within, runs_of
from pumpdiag.analysis.windows import Indices, Mask
from pumpdiag.domain.expectation import Departures, Expectation, Healthy
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.history import History
from pumpdiag.domain.prepared import Prepared, Windows
from pumpdiag.domain.readings import Floats

FEWEST_HEALTHY = 6
_PASSES = 3
_RUN_UPS_TO_SPARE_ONE = 6
_LEAST_HEALTHY_SHARE = 0.4


def learn_healthy(
    windows: Windows,
    history: History,
    run_up: timedelta,
    learn_until: datetime,
    follow_until: datetime | None = None,
) -> Healthy | None:
    """From the windows that ended by `learn_until`. None if too few of them are healthy."""
    known = slice(row_at(windows.ends, learn_until + timedelta.resolution))
    usual = usual_samples(windows, known)
    rows = judged_rows(windows, usual)
    rows = rows[: row_at(windows.ends[rows], (follow_until or learn_until) + timedelta.resolution)]
    taught = rows[rows < known.stop]
    candidates = _healthy_by_history(windows, taught, history, run_up)
    if np.count_nonzero(candidates) < FEWEST_HEALTHY:
        return None
    dismissed = dismissed_rows(windows, taught, history)
    healthy = _without_faults(windows, taught, candidates, usual, run_up)
    expectation = fit_expectation(windows, taught[healthy], usual, run_up)
    is_healthy = np.zeros(len(rows), bool)
    is_healthy[: len(taught)] = healthy | (dismissed & candidates)
    departures, _ = depart(expectation, windows, rows)
    return Healthy(expectation=expectation, departures=departures, is_healthy=is_healthy)


def depart(expectation: Expectation, windows: Windows, rows: Indices) -> tuple[Departures, Floats]:
    own = residuals(expectation, windows, rows)
    return follow(expectation, own, rows, after_stops(windows, rows))


def middles(windows: Windows, rows: Indices) -> np.ndarray:
    return windows.starts[rows] + np.timedelta64(windows.length) / 2


def dismissed_rows(windows: Windows, rows: Indices, history: History) -> Mask:
    """The windows behind alarms that the engineer called false, from those that raised them."""
    before = 2 * windows.length
    spans = ((v.start - before, v.end) for v in history.verdicts if v.verdict == "false")
    return rows_within(middles(windows, rows), spans)


def unexplained_findings(prepared: Prepared, healthy: Healthy) -> Iterator[Finding]:
    windows, rows = prepared.windows, healthy.departures.rows
    by_history = _healthy_by_history(windows, rows, prepared.history, prepared.baseline.run_up)
    if len(runs := runs_of(by_history & ~healthy.is_healthy)):
        start = moment(windows.starts[rows[runs[0, 0]]])
        yield Finding(
            code="unexplained_departures",
            text=f"In {len(runs)} of the history's stretches, the first from {start:%Y-%m-%d}, "
            "the tags depart with no failure logged. These were not learned as healthy. Log the "
            "failure, or call the alarm false, and train again.",
        )


def _healthy_by_history(
    windows: Windows, rows: Indices, history: History, run_up: timedelta
) -> Mask:
    times = middles(windows, rows)
    healthy = healthy_rows(times, np.ones(len(rows), bool), history, run_up)
    if len(rows) and times[-1] - times[0] >= _RUN_UPS_TO_SPARE_ONE * np.timedelta64(run_up):
        # The latest data may be the run-up to a failure that has not come yet.
        earlier = healthy & (times <= times[-1] - np.timedelta64(run_up))
        return earlier if earlier.sum() >= healthy.sum() / 2 else healthy
    return healthy


def _without_faults(
    windows: Windows, rows: Indices, candidates: Mask, usual: Floats, run_up: timedelta
) -> Mask:
    """Leave out what would alarm beyond doubt, and the run-up to it."""
    healthy = candidates
    least = max(_LEAST_HEALTHY_SHARE * candidates.sum(), FEWEST_HEALTHY)
    for _ in range(_PASSES):
        rough = fit_expectation(windows, rows[healthy], usual, run_up, robust=True)
        loudness = _loudness(residuals(rough, windows, rows))
        options = (
            candidates & ~_episodes(loudness * candidates, before)
            for before in (run_up // windows.length, run_up // windows.length // 4, 0)
        )
        calmer = next((option for option in options if option.sum() >= least), healthy)
        if np.count_nonzero(calmer != healthy) <= 0.02 * len(healthy):
            return calmer
        healthy = calmer
    return healthy


def _loudness(own: Floats) -> Floats:
    """Above 1 where two windows in a row depart further than any healthy one plausibly does."""
    sizes = np.abs(np.nan_to_num(own))
    broad = np.sqrt(np.mean(sizes**2, axis=1)) / (2.2 + 4 / np.sqrt(own.shape[1]))
    loudness = np.maximum(broad, sizes.max(axis=1) / 9)
    return np.minimum(loudness, np.append(loudness[1:], 0))


def _episodes(loudness: Floats, longest_run_up: int) -> Mask:
    """Each loud stretch, from where it began to stir, and as long again before that."""
    found = np.zeros(len(loudness), bool)
    for first, after in runs_of(loudness > 0.55):
        if loudness[first:after].max() > 1:
            found[max(first - min(2 * (after - first), longest_run_up), 0) : after + 1] = True
    return found
