"""What a unit measures, and how it converts to the standard one."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from pumpdiag.domain.value import Value

ATMOSPHERE = 1.01325
"""In bar."""

_STANDARD = {
    "velocity": "millimeter/second",
    "length": "micrometer",
    "temperature": "degC",
    "pressure": "bar",
    "flow": "meter**3/hour",
    "speed": "rpm",
    "current": "ampere",
    "power": "kilowatt",
    "voltage": "volt",
    "density": "kilogram/meter**3",
    "share": "percent",
    "acceleration": "meter/second**2",
    "mass flow": "kilogram/hour",
    "frequency": "hertz",
    "volume": "meter**3",
    "energy": "kilowatt_hour",
    "time": "hour",
}
# Pint's name for a unit, and how plants write it. To Pint, C is a coulomb and g is a gram.
_SPELLINGS = {
    "degC": "c °c degc oc celsius gradc degreec degreesc degreescelsius °с",
    "degF": "f °f degf fahrenheit degreef degreesf",
    "kelvin": "k °k degk kelvin",
    "bar": "bar bars бар",
    "millibar": "mbar",
    "pascal": "pa па",
    "hectopascal": "hpa",
    "kilopascal": "kpa кпа",
    "megapascal": "mpa мпа",
    "psi": "psi",
    "atmosphere": "atm",
    "technical_atmosphere": "kg/cm2 kgf/cm2 ksc кгс/см2",
    "meter_H2O": "mh2o mwc mws mce mca mwg",
    "millimeter_H2O": "mmh2o mmwc mmws",
    "inch_H2O_39F": "inh2o inwc",
    "foot_H2O": "fth2o",
    "mmHg": "mmhg",
    "inHg": "inhg",
    "micrometer": "μm um micron microns мкм",
    "millimeter": "mm мм",
    "centimeter": "cm",
    "meter": "m metres meters м",
    "thou": "mil mils",
    "inch": "in inch inches",
    "foot": "ft feet",
    "inch/second": "ips",
    "standard_gravity": "g gs g's ge",
    "meter**3": "m3 cum м3",
    "foot**3": "ft3",
    "liter": "l lt ltr litre liter litres liters л",
    "megaliter": "Ml ML",
    "gallon": "gal usgal gallons",
    "oil_barrel": "bbl",
    "meter**3/hour": "m3h m3hr cmh m3ph",
    "gallon/minute": "gpm usgpm",
    "imperial_gallon/minute": "igpm",
    "gallon/hour": "gph",
    "megagallon/day": "mgd",
    "megaliter/day": "mld",
    "liter/minute": "lpm",
    "liter/second": "lps",
    "foot**3/second": "cfs",
    "oil_barrel/day": "bpd",
    "oil_barrel/hour": "bph",
    "kilogram": "kg",
    "metric_ton": "t tonne ton т",
    "metric_ton/hour": "tph",
    "pound": "lb lbs",
    "second": "s sec seconds с",
    "second**2": "s2",
    "minute": "min minutes мин",
    "hour": "h hr hrs hour hours ч",
    "day": "d day days",
    "rpm": "rpm r/min 1/min min-1 u/min upm tr/min rev/min giri/min об/мин",
    "hertz": "hz гц",
    "ampere": "a amp amps ampere amperes а",
    "kiloampere": "ka",
    "watt": "w watt watts",
    "kilowatt": "kw квт",
    "megawatt": "mw мвт",
    "horsepower": "hp bhp",
    "kilowatt_hour": "kwh",
    "megawatt_hour": "mwh",
    "volt": "v volt volts vac",
    "kilovolt": "kv",
    "percent": "% pct percent",
}
_NAMES = {spelling: name for name, all_ in _SPELLINGS.items() for spelling in all_.split()}
# A sine wave's peak is √2 times its r.m.s. value.
_PEAKS = {"rms": 1.0, "eff": 1.0, "pk-pk": 8**0.5, "p-p": 8**0.5, "pp": 8**0.5, "0-pk": 2**0.5}
_PEAKS |= {"0-p": 2**0.5, "peak": 2**0.5, "pk": 2**0.5}
_SUFFIXES = (*_PEAKS, "gauge", "g", "ü", "abs", "a", "d")


Scale = tuple[float, float]
"""A factor, and then an offset."""


class Conversion(Value):
    """A reading times `factor`, plus `offset`, is in its dimension's standard unit."""

    unit: str
    dimension: str = ""
    """Empty where the unit is not understood."""
    factor: float = 1.0
    offset: float = 0.0

    @property
    def scale(self) -> Scale:
        return self.factor, self.offset


@lru_cache(maxsize=1000)
def conversion_of(unit: str) -> Conversion:
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).replace("−", "-")
    text = re.sub(r"[\s()\[\]^._]", "", text)
    for suffix in ("", *_SUFFIXES):
        name = text.lower().endswith(suffix) and _name_of(text[: len(text) - len(suffix)])
        if not name:
            continue
        dimension, factor, offset = _scale(name)
        if suffix in _PEAKS:
            factor /= _PEAKS[suffix] if dimension == "velocity" else 1
        elif suffix and dimension != "pressure":
            continue
        offset -= ATMOSPHERE if suffix in ("a", "abs") else 0
        return Conversion(unit=unit, dimension=dimension, factor=factor, offset=offset)
    return Conversion(unit=unit)


def scale_between(unit: str, target: str) -> Scale | None:
    """None unless they are one unit, or are known to measure the same thing."""
    if same_unit(unit, target):
        return 1.0, 0.0
    given, wanted = conversion_of(unit), conversion_of(target)
    if not given.dimension or given.dimension != wanted.dimension:
        return None
    return onto(given.scale, wanted.scale)


def onto(given: Scale, wanted: Scale) -> Scale:
    """From one unit to another, given what takes each to the standard one."""
    return given[0] / wanted[0], (given[1] - wanted[1]) / wanted[0]


def same_unit(one: str, other: str) -> bool:
    """`degC` and `°C` are one unit."""
    if one.casefold().split() == other.casefold().split():
        return True
    first, second = conversion_of(one), conversion_of(other)
    return bool(first.dimension) and first.replace(unit=other) == second


def _name_of(text: str) -> str | None:
    if whole := _NAMES.get(text) or _NAMES.get(text.lower()):
        return whole
    over, _, under = (_NAMES.get(part) or _NAMES.get(part.lower()) for part in text.partition("/"))
    return (
        f"{over}/{under}"
        if over and under and "/" not in under and "deg" not in over + under
        else None
    )


def _scale(name: str) -> tuple[str, float, float]:
    for dimension, standard in _STANDARD.items():
        if name == standard:  # Most plants use only these, and so never wait for Pint to load.
            return dimension, 1.0, 0.0
    zero, one = (_registry().Quantity(value, name) for value in (0.0, 1.0))
    for dimension, standard in _STANDARD.items():
        if one.is_compatible_with(standard):
            offset = zero.m_as(standard)
            return dimension, one.m_as(standard) - offset, offset
    return "", 1.0, 0.0


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
