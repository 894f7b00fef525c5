"""What each tag measures."""

from typing import Literal

from pumpdiag.domain.value import Value

Quantity = Literal[
    "vibration",
    "displacement",
    "bearing_temperature",
    "winding_temperature",
    "fluid_temperature",
    "ambient_temperature",
    "other_temperature",
    "suction_pressure",
    "discharge_pressure",
    "differential_pressure",
    "other_pressure",
    "flow",
    "speed",
    "current",
    "power",
    "level",
    "running",
    "other",
]
Role = Literal["condition", "symptom", "ignored"]
"""The plant sets a condition, such as flow or weather. A symptom is how the pump responds."""


class Tag(Value):
    """A row of the tag table. Empty and None mean that it is not known."""

    name: str
    description: str = ""
    unit: str = ""
    quantity: Quantity | None = None
    position: str = ""
    """Such as `motor`, `drive end`, `non-drive end`, `axial` or `seal pot`, joined by `, `."""
    role: Role | None = None
    alert: float | None = None
    trip: float | None = None

    @property
    def label(self) -> str:
        """How findings, charts and reports name it."""
        return self.name

    @property
    def places(self) -> set[str]:
        return set(filter(None, self.position.split(", ")))

    @property
    def to_standard(self) -> tuple[float, float] | None:
        """The factor and offset that give mm/s r.m.s., µm, °C, bar (gauge), m³/h, rpm, A or kW.

        None where the unit is not known, or does not suit the quantity.
        """
        return None


TagTable = dict[str, Tag]
"""A pump's tags, by name."""
