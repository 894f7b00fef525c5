"""Pump arithmetic, in m³/h, bar, metres, kW, kg/m³ and °C."""

import numpy as np

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.units import ATMOSPHERE

GRAVITY = 9.80665
WATER = 998.0
"""Its density at 20 °C."""


def total_head(rise: Floats, flow: Floats, density: float, sheet: DataSheet) -> Floats:
    """From the rise in pressure between the gauges. Bores and heights count where known."""
    head = pressure_head(rise, density)
    if sheet.suction_bore and sheet.discharge_bore:
        faster = velocity_head(flow, sheet.discharge_bore) - velocity_head(flow, sheet.suction_bore)
        head = head + faster
    return head + (sheet.discharge_gauge_height or 0) - (sheet.suction_gauge_height or 0)


def npsh_available(
    suction: Floats, vapour: Floats | float, flow: Floats, density: float, sheet: DataSheet
) -> Floats:
    """The suction pressure is gauge, and the vapour pressure absolute."""
    head = pressure_head(suction + ATMOSPHERE - vapour, density) + (sheet.suction_gauge_height or 0)
    return head + velocity_head(flow, sheet.suction_bore) if sheet.suction_bore else head


def pressure_head(pressure: Floats, density: float) -> Floats:
    return pressure * (1e5 / (density * GRAVITY))


def velocity_head(flow: Floats, bore_mm: float) -> Floats:
    area = np.pi * (bore_mm / 2000) ** 2
    return (flow / 3600 / area) ** 2 / (2 * GRAVITY)


def hydraulic_power(flow: Floats, head: Floats, density: float) -> Floats:
    return density * GRAVITY * flow * head / 3.6e6


def three_phase_power(current: Floats, voltage: Floats | float, power_factor: float) -> Floats:
    return 3**0.5 * voltage * current * power_factor / 1000


def water_vapour_pressure(temperature: Floats) -> Floats:
    """Antoine's equation, with one set of constants to 100 °C and another above."""
    celsius = np.where((temperature >= 0) & (temperature <= 370), temperature, np.nan)
    mm_hg = np.where(
        celsius <= 100,
        10 ** (8.07131 - 1730.63 / (233.426 + celsius)),
        10 ** (8.14019 - 1810.94 / (244.485 + celsius)),
    )
    return mm_hg * ATMOSPHERE / 760


def positive(values: Floats) -> Floats:
    """NaN for the rest, so that they can be divided by."""
    return np.where(values > 0, values, np.nan)
