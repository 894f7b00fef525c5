"""Checks on the paths that callers pass, and the real cause when a file cannot be used."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from pumpdiag.domain.errors import InputError
from pumpdiag.system.atomic_files import FileInUseError, unfinished_twin
from pumpdiag.system.windows import LONGEST_PATH, excess_length, name_fault

AnyPath = str | os.PathLike[str]

ON_WINDOWS = os.name == "nt"
# Windows' codes for a share that cannot be found, has dropped, or refuses the log-on.
_NETWORK_ERRORS = {51, 53, 55, 59, 64, 65, 67, 121, 1222, 1231, 1326}


def paths_of(given: AnyPath | Iterable[AnyPath] | None) -> list[Path]:
    if isinstance(given, str | os.PathLike):
        return [Path(given)]
    return [Path(path) for path in given or ()]


def check_source(path: Path) -> None:
    check_length(path)
    with _explained(path, "The file could not be read."):
        if path.is_dir():
            raise InputError("This is a folder.", "Choose the files inside it.", str(path))
        if not path.exists():
            raise InputError("There is no such file.", "Check its name and folder.", str(path))


def check_target(path: Path, sources: Iterable[Path] = ()) -> None:
    check_name(path)
    with _explained(path, "This could not be written."):
        if path.is_dir():
            raise InputError("This is a folder.", "Give the name of the file to write.", str(path))
        check_length(path, room=len(unfinished_twin(path).name) - len(path.name))
        if path.exists() and any(_is_same(path, source) for source in sources):
            cause = "This is one of the files being read, and writing it would destroy it."
            raise InputError(cause, "Choose another name.", str(path))


def check_name(path: Path) -> None:
    if ON_WINDOWS and (fault := name_fault(PureWindowsPath(path))):
        raise InputError(fault, "Choose another name.", str(path))


def check_length(path: Path, room: int = 0) -> None:
    """Windows itself would only say that it cannot find the path."""
    if ON_WINDOWS and (excess := excess_length(PureWindowsPath(os.path.abspath(path)), room)):  # noqa: PTH100
        cause = f"The path is too long for Windows, which allows {LONGEST_PATH} characters"
        cause += f", and pumpdiag needs {room} of them." if room else "."
        remedy = f"Shorten it by {excess}, or use a folder nearer the top of the drive."
        raise InputError(cause, remedy, str(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    check_source(path)
    with _explained(path, "The file could not be read."):
        yield


@contextmanager
def writing(path: Path) -> Iterator[None]:
    with _explained(path, "This could not be written."):
        path.parent.mkdir(parents=True, exist_ok=True)
        yield


def trouble(error: OSError) -> tuple[str, str]:
    """The cause and the remedy."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full.", "Free some space, or choose another drive."
    if getattr(error, "winerror", None) in _NETWORK_ERRORS:
        remedy = "Connect to it again, or work on a copy on this computer."
        return "The network folder cannot be reached.", remedy
    if isinstance(error, FileInUseError):
        return (
            f"{Path(error.filename).name} is open in Excel or another program, such as a virus "
            "scanner or a sync client, or you lack the permission for it.",
            "Close it or wait a moment, and try again.",
        )
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = "Access was refused: it is read-only, not yours, or held by another program."
        return cause, "Close it in other programs, or use a folder that you can write to."
    return f"The system says: {error.strerror or error}.", "Try another name or folder."


@contextmanager
def _explained(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause, remedy = trouble(error)
        raise InputError(f"{what} {cause}", remedy, str(path)) from error


def _is_same(path: Path, other: Path) -> bool:
    if not path.stat().st_ino:  # Some network drives give every file the number 0.
        return path.resolve() == other.resolve()
    return other.exists() and path.samefile(other)
