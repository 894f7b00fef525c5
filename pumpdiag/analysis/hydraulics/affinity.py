"""Whether a pump draws what a sound one would for its flow and head, whatever its speed.

Flow goes as speed and head as its square, so flow over the root of head stays the same when a
drive slows, and so does the efficiency that goes with it. A trimmed impeller keeps both too, and a
lighter liquid nearly does. Wear loses head and efficiency together.
"""

from typing import NamedTuple

import numpy as np

from pumpdiag.analysis.hydraulics.curves import own_curve
from pumpdiag.analysis.hydraulics.formulas import positive
from pumpdiag.analysis.hydraulics.measurements import Measurements
from pumpdiag.analysis.robust import quantiles
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.performance import LEAST_LOSS, Curve

_REACH = 0.06
"""Efficiency is taken as level for this share beyond the duties that were seen."""
_BEYOND_DOUBT = 0.1
"""No slower motor or lighter liquid adds this much to a load."""
_POWER_FACTOR_ERROR = 0.1
"""At part load, a current and a rated power factor overstate the power by up to this much."""
_MOST_MAGNETISING = 0.75
"""The share of its highest current that a motor may draw whatever its load."""
_TRIALS, _MOST_FITTED = 30, 2000
_NOISE, _WEAR_WEIGHT = 0.02, 0.3


class Excess(NamedTuple):
    load: Floats
    """The log of the pump's load over what it would be when sound."""
    working: Floats
    """The part of a current that does work, over the whole. The rest only magnetises the motor."""


def excess_of(m: Measurements, curve: Curve | None, ratio: Floats, fresh: Mask | None) -> Excess:
    """Sound means as in the `fresh` hours or, with none, as its maker says."""
    head = positive(m.head) / ratio**2
    duty = m.flow / ratio / np.sqrt(head)
    # If it is a drive that slowed, the voltage fell with the speed, which no current shows.
    hidden = 0.5 if m.load_is_current and not m.has_speed else 0
    due = None
    if curve and curve.source == "maker" and (known := curve.head * curve.efficiency > 0).any():
        duties = curve.flow[known] / np.sqrt(curve.head[known])
        due = np.interp(duty, duties, curve.efficiency[known], left=np.nan, right=np.nan)
        due *= (head / np.interp(duty, duties, curve.head[known])) ** hidden
    if fresh is None:
        load = m.unknown if due is None else np.log(due / positive(m.efficiency))
        return Excess(load, np.ones(len(load)))
    overall = m.flow * m.head / m.load / (m.speed if m.load_is_current and m.has_speed else 1)

    def with_magnetising(current: float, rows: slice) -> Excess:
        working = np.sqrt(positive(1 - (current / m.load[rows]) ** 2))
        efficiency, voltage = positive(overall[rows]) / working, head[rows] ** hidden
        own = fresh[rows]
        sound = voltage * _own(duty[rows], efficiency / voltage, own) if due is None else due[rows]
        load = np.log(sound / efficiency)
        usual = load[own & np.isfinite(load)]
        return Excess(load - (np.median(usual) if len(usual) else np.nan), working)

    if not m.load_is_current:
        return with_magnetising(0, slice(None))
    some = slice(None, None, len(head) // _MOST_FITTED + 1)
    lowest, highest = quantiles(m.load[:, None], [0.01, 0.99]).ravel()
    currents = np.linspace(0, min(lowest, _MOST_MAGNETISING * highest), _TRIALS)
    likeliest = min(currents, key=lambda each: _misfit(with_magnetising(each, some).load))
    return with_magnetising(likeliest, slice(None))


def draws_as_before(m: Measurements, ratio: Floats, best: Mask, head_kept: Floats) -> bool:
    """Whether, at like flow, its current is what it was in the `best` hours, as a worn pump's is.

    A slower pump's falls by a quarter of the loss of head or more, whatever its motor.
    """
    current = m.load / ratio**2
    falls = _beside_loss(1 - current / _own(m.flow / ratio, current, best), head_kept)
    return falls is not None and falls[0] < falls[1] / 8


def is_wear(m: Measurements, excess: Floats, head_kept: Floats, by_maker: bool) -> bool | None:
    """`head_kept` is the share of its head that is left, in the hours to be judged."""
    if not (both := _beside_loss(excess, head_kept)):
        return None
    found, loss = both
    # At like flow a worn pump draws as much as before. The line is half the excess that gives.
    if not (m.load_is_current and by_maker):
        return found > min(loss / 2, _BEYOND_DOUBT)
    # No data sheet gives the magnetising current, so here the line is drawn just short of wear.
    margin = found - max(loss / 3, 0.7 * loss - _POWER_FACTOR_ERROR / 2)
    return None if 0 < margin < _POWER_FACTOR_ERROR else margin > 0


def _beside_loss(values: Floats, head_kept: Floats) -> tuple[float, float] | None:
    """Medians over the hours that lost head: of the values, and of the loss. None if few say."""
    short = (head_kept > 0) & (head_kept < 1 - LEAST_LOSS / 200)
    if 3 * (known := short & np.isfinite(values)).sum() <= short.sum():
        return None
    return float(np.median(values[known])), -float(np.log(np.median(head_kept[known])))


def _misfit(excess: Floats) -> float:
    """More load may be wear, and so counts little. Nothing gives less than a sound pump's."""
    excess = (excess - np.clip(excess, -_NOISE, _NOISE))[np.isfinite(excess)]
    more = _BEYOND_DOUBT * np.tanh(excess / _BEYOND_DOUBT)
    return float(np.maximum(-excess, _WEAR_WEIGHT * more).mean()) if len(excess) else np.inf


def _own(duty: Floats, values: Floats, fresh: Mask) -> Floats:
    usual = values[fresh]
    if not (fit := own_curve(None, duty[fresh], usual, usual, usual)):
        return np.full(len(duty), np.nan)
    near = (duty >= fit.flow[0] * (1 - _REACH)) & (duty <= fit.flow[-1] * (1 + _REACH))
    due = np.interp(duty, fit.flow, fit.efficiency)
    return np.where(near & (due > 0), due, np.nan)
