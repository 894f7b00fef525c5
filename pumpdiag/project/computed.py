"""The `models` and `cache` folders: results that can always be computed again.

Each file is stamped with what made it. One that is missing, damaged or stamped otherwise is
simply not there, and its reader computes it.
"""

import base64
import io
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from pumpdiag.domain.value import Value
from pumpdiag.project.parts import UNREADABLE
from pumpdiag.project.schema import new_id
from pumpdiag.system.atomic_files import replacing

V = TypeVar("V", bound=Value)

MODELS, CACHE = "models", "cache"
COMPUTED_NAME = re.compile(r"\.?[a-z]+-([0-9a-f]{16})\.zip(\.unfinished)?")

Unsaved = dict[Path, tuple[str, Value]]
UNSAVED: Unsaved = {}
"""What a read-only or full disk would not take lasts as long as the process."""
_INLINE, _MOST_INLINE_BYTES = "array:", 2048
"""A model has hundreds of small arrays, which stand in its JSON: a member each would be slow."""
_MOST_RECENT = 32
"""About the files of a pump and its spare."""


@dataclass(frozen=True)
class Computed:
    folder: Path
    _recent: dict[str, tuple[str, Value]] = field(default_factory=dict, compare=False, repr=False)
    """One job asks for the same results from many places."""

    def load(self, kind: type[V], name: str, stamp: str) -> V | None:
        path = self._path(name)
        held_stamp, held = self._recent.get(name) or UNSAVED.get(path) or ("", None)
        if held_stamp == stamp and isinstance(held, kind):
            return self._remember(name, stamp, held)
        try:
            # In one read: each wait for the disk also lets another thread take the interpreter.
            with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
                if not path.is_symlink() and archive.comment == stamp.encode():
                    fields = from_json(archive.read("value.json"))
                    value = kind.model_validate(fields, context=ArchivedArrays(archive))
                    return self._remember(name, stamp, value)
        except MemoryError:  # Arrow's is also among UNREADABLE, but the file is not at fault.
            raise
        except (*UNREADABLE, TypeError):  # NumPy's word for a type that it does not know.
            pass
        return None

    def save(self, name: str, stamp: str, value: Value, *, required: bool = False) -> None:
        path = self._path(name)
        try:
            self.folder.mkdir(exist_ok=True)
            # The archive's checksums would show what a power cut did.
            with replacing(path, synced=False) as file, zipfile.ZipFile(file, "w") as archive:
                text = value.model_dump_json(context=ArchivedArrays(archive))
                archive.writestr("value.json", text)
                archive.comment = stamp.encode()
        except OSError:
            if required:
                raise
            UNSAVED[path] = stamp, value
        else:
            UNSAVED.pop(path, None)
        self._remember(name, stamp, value)

    def is_writable(self) -> bool:
        """Found by trying, since Windows tells `os.access` nothing about a folder."""
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            (probe := self._path(f"probe-{new_id()}")).touch()
            probe.unlink()
            return True
        return False

    def holds(self, name: str) -> bool:
        return self._path(name).exists()

    def stamp_on(self, name: str) -> str | None:
        if held := UNSAVED.get(self._path(name)):
            return held[0]
        with suppress(*UNREADABLE), zipfile.ZipFile(self._path(name)) as archive:
            return archive.comment.decode()
        return None

    def files(self) -> Iterator[tuple[Path, str]]:
        """Each file, with the id in its name."""
        for path in self.folder.glob("*"):
            if match := COMPUTED_NAME.fullmatch(path.name):
                yield path, match[1]

    def sweep(self, keep: set[str]) -> None:
        for path, owner in self.files():
            if owner not in keep:
                with suppress(OSError):
                    path.unlink()

    def _remember(self, name: str, stamp: str, value: V) -> V:
        self._recent.pop(name, None)
        self._recent[name] = stamp, value
        if len(self._recent) > _MOST_RECENT:
            del self._recent[next(iter(self._recent))]
        return value

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.zip"


@dataclass(frozen=True)
class ArchivedArrays:
    """Keeps a value's arrays and tables in its archive, as `domain.arrays` asks."""

    archive: zipfile.ZipFile

    def put(self, bulk: Any) -> str:
        if isinstance(bulk, np.ndarray) and bulk.nbytes <= _MOST_INLINE_BYTES:
            order: Literal["C", "F"] = "F" if np.isfortran(bulk) else "C"
            content = base64.b64encode(bulk.tobytes(order)).decode()
            return f"{_INLINE}{bulk.dtype.str};{'x'.join(map(str, bulk.shape))};{order};{content}"
        buffer = pa.BufferOutputStream()
        if isinstance(bulk, np.ndarray):
            # Several times quicker than the archive's own compression.
            with pa.CompressedOutputStream(buffer, "zstd") as packed:
                np.save(packed, bulk, allow_pickle=False)
            suffix = "npy.zst"
        else:
            table = pa.Table.from_pandas(bulk, nthreads=1)
            pq.write_table(table, buffer, use_dictionary=False, write_statistics=False)
            suffix = "parquet"
        name = f"{len(self.archive.filelist)}.{suffix}"
        self.archive.writestr(name, memoryview(buffer.getvalue()))
        return name

    def get(self, name: str) -> Any:
        if name.startswith(_INLINE):
            kind, sizes, order, text = name.removeprefix(_INLINE).split(";")
            values = np.frombuffer(bytearray(base64.b64decode(text)), kind)
            lengths = [int(size) for size in sizes.split("x") if size]
            return values.reshape(lengths, order="F" if order == "F" else "C")
        content = pa.BufferReader(self.archive.read(name))
        if name.endswith(".parquet"):
            # For tables so small, threads cost more than they save.
            table = pq.ParquetFile(content, pre_buffer=False).read(use_threads=False)
            return table.to_pandas(use_threads=False)
        packed = pa.CompressedInputStream(content, "zstd")
        opening = packed.read(10)  # It ends with the length of the rest of the header.
        shape, by_column, dtype = _header(
            opening + packed.read(int.from_bytes(opening[8:], "little"))
        )
        size = math.prod(shape) * dtype.itemsize
        values = np.frombuffer(packed.read_buffer(size), dtype) if size else np.empty(0, dtype)
        return values.reshape(shape, order="F" if by_column else "C")


@lru_cache(maxsize=4096)
def _header(text: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Of a `.npy` file. Parsing it takes longer than reading most arrays."""
    file = io.BytesIO(text)
    np.lib.format.read_magic(file)
    return np.lib.format.read_array_header_1_0(file)
