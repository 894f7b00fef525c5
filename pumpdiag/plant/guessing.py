"""What a tag measures, from its unit, description, name and code. Unknown is better than wrong."""

import re
from collections.abc import Mapping
from typing import Any, cast

from pumpdiag.domain.records.tags import Quantity, Role, Tag
from pumpdiag.domain.units import conversion_of
from pumpdiag.plant.pump_names import bare, speaks_of_a_pump
from pumpdiag.plant.words import listed, meanings, vocabulary, words_of

GUESSABLE = ("pumps", "quantity", "position", "role")

_KKS = re.compile(r"[A-Z]{3}[ _-]?\d\d[ _-]?(C[A-Z])[ _-]?\d{3}")
_ISA = re.compile(r"(?<![A-Za-z])([A-Za-z]{2,4})[ _.-]?\d{2}|(?<![A-Za-z])([A-Z]{2,4})(?![A-Za-z])")
# A letter on its own, unless it starts a name such as P-101 or ends one such as Pump F.
_SYMBOL = re.compile(r"(?:^|[_.-])([A-Za-z])(?=[_.-][A-Za-z]|(?<=_[PTpt])$)")
_MEASURES = (
    *("displacement", "vibration", "temperature", "pressure", "flow", "level"),
    *("speed", "current", "power"),
)
# What a unit's dimension allows. The first is assumed where the words say nothing, unless None.
_ALLOWED: dict[str, tuple[str | None, ...]] = {
    "velocity": (None, "vibration"),
    "acceleration": (None, "vibration"),
    "length": (None, "displacement", "level", "pressure"),
    "temperature": ("temperature",),
    "pressure": ("pressure", "level"),
    "flow": ("flow",),
    "mass flow": ("flow",),
    "speed": ("speed",),
    "frequency": (None, "speed"),
    "current": ("current",),
    "power": ("power",),
    "voltage": ("other",),
    "density": ("other",),
    "volume": ("counter", "level"),
    "energy": ("counter",),
    "time": ("counter",),
}
# Endings such as A, C and IN are left out: they also name a pump, a phase or a side.
_PLAIN_UNITS = "mm/s m3/h ips degC degF bar barg bara kPa psi psig psia gpm lps kW rpm"
_UNIT_ENDINGS = {unit.lower().replace("/", ""): unit for unit in _PLAIN_UNITS.split()}
POSITIONS = (
    *("motor", "drive end", "non-drive end", "axial", "seal pot", "seal", "oil", "strainer"),
    *("header", "valve"),
)
_AROUND_A_DROP = ("strainer", "pump", "seal", "oil", "suction", "discharge", "liquid")
_SUPPORT_SYSTEMS = {"seal pot", "seal", "oil"}
_CONDITIONS = ("flow", "speed", "level", "ambient_temperature", "fluid_temperature", "running")


def with_guesses(tag: Tag) -> Tag:
    """The tag with a new guess in each field of `guessed`, apart from its pumps."""
    tag = tag.replace(conversion=conversion_of(tag.unit) if tag.unit else None)
    described, named = _signs(tag.description), _signs(tag.name)
    signs = described | named
    measure = _measure(tag, described, named)
    if not tag.unit and (unit := _unit_in(tag.name, measure)):
        tag = tag.replace(unit=unit, conversion=conversion_of(unit))
    if measure == "valve":
        signs.add("valve")
    if "quantity" in tag.guessed:
        # A description is written for people, so it is trusted before the name.
        quantity = _quantity(measure, described) or _quantity(measure, signs)
        tag = tag.replace(quantity=quantity)
    if "position" in tag.guessed:
        tag = tag.replace(position=_position(tag.quantity, measure, signs))
    if "role" in tag.guessed:
        tag = tag.replace(role=_role(tag, measure))
    return tag


def kind_of(tag: Tag) -> str | None:
    """Its quantity, or else as much as is known: `TT-201` is some temperature."""
    return tag.quantity or _measure(tag, _signs(tag.description), _signs(tag.name))


def corrected(tag: Tag, changes: Mapping[str, Any]) -> Tag:
    """What is changed is no longer a guess, and the other guesses follow it."""
    guessed = [field for field in tag.guessed if field not in changes]
    changed = tag.replace(**changes, guessed=guessed)
    only_limits = changed.replace(alert=tag.alert, trip=tag.trip) == tag
    return changed if only_limits else with_guesses(changed)


