"""What a pump's performance calls for: wear, a changed system, and running off its design point."""

from collections.abc import Iterator
from typing import Literal

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.energy_price import EnergyPrice
from pumpdiag.domain.results.performance import (
    PREFERRED_REGION,
    Performance,
    Shortfall,
    Standing,
)
from pumpdiag.presentation.formats import format_date, format_number

LEAST_EFFICIENCY_LOSS = 2.0
"""Points. Plant instruments cannot show less."""
_LEAST_FLOW_CHANGE, _MOST_DRIFT = 15.0, 3.0
_CHRONIC_SHARE, _CHRONIC_DAYS = 50.0, 7
_FAR_BELOW = 50.0
"""Per cent of best-efficiency flow. Recirculation there does harm before it is chronic."""
_LEAST_NPSH_MARGIN, _LEAST_NPSH_RATIO = 0.6, 1.1
"""In metres, and as available over required: HI 9.6.1 asks for whichever is more."""
_OFF_DESIGN = {
    "below": "That wears bearings and seals. Lower its speed, trim the impeller, or open a "
    "minimum-flow line.",
    "above": "That risks cavitation and an overloaded motor. Throttle the discharge, look for an "
    "open bypass, or share the duty.",
}


def performance_findings(
    performance: Performance, price: EnergyPrice | None
) -> tuple[Finding, ...]:
    if not (now := performance.standing):
        return ()
    found = (*_of_pump(performance, now, price), *_of_region(now, price), *_of_suction(now))
    return tuple(finding.replace(start=now.start, end=now.end) for finding in found)


def yearly_energy(now: Standing, figure: str) -> float | None:
    """In kWh, of `power`, `wear_power` or `off_design_power`."""
    if figure not in now.figures:
        return None
    if figure == "wear_power" and now.figures["efficiency_loss"] < LEAST_EFFICIENCY_LOSS:
        return 0.0
    return max(now.figures[figure], 0) * now.hours_a_year


def format_energy(kwh: float, price: EnergyPrice | None) -> str:
    """`41 MWh (4,900 EUR)`."""
    energy = _roughly(kwh / 1000, "MWh")
    if not price:
        return energy
    unit = price.currency or f"at {price.per_kwh:g} a kWh"
    return f"{energy} ({_roughly(kwh * price.per_kwh, unit)})"


def _roughly(number: float, unit: str) -> str:
    rounded = float(f"{number:.2g}")
    return format_number(rounded, unit, 0 if rounded >= 10 or not rounded else 1 + (rounded < 1))


def _finding(code: str, *sentences: str, level: Literal["note", "warning"] = "warning") -> Finding:
    return Finding(code=code, level=level, text=" ".join(filter(None, sentences)))


def _waste(now: Standing, figure: str, price: EnergyPrice | None) -> str:
    kwh = yearly_energy(now, figure)
    return f"It wastes about {format_energy(kwh, price)} a year." if kwh else ""


def _of_pump(
    performance: Performance, now: Standing, price: EnergyPrice | None
) -> Iterator[Finding]:
    head, power, change = now.head, now.power, now.flow_change or 0
    has_speed = performance.has("speed")
    if head and now.cause and (now.cause == "wear" or not (power and power.since)):
        yield _of_head(performance, now, head, price)
    elif power and power.since:
        like = "flow and head" if performance.has("head") else "flow" + " and speed" * has_speed
        yield _finding(
            "extra_power",
            f"It draws {_lost(power)} more power at like {like} than it did up to "
            f"{format_date(power.since)}.",
            "Look for clogging, wear or a faulty flow meter."
            if performance.has("head")
            else f"That may be clogging or wear, or {'a faster drive or ' * (not has_speed)}a "
            "heavier liquid: suction and discharge pressure tags would decide.",
        )
    elif (efficiency := now.efficiency) and efficiency.since:
        yield _finding(
            "efficiency_lost",
            f"It has lost {_lost(efficiency, 'points')} of efficiency since "
            f"{format_date(efficiency.since)}, with no clear loss of head. Look for rubbing, tight "
            "packing, a thicker liquid or a faulty meter.",
            _waste(now, "wear_power", price),
        )
    elif head and abs(change) >= _LEAST_FLOW_CHANGE and abs(head.now - head.least) < _MOST_DRIFT:
        cause = "a throttled valve or a fouled line" if change < 0 else "an opened valve or a leak"
        yield _finding(
            "system_changed",
            f"Its flow at like speed has {'fallen' if change < 0 else 'risen'} {abs(change):.0f} % "
            "lately, along an unchanged curve: the system has changed, not the pump. Unless the "
            f"duty was changed, look for {cause}.",
            level="note",
        )


