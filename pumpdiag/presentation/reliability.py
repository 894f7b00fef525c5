"""Reliability figures, bad actors and their trend, with the rules by which they are counted."""

from dataclasses import replace
from datetime import timedelta
from itertools import accumulate

from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.reliability import (
    FEWEST_FAILURES,
    FEWEST_OF_A_BAD_ACTOR,
    LONG_GAP,
    REPEAT_WITHIN,
    Figures,
    Measure,
    RankedPump,
    Reliability,
    Trend,
)
from pumpdiag.presentation.formats import (
    capitalised,
    format_dates,
    format_number,
    format_percent,
    format_roughly,
    listed,
)
from pumpdiag.presentation.table import Column, Columns, Table, without_empty_columns

MEASURES: dict[Measure, str] = {"cost": "Cost", "downtime": "Downtime (h)", "failures": "Failures"}
VERDICTS = {"worsening": "Getting worse", "improving": "Getting better", "steady": "No clear trend"}
_TOO_FEW_RUNS = f"A fit needs {FEWEST_FAILURES} whole runs from a repair to a failure."
_HOUR = timedelta(hours=1)
_BASES = {
    "running": "running time, as the readings show it",
    "calendar": "calendar time, as no readings show the running hours",
    "mixed": "running time where readings show it, and calendar time elsewhere",
}
_FAILURES, _COST = Column("Failures", "count"), Column("Cost", "count")
_AVAILABILITY = Column("Availability", "percent", decimals=2)
_MTBF = Column("MTBF", "duration", tip="Mean time between failures.", rough=True)


def period_sentence(reliability: Reliability) -> str:
    """The period, and all that was left uncounted and so flatters the figures."""
    period, figures = reliability.period, reliability.overall
    parts = [f"{format_dates(period)}, in {_BASES[reliability.basis]}."]
    if count := reliability.unconfirmed:
        parts.append(f"Detected outages not counted until they are confirmed: {count:,}.")
    if figures.open_ends:
        parts.append(f"Failures with no end, and so no downtime: {figures.open_ends:,}.")
    if price := reliability.downtime_price:
        parts.append(f"Cost includes downtime at {price:,.10g} an hour.")
    if figures.cost is not None and figures.uncosted:
        parts.append(f"Failures with no cost in the log: {figures.uncosted:,}.")
    return " ".join(parts)


COUNTING_RULES = (
    "A failure counts in the period in which it began, and its downtime where it fell. Entries "
    "that overlap are each a failure, but their downtime counts once. A failure with no end adds "
    "only a downtime that is logged. One that opens the record is left out of MTBF and "
    "availability. Standby, planned "
    f"stops and gaps of up to {LONG_GAP.days} days in the readings are neither uptime nor "
    "downtime. MTBF is uptime plus downtime per failure, and availability is uptime's share of "
    f"that. A repeat comes within {REPEAT_WITHIN.days} days of a repair. A bad actor has "
    f"{FEWEST_OF_A_BAD_ACTOR} failures or more, and twice the other pumps' average failures, "
    "downtime or cost."
)


def counting_rule(reliability: Reliability) -> str:
    return f"{period_sentence(reliability)} {COUNTING_RULES}"


def headline_figures(figures: Figures, trend: Trend | None) -> dict[str, str]:
    """What a manager asks first, by its label."""
    unknown, hours = "Not known" if figures.failures else "No failure", _downtime_hours(figures)
    available = figures.availability
    return {
        "Failures": f"{figures.failures:,}",
        "Availability": unknown if available is None else format_percent(available, 2),
        "Downtime": unknown if hours is None else format_number(hours, "h", 0),
        "Cost": unknown if figures.cost is None else format_number(figures.cost, decimals=0),
        "MTBF": format_roughly(figures.mtbf) if figures.mtbf else unknown,
        "Trend": VERDICTS[trend.verdict] if trend else "Too few failures",
    }


