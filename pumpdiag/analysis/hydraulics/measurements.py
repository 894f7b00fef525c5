"""What the tags and the data sheet give without a curve, and what that assumes or lacks."""

import numpy as np

from pumpdiag.analysis.hydraulics import formulas
from pumpdiag.analysis.hydraulics.operating_log import OperatingLog
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.tags import TagTable
from pumpdiag.domain.results.performance import Lack
from pumpdiag.domain.units import conversion_of
from pumpdiag.presentation.formats import listed

_WATERY = (950, 1030)
"""The densities of hot water and of sea water."""
_LEAST_LOAD = 0.5
"""Below this share of its rating, a motor on the mains draws a current that barely follows load."""
_MOST_SLIP = 0.07


class Measurements:
    """Each has a value for every hour of the log, and is NaN where it cannot be worked out."""

    def __init__(
        self, log: OperatingLog, table: TagTable, sheet: DataSheet, on_a_drive: bool = False
    ) -> None:
        """`on_a_drive` says that its speed varies, even if no tag gives it."""
        self._log, self.sheet = log, sheet
        self._tags = {quantity: table[name] for quantity, name in log.sources.items()}
        self.times, self.hours = log.hours["time"], log.hours["hours"]
        self.unknown: Floats = np.full(len(self.times), np.nan)
        self.density = sheet.density or formulas.WATER
        self.units = {"flow": "m³/h", "power": "kW", "speed": "rpm"}
        self.used: dict[str, None] = {}
        self.assumptions: list[str] = []
        self.lacks: list[Lack] = []
        self.has_speed = "speed" in self._tags
        self._on_a_drive = on_a_drive or self.has_speed
        self.speed, self.flow = self._speed(), self._flow()
        self._flow_in_si = self.flow if self.units["flow"] else self.unknown
        self.head, self.power = self._head(), self._power()
        self.load_is_current = "power" not in self._tags
        self.load = self._load()
        self.overall_efficiency, self.efficiency = self._efficiencies()
        self.npsh_available = self._npsh_available()

    def lack(self, figures: str, needs: str) -> None:
        self.lacks.append(Lack(figures=figures, needs=needs))

    def _as_read(self, quantity: str) -> Floats:
        self.used[self._tags[quantity].name] = None
        return self._log.hours[quantity].astype(float)

    def _standard(self, quantity: str) -> Floats | None:
        tag = self._tags.get(quantity)
        if not tag or not (conversion := tag.to_standard):
            return None
        return self._as_read(quantity) * conversion[0] + conversion[1]

    def _wanted(self, *quantities: str) -> str:
        """What is missing of these: the tag, or only its unit."""
        absent = [name.replace("_", " ") for name in quantities if name not in self._tags]
        present = (self._tags[name] for name in quantities if name in self._tags)
        unitless = [tag.name for tag in present if not tag.to_standard]
        tags = f"{listed(absent)} tags" if absent[1:] else f"a {listed(absent)} tag"
        units = f"the unit of {listed(unitless)} in the tag table"
        return listed([tags] * bool(absent) + [units] * bool(unitless))

    def _speed(self) -> Floats:
        rated = self.sheet.rated_speed or self.sheet.curve_speed
        if not self.has_speed:
            if self._on_a_drive:
                self.lack(
                    "Wear and the preferred region", "a speed tag, as its speed seems to vary"
                )
            else:
                self.assumptions.append("With no speed tag, it is taken to run at one speed.")
            return self.unknown
        if (speed := self._standard("speed")) is not None:
            return speed
        tag = self._tags["speed"]
        full = {"share": 100, "frequency": _mains_frequency(rated or 0)}.get(tag.dimension)
        if rated and full:
            self.assumptions.append(f"{full} {tag.unit} is taken as {rated:,.0f} rpm.")
            return self._as_read("speed") * rated / full
        self.units["speed"] = tag.unit
        return self._as_read("speed")

    def _flow(self) -> Floats:
        if (flow := self._standard("flow")) is not None:
            return flow
        tag = self._tags.get("flow")
        if tag and tag.dimension == "mass flow":
            return self._as_read("flow") * conversion_of(tag.unit).factor / self.density
        self.lack("Flow in m³/h, and efficiency", self._wanted("flow") + " of its own" * (not tag))
        self.units["flow"] = ""
        return self._as_read("flow") if tag else self.unknown

    def _head(self) -> Floats:
        gauges, sheet = ("suction_pressure", "discharge_pressure"), self.sheet
        if not self._wanted(*gauges):
            rise = self._standard(gauges[1]) - self._standard(gauges[0])  # type: ignore[operator]
            self._note_unmarked_gauges()
        elif (rise := self._standard("differential_pressure")) is None:
            self.lack("Head, efficiency and wear", self._wanted(*gauges))
            return self.unknown
        if not sheet.density:
            self.assumptions.append(
                "The data sheet has no density, so the liquid is taken as water."
            )
        if not self.units["flow"]:
            sheet = sheet.replace(suction_bore=None)
        if not (sheet.suction_bore and sheet.discharge_bore):
            self.assumptions.append("The two gauges are taken to sit on pipes of one bore.")
        if sheet.suction_gauge_height is None and sheet.discharge_gauge_height is None:
            self.assumptions.append("The gauges are taken to be level with the pump.")
        return formulas.total_head(rise, self.flow, self.density, sheet)

    def _note_unmarked_gauges(self) -> None:
        for tag in (self._tags["suction_pressure"], self._tags["discharge_pressure"]):
            is_absolute = bool(tag.to_standard and tag.to_standard[1])
            if not is_absolute and not tag.unit.casefold().rstrip(") ]").endswith("g"):
                self.assumptions.append(f"{tag.unit} is taken as gauge pressure, not absolute.")

    def _power(self) -> Floats:
        """Electrical."""
        if (power := self._standard("power")) is not None:
            return power
        if (power := self._power_from_current()) is not None:
            return power
        if "power" in self._tags:
            self.units["power"], needs = "", self._wanted("power")
        elif "current" in self._tags:
            needs = self._wanted("current") or self._wanted_for_current()
        else:
            needs = "a power or motor current tag"
        self.lack("Power in kW, efficiency and energy", needs)
        return self._as_read("power") if "power" in self._tags else self.unknown

    def _load(self) -> Floats:
        """The power or the current as read, which needs neither a unit nor the motor's ratings."""
        if not self._tags.keys() & {"power", "current"}:
            return self.unknown
        load = self._log.hours["current" if self.load_is_current else "power"].astype(float)
        return formulas.positive(load)

    def _wanted_for_current(self) -> str:
        ratings = {"voltage": self.sheet.voltage, "power factor": self.sheet.power_factor}
        if self._on_a_drive:
            ratings["rated speed"] = self.sheet.rated_speed or self.sheet.curve_speed
        absent = listed(name for name, value in ratings.items() if not value)
        return f"the {absent} in the data sheet" if absent else "a speed tag in rpm, or a power tag"

    def _power_from_current(self) -> Floats | None:
        sheet, rated = self.sheet, self.sheet.rated_speed or self.sheet.curve_speed
        has_rpm = self.has_speed and self.units["speed"] == "rpm"
        knows_voltage = not self._on_a_drive or (rated and has_rpm)
        if not (sheet.voltage and sheet.power_factor and knows_voltage):
            return None
        if (current := self._standard("current")) is None:
            return None
        # A drive lowers the voltage with the speed, and cannot raise it above the rating.
        share = np.minimum(self.speed / rated, 1) if self.has_speed and rated else 1.0
        power = formulas.three_phase_power(current, sheet.voltage * share, sheet.power_factor)
        self.assumptions.append(
            f"Power comes from the current, at a power factor of {sheet.power_factor:g} and "
            f"{sheet.voltage:,g} V{', less in proportion to speed' * self.has_speed}."
        )
        if not self.has_speed:
            full_power = sheet.rated_power or np.nan
            load = current / sheet.rated_current if sheet.rated_current else power / full_power
            if (light := load < _LEAST_LOAD).any():
                self.lack("Power below half load", "a power tag, as current then says little")
                power[light] = np.nan
        return power

    def _efficiencies(self) -> tuple[Floats, Floats]:
        """Of pump and motor together, and of the pump alone."""
        if not self.units["power"]:
            return self.unknown, self.unknown
        useful = formulas.hydraulic_power(self._flow_in_si, self.head, self.density)
        overall = 100 * useful / formulas.positive(self.power)
        motor = self.sheet.motor_efficiency
        own = overall / (motor / 100) if motor else self.unknown.copy()
        if not motor and np.isfinite(overall).any():
            self.lack("The pump's own efficiency", "the motor efficiency in the data sheet")
        impossible = (own > 100) | (overall > 100)
        if impossible.sum() > np.isfinite(overall).sum() / 2:
            self.lack(
                "Efficiency", "a check of the units and the data sheet: it comes out over 100 %"
            )
            return self.unknown, self.unknown
        overall[impossible] = own[impossible] = np.nan
        return overall, own

    def _npsh_available(self) -> Floats:
        sheet = self.sheet if self.units["flow"] else self.sheet.replace(suction_bore=None)
        if needs := self._wanted("suction_pressure"):
            self.lack("NPSH", needs)
            return self.unknown
        vapour: Floats | float | None = sheet.vapour_pressure
        is_watery = _WATERY[0] <= (sheet.density or 0) <= _WATERY[1]
        if (
            vapour is None
            and is_watery
            and (warmth := self._standard("fluid_temperature")) is not None
        ):
            self.assumptions.append("The vapour pressure is taken as that of water.")
            vapour = formulas.water_vapour_pressure(warmth)
        if vapour is None or (suction := self._standard("suction_pressure")) is None:
            or_tag = ", or a liquid temperature tag" * is_watery
            self.lack("NPSH", f"the vapour pressure in the data sheet{or_tag}")
            return self.unknown
        return formulas.npsh_available(suction, vapour, self.flow, self.density, sheet)


def _mains_frequency(rated_speed: float) -> int | None:
    """A motor's rated speed lies just under a synchronous one, which mostly tells 50 Hz from 60."""
    suiting = {
        mains
        for mains in (50, 60)
        for pole_pairs in range(1, 7)
        if 0 <= 1 - rated_speed * pole_pairs / (60 * mains) <= _MOST_SLIP
    }
    return suiting.pop() if len(suiting) == 1 else None
