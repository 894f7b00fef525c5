"""What the site pays for electricity."""

import re

from pydantic import Field

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.value import Value

_TYPED = re.compile(
    r"([^\d\s.,+/-]{0,5})\s*(\d{0,9}[.,]?\d{1,9})\s*([^\d\s.,/]{0,5})\s*(?:(?:/|per )\s*([kM])Wh)?",
    re.IGNORECASE,
)


class EnergyPrice(Value):
    per_kwh: float = Field(gt=0, allow_inf_nan=False)
    currency: str = ""

    def __str__(self) -> str:
        return f"{self.per_kwh:g} {self.currency}".rstrip()


def energy_price_of(typed: str | float | None) -> EnergyPrice | None:
    """From `0.12`, `0,12 EUR`, `$0.12` or `120 EUR/MWh`. Nothing, or `auto`, is no price."""
    text = "" if typed is None else str(typed).strip()
    if text.casefold() in ("", "auto"):
        return None
    match = _TYPED.fullmatch(text)
    if not match or not (price := float(match[2].replace(",", "."))):
        remedy = "Give the price of a kWh, such as 0.12 or 0.12 EUR."
        raise InputError(f"'{text}' is not an energy price.", remedy, setting="energy_price")
    per_kwh = price / 1000 if (match[4] or "").upper() == "M" else price
    return EnergyPrice(per_kwh=per_kwh, currency=match[1] or match[3])
