"""What the maker and the site say of a pump. Every entry is optional."""

from typing import Literal

from pumpdiag.domain.value import Value


class CurvePoint(Value):
    flow: float
    """m³/h."""
    head: float
    """Metres."""
    efficiency: float | None = None
    """Per cent."""
    npsh_required: float | None = None
    """Metres."""


class DataSheet(Value):
    service: str = ""
    criticality: Literal["high", "medium", "low"] | None = None
    standby_partner: str | None = None
    rated_power: float | None = None
    """kW."""
    rated_speed: float | None = None
    """rpm."""
    rated_current: float | None = None
    voltage: float | None = None
    power_factor: float | None = None
    motor_efficiency: float | None = None
    """Per cent."""
    density: float | None = None
    """Of the liquid, in kg/m³."""
    vapour_pressure: float | None = None
    """Of the liquid as it is pumped, in bar absolute."""
    suction_bore: float | None = None
    discharge_bore: float | None = None
    """Of the pipes at the gauges, in mm."""
    suction_gauge_height: float | None = None
    discharge_gauge_height: float | None = None
    """Metres above the pump's centre line."""
    vibration_category: Literal["I", "II"] | None = None
    """By ISO 10816-7."""
    mounting: Literal["rigid", "flexible"] | None = None
    curve: tuple[CurvePoint, ...] = ()
    curve_speed: float | None = None
    """The rpm at which the curve holds."""
