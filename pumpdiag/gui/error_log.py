"""Unexpected errors are written to a file, so that they can be sent on."""

import platform
from datetime import datetime
from pathlib import Path

from pumpdiag import __version__
from pumpdiag.system.user_folder import home

_MOST_BYTES = 1_000_000


def log_path() -> Path:
    return home() / "errors.log"


def describe(details: str) -> str:
    system = f"{platform.platform()}, Python {platform.python_version()}"
    return f"{datetime.now():%Y-%m-%d %H:%M:%S} pumpdiag {__version__} on {system}\n{details}"


def write_to_log(entry: str) -> bool:
    """False where the log cannot be written, which must not raise a second error."""
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(entry + "\n")
    except OSError:
        return False
    return True
