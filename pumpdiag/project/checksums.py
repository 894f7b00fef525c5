"""Checksums inside a Parquet file, so that what is read can be checked without the rest.

Parquet's own checksums leave out the footer and the page headers. These stand between the data
and the footer, where other programs pass over them:

    data | CRC-32 of each stripe of data | size of data | mark | CRC-32 | footer

The last CRC-32 covers all else that follows the data.
"""

import os
import struct
import zlib
from typing import BinaryIO

_STRIPE = 16_384
_READ = 16 * _STRIPE
_MARK = b"pumpdiag"
_LABEL = struct.Struct(f"<Q{len(_MARK)}s")
_CRC = struct.Struct("<I")
_ENDING = struct.Struct("<I4s")  # Parquet's own: the footer's size, and PAR1.


def add_checksums(file: BinaryIO) -> None:
    size, footer = _footer(file)
    table = _stripes(file, 0, size) + _LABEL.pack(size, _MARK)
    file.seek(size)
    file.write(table + _crc(table + footer) + footer)


class Checksums:
    """Raises ValueError wherever the file differs from what was written."""

    def __init__(self, file: BinaryIO) -> None:
        footer_start, self.footer = _footer(file)
        file.seek(max(footer_start - _LABEL.size - _CRC.size, 0))
        label, crc = file.read(_LABEL.size), file.read(_CRC.size)
        self._size, mark = _LABEL.unpack(label) if len(crc) == _CRC.size else (0, b"")
        self.are_present = mark == _MARK
        if not self.are_present:
            return
        table_size = -(-self._size // _STRIPE) * _CRC.size
        if self._size + table_size + len(label + crc) != footer_start:
            raise ValueError("the file's size has changed")
        file.seek(self._size)
        self._table = file.read(table_size)
        if _crc(self._table + label + self.footer) != crc:
            raise ValueError("the footer has changed")

    def check(self, file: BinaryIO, start: int = 0, end: int | None = None) -> None:
        """The data between these offsets."""
        if not self.are_present:
            return
        first, after = start // _STRIPE, -(-(end or self._size) // _STRIPE)
        found = _stripes(file, first * _STRIPE, min(after * _STRIPE, self._size))
        if found != self._table[first * _CRC.size : after * _CRC.size]:
            raise ValueError("the data has changed")


def _stripes(file: BinaryIO, start: int, end: int) -> bytes:
    """The CRC-32 of each."""
    file.seek(start)
    views = (memoryview(file.read(min(_READ, end - at))) for at in range(start, end, _READ))
    crcs = [zlib.crc32(v[at : at + _STRIPE]) for v in views for at in range(0, len(v), _STRIPE)]
    return struct.pack(f"<{len(crcs)}I", *crcs)


def _footer(file: BinaryIO) -> tuple[int, bytes]:
    """Where it starts, and its bytes to the end of the file."""
    ending = file.seek(0, os.SEEK_END) - _ENDING.size
    file.seek(max(ending, 0))
    if ending < 0 or (start := ending - _ENDING.unpack(file.read())[0]) < 0:
        raise ValueError("the file is cut short")
    file.seek(start)
    return start, file.read()


def _crc(content: bytes) -> bytes:
    return _CRC.pack(zlib.crc32(content))
