"""`--set KEY=VALUE`: which value each key belongs to, and what a wrong one is told."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.energy_price import energy_price_of
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.value import Value

V = TypeVar("V", bound=Value)

# One plant writes these alike in all its files. Other keys that both kinds of file have describe
# the sensor file, if there is one; `log.KEY` always reaches the log.
_PLANT_WIDE = ("date_order", "time_zone", "pump_column")
_CHOICES = ("method", "classifier", "unlogged_stops", "layout", "date_order")


@dataclass(frozen=True)
class Options:
    settings: dict[str, Any] = field(default_factory=dict)
    sensors: dict[str, Any] = field(default_factory=dict)
    log: dict[str, Any] = field(default_factory=dict)
    tag_names: dict[str, str] = field(default_factory=dict)
    alias: str | None = None
    site: dict[str, Any] = field(default_factory=dict)
    """Fields of the project's manifest."""

    @property
    def sensor_mapping(self) -> SensorMapping:
        return changed(SensorMapping(), self.sensors)

    @property
    def log_mapping(self) -> LogMapping:
        return changed(LogMapping(), self.log)


def sort_options(given: Mapping[str, Any] | None, *, with_sensors: bool) -> Options:
    settings, sensors, log, log_only, tag_names = {}, {}, {}, {}, {}
    alias, site = None, {}
    for typed, value in (given or {}).items():
        key = typed.strip().lower().replace("-", "_")
        if key.startswith("tag."):
            tag_names[typed.strip()[4:]] = str(value)
        elif key == "alias":
            alias = str(value)
        elif key == "energy_price":
            site[key] = energy_price_of(value)
        elif key not in _known_keys():
            raise _unknown(typed)
        elif key.startswith("log."):
            log_only[key[4:]] = value
        if key in Settings.model_fields:
            settings[key] = value
        if key in SensorMapping.model_fields:
            sensors[key] = value
        if key in LogMapping.model_fields and (
            key in _PLANT_WIDE or key not in sensors or not with_sensors
        ):
            log[key] = value
    options = Options(settings, sensors, log | log_only, tag_names, alias, site)
    # Refuse a wrong value now, not after a large file has been read.
    for kind, values in ((Settings, settings), (SensorMapping, sensors), (LogMapping, options.log)):
        changed(kind(), values)
    return options


def changed(value: V, changes: Mapping[str, Any]) -> V:
    """`auto`, or nothing, puts a key back to its default."""
    fields = type(value).model_fields
    typed = {}
    for key, change in changes.items():
        word = change.strip().lower() if isinstance(change, str) else None
        if word == "auto" or (word is not None and not change):
            typed[key] = fields[key].default
        else:
            typed[key] = word.replace("-", "_") if word and key in _CHOICES else change
    try:
        return value.replace(**typed)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InputError(
            f"'{changes[key]}' does not suit the setting {key}: {reason}.",
            "Correct it, or leave it out.",
            setting=key,
        ) from None


def _known_keys() -> list[str]:
    plain = {*Settings.model_fields, *SensorMapping.model_fields, *LogMapping.model_fields}
    return [*sorted(plain), "energy_price", *(f"log.{key}" for key in LogMapping.model_fields)]


def _unknown(key: str) -> InputError:
    close = difflib.get_close_matches(key.lower(), _known_keys(), n=1)
    remedy = f"Did you mean {close[0]}?" if close else "See the list of settings."
    return InputError(f"There is no setting '{key}'.", remedy, command="settings")
