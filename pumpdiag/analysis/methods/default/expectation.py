"""Learning each tag's healthy level and unsteadiness, given the conditions."""

from datetime import timedelta

import numpy as np

from pumpdiag.analysis.methods.default.conditions import conditions_in, learn_conditions, terms_of
from pumpdiag.analysis.methods.default.departures import Expectation
from pumpdiag.analysis.patterns.inference import chunks
from pumpdiag.analysis.spans import Indices
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.prepared import Windows

_MOST_WINDOWS = 4000
_STRETCH = 50
_FINEST_LEVEL = 5e-4
"""Plant instruments drift by more than this share of their reading."""
_RIDGE = 0.1
_CLEAR_CURVE = 4.0
_FEWEST_WINDOWS = 4
_LARGEST_DEPARTURE = 1000.0
_BLOCKS_PER_RUN_UP = 7
_MEMORY = timedelta(hours=42)
_DOUBT = 2.0
"""Conditions are estimated too, which about doubles the doubt about a response to them."""
_DRIFT_ALLOWANCE = 30.0
"""A tag seen in this many independent states may yet stray 1.4 times as far as it has."""


def usual_samples(windows: Windows) -> Floats:
    return np.array([np.median(c[c > 0]) if c.any() else np.inf for c in windows.samples.T])


def judged_rows(windows: Windows, usual: Floats) -> Indices:
    """The windows in which some tag has half its usual samples."""
    return np.flatnonzero((windows.samples >= usual / 2).any(axis=1))


def aspects_of(windows: Windows, rows: Indices, usual: Floats, floors: Floats) -> Floats:
    """Windows x aspects: levels, then the logarithm of unsteadiness. NaN where too thin."""
    filled = windows.samples[rows] / usual
    # A mean over part of the window saw another load than the other tags did.
    thin = filled < 0.6 * np.minimum(filled.max(axis=1, keepdims=True), 1)
    assert windows.unsteadiness is not None
    found = np.hstack(
        [windows.statistic("mean")[rows], np.log(windows.unsteadiness[rows] + floors)]
    )
    found[np.tile(thin, 2)] = np.nan
    return found


def residuals(expectation: Expectation, windows: Windows, rows: Indices) -> Floats:
    """Windows x aspects: each window's own departure, in healthy spreads."""
    found = np.empty((len(rows), len(expectation.spreads)), np.float32)
    for part in chunks(np.arange(len(rows))):
        found[part] = _residuals(expectation, windows, rows[part])
    return found


def _residuals(expectation: Expectation, windows: Windows, rows: Indices) -> Floats:
    aspects = aspects_of(windows, rows, expectation.usual_samples, expectation.floors)
    tags, conditions = len(windows.tags), expectation.conditions
    terms = terms_of(conditions, conditions_in(conditions, aspects[:, :tags]))
    found = (aspects - terms @ expectation.responses) / expectation.spreads
    straight = terms[:, : len(expectation.doubt)]
    leverage = np.sum(straight @ expectation.doubt * straight, axis=1, keepdims=True)
    persistence = np.minimum(expectation.persistence, 0.9)
    found /= np.sqrt(1 + _DOUBT * leverage * (1 + persistence) / (1 - persistence))
    found[:, tags:] *= np.sqrt(np.minimum(windows.samples[rows] / expectation.usual_samples, 1))
    # The logarithm of a nearly still window would outweigh many others.
    np.maximum(found[:, tags:], -3, out=found[:, tags:])
    return found.clip(-_LARGEST_DEPARTURE, _LARGEST_DEPARTURE, out=found)


def fit_expectation(
    windows: Windows, rows: Indices, usual: Floats, run_up: timedelta
) -> Expectation:
    """From these healthy windows."""
    rows, tags = _sample_stretches(rows), len(windows.tags)
    floors = _floors(windows, rows)
    aspects = aspects_of(windows, rows, usual, floors).astype(np.float64)
    conditions = learn_conditions(aspects[:, :tags])
    terms = terms_of(conditions, conditions_in(conditions, aspects[:, :tags]))
    straight = 1 + len(conditions.low)
    responses = _respond(terms, aspects, straight)
    present = np.isfinite(aspects)
    counts = np.maximum(present.sum(axis=0), 1)
    spreads, persistence = _scatter(aspects - terms @ responses)
    independent = counts * (1 - persistence) / (1 + persistence)
    widening = np.hypot(1, _DRIFT_ALLOWANCE / independent)
    spreads = np.maximum(spreads * widening, _resolution(responses, tags))
    rates = _accumulation_rates(persistence, windows.length, len(rows))
    return Expectation(
        usual_samples=usual,
        floors=floors,
        conditions=conditions,
        responses=responses,
        doubt=_doubt(terms[:, :straight]),
        spreads=np.where(counts >= _FEWEST_WINDOWS, spreads, np.nan),
        persistence=persistence,
        rates=rates,
        noise=_accumulated_noise(rates, persistence, independent),
        block=max(4, round(run_up / _BLOCKS_PER_RUN_UP / windows.length)),
    )