def stated(tag: Tag) -> dict[str, Any]:
    """The fields that a row of a tag list fills."""
    left_out = ("name", "guessed", "conversion", *tag.guessed)
    return {key: value for key, value in tag if key not in left_out and value not in (None, "", ())}


def standard_position(text: str) -> str:
    """`Motor NDE` as `motor, non-drive end`. Other words are kept as they are."""
    parts = []
    for part in filter(None, map(str.strip, re.split(r"[,;]", text))):
        signs = meanings(words_of(part))
        parts += [place for place in POSITIONS if place in signs] or [part]
    return ", ".join(dict.fromkeys(parts))


def _unit_in(name: str, measure: str | None) -> str:
    """As in `VibDE_mms`, `Temp, °F` or `Flow (gpm) - North`, where it suits what is measured."""
    ending = re.search(r"(?i)[ _.]([a-z0-9]+(?:[_/][sh])?)$", name)
    spelled = re.sub("[_/]", "", ending[1].lower()) if ending else ""
    # A lone letter after a comma is as often a phase or a train.
    written = re.findall(r"[(\[](.*?)[)\]]", name) + re.findall(r", *([^\s,(\[]{2,})", name)
    for unit in (*written, _UNIT_ENDINGS.get(spelled, "")):
        dimension = conversion_of(unit).dimension
        if measure and dimension != "length" and measure in _ALLOWED.get(dimension, ()):
            return str(unit)
    return ""


def _signs(text: str) -> set[str]:
    words = words_of(text)
    romance = not listed("grammar", "romance").isdisjoint(words)
    if " de " in text or (romance and " " in text):
        words = [word for word in words[:-1] if word != "de"] + words[-1:]
    if " in " in text:
        words = [word for word in words if word != "in"]
    for at in reversed(range(1, len(words))):
        if words[at] in listed("grammar", "pumps"):
            while at and words[at - 1] in listed("grammar", "services"):
                words[(at := at - 1)] = "-"
    signs = meanings(words) - {"part"}
    if speaks_of_a_pump(text):
        signs.add("pump")
    if "non-drive end" in signs:
        signs.discard("drive end")
    if not signs.isdisjoint(("drive end", "non-drive end")) and "drive" in words:
        signs.discard("auxiliary")
    return signs


def _measure(tag: Tag, described: set[str], named: set[str]) -> str | None:
    """The kind of thing measured, such as `temperature`, wherever that may be."""
    signs, coded = described | named, _coded(tag.name)
    ending = set(words_of(tag.name)[-1:])
    if "set_point" in signs or ending & listed("kinds", "controller_output"):
        return "set_point"
    allowed = _ALLOWED.get(tag.dimension)
    worded = _worded(described) or _worded(named)
    if bare(tag.unit) in listed("grammar", "binary"):
        return "running" if worded == "running" or (not worded and "status" in signs) else "alarm"
    if coded in ("counter", "alarm") and not tag.dimension:
        return coded
    found = worded or coded or _implied(signs)
    if allowed is None or found == "alarm":
        return found
    if tag.dimension == "length" and found == "vibration":
        return "displacement"
    if tag.dimension in ("velocity", "acceleration") and found == "displacement":
        return "vibration"
    if found == "differential_pressure" and "pressure" in allowed:
        return found
    if fitting := [each for each in (found, coded) if each and each in allowed]:
        return fitting[0]
    if found in (None, "speed") and tag.dimension in ("velocity", "acceleration"):
        # A liquid's or the wind's velocity is in m/s, and vibration is not.
        is_slow = tag.conversion is not None and tag.conversion.factor < 100
        return "vibration" if is_slow else None
    return allowed[0] or ("other" if found == "other" else None)


def _worded(signs: set[str]) -> str | None:
    measures = [measure for measure in _MEASURES if measure in signs]
    if "alarm" in signs:
        return "alarm"
    if "counter" in signs and not signs & {"power", "current", "vibration", "pressure", "other"}:
        return "counter"
    if "valve" in signs and ("opening" in signs or set(measures) <= {"flow", "level"}):
        return "valve"
    if "other" in signs and not signs & {"temperature", "vibration", "pressure"}:
        return "other"
    return _measured(measures, signs)