def record_sentence(ranked: RankedPump, reliability: Reliability) -> str:
    """A pump's share of the fleet's trouble."""
    own, fleet, measure = ranked.figures, reliability.overall, reliability.ranked_by
    sentence = f"{ranked.pump} had {own.failures:,} of the fleet's {fleet.failures:,} failures"
    if measure != "failures":
        share = format_percent(own.size(measure) / fleet.size(measure))
        sentence += f" and {share} of the {measure}"
    parts = [f"{sentence}."]
    if own.repeats:
        parts.append(f"{own.repeats:,} came within {REPEAT_WITHIN.days} days of a repair.")
    if ranked.trend and ranked.trend.verdict != "steady":
        parts.append(f"It is {VERDICTS[ranked.trend.verdict].lower()}.")
    return " ".join(parts)


def ranking_sentence(reliability: Reliability) -> str:
    if not reliability.overall.failures:
        return "No failure is on record."
    if bad := [ranked.pump for ranked in reliability.bad_actors]:
        return f"Bad actor{'s' * (len(bad) > 1)}: {listed(bad, 6)}."
    worst = reliability.ranking[0].pump
    return (
        f"{worst} is the worst by {reliability.ranked_by}, but no pump stands out as a bad actor."
    )


def trend_sentence(trend: Trend | None) -> str:
    if trend is None:
        return f"Too few failures to tell a trend: it takes {FEWEST_FAILURES}."
    low, high = trend.shape_interval
    fit = f"Crow-AMSAA shape {trend.shape:.2f} (95 % interval {low:.2f} to {high:.2f})."
    if trend.verdict == "steady":
        return f"No clear trend: the changes in the failure rate could be chance. {fit}"
    halfway = format_roughly(trend.mtbf_now * 2 ** min(trend.shape - 1, 10))
    return (
        f"{VERDICTS[trend.verdict]}: {'a pump' if trend.pumps > 1 else 'it'} now fails every "
        f"{format_roughly(trend.mtbf_now)}, against {halfway} halfway through the period. {fit}"
    )


def ranking_table(reliability: Reliability) -> Table:
    """Worst first, keyed by pump. Columns that the logs leave empty are dropped."""
    ranks = {ranked.pump: rank for rank, ranked in enumerate(reliability.ranking, 1)}
    mixed, costed = reliability.basis == "mixed", reliability.overall.cost is not None
    repeats = f"Failures within {REPEAT_WITHIN.days} days of a repair."
    trend = f"By Crow-AMSAA, from {FEWEST_FAILURES} failures or more."
    basis = "Whether uptime is running time, calendar time or some of each."
    columns: Columns[RankedPump] = {
        Column("Rank", "count"): lambda r: ranks[r.pump],
        Column("Pump"): lambda r: r.pump,
        Column("Record", "state"): lambda r: "Bad actor" if r.bad_actor else "",
        Column("Criticality"): lambda r: capitalised(r.criticality or ""),
        _FAILURES: lambda r: r.figures.failures,
        Column("Downtime", "number", "h", decimals=0): lambda r: _downtime_hours(r.figures),
        _COST: lambda r: r.figures.cost,
        Column("Labour", "count", "h"): lambda r: None if costed else r.figures.labour_hours,
        Column("Repeats", "count", tip=repeats): lambda r: r.figures.repeats,
        _AVAILABILITY: lambda r: r.figures.availability,
        _MTBF: lambda r: r.figures.mtbf,
        Column("Trend", tip=trend): lambda r: VERDICTS[r.trend.verdict] if r.trend else "",
        Column("Commonest mode"): lambda r: r.mode,
        Column("Commonest cause"): lambda r: r.cause,
        Column("Basis", tip=basis): lambda r: capitalised(r.basis) if mixed else "",
    }
    table = Table.listing(f"Pumps by {reliability.ranked_by}", reliability.ranking, columns)
    return without_empty_columns(replace(table, keys=tuple(ranks)))


