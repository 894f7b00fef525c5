"""How a pump stands after its latest running days, and what has changed."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pumpdiag.analysis.spans import moment, row_at
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.results.performance import LEAST_LOSS, Shortfall, Standing

_WEEK, _MONTH, _FEWEST_DAYS = 7, 30, 3
"""In running days."""
_LATELY = timedelta(days=90)
_YEAR = timedelta(days=365.25)
_NEAR = 2.0
_LOSSES = ("head_loss", "efficiency_loss", "extra_power", "wear_power")
_OF_THE_PUMP = ("head", "efficiency", "overall_efficiency", *_LOSSES)
_OVER_A_MONTH = ("below", "within", "above", "off_design_power", "power", "specific_energy")


def standing_of(
    days: Mapping[str, np.ndarray], history: History, period: Interval
) -> Standing | None:
    times, hours = days["time"], days["hours"]
    first = max(row_at(times, period.end - _LATELY), len(times) - _MONTH)
    if first == len(times):
        return None
    month = slice(first, None)
    # A repair changes the pump, but not where its system makes it run.
    ends = (failure.end or failure.start for failure in history.failures)
    repaired = slice(max([first, *(row_at(times, end) for end in ends if end < period.end)]), None)
    figures = {}
    for name in list(days)[2:]:
        rows = repaired if name in _OF_THE_PUMP else month
        values = days[name][rows]
        if (known := np.isfinite(values)).any():
            usual = np.average(values[known], weights=hours[rows][known])
            latest = np.median(values[known][-_WEEK:])
            figures[name] = float(usual if name in _OVER_A_MONTH else latest)
    year = min(_YEAR, max(period.end - period.start, timedelta(hours=1)))
    run = hours[row_at(times, period.end - _YEAR) :].sum()
    # Where its head was other than now, it may have had another speed, and so another best flow.
    unlike = np.abs(days["head_loss"] - figures.get("head_loss", np.nan)) > LEAST_LOSS
    return Standing(
        start=moment(times[month][0]),
        end=moment(times[-1]),
        days=len(times[month]),
        figures=figures,
        head=_shortfall(times, days["head_loss"], repaired),
        efficiency=_shortfall(times, np.where(unlike, np.nan, days["efficiency_loss"]), repaired),
        power=_shortfall(times, days["extra_power"], repaired),
        flow_change=_flow_change(days["corrected_flow"]),
        hours_a_year=min(run * (_YEAR / year), _YEAR / timedelta(hours=1)),
    )


def _shortfall(times: Times, losses: Floats, lately: slice) -> Shortfall | None:
    """Judged by medians of a week, so that no single day decides."""
    rows = lately.start + np.flatnonzero(np.isfinite(losses[lately]))[-_WEEK:]
    if len(rows) < _FEWEST_DAYS:
        return None
    latest, judged_from = losses[rows], moment(times[rows[0]])
    times, losses = times[np.isfinite(losses)], losses[np.isfinite(losses)]
    length = min(_WEEK, max(len(losses) // 2, _FEWEST_DAYS))
    weeks = np.median(sliding_window_view(losses, length), axis=1)
    middles = times[length // 2 :]
    now, least = float(np.median(latest)), float(np.quantile(weeks, 0.1, method="lower"))
    scatter = float(np.median(np.abs(np.diff(losses))))
    significant = now - least >= max(LEAST_LOSS, 4 * scatter)
    last_near = np.flatnonzero(weeks <= least + _NEAR)[-1]
    soon_after = weeks[min(last_near + _FEWEST_DAYS, len(weeks) - 1)]
    return Shortfall(
        now=now,
        judged_from=judged_from,
        least=least,
        since=moment(middles[last_near]) if significant else None,
        sudden=significant and bool(soon_after - least >= 0.8 * (now - least)),
    )


def _flow_change(flows: Floats) -> float | None:
    flows = flows[np.isfinite(flows)]
    before = flows[-_WEEK - _MONTH : -_WEEK]
    if len(before) < _WEEK or np.median(before) <= 0:
        return None
    return float(100 * (np.median(flows[-_WEEK:]) / np.median(before) - 1))
