"""A pump's performance, as the window, the terminal and the workbook show it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pumpdiag.domain.inputs.readings import Floats, Times
from pumpdiag.domain.records.energy_price import EnergyPrice
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.performance import PREFERRED_REGION, Performance, Standing
from pumpdiag.presentation.colours import DATE_COLOURS
from pumpdiag.presentation.formats import counted, format_date, format_number, listed
from pumpdiag.presentation.performance_findings import (
    format_energy,
    performance_findings,
    yearly_energy,
)
from pumpdiag.presentation.table import Column, Table

NO_TAGS = (
    "Performance needs suction and discharge pressure, or flow with power, current or the maker's "
    "curve. Say which tags those are in the tag table."
)
_WORTH_SAYING = 3
"""Per cent off the curve."""
_NAMES = {
    "flow": ("Flow", ""),
    "head": ("Head", "m"),
    "speed": ("Speed", ""),
    "power": ("Electrical power", ""),
    "efficiency": ("Pump efficiency", "%"),
    "overall_efficiency": ("Efficiency of pump and motor", "%"),
    "specific_energy": ("Energy per volume", ""),
    "bep_share": ("Share of best-efficiency flow", "%"),
    "head_loss": ("Head lost against the curve", "%"),
    "efficiency_loss": ("Efficiency lost against the curve", "points"),
    "extra_power": ("Power above the curve", "%"),
    "npsh_available": ("NPSH available", "m"),
    "npsh_margin": ("NPSH margin", "m"),
}
_TRENDS = (
    ("head_loss", "extra_power"),
    ("bep_share", "flow"),
    ("head",),
    ("efficiency", "overall_efficiency", "specific_energy"),
    ("power",),
    ("npsh_margin", "speed"),
)
"""Of each, the first that is known."""
_COSTS = {
    "power": "Energy a year",
    "wear_power": "Of that, lost to wear",
    "off_design_power": "Lost off the design point",
}


@dataclass(frozen=True)
class Figure:
    key: str
    name: str
    unit: str

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True)
class Period:
    """The operating points of one stretch of time."""

    name: str
    colour: str
    rows: np.ndarray


@dataclass(frozen=True)
class CurvePlot:
    title: str
    x: Figure
    y: Figure
    times: Times
    flows: Floats
    values: Floats
    periods: list[Period]
    curve_name: str
    curve: tuple[Floats, Floats] | None
    region: tuple[float, float] | None

    @property
    def extent(self) -> tuple[Floats, Floats]:
        """The flows and the values that the axes must hold."""
        flows, values = self.curve or (self.flows[:0], self.values[:0])
        known = np.isfinite(self.flows + self.values)
        return np.r_[self.flows[known], flows, self.region or ()], np.r_[self.values[known], values]


def figure_of(performance: Performance, key: str) -> Figure:
    name, unit = _NAMES[key]
    units = performance.units
    if key == "specific_energy":
        return Figure(
            key,
            *((name, "kWh/m³") if units["flow"] and units["power"] else ("Power over flow", "")),
        )
    return Figure(key, name, units.get(key, unit))


def trend_figures(performance: Performance) -> list[Figure]:
    known = (next(filter(performance.has, keys), None) for keys in _TRENDS)
    return [figure_of(performance, key) for key in known if key]


def curve_plot(performance: Performance, rows: slice = slice(None)) -> CurvePlot | None:
    """Head against flow, or power where head is not known. None where there is no point."""
    line = "head" if performance.has("head") else "power"
    points, curve = performance.points, performance.curve
    flows, values = (points[f"corrected_{key}"][rows] for key in ("flow", line))
    known = np.flatnonzero(np.isfinite(flows + values))
    if not len(known):
        return None
    drawn = getattr(curve, line) if curve else None
    best = curve.best_flow if curve else None
    title, y = "Operating points", figure_of(performance, line)
    if curve and curve.speed and performance.has("speed"):
        title += f", corrected to {curve.speed:,g} {performance.units['speed']}".rstrip()
    return CurvePlot(
        title,
        figure_of(performance, "flow"),
        y,
        times := points.times[rows],
        flows,
        values,
        list(_periods(times, known)),
        "Maker's curve" if curve and curve.source == "maker" else "Its own healthy curve",
        (curve.flow, drawn) if curve and drawn is not None and np.isfinite(drawn).any() else None,
        (best * PREFERRED_REGION[0] / 100, best * PREFERRED_REGION[1] / 100) if best else None,
    )


def _periods(times: np.ndarray, known: np.ndarray) -> Iterator[Period]:
    """Equal stretches, and last the latest week, which is what the findings speak of."""
    days = times[known].astype("datetime64[D]")
    distinct = np.unique(days)
    latest = max(min(7, len(distinct) // len(DATE_COLOURS)), 1)
    parts = [*np.array_split(distinct[:-latest], len(DATE_COLOURS) - 1), distinct[-latest:]]
    for part, colour in zip(parts, DATE_COLOURS, strict=True):
        if len(part):
            rows = known[(days >= part[0]) & (days <= part[-1])]
            yield Period(f"From {format_date(part[0].item())}", colour, rows)


def performance_sentences(performance: Performance, price: EnergyPrice | None) -> list[str]:
    """The findings, or else what can be said in their absence."""
    if findings := performance_findings(performance, price):
        return [finding.text for finding in findings]
    if not (now := performance.standing):
        when = "in the last 90 days of data" if len(performance.daily.times) else "in this record"
        return [f"It has not run {when}."]
    said = []
    unit = figure_of(performance, "specific_energy").unit
    if unit and "specific_energy" in now.figures and not performance.has("head"):
        said.append(f"It uses {format_number(now.figures['specific_energy'], unit)}.")
    if now.head and now.head.now >= _WORTH_SAYING:
        said.append(f"Its head is {now.head.now:.0f} % under its curve, too little to call wear.")
    elif now.power and now.power.now >= _WORTH_SAYING:
        said.append(
            f"Its power is {now.power.now:.0f} % over its curve, but has not clearly risen."
        )
    elif now.head:
        said.append("It shows no clear loss of head against its curve.")
    elif now.power:
        said.append("It shows no clear rise in power at like flow and speed.")
    if "within" in now.figures:
        said.append(f"It ran in its preferred region {now.figures['within']:.0f} % of the time.")
    if not now.head:
        said.append(
            "It has too few recent days on its curve to tell whether it has worn."
            if performance.has("head_loss")
            else "Whether it has lost head cannot be told."
        )
    return [" ".join(said)]


def standing_table(performance: Performance, price: EnergyPrice | None) -> Table:
    columns, now = (Column("Figure"), Column("Lately")), performance.standing
    if not now:
        return Table.of("How it stands", columns, (), when_empty="It has not run lately.")
    note = f"From its last {counted(now.days, 'running day')}, up to {format_date(now.end)}"
    note += ": time and energy from all, the rest from the last seven." if now.days > 7 else "."
    costs = list(_cost_rows(now, price)) if performance.units["power"] else []
    if costs:
        note += f" A year is {now.hours_a_year:,.0f} running hours, as in its record"
        note += f", at {price} a kWh." if price else "."
    return Table.of("How it stands", columns, [*_figure_rows(performance, now), *costs], note)


def _figure_rows(performance: Performance, now: Standing) -> Iterator[tuple[str, str]]:
    hidden = {"overall_efficiency"} if "efficiency" in now.figures else set()
    for key in _NAMES:
        if key in now.figures and key not in hidden:
            figure = figure_of(performance, key)
            decimals = 1 if figure.unit in ("%", "points") or key.startswith("npsh") else None
            yield figure.name, format_number(now.figures[key], figure.unit, decimals)
    if "within" in now.figures:
        shares = (f"{now.figures[side]:.0f}" for side in ("below", "within", "above"))
        yield "Time below / in / above the preferred region", " / ".join(shares) + " %"


def _cost_rows(now: Standing, price: EnergyPrice | None) -> Iterator[tuple[str, str]]:
    for figure, name in _COSTS.items():
        if (kwh := yearly_energy(now, figure)) is not None:
            yield name, format_energy(kwh, price) if kwh else "Too little to measure"


def basis_sentences(performance: Performance, table: TagTable) -> str:
    tags = listed((label_of(table, tag) for tag in performance.tags), most=9)
    return " ".join([*([f"Worked out from {tags}."] if tags else []), *performance.assumptions])


def lack_sentences(performance: Performance, price: EnergyPrice | None) -> list[str]:
    lacks = [(lack.figures, lack.needs) for lack in performance.lacks]
    if not price and performance.units["power"] and performance.has("power"):
        lacks.append(("Costs", "the site's energy price"))
    return [f"{figures}: add {needs}." for figures, needs in lacks]
