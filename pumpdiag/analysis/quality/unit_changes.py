"""Telling a change of unit from a change in the pump.

A new unit arrives from one sample to the next, moves the level and the jitter by one factor, and
leaves the other tags alone. A fault, a season or a stop fails at least one of those tests.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pumpdiag.analysis.quality.tag_grades import changes_at, jitter_of
from pumpdiag.analysis.spans import Indices, Mask, runs_of
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.learning.data_check import TagCheck

_SMALLEST_FACTOR = 8
"""A fault can multiply vibration several times over, so smaller factors are left to the alarms."""
_BEYOND_ANY_FAULT = 50
_FEWEST_SAMPLES = 6
_SAMPLES_IN_AN_EXPORT = 150
_MOST_SAMPLES = 4000


@dataclass(frozen=True)
class Conversion:
    factor: float
    offset: float = 0.0
    words: str = ""

    def undo(self, values: Floats) -> Floats:
        return (values - self.offset) / self.factor


_TEMPERATURES = (
    Conversion(1.8, 32, "°F instead of °C"),
    Conversion(1 / 1.8, -32 / 1.8, "°C instead of °F"),
    Conversion(1, 273.15, "kelvin instead of °C"),
    Conversion(1, -273.15, "°C instead of kelvin"),
)


@dataclass(frozen=True)
class Rescaling:
    conversion: Conversion
    rows: Indices
    """A sample of the rows that are in the other unit."""


def rescaled_tags(
    values: Mapping[str, Floats], checks: Mapping[str, TagCheck], running: Mask
) -> dict[str, Rescaling]:
    """A rescaled speed tag makes a running pump look stopped, so a closing stop is tried too."""
    ran = np.flatnonzero(running)
    closing_stop = np.arange(ran[-1] + 1 if len(ran) else 0, len(running))
    found: dict[str, Rescaling] = {}
    for rows, tolerated in ((closing_stop, 0.0), (ran, 1 / 3)):
        rows = rows[:: 1 + len(rows) // _MOST_SAMPLES]
        suspects = {tag: _rescaling(values[tag], rows, check) for tag, check in checks.items()}
        others = [tag for tag, suspect in suspects.items() if suspect is None]
        for tag, suspect in suspects.items():
            if suspect is None:
                continue
            departed = sum(_has_departed(values[t][suspect.rows[:50]], checks[t]) for t in others)
            alone = departed <= tolerated * len(others) and bool(others or tolerated)
            if _falls(suspect):
                # Flow and pressure that fall away together are a collapse of the process.
                alone &= not departed and sum(_falls(each) for each in suspects.values()) == 1
            if alone or suspect.conversion.factor >= _BEYOND_ANY_FAULT:
                found[tag] = suspect
    return found


def _falls(suspect: Rescaling | None) -> bool:
    return suspect is not None and suspect.conversion.factor < 1 and not suspect.conversion.offset


def is_usual(values: Floats, check: TagCheck, margin: float = 0.5) -> Mask:
    """Within the usual range, widened by `margin` of its width on each side."""
    slack = margin * max(check.high - check.low, 0.02 * abs(check.median))
    return (values >= check.low - slack) & (values <= check.high + slack)


def _has_departed(values: Floats, check: TagCheck) -> bool:
    values = values[~np.isnan(values)]
    return bool(len(values) and is_usual(values, check).mean() < 0.5)


def _rescaling(column: Floats, rows: Indices, check: TagCheck) -> Rescaling | None:
    rows = rows[np.isfinite(column[rows])]
    values = column[rows].astype(np.float64)
    strange = ~_steadied(is_usual(values, check, 0))
    if np.count_nonzero(strange) < _FEWEST_SAMPLES:
        return None
    for conversion in _conversions(column, rows[strange], check):
        fits = strange & _steadied(is_usual(conversion.undo(values), check))
        stretches = runs_of(fits)
        stretches = stretches[stretches[:, 1] - stretches[:, 0] >= _FEWEST_SAMPLES]
        if not len(stretches):
            continue
        first, end = stretches[0, 0], stretches[-1, 1]
        sudden = first < 3 or is_usual(values[max(0, first - 3) : first], check, 1).any()
        lasting = _lasts(fits | ~is_usual(values, check), first, end)
        fitting = rows[first:][fits[first:]]
        jitter = jitter_of(changes_at(column, fitting))
        if sudden and lasting and _scales_alike(jitter, check.jitter, conversion):
            return Rescaling(conversion, fitting)
    return None


def _lasts(changed: Mask, first: int, end: int) -> bool:
    """A unit stays changed, or for a whole export at least. A dip that passes is the pump's."""
    long = end - first >= _SAMPLES_IN_AN_EXPORT and changed[first:end].mean() > 0.95
    return bool(long or changed[first:].mean() > 0.95)


def _steadied(flags: Mask) -> Mask:
    """The majority of each five, so that one stray sample does not break a stretch."""
    if len(flags) < 5:
        return flags
    return np.convolve(np.pad(flags, 2, "reflect"), np.ones(5), "valid") >= 3


def _conversions(column: Floats, strange: Indices, check: TagCheck) -> Iterator[Conversion]:
    """Only those that would carry the tag well clear of its usual range."""
    sizes = np.abs(column[strange].astype(np.float64))
    least, most = sorted([abs(check.low), abs(check.high)])
    above, below = sizes > 4 * most, (sizes < least / 4) & (sizes > 0)
    if check.low > 0 or check.high < 0:
        for far in (sizes[above], sizes[below]):
            if len(far) >= _FEWEST_SAMPLES:
                yield from _factor(float(np.median(far)) / abs(check.median))
    elif check.jitter and above.mean() > 0.5:
        # A tag that swings about zero has no level to compare.
        yield from _factor(jitter_of(changes_at(column, strange)) / check.jitter)
    if not check.unit or check.unit.strip()[-1:].lower() in ("c", "f", "k", "℃", "℉"):
        for conversion in _TEMPERATURES:
            moved = abs(conversion.factor * check.median + conversion.offset - check.median)
            if moved > 1.5 * max(1, conversion.factor) * (check.high - check.low):
                yield conversion


def _factor(factor: float) -> Iterator[Conversion]:
    if factor >= _SMALLEST_FACTOR or 0 < factor <= 1 / _SMALLEST_FACTOR:
        size = f"{float(f'{max(factor, 1 / factor):.2g}'):,g}"
        yield Conversion(
            factor, words=f"a unit about {size} times {'smaller' if factor > 1 else 'larger'}"
        )


def _scales_alike(new: float, old: float, conversion: Conversion) -> bool:
    if not old:
        return not new
    tolerance = 1.35 if conversion.offset else 2.5
    return 1 / tolerance < new / old / conversion.factor < tolerance
