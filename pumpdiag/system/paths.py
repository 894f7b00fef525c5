"""Checks on the paths that callers pass, made before any long work starts."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pumpdiag.domain.errors import InputError

AnyPath = str | os.PathLike[str]


def paths_of(given: AnyPath | Iterable[AnyPath] | None) -> list[Path]:
    if isinstance(given, str | os.PathLike):
        return [Path(given)]
    return [Path(path) for path in given or ()]


def check_source(path: Path) -> None:
    if path.is_dir():
        raise InputError("This is a folder.", "Choose the files inside it.", str(path))
    if not path.exists():
        raise InputError("There is no such file.", "Check its name and folder.", str(path))


def check_target(path: Path, sources: Iterable[Path] = ()) -> None:
    if path.is_dir():
        raise InputError("This is a folder.", "Give the name of the file to write.", str(path))
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        cause = "This is one of the files being read, and writing it would destroy it."
        raise InputError(cause, "Choose another name.", str(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    check_source(path)
    try:
        yield
    except OSError as error:
        cause = f"The file could not be read: {error.strerror or error}."
        raise InputError(
            cause, "Close it in other programs, or copy it again.", str(path)
        ) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"This could not be written: {error.strerror or error}.",
            "Close it in other programs, free some disk space, or choose another place.",
            str(path),
        ) from error