def _of_head(
    performance: Performance, now: Standing, head: Shortfall, price: EnergyPrice | None
) -> Finding:
    has_speed = performance.has("speed")
    others = f"{'a slower drive, ' * (not has_speed)}a trimmed impeller or a lighter liquid"
    if head.since:
        like, since = "flow" + " and speed" * has_speed, format_date(head.since)
        short = f"It gives {_lost(head)} less head at like {like} than it did up to {since}"
    else:
        short = (
            f"It gives {head.now:.0f} % less head than its curve, and has always been short of it"
        )
    if now.cause == "wear":
        return _finding(
            "head_lost" if head.since else "under_curve",
            f"{short}, and has lost efficiency with it: the pump has changed, not the system."
            if head.since
            else f"{short}. Its efficiency is low too.",
            _cause_of_loss(head, now)
            if head.since
            else "Check the gauges and any strainer after the suction gauge: if they are right, "
            "it is worn.",
            _waste(now, "wear_power", price),
        )
    if not (head.since or performance.knows_density):
        return _finding(
            "density_needed",
            f"If it pumps water, it gives {head.now:.0f} % less head than its curve. Give the "
            "liquid's density in its data sheet: a lighter one would explain that.",
            level="note",
        )
    if now.cause == "affinity":
        return _finding(
            "curve_changed",
            f"{short}. It draws less to match, which points to {others} rather than wear. If it "
            "has none of these, look for gas in the liquid or an eroded impeller.",
            "" if has_speed else "A speed tag would show any wear behind that.",
            level="note",
        )
    return _finding(
        "head_unexplained",
        f"{short}. That may be wear or a blockage, or {others}: {now.would_decide} would decide.",
    )


def _lost(shortfall: Shortfall, unit: str = "%") -> str:
    """A pump's best weeks lie off its curve by up to a gauge's drift, which is no loss or gain."""
    start = shortfall.least if abs(shortfall.least) > 2 else 0
    return f"{shortfall.now - start:.0f} {unit}"


def _cause_of_loss(head: Shortfall, now: Standing) -> str:
    if _is_starved(now):
        return "Cavitation may be the cause."
    if head.sudden:
        return "It came suddenly: look for a blocked impeller or strainer, or a faulty gauge."
    return (
        "It came slowly, as wear does: check any strainer after the suction gauge, then plan to "
        "check the impeller and wear rings."
    )


def _of_region(now: Standing, price: EnergyPrice | None) -> Iterator[Finding]:
    low, high = PREFERRED_REGION
    if now.days < _CHRONIC_DAYS or (lately := now.figures.get("bep_share")) is None:
        return
    for side, is_still in (("below", lately < low), ("above", lately > high)):
        if is_still and ((share := now.figures[side]) > _CHRONIC_SHARE or lately < _FAR_BELOW):
            yield _finding(
                f"{side}_preferred_region",
                f"It ran {side} its preferred region ({low} to {high} % of best-efficiency flow) "
                f"for {share:.0f} % of its last {now.days} running days, and lately at "
                f"{lately:.0f} %.",
                _OFF_DESIGN[side],
                _waste(now, "off_design_power", price),
            )


def _is_starved(now: Standing) -> bool:
    if (margin := now.figures.get("npsh_margin")) is None:
        return False
    required = now.figures["npsh_available"] - margin
    return margin < max(_LEAST_NPSH_MARGIN, (_LEAST_NPSH_RATIO - 1) * required)


def _of_suction(now: Standing) -> Iterator[Finding]:
    if _is_starved(now):
        yield _finding(
            "low_npsh_margin",
            f"Its NPSH margin is only {now.figures['npsh_margin']:.1f} m, so it may cavitate. "
            "Check the strainer, the suction level and the liquid's temperature.",
        )
