"""The curve that a pump is set against: the maker's, or one from its own healthy running."""

from datetime import timedelta

import numpy as np
from numpy.polynomial import Polynomial

from pumpdiag.analysis.preparation.baseline import healthy_rows
from pumpdiag.analysis.preparation.failure_stops import logged_end
from pumpdiag.analysis.spans import Mask, row_at, rows_within
from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.history import History
from pumpdiag.domain.results.performance import Curve

_STEPS = 141
_FRESH_DAYS = 60
"""A pump is taken as unworn for this many running days at the start, and after each repair."""
_RUN_UP = timedelta(days=21)
_FEWEST_HOURS = 12
_REACH = 0.03
"""A fitted curve is believed this share beyond the flows that were seen."""
_NARROW = 0.1
"""Over a smaller range of flow, a bend in the curve cannot be told from noise."""


def makers_curve(sheet: DataSheet) -> Curve | None:
    if len(sheet.curve) < 2:
        return None
    given = np.array(
        [(p.flow, p.head, p.efficiency, p.npsh_required) for p in sheet.curve], dtype=float
    )
    flow = np.linspace(given[0, 0], given[-1, 0], _STEPS)
    head, efficiency, npsh = (_through(given[:, 0], given[:, line], flow) for line in (1, 2, 3))
    best_flow, best_efficiency = _peak(flow, efficiency, margin=0.02)
    return Curve(
        source="maker",
        speed=sheet.curve_speed or sheet.rated_speed,
        flow=flow,
        head=head,
        efficiency=efficiency,
        npsh_required=npsh,
        power=np.full(_STEPS, np.nan),
        best_flow=best_flow,
        best_efficiency=best_efficiency,
    )


def own_curve(
    speed: float | None, flow: Floats, head: Floats, efficiency: Floats, power: Floats
) -> Curve | None:
    """From healthy hours, corrected to one speed. It spans only the flows that they reached."""
    has_head = np.isfinite(head).any()
    known = np.isfinite(head if has_head else power) & (flow > 0)
    if known.sum() < _FEWEST_HOURS:
        return None
    least, most = np.quantile(flow[known], [0.02, 0.98])
    known &= (flow >= least) & (flow <= most)
    steps = np.linspace(least * (1 - _REACH), most * (1 + _REACH), _STEPS)
    degree = 2 if most - least > _NARROW * most else int(most > least)
    nothing = np.full(_STEPS, np.nan)

    def fitted(values: Floats, worn: int) -> Floats:
        rows = known & np.isfinite(values)
        if rows.sum() < _FEWEST_HOURS:
            return nothing
        return _healthy_fit(flow[rows], values[rows], degree, worn, steps)

    efficiencies = fitted(efficiency, worn=-1)
    best_flow, best_efficiency = _peak(steps, efficiencies, margin=0.1)
    return Curve(
        source="own",
        speed=speed,
        flow=steps,
        # Head cannot rise with flow. A fit that does has followed the wear.
        head=np.maximum.accumulate(fitted(head, worn=-1)[::-1])[::-1],
        efficiency=efficiencies,
        npsh_required=nothing,
        power=nothing if has_head else fitted(power, worn=1),
        best_flow=best_flow,
        best_efficiency=best_efficiency,
    )


def fresh_hours(times: Times, history: History) -> Mask:
    """Healthy running soon after the record starts or a repair ends, or that the engineer named."""
    healthy = healthy_rows(times, np.ones(len(times), bool), history, _RUN_UP)
    dates = times.astype("datetime64[D]")
    day = np.cumsum(healthy & np.append(True, dates[1:] != dates[:-1]))
    length = min(_FRESH_DAYS, max(int(day[-1]) // 3, 3))
    fresh = rows_within(times, ((span.start, span.end) for span in history.references))
    for first in (0, *(row_at(times, logged_end(failure)) for failure in history.failures)):
        if first < len(times):
            fresh[first : np.searchsorted(day, day[first] + length)] = True
    return fresh & healthy


def on_curve(curve: Curve, line: Floats, flow: Floats) -> Floats:
    """NaN beyond its ends."""
    return np.interp(flow, curve.flow, line, left=np.nan, right=np.nan)


def _through(flows: Floats, values: Floats, steps: Floats) -> Floats:
    """A smooth line that meets every point."""
    flows, values = flows[np.isfinite(values)], values[np.isfinite(values)]
    if len(flows) < 2:
        return np.full(len(steps), np.nan)
    smooth = Polynomial.fit(flows, values, min(len(flows) - 1, 2 if len(flows) < 5 else 3))
    missed = np.interp(steps, flows, values - smooth(flows), left=np.nan, right=np.nan)
    return smooth(steps) + missed


def _healthy_fit(flow: Floats, values: Floats, degree: int, worn: int, steps: Floats) -> Floats:
    """Not every repair cures wear, so hours well to the `worn` side of the fit are dropped."""
    middle, spread = flow.mean(), np.ptp(steps)
    powers, at_steps = (np.vander((x - middle) / spread, degree + 1) for x in (flow, steps))
    least_scatter = 0.01 * abs(float(np.median(values)))
    kept, line = np.ones(len(flow), bool), np.full(len(steps), np.nan)
    for _ in range(9):
        used = powers[kept]
        fit, _, rank, _ = np.linalg.lstsq(used.T @ used, used.T @ values[kept])
        if rank <= degree:
            break
        worse, line = worn * (values - powers @ fit), at_steps @ fit
        scatter = max(1.5 * float(np.median(np.abs(worse))), least_scatter)
        before, kept = kept, (worse <= 1.5 * scatter) & (worse >= -6 * scatter)
        if np.array_equal(kept, before):
            break
    return line


def _peak(flow: Floats, efficiency: Floats, margin: float) -> tuple[float | None, float | None]:
    """None unless the line is seen to fall, for this share of the flow, on both sides of it."""
    flow, efficiency = flow[np.isfinite(efficiency)], efficiency[np.isfinite(efficiency)]
    if not len(flow):
        return None, None
    top = efficiency >= efficiency.max() - 0.02
    best = float(flow[top].mean())
    if not flow[0] <= best * (1 - margin) < best * (1 + margin) <= flow[-1] or top[[0, -1]].any():
        return None, None
    return best, float(efficiency.max())
