"""The `parts` folder: files written once under a new name, and never changed."""

import json
import os
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pumpdiag.domain.errors import ProjectError
from pumpdiag.domain.value import Value

V = TypeVar("V", bound=Value)

# Names come from a manifest that anyone may have written, so nothing else is opened or deleted.
PART_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}\.(zip|parquet|bin)")
_UNREADABLE = (
    OSError,
    ValueError,
    KeyError,
    EOFError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
)


class DamagedPartError(ProjectError):
    """A part is missing or cannot be read."""


@dataclass(frozen=True)
class Parts:
    folder: Path

    @contextmanager
    def creating(self, kind: str, suffix: str) -> Iterator[tuple[str, BinaryIO]]:
        """A part counts for nothing until a manifest names it, so it needs no temporary name."""
        name = f"{kind}-{uuid.uuid4().hex[-16:]}.{suffix}"
        with (self.folder / name).open("xb") as file:
            yield name, file
            file.flush()
            os.fsync(file.fileno())

    def holds(self, name: str) -> bool:
        path = self.folder / name
        return bool(PART_NAME.fullmatch(name)) and not path.is_symlink() and path.is_file()

    @contextmanager
    def reading(self, name: str, what: str, remedy: str) -> Iterator[Path]:
        file = f"{self.folder.name}/{name}"
        if not self.holds(name):
            raise DamagedPartError(f"The part that holds {what} is missing.", remedy, file)
        try:
            yield self.folder / name
        except (*_UNREADABLE, pa.ArrowNotImplementedError) as error:
            cause = f"The part that holds {what} is damaged."
            raise DamagedPartError(cause, remedy, file) from error

    def write(self, value: Value) -> str:
        with (
            self.creating(type(value).__name__.lower(), "zip") as (name, file),
            zipfile.ZipFile(file, "w") as archive,
        ):
            archive.writestr("value.json", value.model_dump_json(context=_Bulk(archive)))
        return name

    def read(self, kind: type[V], name: str) -> V:
        what = "the result '" + " ".join(re.findall("[A-Z][a-z]*", kind.__name__)).lower() + "'"
        remedy = "Run all steps again (`pumpdiag learn`) to rebuild it."
        with self.reading(name, what, remedy) as path, zipfile.ZipFile(path) as archive:
            bulk = _Bulk(archive)
            return kind.model_validate(json.loads(archive.read("value.json")), context=bulk)

    def is_sound(self, name: str) -> bool:
        """Whether a value's archive is there and passes its checksums."""
        try:
            with self.reading(name, "a result", "") as path, zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        except DamagedPartError:
            return False

    def write_logo(self, image: bytes) -> str:
        with self.creating("logo", "bin") as (name, file):
            file.write(image)
        return name

    def read_logo(self, name: str) -> bytes:
        with self.reading(name, "the logo", "Choose the logo again.") as path:
            return path.read_bytes()

    def sweep(self, keep: set[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in keep and PART_NAME.fullmatch(path.name):
                # Windows will not delete a file that is being read. The next save gets it.
                with suppress(OSError):
                    path.unlink()


@dataclass(frozen=True)
class _Bulk:
    """Keeps a value's arrays and tables in its archive, as `domain.bulk` asks."""

    archive: zipfile.ZipFile

    def put(self, bulk: Any) -> str:
        buffer = pa.BufferOutputStream()
        if isinstance(bulk, np.ndarray):
            # Several times quicker than the archive's own compression.
            with pa.CompressedOutputStream(buffer, "zstd") as packed:
                np.save(packed, bulk, allow_pickle=False)
            suffix = "npy.zst"
        else:
            pq.write_table(pa.Table.from_pandas(bulk), buffer, use_dictionary=False)
            suffix = "parquet"
        name = f"{len(self.archive.filelist)}.{suffix}"
        self.archive.writestr(name, memoryview(buffer.getvalue()))
        return name

    def get(self, name: str) -> Any:
        content = pa.BufferReader(self.archive.read(name))
        if name.endswith(".parquet"):
            return pq.ParquetFile(content).read().to_pandas()
        packed = pa.CompressedInputStream(content, "zstd")
        return np.lib.format.read_array(packed, allow_pickle=False)