def _measured(measures: list[str], signs: set[str]) -> str | None:
    if measures:
        # `Current speed` is a speed, and `flow temperature` a temperature.
        return measures[0]
    if "differential" in signs and signs <= {"differential", *_AROUND_A_DROP}:
        return "differential_pressure"
    if "opening" in signs:
        return "displacement" if "axial" in signs else "other"
    if "frequency" in signs:
        if "grid" in signs:
            return "other"
        return "speed" if signs & {"motor", "pump", "auxiliary", "discharge"} else None
    if "running" in signs or (
        "status" in signs and signs - {"pump", "motor"} == {"status"} != signs
    ):
        return "running"
    return None


def _implied(signs: set[str]) -> str | None:
    """What goes without saying, as in `P101_WINDING`."""
    if signs - {"pump", "motor", "phase"} == {"winding"} != signs:
        return "temperature"
    return "pressure" if signs in ({"pump", "suction"}, {"pump", "discharge"}) else None


def _coded(name: str) -> str | None:
    codes = vocabulary()["codes"]
    if kks := _KKS.search(name):
        found = [("kks", kks[1])]
    else:
        found = [("isa", "".join(letters)) for letters in _ISA.findall(name)]
        found += [("symbols", letter) for letter in _SYMBOL.findall(name)]
    for system, letters in found:
        # At the end of a name, PV is the process value and not a pressure valve.
        if letters.upper() != "PV" or re.search(r"(?i)PV[ _-]?\d", name):
            for measure, listing in codes[system].items():
                if letters.lower() in listing.split():
                    return str(measure)
    return None


def _quantity(measure: str | None, signs: set[str]) -> Quantity | None:
    if measure == "temperature":
        return _temperature(signs)
    if measure == "pressure":
        return _pressure(signs)
    if measure in ("set_point", "counter", "alarm", "valve"):
        return "other"
    return cast(Quantity | None, measure)


def _temperature(signs: set[str]) -> Quantity | None:
    if signs & {*_SUPPORT_SYSTEMS, "differential"}:
        return "other_temperature"
    if "winding" in signs or ({"motor", "phase"} <= signs and "bearing" not in signs):
        return "winding_temperature"
    if signs & {"bearing", "drive end", "non-drive end", "axial"}:
        cooled = {"auxiliary", "water"} <= signs
        return "other_temperature" if cooled else "bearing_temperature"
    if "ambient" in signs:
        return "ambient_temperature"
    if "liquid" in signs:
        return "fluid_temperature"
    if signs & {"auxiliary", "motor"}:
        return "other_temperature"
    if signs & {"water", "suction", "discharge", "tank", "header", "piping"}:
        return "fluid_temperature"
    return None


def _pressure(signs: set[str]) -> Quantity | None:
    if "differential" in signs:
        return "differential_pressure"
    if signs & {*_SUPPORT_SYSTEMS, "ambient"}:
        return "other_pressure"
    sides = signs & {"suction", "discharge"}
    if len(sides) == 1:
        return "suction_pressure" if "suction" in sides else "discharge_pressure"
    return (
        "other_pressure" if signs & {"header", "tank", "auxiliary", "bearing", "piping"} else None
    )


def _position(quantity: Quantity | None, measure: str | None, signs: set[str]) -> str:
    if quantity in ("current", "power", "speed", "running", "winding_temperature"):
        signs = signs & {"oil"}  # Where else they are measured goes without saying.
    if "seal pot" in signs or {"seal", "tank"} <= signs:
        signs = (signs | {"seal pot"}) - {"seal", "oil"}
    if measure != "valve" and quantity != "other":
        signs = signs - {"valve"}
    return ", ".join(place for place in POSITIONS if place in signs)


def _role(tag: Tag, measure: str | None) -> Role | None:
    if tag.quantity == "other":
        if measure == "counter":
            return "ignored"
        return "condition" if measure == "set_point" or "valve" in tag.places else None
    if tag.quantity is None:
        return None
    if tag.places & _SUPPORT_SYSTEMS:
        return "symptom"  # A seal pot's level is not the plant's doing, as a tank's is.
    return "condition" if tag.quantity in _CONDITIONS or "header" in tag.places else "symptom"
