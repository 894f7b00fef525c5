"""Whether a pump draws what a sound one would for its flow and head, whatever its speed.

Flow goes as speed and head as its square, so flow over the root of head stays the same when a
drive slows, and so does the efficiency that goes with it. A trimmed impeller keeps both too, and a
lighter liquid nearly does. Wear loses head and efficiency together.
"""

import numpy as np

from pumpdiag.analysis.hydraulics.curves import own_curve
from pumpdiag.analysis.hydraulics.measurements import Measurements
from pumpdiag.analysis.spans import Mask
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.results.performance import Curve

_REACH = 0.06
"""Efficiency is taken as level for this share beyond the duties that were seen."""
_BEYOND_DOUBT = 0.1
"""No slower motor or lighter liquid adds this much to a metered power."""
_POWER_FACTOR_ERROR = 0.04


def excess_load(m: Measurements, curve: Curve | None, ratio: Floats, fresh: Mask | None) -> Floats:
    """The log of what it draws over what it would when sound: in `fresh` hours, or by its maker."""
    head = np.where(m.head > 0, m.head, np.nan) / ratio**2
    duty = m.flow / ratio / np.sqrt(head)
    efficiency = m.efficiency if fresh is None else m.flow * m.head / m.load
    efficiency = np.where(efficiency > 0, efficiency, np.nan)
    # If it is a drive that slowed, the voltage fell with the speed, which no current shows.
    hidden = 0.5 if m.load_is_current and not m.has_speed else 0
    if curve and curve.source == "maker" and (known := curve.head * curve.efficiency > 0).any():
        duties = curve.flow[known] / np.sqrt(curve.head[known])
        due = np.interp(duty, duties, curve.efficiency[known], left=np.nan, right=np.nan)
        due *= (head / np.interp(duty, duties, curve.head[known])) ** hidden
    elif fresh is None:
        return m.unknown
    else:
        due = head**hidden * _own(duty, efficiency / head**hidden, fresh)
    excess = np.log(due / efficiency)
    if fresh is None:
        return excess
    usual = excess[fresh & np.isfinite(excess)]
    return excess - np.median(usual) if len(usual) else m.unknown


def is_wear(m: Measurements, excess: Floats, head_kept: Floats, by_maker: bool) -> bool | None:
    """None where these hours do not say. `head_kept` is the share of its head that is left."""
    lost = -np.log(np.where(head_kept > 0, head_kept, np.nan))
    known = np.isfinite(excess + lost)
    if 3 * known.sum() <= np.isfinite(lost).sum():
        return None
    found, loss = np.median(excess[known]), np.median(lost[known])
    # At like flow a worn pump draws as much as before. The lines are half the excess that gives.
    if not m.load_is_current:
        return bool(found > min(loss / 2, _BEYOND_DOUBT))
    margin = found - loss / (2 if m.has_speed else 3)
    # A motor's magnetising current stays as its load falls, and no data sheet allows for that.
    doubt = loss**2 / 3 + _POWER_FACTOR_ERROR * by_maker
    return None if 0 < margin < doubt else bool(margin > 0)


def _own(duty: Floats, efficiency: Floats, fresh: Mask) -> Floats:
    usual = efficiency[fresh]
    if not (fit := own_curve(None, duty[fresh], usual, usual, usual)):
        return np.full(len(duty), np.nan)
    near = (duty >= fit.flow[0] * (1 - _REACH)) & (duty <= fit.flow[-1] * (1 + _REACH))
    due = np.interp(duty, fit.flow, fit.efficiency)
    return np.where(near & (due > 0), due, np.nan)
