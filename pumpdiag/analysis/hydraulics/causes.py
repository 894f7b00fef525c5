"""Why a pump is short of head, and which of its figures still hold if that is not wear."""

from datetime import datetime

import numpy as np

from pumpdiag.analysis.hydraulics.affinity import draws_as_before, excess_of, is_wear
from pumpdiag.analysis.hydraulics.curves import fresh_hours
from pumpdiag.analysis.hydraulics.measurements import Measurements
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.history import History
from pumpdiag.domain.results.performance import (
    PREFERRED_REGION,
    WIDEST_TOLERANCE,
    Curve,
    Standing,
)

Columns = dict[str, np.ndarray]
SLOWED = {"current": 0.9, "power": 0.75}
"""Under these shares of its speed, a motor's power factor, and then its efficiency, have fallen
by enough to pass for wear."""
_AT_BEST = 0.02
"""Hours within this share of its best head show the pump as it was before a loss."""


def with_cause(
    now: Standing,
    m: Measurements,
    curve: Curve | None,
    ratio: Floats,
    hours: Columns,
    history: History,
) -> Standing:
    if not (head := now.head) or not (head.since or head.now > WIDEST_TOLERANCE):
        return now
    rows = m.times >= np.datetime64(head.judged_from)
    fresh = fresh_hours(m.times, history) if head.since else None
    kept = (100 - hours["head_loss"]) / (100 - head.least if head.since else 100)
    lately = np.where(rows, kept, np.nan)
    if head.since and m.load_is_current:
        best = (np.abs(1 - kept) < _AT_BEST) & (m.times <= np.datetime64(head.since))
        if draws_as_before(m, ratio, best, lately):
            return now.replace(cause="wear")
    # Its own record comes first, as that also holds its motor's habits, which no curve does.
    for reference in (None, curve):
        excess = excess_of(m, reference, ratio, fresh).load
        worn = is_wear(m, excess, lately, not head.since)
        if worn is None or (reference and head.since and m.load_is_current and not worn):
            continue
        return now.replace(cause="wear" if worn else "affinity")
    if not np.isfinite(m.load[rows]).any():
        needs = "a power or motor current tag"
    elif np.isfinite(excess[rows]).mean() > 0.5:
        needs = "a power tag"
    else:
        needs = "the maker's curve with efficiencies" + ", and the motor's data" * (not head.since)
    return now.replace(cause="unknown", would_decide=needs)


def needs_second_look(now: Standing, m: Measurements) -> bool:
    """Wear may lie behind a changed curve; and a light load's power factor can pass for waste."""
    if now.cause:
        return now.cause != "wear" and bool(np.isfinite(m.load).any())
    losses = (now.efficiency, now.power)
    return m.load_is_current and bool(now.head) and any(loss and loss.since for loss in losses)


def without_doubtful(now: Standing, m: Measurements, *tables: Columns) -> Standing:
    """Blanks what would be wrong if the curve no longer held, from when the head fell."""
    if not (head := now.head) or now.cause == "wear":
        return now
    names = ["efficiency_loss", "wear_power", "off_design_power"]
    names += ["head_loss"] * (now.cause == "affinity")
    if not m.has_speed:
        low, high = PREFERRED_REGION
        # A slower pump's best flow is lower, so it may be inside its region after all.
        if low * np.sqrt(max(1 - head.now / 100, 0)) <= now.figures.get("bep_share", low) <= high:
            names += ["bep_share", "below", "within", "above"]
        if m.load_is_current and now.cause == "affinity":
            names += ["power", "efficiency", "overall_efficiency", "corrected_power"]
            names += ["specific_energy", "metered_power"]
    for table in tables:
        later = table["time"] >= np.datetime64(head.since or datetime.min)
        table |= {name: np.where(later, np.nan, table[name]) for name in names if name in table}
    figures = {name: value for name, value in now.figures.items() if name not in names}
    return now.replace(figures=figures, efficiency=None)


def extra_power_at_any_speed(
    m: Measurements, curve: Curve | None, ratio: Floats, history: History
) -> Floats:
    """At like flow and head. From a current, it is a share of the whole current."""
    excess = excess_of(m, curve, ratio, fresh_hours(m.times, history))
    is_fast = m.head >= SLOWED["power"] ** 2 * np.nanquantile(m.head, 0.9)
    extra = 100 * np.expm1(excess.load * excess.working)
    return np.where(is_fast | m.load_is_current, extra, np.nan)
