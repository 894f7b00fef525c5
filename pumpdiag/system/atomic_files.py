"""Writing a file so that it is either the old one or the whole new one."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 5.0


class FileInUseError(PermissionError):
    """Still refused after waiting. Windows gives the same answer for want of a permission."""


@contextmanager
def replacing(
    path: Path, patience: float | None = None, *, synced: bool = True
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without error.

    Unless `synced`, it does not wait for the disk, and a power cut may damage it.
    """
    # A fixed name, so that the next write sweeps up after a killed one.
    unfinished = unfinished_twin(path)
    patiently(lambda: unfinished.unlink(missing_ok=True), unfinished)
    try:
        with unfinished.open("xb") as file:
            yield file
            if synced:
                file.flush()
                os.fsync(file.fileno())
        if path.exists() and not os.access(path, os.W_OK):
            unfinished.replace(path)  # Windows refuses a read-only file, however long one waits.
        else:
            patiently(lambda: unfinished.replace(path), path, patience)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_atomically(path: Path, content: bytes, patience: float | None = None) -> None:
    with replacing(path, patience) as file:
        file.write(content)


def unfinished_twin(path: Path) -> Path:
    return path.with_name(f".{path.name}.unfinished")


def patiently(action: Callable[[], T], path: Path, seconds: float | None = None) -> T:
    """Windows will not replace or rename a file that any program has open, even just to read it.

    Virus scanners, sync clients and the window's own reader all do so for a moment.
    """
    deadline, pause = time.monotonic() + (seconds or PATIENCE_SECONDS), 0.01
    while True:
        try:
            return action()
        except PermissionError as error:
            if time.monotonic() >= deadline:
                raise FileInUseError(error.errno, error.strerror, str(path)) from error
        time.sleep(pause)
        pause = min(2 * pause, 0.2)
