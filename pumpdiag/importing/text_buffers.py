"""A whole column of Arrow text at once: matched against a pattern, or as raw bytes and back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def matching(text: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def text_buffers(text: pa.Array) -> tuple[NDArray[np.int32], memoryview]:
    """Where each cell starts and the last one ends, and the cells' UTF-8 run together."""
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return edges - edges[0] if edges[0] else edges, memoryview(data or b"")[edges[0] : edges[-1]]


def text_from_buffers(
    edges: NDArray[np.int32], data: bytes | memoryview, valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bitmap, pa.py_buffer(edges), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)
