"""The catalogue of recommended checks for each failure mode."""

import re
import tomllib
from functools import lru_cache

from pydantic import Field, TypeAdapter, ValidationError

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.value import Value
from pumpdiag.system.bundled import RESOURCES

GENERAL = "General"
INSTRUMENT = "Instrument"


class Advice(Value):
    action: str = Field(min_length=1)
    checks: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """A mode with a word that starts with one of these gets this advice."""
    parts: tuple[str, ...] = ()
    """Names of parts. They count only after all `words`: a clogged impeller is not a worn one."""
    suspects: tuple[str, ...] = ()
    at_rest: tuple[str, ...] = ()
    """The checks for a stopped pump, where `checks` need it to run."""


def advice_for(
    mode: str, project_checks: str | None = None, suspect: str | None = None, stopped: bool = False
) -> Advice:
    """The entry that fits the mode, else the suspect's, else the general one.

    The project's catalogue is searched before the built-in one.
    """
    built_in, own = _built_in(), load_catalogue(project_checks)
    # A project's entry with no words of its own keeps those of the entry that it replaces.
    own = {
        name: advice.replace(
            **{
                field: getattr(advice, field) or getattr(built_in.get(name, advice), field)
                for field in ("words", "parts", "suspects")
            }
        )
        for name, advice in own.items()
    }
    every, mode = built_in | own, _folded(mode)
    found = (
        own.get(mode)
        or _match(mode, own, "words")
        or (built_in.get(mode) if mode != _folded(GENERAL) else None)
        or _match(mode, built_in, "words")
        or _match(mode, own, "parts")
        or _match(mode, built_in, "parts")
        or next((a for a in (*own.values(), *every.values()) if suspect in a.suspects), None)
        or every[_folded(GENERAL)]
    )
    return found.replace(checks=found.at_rest) if stopped and found.at_rest else found


def advice_on(
    alarm: Alarm | None, mode: str, project_checks: str | None, stopped: bool = False
) -> Advice:
    """The advice for `mode`, which goes on to the alarm's alternative where that is left open."""
    advice = advice_for(mode, project_checks, alarm.suspect if alarm else None, stopped)
    if not (alarm and alarm.in_doubt and alarm.runner_up and alarm.mode == mode):
        return advice
    other = advice_for(alarm.runner_up, project_checks, alarm.suspect)
    other = other if other.action != advice.action else advice_for(GENERAL, project_checks)
    next_step = f"If these show nothing, it may be another fault. {other.action}"
    return advice.replace(checks=(*advice.checks, next_step))


@lru_cache(maxsize=4)
def load_catalogue(text: str | None) -> dict[str, Advice]:
    remedy = 'Each entry is a ["Mode"] line, then action = "..." and checks = ["...", "..."].'
    try:
        entries = TypeAdapter(dict[str, Advice]).validate_python(tomllib.loads(text or ""))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{error}.", remedy, file="checks.toml") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join(map(str, first["loc"]))
        raise InputError(f"{first['msg']}.", remedy, file="checks.toml", place=place) from error
    return {_folded(name): advice for name, advice in entries.items()}


def _built_in() -> dict[str, Advice]:
    return load_catalogue((RESOURCES / "checks.toml").read_text("utf-8-sig"))


def _match(mode: str, catalogue: dict[str, Advice], field: str) -> Advice | None:
    found = [
        (len(word), advice)
        for advice in catalogue.values()
        for word in getattr(advice, field)
        if f" {_folded(word)}" in f" {mode}"
    ]
    return max(found, key=lambda match: match[0])[1] if found else None


def _folded(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))
