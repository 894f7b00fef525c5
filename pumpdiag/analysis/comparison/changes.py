"""How far each tag moved between two periods, at like operating conditions."""

from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.comparison.running_windows import PERIOD_WINDOWS, RunningWindows
from pumpdiag.analysis.comparison.stand_ins import CLEAR_SPREADS, against_unmoved_tags
from pumpdiag.analysis.preparation.conditions import fit_response
from pumpdiag.analysis.preparation.response import (
    in_own_units,
    predict,
    transformed,
)
from pumpdiag.analysis.robust import median, spread_of
from pumpdiag.analysis.spans import Indices
from pumpdiag.analysis.symptoms import signs_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.comparison import Comparison, Size, TagChange

_MOST_FITTED, _MOST_FOR_SCATTER = 1500, 500
_FEWEST_FOR_SCATTER = 20 * PERIOD_WINDOWS
_FEWEST_FITTED = 2 * PERIOD_WINDOWS
_LEAST_SCATTER = 0.005
"""Of a tag's level: an instrument is good to no better."""
_SCATTER_OF_LEAST_CHANGE = 0.1
"""So that a very steady tag does not come first with a change that is too small to matter."""
_LARGE_SPREADS, _LARGE_SHARE = 6.0, 0.1
"""Where nothing says what change matters, it takes both of these."""


class _Shift(NamedTuple):
    expected: Floats
    spreads: Floats
    unlike: tuple[str, ...] = ()


class Comparer:
    def __init__(self, windows: RunningWindows) -> None:
        self.windows = windows
        levels, healthy = windows.levels, np.flatnonzero(windows.healthy)
        self._signs = [signs_of(tag).values() for tag in windows.tags]
        self._is_condition = np.array([tag.role == "condition" for tag in windows.tags], bool)
        self.conditions: tuple[str, ...] = ()
        if self._is_condition.any() and len(healthy) >= _FEWEST_FITTED:
            self._response = fit_response(levels[_thinned(healthy, _MOST_FITTED)], windows.tags)
            self.conditions = tuple(windows.tags[at].name for at in self._response.conditions)
            self._predicted, _, self._outside = predict(self._response, levels)
            self._residuals = transformed(self._response, levels) - self._predicted

    def compare(
        self, reference: Indices, period: Indices, usual: Indices | None = None
    ) -> Comparison:
        """Each is some of the windows, and none is empty. `usual` shows the tags' scatter."""
        windows = self.windows
        usual = _thinned(
            self._usual(reference, period) if usual is None else usual, _MOST_FOR_SCATTER
        )
        reference_span = windows.span_of(reference)
        reference = _thinned(reference, _MOST_FOR_SCATTER)
        before, actual = median(windows.levels[reference]), median(windows.levels[period])
        floors = np.fmax(_LEAST_SCATTER * np.abs(before), 1e-9)
        if self.conditions:
            shift = self._by_conditions(reference, period, usual, actual)
        else:
            moved, spreads = against_unmoved_tags(windows.levels[usual], actual - before, floors)
            plain = spread_of(windows.levels[usual])
            shift = _Shift(
                np.where(self._is_condition, before, actual - moved),
                np.where(self._is_condition, plain, spreads),
            )
        figures = np.column_stack([before, actual, shift.expected, np.fmax(shift.spreads, floors)])
        known = np.flatnonzero(np.isfinite(figures).all(axis=1)).tolist()
        ranked = sorted((self._change(at, *figures[at]) for at in known), key=lambda pair: pair[0])
        return Comparison(
            reference=reference_span,
            period=windows.span_of(period),
            changes=tuple(change for _, change in ranked),
            conditions=self.conditions,
            unlike=shift.unlike,
        )

    def _usual(self, reference: Indices, period: Indices) -> Indices:
        """The reference, and healthy running that the change cannot have touched.

        Where that is too little, the running nearest to the reference makes it up.
        """
        rows = np.flatnonzero(self.windows.healthy)
        if reference[0] <= period[0]:
            after = rows[rows >= self.windows.next_run(int(period[-1]))]
            apart = np.concatenate([rows[rows <= reference[-1]], after])
            between = rows[(rows > reference[-1]) & (rows < period[0])]
        else:
            apart = rows[rows >= reference[0]]
            between = rows[(rows < reference[0]) & (rows > period[-1])][::-1]
        apart = np.union1d(apart, reference)
        return np.union1d(apart, between[: max(_FEWEST_FOR_SCATTER - len(apart), 0)])

    def _by_conditions(
        self, reference: Indices, period: Indices, usual: Indices, actual: Floats
    ) -> _Shift:
        levels, response = self.windows.levels[period], self._response
        as_before = self._predicted[period] + median(self._residuals[reference])
        expected = in_own_units(response, as_before, levels)
        scatter = spread_of(self._residuals[usual])
        spreads = median(in_own_units(response, as_before + scatter, levels) - expected)
        outside = np.maximum(median(self._outside[period]), median(self._outside[reference])) > 1
        unlike = tuple(name for name, out in zip(self.conditions, outside, strict=True) if out)
        return _Shift(actual - median(levels - expected), spreads, unlike)

    def _change(
        self, at: int, before: float, actual: float, expected: float, spread: float
    ) -> tuple[tuple[bool, bool, float], TagChange]:
        """With the key by which it is ranked."""
        tag, change = self.windows.tags[at], actual - expected
        # A condition is set by the plant, whichever way a fault would move it.
        signs = [] if tag.role == "condition" else list(self._signs[at])
        harms = [sign for sign in signs if sign.rises == (change > 0)]
        least = next((sign.least_change(tag, expected) for sign in (*harms, *signs)), 0.0)
        size = _size(abs(change), spread, least or _large_change(expected, spread))
        score = abs(change) / np.hypot(spread, _SCATTER_OF_LEAST_CHANGE * least)
        found = TagChange(
            tag=tag.name,
            reference=before,
            actual=actual,
            expected=expected,
            spread=spread,
            size=size,
            harmful=bool(harms) if signs or tag.role == "condition" else None,
            is_condition=tag.role == "condition",
        )
        return (size == "usual", found.is_condition, -score), found


def _large_change(expected: float, spread: float) -> float:
    return max(_LARGE_SPREADS * spread, _LARGE_SHARE * abs(expected))


def _size(change: float, spread: float, least: float) -> Size:
    if change < CLEAR_SPREADS * spread:
        return "usual"
    return "large" if change >= least else "clear"


def _thinned(rows: Indices, most: int) -> Indices:
    """Not by a fixed stride, which could pick the same hour of every day."""
    return rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)] if len(rows) > most else rows
