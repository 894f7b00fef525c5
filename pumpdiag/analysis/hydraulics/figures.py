"""A pump's measurements set against its curve, hour by hour, and then summed up by day."""

import numpy as np

from pumpdiag.analysis.hydraulics.causes import (
    SLOWED,
    Columns,
    extra_power_at_any_speed,
    needs_second_look,
    with_cause,
    without_doubtful,
)
from pumpdiag.analysis.hydraulics.curves import fresh_hours, makers_curve, on_curve, own_curve
from pumpdiag.analysis.hydraulics.formulas import positive
from pumpdiag.analysis.hydraulics.measurements import Measurements
from pumpdiag.analysis.hydraulics.operating_log import OperatingLog
from pumpdiag.analysis.hydraulics.standing import standing_of
from pumpdiag.analysis.spans import rows_within
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.history import History, Interval
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.performance import (
    PREFERRED_REGION,
    Curve,
    Figures,
    Performance,
)

_FEWEST_DAYS_TO_CHART = 30
_FEWEST_DAYS_TO_JUDGE, _MOST_SCATTER = 5, 1.5
"""At one speed, head keeps to its curve from day to day within this many per cent."""
_SLOWEST = 0.4
"""Under this share of the curve's speed, the affinity laws are not trusted."""


def performance_of(
    log: OperatingLog, table: TagTable, sheet: DataSheet, history: History, period: Interval
) -> Performance:
    """`period` is that of the readings, stops included. Later hours of the log are left out."""
    times = log.hours["time"]
    excluded = ((mark.start, mark.end) for mark in history.marks if mark.kind == "excluded")
    kept = (times <= np.datetime64(period.end)) & ~rows_within(times, excluded)
    log = log.replace(hours={name: column[kept] for name, column in log.hours.items()})
    measured = Measurements(log, table, sheet)
    curve, ratio = _curve_and_speed_ratio(measured, history)
    days = _by_day(hours := _by_hour(measured, curve, ratio))
    if measured.has_speed or not _is_scattered(days["head_loss"]):
        _note_lacks(measured, curve)
        now = standing_of(days, history, period)
        now = now and with_cause(now, measured, curve, ratio, hours, history)
        if now and needs_second_look(now, measured):
            hours["extra_power"] = extra_power_at_any_speed(measured, curve, ratio, history)
            if again := standing_of(days := _by_day(hours), history, period):
                now = now.replace(figures=again.figures, power=again.power, efficiency=None)
        if now and now.cause:
            now = without_doubtful(now, measured, hours, days)
    else:
        measured, ratio = Measurements(log, table, sheet, on_a_drive=True), np.ones(len(ratio))
        hours = _by_hour(measured, None, ratio)
        hours["extra_power"] = extra_power_at_any_speed(measured, curve, ratio, history)
        now, curve = standing_of(days := _by_day(hours), history, period), None
    is_short = len(days["time"]) < _FEWEST_DAYS_TO_CHART
    return Performance(
        daily=Figures.of(days),
        hourly=Figures.of(_with_specific_energy(hours)) if is_short else None,
        curve=curve,
        standing=now,
        units=measured.units,
        knows_density=sheet.density is not None,
        tags=tuple(measured.used),
        assumptions=tuple(dict.fromkeys(measured.assumptions)),
        lacks=tuple(measured.lacks),
    )


def _is_scattered(losses: Floats) -> bool:
    changes = np.abs(np.diff(losses[np.isfinite(losses)]))
    return len(changes) >= _FEWEST_DAYS_TO_JUDGE and bool(np.median(changes) > _MOST_SCATTER)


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


def _by_hour(m: Measurements, curve: Curve | None, ratio: Floats) -> Columns:
    flow, head, power = m.flow / ratio, m.head / ratio**2, m.power / ratio**3

    def expected(line: str) -> Floats:
        return on_curve(curve, getattr(curve, line), flow) if curve else m.unknown

    due_head, due_efficiency = positive(expected("head")), positive(expected("efficiency"))
    if curve and curve.source == "own":
        # At less flow a sound pump gives more head, so any less is lost, however short the curve.
        due_head[(flow < curve.flow[0]) & (head < curve.head[0])] = curve.head[0]
    share = 100 * flow / curve.best_flow if curve and curve.best_flow else m.unknown
    low, high = PREFERRED_REGION
    placed = np.where(np.isnan(share), np.nan, 100)
    slowed = m.has_speed & (ratio < SLOWED["current" if m.load_is_current else "power"])
    # On a slowed motor, lost efficiency is believed only as far as lost head bears it out.
    borne_out = np.maximum(m.efficiency, due_efficiency * np.minimum(head / due_head, 1))
    efficiency = np.where(slowed, borne_out, m.efficiency)
    # What a sound pump would draw here. A light load's power factor is no waste, at any speed.
    sound = m.power * (borne_out if m.load_is_current else efficiency) / due_efficiency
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
        "efficiency_loss": due_efficiency - efficiency,
        "extra_power": np.where(slowed, np.nan, 100 * (power / positive(expected("power")) - 1)),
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
    return {"time": m.times, "hours": m.hours, **figures}


def _by_day(hours: Columns) -> Columns:
    """Means, weighted by the time run."""
    dates, run = hours["time"].astype("datetime64[D]"), hours["hours"]
    firsts = np.flatnonzero(np.diff(dates.view(np.int64), prepend=np.iinfo(np.int32).min))
    days = {"time": dates[firsts].astype("datetime64[s]"), "hours": np.add.reduceat(run, firsts)}
    for name, values in list(hours.items())[2:]:
        if not (known := np.isfinite(values)).any():
            days[name] = np.full(len(firsts), np.nan)
            continue
        weights = np.add.reduceat(known * run, firsts)
        sums = np.add.reduceat(np.where(known, values * run, 0), firsts)
        days[name] = sums / positive(weights)
    return _with_specific_energy(days)


def _with_specific_energy(rows: Columns) -> Columns:
    """From the time in which flow and power were both read."""
    flow, power = rows.pop("metered_flow"), rows.pop("metered_power")
    return rows | {"specific_energy": power / positive(flow)}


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
