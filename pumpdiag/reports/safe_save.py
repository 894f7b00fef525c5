"""Saving an export so that the old file survives whatever goes wrong."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pumpdiag.domain.errors import InputError
from pumpdiag.system.atomic_files import replacing


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    try:
        # Replacing a file asks only the folder's permission, so the file's own must be looked at.
        if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise InputError("The file is read-only.", "Choose another name.", str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise InputError(*_trouble(error, os.path.isfile(path)), str(path)) from error  # noqa: PTH113


def _trouble(error: OSError, existed: bool) -> tuple[str, str]:
    kept = " The old file is unchanged." if existed else ""
    if error.errno == errno.ENOSPC:
        return f"The disk is full.{kept}", "Free some space, or choose another drive."
    if isinstance(error, PermissionError) and existed:
        cause = f"The file is open in Excel or another program, or its folder is read-only.{kept}"
        return cause, "Close it and try again, or choose another name."
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return f"The folder is read-only.{kept}", "Choose another folder."
    cause = f"The file could not be written: {error.strerror or error}.{kept}"
    return cause, "Choose another name or folder."
