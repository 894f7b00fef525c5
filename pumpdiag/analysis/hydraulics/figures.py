"""A pump's measurements set against its curve, hour by hour, and then summed up by day."""

import numpy as np
import pandas as pd

from pumpdiag.analysis.hydraulics.curves import fresh_hours, makers_curve, on_curve, own_curve
from pumpdiag.analysis.hydraulics.measurements import Measurements
from pumpdiag.analysis.hydraulics.operating_log import OperatingLog
from pumpdiag.analysis.hydraulics.standing import standing_of
from pumpdiag.analysis.spans import rows_within
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.performance import PREFERRED_REGION, Curve, Performance

_FEWEST_DAYS_TO_CHART = 30
_FEWEST_DAYS_TO_JUDGE, _MOST_SCATTER = 5, 1.5
"""At one speed, head keeps to its curve from day to day within this many per cent."""
_SLOWEST = 0.4
"""Under this share of the curve's speed, the affinity laws are not trusted."""


def performance_of(
    log: OperatingLog, table: TagTable, sheet: DataSheet, history: History, period: Interval
) -> Performance:
    """`period` is that of the readings, stops included. Later hours of the log are left out."""
    times = log.hours["time"].to_numpy()
    excluded = ((mark.start, mark.end) for mark in history.marks if mark.kind == "excluded")
    kept = (times <= np.datetime64(period.end)) & ~rows_within(times, excluded)
    measured = Measurements(log := log.replace(hours=log.hours[kept]), table, sheet)
    curve, ratio = _curve_and_speed_ratio(measured, history)
    days = _by_day(hours := _by_hour(measured, curve, ratio))
    if measured.has_speed or not _is_scattered(days["head_loss"]):
        _note_lacks(measured, curve)
    else:
        measured, curve = Measurements(log, table, sheet, on_a_drive=True), None
        days = _by_day(hours := _by_hour(measured, None, np.ones(len(ratio))))
    return Performance(
        days=days,
        hours=None if len(days) >= _FEWEST_DAYS_TO_CHART else _with_specific_energy(hours),
        curve=curve,
        standing=standing_of(days, history, period),
        units=measured.units,
        knows_density=sheet.density is not None,
        tags=tuple(measured.used),
        assumptions=tuple(dict.fromkeys(measured.assumptions)),
        lacks=tuple(measured.lacks),
    )


def _is_scattered(losses: pd.Series) -> bool:
    changes = losses.dropna().diff().abs()
    return len(changes) > _FEWEST_DAYS_TO_JUDGE and changes.median() > _MOST_SCATTER


def _curve_and_speed_ratio(m: Measurements, history: History) -> tuple[Curve | None, Floats]:
    """The ratio is the pump's speed over the curve's."""

    def ratio_to(speed: float | None) -> Floats:
        if not speed:
            return np.ones(len(m.times))
        ratio = (
            m.speed if m.has_speed else np.full(len(m.times), m.sheet.rated_speed or speed)
        ) / speed
        return np.where(ratio >= _SLOWEST, ratio, np.nan)

    if curve := makers_curve(m.sheet):
        if m.has_speed and not (curve.speed and m.units["speed"] == "rpm"):
            m.lack("The maker's curve", "its speed in the data sheet, and a speed tag in rpm")
        elif m.units["flow"]:
            return curve, ratio_to(curve.speed)
    seen = m.speed[m.speed > 0]
    speed = float(f"{np.quantile(seen, 0.9):.3g}") if len(seen) else None
    ratio = ratio_to(speed)
    if not len(m.times):
        return None, ratio
    fresh = fresh_hours(m.times, history)
    corrected = (m.flow / ratio, m.head / ratio**2, m.efficiency, m.power / ratio**3)
    return own_curve(speed, *(values[fresh] for values in corrected)), ratio


def _by_hour(m: Measurements, curve: Curve | None, ratio: Floats) -> pd.DataFrame:
    flow, head, power = m.flow / ratio, m.head / ratio**2, m.power / ratio**3

    def expected(line: str) -> Floats:
        return on_curve(curve, getattr(curve, line), flow) if curve else m.unknown

    def positive(values: Floats) -> Floats:
        return np.where(values > 0, values, np.nan)

    due_head, due_efficiency = positive(expected("head")), positive(expected("efficiency"))
    if curve and curve.source == "own":
        # At less flow a sound pump gives more head, so any less is lost, however short the curve.
        due_head[(flow < curve.flow[0]) & (head < curve.head[0])] = curve.head[0]
    share = 100 * flow / curve.best_flow if curve and curve.best_flow else m.unknown
    low, high = PREFERRED_REGION
    placed = np.where(np.isnan(share), np.nan, 100)
    # What a sound pump would draw here, for the same flow and head.
    sound = m.power * m.efficiency / due_efficiency
    best = curve.best_efficiency if curve and curve.best_efficiency else np.nan
    required = expected("npsh_required") * ratio**2
    figures = {
        "flow": m.flow,
        "head": m.head,
        "speed": m.speed,
        "power": m.power,
        "efficiency": m.efficiency,
        "overall_efficiency": m.overall_efficiency,
        "bep_share": share,
        "below": placed * (share < low),
        "within": placed * ((share >= low) & (share <= high)),
        "above": placed * (share > high),
        "head_loss": 100 * (1 - head / due_head),
        "efficiency_loss": due_efficiency - m.efficiency,
        "extra_power": 100 * (power / positive(expected("power")) - 1),
        "npsh_available": m.npsh_available,
        "npsh_margin": m.npsh_available - required,
        "wear_power": m.power - sound,
        "off_design_power": sound * (1 - due_efficiency / best),
        "corrected_flow": flow,
        "corrected_head": head,
        "corrected_power": power,
        "metered_flow": m.flow + 0 * m.power,
        "metered_power": m.power + 0 * m.flow,
    }
    return pd.DataFrame({"time": m.times, "hours": m.hours, **figures})


def _by_day(hours: pd.DataFrame) -> pd.DataFrame:
    """Means, weighted by the time run."""
    dates, firsts = np.unique(hours["time"].to_numpy().astype("datetime64[D]"), return_index=True)
    run, names = hours["hours"].to_numpy(), hours.columns[2:]
    values = hours[names].to_numpy().T
    weights = np.add.reduceat(np.isfinite(values) * run, firsts, axis=1)
    sums = np.add.reduceat(np.nan_to_num(values) * run, firsts, axis=1)
    days = pd.DataFrame((sums / np.where(weights > 0, weights, np.nan)).T, columns=names)
    days.insert(0, "time", dates.astype("datetime64[s]"))
    days.insert(1, "hours", np.add.reduceat(run, firsts))
    return _with_specific_energy(days)


def _with_specific_energy(rows: pd.DataFrame) -> pd.DataFrame:
    """From the time in which flow and power were both read."""
    flow, power = rows.pop("metered_flow"), rows.pop("metered_power")
    rows["specific_energy"] = power / flow.where(flow > 0)
    return rows


def _note_lacks(m: Measurements, curve: Curve | None) -> None:
    makers = "the maker's curve"
    if curve and curve.source == "own":
        m.assumptions.append(
            "Its own curve is fitted to its first weeks of running, and to those after each repair."
        )
    if not (curve and curve.best_flow):
        m.lack("The preferred region", f"{makers}, with efficiencies on both sides of the best")
    if np.isfinite(m.npsh_available).any() and not (
        curve and np.isfinite(curve.npsh_required).any()
    ):
        m.lack("NPSH margin", f"the NPSH required in {makers}")