def pump_sizes(reliability: Reliability, measure: Measure) -> list[tuple[RankedPump, float]]:
    """The Pareto of the pumps that have any."""
    sizes = ((ranked, ranked.figures.size(measure)) for ranked in reliability.ranking)
    return sorted((pair for pair in sizes if pair[1] > 0), key=lambda pair: -pair[1])


def reliability_table(reliability: Reliability) -> Table:
    running = reliability.basis == "running"
    uptime = Column("Running hours" if running else "Uptime hours", "count")
    columns: Columns[Figures] = {
        _FAILURES: lambda f: f.failures,
        uptime: lambda f: round(f.uptime / _HOUR),
        Column("Starts", "count"): lambda f: f.starts if running else None,
        Column("Downtime", "duration"): lambda f: f.downtime,
        Column("MTTF", "duration", tip="Uptime per failure.", rough=True): lambda f: f.mttf,
        _MTBF: lambda f: f.mtbf,
        Column("MTTR", "duration", tip="Downtime per finished repair."): lambda f: f.mttr,
        _AVAILABILITY: lambda f: f.availability,
        _COST: lambda f: f.cost,
    }
    modes = reliability.by_mode if set(reliability.by_mode) != {UNSPECIFIED} else {}
    named = [("All failures", reliability.overall), *modes.items()]
    rows = ((name, *(cell_of(figures) for cell_of in columns.values())) for name, figures in named)
    table = Table.of("Reliability", (Column("Mode"), *columns), rows, counting_rule(reliability))
    return without_empty_columns(table, among=("Starts", "Cost"))


def pareto_table(reliability: Reliability) -> Table:
    modes = reliability.by_mode
    failures = sum(figures.failures for figures in modes.values()) or 1
    downtime = sum((figures.downtime for figures in modes.values()), timedelta(0))
    so_far = dict(zip(modes, accumulate(f.failures for f in modes.values()), strict=True))
    columns: Columns[str] = {
        Column("Mode", "mode"): lambda mode: mode,
        _FAILURES: lambda mode: modes[mode].failures,
        Column("Share of failures", "percent"): lambda mode: modes[mode].failures / failures,
        Column("Cumulative share", "percent"): lambda mode: so_far[mode] / failures,
        Column("Downtime", "duration"): lambda mode: modes[mode].downtime,
        Column("Share of downtime", "percent"): lambda mode: (
            modes[mode].downtime / downtime if downtime else None
        ),
    }
    return Table.listing("Pareto of modes", modes, columns, when_empty="No failures.")


def weibull_table(reliability: Reliability) -> Table:
    columns = (
        Column("Parameter"),
        *(Column(name, "number") for name in ("Estimate", "95 % low", "95 % high")),
    )
    fit, title = reliability.weibull, "Weibull fit"
    if not fit:
        return Table.of(title, columns, (), when_empty=_TOO_FEW_RUNS)
    rows = (
        ("Shape", fit.shape, *fit.shape_interval),
        ("Characteristic life (days)", fit.scale_days, *fit.scale_interval),
    )
    if fit.shape_interval[0] > 1:
        note = "Failures grow likelier with running time, which points to wear."
    elif fit.shape_interval[1] < 1 and len(reliability.ranking) > 1:
        note = (
            "Short runs are common: either repairs do not hold, or some pumps fail far more often "
            "than others. Each pump's own fit tells which."
        )
    elif fit.shape_interval[1] < 1:
        note = (
            "Failures are likeliest soon after a repair, which points to the repair or the parts."
        )
    else:
        note = "The shape's interval includes 1, so the failures could be random in time."
    return Table.of(title, columns, rows, note)


def _downtime_hours(figures: Figures) -> float | None:
    is_known = figures.downtime or figures.availability is not None
    return figures.downtime / _HOUR if is_known else None
