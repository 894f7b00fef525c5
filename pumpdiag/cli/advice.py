"""What to type to carry out the remedy of an error or a finding."""

import re
from typing import TYPE_CHECKING

from pumpdiag.domain.errors import InputError

if TYPE_CHECKING:  # The window starts without waiting for pydantic.
    from pumpdiag.domain.findings import Finding

_CHOICES_IN_FULL = 3
_CHOICES_LISTED = 12
_COMMANDS = {"learn": "pumpdiag learn PROJECT", "reliability": "pumpdiag reliability PROJECT"}


def advice(problem: "InputError | Finding") -> str:
    """A sentence to append to the message, or nothing where no option or command helps."""
    key, choices = problem.setting, problem.choices
    values = choices if 0 < len(choices) <= _CHOICES_IN_FULL else ("",)
    options = [_option(key, value) for value in values if key]
    command = problem.command and _COMMANDS.get(problem.command, f"pumpdiag {problem.command}")
    ways = [f"`{f'{command} {option}'.strip()}`" for option in options or [""] if command or option]
    if ways and len(choices) > _CHOICES_IN_FULL:
        if any(" " in choice for choice in choices):
            ways[0] = re.sub(r"--set ([^\s`]+)", r'--set "\1"', ways[0])
        more = ", ..." if len(choices) > _CHOICES_LISTED else ""
        ways[0] += f" (one of {', '.join(choices[:_CHOICES_LISTED])}{more})"
    ways += [f"`{_option(other, value)}`" for other, value in problem.alternatives]
    return f" Use {' or '.join(ways)}." if ways else ""


def _option(key: str, value: str) -> str:
    if key == "replace":
        return "--replace"
    if key == "tags":
        return "--tags FILE"
    if key == "pump":
        return f"--pump {_quoted(value or 'NAME')}"
    named = key.endswith(("column", "sheet", "alias"))
    placeholder = "OLD" if key.startswith("tag.") else "NAME" if named else "VALUE"
    return f"--set {_quoted(f'{key}={value or placeholder}')}"


def _quoted(argument: str) -> str:
    """Double quotes, since cmd.exe knows no others."""
    return argument if re.fullmatch(r"[\w.,=:/+-]+", argument) else f'"{argument}"'
