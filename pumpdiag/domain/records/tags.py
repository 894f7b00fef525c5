"""What each tag measures."""

import re
from typing import Literal

from pumpdiag.domain.units import Conversion, Scale, conversion_of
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

_DIMENSIONS = {"vibration": "velocity", "displacement": "length"}
_ADJECTIVES = {"drive end": "drive-end", "non-drive end": "non-drive-end", "seal pot": "seal-pot"}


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
    pumps: tuple[str, ...] = ()
    formula: str = ""
    """Of a calculated tag, such as `{Discharge} - {Suction}`. No file holds its readings."""
    guessed: tuple[str, ...] = ()
    """The fields that neither the engineer nor a tag list has settled."""
    conversion: Conversion | None = None
    """Of `unit`, kept so that Pint, which is slow to load, is not needed again."""

    @property
    def label(self) -> str:
        """How findings, charts and reports name it: `drive-end vibration (10VT1019)`."""
        in_words = " " in self.name and not re.search(r"\d", self.name)
        meaning = "" if in_words else self.meaning
        if not meaning or meaning.casefold() == self.name.casefold():
            return self.name
        return f"{meaning} ({self.name})"

    @property
    def caption(self) -> str:
        """What to show beside its name: the plant's own description, or else its meaning."""
        return self.description or ("" if self.label == self.name else self.meaning)

    @property
    def meaning(self) -> str:
        """What it measures, in words. Empty where nothing is known."""
        if self.quantity is None or self.quantity == "other":
            return self.description
        if self.quantity.startswith("other_") and self.description and not self.position:
            return self.description
        noun = self.quantity.removeprefix("other_").replace("_", " ")
        places = (_ADJECTIVES.get(place, place) for place in self.position.split(", "))
        return " ".join([*(place for place in places if place and place not in noun), noun])

    @property
    def places(self) -> set[str]:
        return set(filter(None, self.position.split(", ")))

    @property
    def dimension(self) -> str:
        """What the unit measures, such as `pressure`. Empty where it is not understood."""
        return self._conversion().dimension

    @property
    def to_standard(self) -> Scale | None:
        """The factor and offset that give mm/s r.m.s., µm, °C, bar (gauge), m³/h, rpm, A or kW.

        None where the unit is not known, or does not suit the quantity.
        """
        if self.quantity is None:
            return None
        conversion = self._conversion()
        if conversion.dimension != _DIMENSIONS.get(self.quantity, self.quantity.split("_")[-1]):
            return None
        is_difference = self.quantity == "differential_pressure"
        return conversion.factor, 0.0 if is_difference else conversion.offset

    def is_same_for_training(self, other: "Tag") -> bool:
        """Whether a model would learn the same from either."""
        fields = ("quantity", "position", "role", "unit", "formula")
        return all(getattr(self, field) == getattr(other, field) for field in fields)

    def _conversion(self) -> Conversion:
        kept = self.conversion
        return kept if kept and kept.unit == self.unit else conversion_of(self.unit)


TagTable = dict[str, Tag]
"""A pump's tags, by name."""


def label_of(table: TagTable, name: str) -> str:
    return table[name].label if name in table else name
