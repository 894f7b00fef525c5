"""Saving an export so that the old file survives whatever goes wrong."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pumpdiag.domain.errors import InputError
from pumpdiag.system.atomic_files import replacing
from pumpdiag.system.paths import trouble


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
        cause, remedy = trouble(error)
        kept = " The old file is unchanged." if os.path.isfile(path) else ""  # noqa: PTH113
        raise InputError(f"This could not be written. {cause}{kept}", remedy, str(path)) from error
