"""The `parts` folder: samples and the logo, each written once under a new name."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from pumpdiag.domain.errors import ProjectError
from pumpdiag.project.schema import new_id
from pumpdiag.system.atomic_files import FileInUseError, patiently
from pumpdiag.system.memory import is_out_of_memory
from pumpdiag.system.paths import trouble

# Names come from a manifest that anyone may have written, so nothing else is opened or deleted.
PART_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}\.(zip|parquet|bin)")
UNREADABLE = (
    OSError,
    ValueError,
    KeyError,
    EOFError,
    RuntimeError,
    SyntaxError,  # Pillow's word for a damaged picture
    zlib.error,
    zipfile.BadZipFile,
    pa.ArrowException,
)


class DamagedPartError(ProjectError):
    """A part is missing or cannot be read."""


@dataclass(frozen=True)
class Parts:
    folder: Path

    @contextmanager
    def creating(self, kind: str, suffix: str) -> Iterator[tuple[str, BinaryIO]]:
        """A part counts for nothing until a manifest names it, so it needs no temporary name."""
        name = f"{kind}-{new_id()}.{suffix}"
        with (self.folder / name).open("x+b") as file:
            yield name, file
            file.flush()
            os.fsync(file.fileno())

    def holds(self, name: str) -> bool:
        path = self.folder / name
        return bool(PART_NAME.fullmatch(name)) and not path.is_symlink() and path.is_file()

    @contextmanager
    def reading(self, name: str, what: str, remedy: str) -> Iterator[BinaryIO]:
        file = f"{self.folder.name}/{name}"
        if not self.holds(name):
            raise DamagedPartError(f"The part that holds {what} is missing.", remedy, file)
        try:
            path = self.folder / name
            with patiently(lambda: path.open("rb"), path) as opened:
                yield opened
        except FileInUseError as error:
            raise ProjectError(*trouble(error), file) from error
        except UNREADABLE as error:
            if is_out_of_memory(error):
                raise
            cause = f"The part that holds {what} is damaged."
            raise DamagedPartError(cause, remedy, file) from error

    def write_logo(self, image: bytes) -> str:
        with self.creating("logo", "bin") as (name, file):
            file.write(image)
        return name

    def read_logo(self, name: str) -> bytes:
        from PIL import Image

        with self.reading(name, "the logo", "Choose the logo again.") as file:
            image = file.read()
            Image.open(io.BytesIO(image), formats=["PNG"]).verify()  # PNG has its own checksums.
            return image

    def sweep(self, keep: set[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in keep and PART_NAME.fullmatch(path.name):
                # Windows will not delete a file that is being read. The next save gets it.
                with suppress(OSError):
                    path.unlink()