def _sample_stretches(rows: Indices) -> Indices:
    if len(rows) <= _MOST_WINDOWS:
        return rows
    firsts = np.linspace(0, len(rows) - _STRETCH, _MOST_WINDOWS // _STRETCH).astype(np.intp)
    return rows[(firsts[:, None] + np.arange(_STRETCH)).ravel()]


def _floors(windows: Windows, rows: Indices) -> Floats:
    """NaN for a tag that is nearly always still, whose unsteadiness then goes unjudged."""
    assert windows.unsteadiness is not None
    unsteadiness = windows.unsteadiness[rows]
    moving = np.count_nonzero(unsteadiness > 0, axis=0)
    mean = np.nansum(unsteadiness, axis=0) / np.maximum(moving, 1)
    return np.where(moving > len(rows) / 5, mean / 5, np.nan).astype(np.float32)


def _doubt(terms: Floats) -> Floats:
    return np.linalg.inv(terms.T @ terms + _RIDGE * np.eye(terms.shape[1]))


def _respond(terms: Floats, aspects: Floats, straight: int) -> Floats:
    """A curve is kept only where the history shows it clearly, as false ones extrapolate badly."""
    penalties = np.full((aspects.shape[1], terms.shape[1]), _RIDGE)
    responses = _regress(terms, aspects, penalties)
    if terms.shape[1] == straight:
        return responses
    spreads, persistence = _scatter(aspects - terms @ responses)
    variances = np.outer(np.diag(_doubt(terms)), spreads**2 * (1 + persistence) / (1 - persistence))
    unclear = responses**2 < _CLEAR_CURVE**2 * variances
    penalties[:, straight:] += 1e9 * unclear[straight:].T
    return _regress(terms, aspects, penalties)


def _regress(terms: Floats, aspects: Floats, penalties: Floats) -> Floats:
    """Least squares for each aspect, over the windows in which it is present."""
    present = np.isfinite(aspects)
    means = np.nansum(aspects, axis=0) / np.maximum(present.sum(axis=0), 1)
    size = terms.shape[1]
    products = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)
    normal = (present.T @ products).reshape(-1, size, size)
    normal += penalties[:, :, None] * np.eye(size)
    targets = np.where(present, aspects - means, 0).T @ terms
    responses = np.linalg.solve(normal, targets[:, :, None])[:, :, 0].T
    responses[0] += means
    return responses


def _resolution(responses: Floats, tags: int) -> Floats:
    """The least spread believed, of each level and then of each unsteadiness."""
    return np.append(_FINEST_LEVEL * np.abs(responses[0, :tags]) + 1e-12, np.full(tags, 0.01))


def _scatter(errors: Floats) -> tuple[Floats, Floats]:
    """Per aspect, the spread of errors, and how much of each is left in the next."""

    def mean_square(values: Floats) -> Floats:
        return np.nansum(values**2, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)

    spreads = np.maximum(np.sqrt(mean_square(errors)), 1e-12)
    changes = mean_square(np.diff(errors, axis=0)) / spreads**2
    return spreads, np.clip(1 - changes / 2, 0, 0.995)


def _accumulation_rates(persistence: Floats, window: timedelta, windows: int) -> Floats:
    """Averaging pays only where a healthy departure does not last from window to window.

    It reaches back less far than a fault takes to double, and over a small part of the history.
    """
    slowest = np.clip(max(window / _MEMORY, 24 / windows), 0.02, 0.5)
    return slowest + (1 - slowest) * np.minimum(persistence / 0.75, 1) ** 2


def _accumulated_noise(rate: Floats, persistence: Floats, independent: Floats) -> Floats:
    """The spread of a running mean of such windows, plus the doubt about their level."""
    carried = (1 - rate) * persistence
    return np.sqrt(
        rate / (2 - rate) * (1 + carried) / (1 - carried) + 1 / np.maximum(independent, 4)
    )
