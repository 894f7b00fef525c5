"""Learning healthy running from a history that may hold faults which nobody logged."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from pumpdiag.analysis.methods.default.conditions import conditions_in, outlying
from pumpdiag.analysis.methods.default.departures import Departures, Expectation, Healthy
from pumpdiag.analysis.methods.default.expectation import (
    fit_expectation,
    judged_rows,
    residuals,
    usual_samples,
)
from pumpdiag.analysis.methods.default.following import after_stops, follow
from pumpdiag.analysis.patterns.subsamples import sample_rows
from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.spans import Indices, Mask, moment, row_at, rows_within, runs_of
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Prepared, Windows
from pumpdiag.domain.records.history import History

FEWEST_HEALTHY = 6
_NARROWINGS = 2
_SURELY_HEALTHY_SHARE = 0.8
_AVERAGED_WINDOWS = 6
_MOST_SAMPLED = 1000
_VISITS_OF_A_LOAD = 3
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
    usual = usual_samples(windows)
    rows = judged_rows(windows, usual)
    rows = rows[: row_at(windows.ends[rows], (follow_until or learn_until) + timedelta.resolution)]
    taught = rows[: row_at(windows.ends[rows], learn_until + timedelta.resolution)]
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
    runs = runs_of(by_history & ~healthy.is_healthy)
    # One that runs into a failure's run-up is only the early part of it.
    if len(runs := runs[np.append(by_history, True)[runs[:, 1]]]):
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

    def loudness_against(healthy: Mask) -> Floats:
        rough = fit_expectation(windows, rows[healthy], usual, run_up)
        return _loudness(residuals(rough, windows, rows), rough, candidates)

    least = max(_LEAST_HEALTHY_SHARE * candidates.sum(), FEWEST_HEALTHY)
    if candidates.sum() < 4 * _AVERAGED_WINDOWS:
        return candidates
    # Faults that are fitted hide themselves, so the fit is narrowed to the calmest windows first.
    loudness = loudness_against(
        candidates & ~_odd_conditions(windows, rows, candidates, usual, run_up)
    )
    for _ in range(_NARROWINGS):
        calmest = loudness <= np.quantile(loudness[candidates], _SURELY_HEALTHY_SHARE)
        loudness = loudness_against(candidates & calmest)
    for longest in (run_up // windows.length, run_up // windows.length // 4, 0):
        healthy = candidates & ~_episodes(loudness * candidates, longest)
        if healthy.sum() >= least:
            return healthy
    return candidates


def _odd_conditions(
    windows: Windows, rows: Indices, candidates: Mask, usual: Floats, run_up: timedelta
) -> Mask:
    """Where several tags moved far together, but seldom or only before stops.

    A load recurs. This is more likely a fault, which would be learned as one more condition.
    """
    rough = fit_expectation(windows, rows[candidates], usual, run_up)
    levels = windows.statistic("mean")[rows]
    odd = outlying(conditions_in(rough.conditions, levels), candidates) & candidates
    visits = runs_of(odd)
    stopped = np.append(after_stops(windows, rows), False)[visits[:, 1]]
    recurs = np.count_nonzero(~stopped) >= max(_VISITS_OF_A_LOAD, len(visits) * 2 / 3)
    return odd & (not recurs)


def _loudness(own: Floats, expectation: Expectation, candidates: Mask) -> Floats:
    """Above 1 where a few windows together depart further than healthy ones plausibly do."""
    own[np.isnan(own) | ~candidates[:, None]] = 0
    means = own.copy()
    for back in range(1, _AVERAGED_WINDOWS):
        means[back:] += own[:-back]
    means /= _AVERAGED_WINDOWS
    sample = means[sample_rows(np.flatnonzero(candidates), _MOST_SAMPLED, seed=0)]
    low, middle, high = np.quantile(sample, [0.16, 0.5, 0.84], axis=0)
    means -= middle
    means /= np.maximum((high - low) / 2, expectation.noise)
    sizes = np.abs(means, out=means)
    broad = np.sqrt(np.einsum("ij,ij->i", sizes, sizes)) / (
        1.6 * np.sqrt(expectation.known.sum()) + 4
    )
    return np.maximum(broad, sizes.max(axis=1) / 8)


def _episodes(loudness: Floats, longest_run_up: int) -> Mask:
    """Each loud stretch from where it began to stir, and twice as long again before that."""
    found = np.zeros(len(loudness), bool)
    for first, after in runs_of(loudness > 0.65):
        if loudness[first:after].max() > 1:
            before = min(2 * (after - first), longest_run_up) + _AVERAGED_WINDOWS // 2
            found[max(first - before, 0) : after] = True
    return found
