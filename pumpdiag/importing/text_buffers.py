"""Arrow text as raw bytes and back, for parsing a whole column at once."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def text_edges(text: pa.Array) -> NDArray[np.int32]:
    """Where each cell starts and the last one ends."""
    return np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)


def text_buffers(text: pa.Array) -> tuple[NDArray[np.int32], bytes]:
    """The edges from 0, and the cells' UTF-8 run together."""
    edges, data = text_edges(text), text.buffers()[2]
    return edges - edges[0], data[edges[0] : edges[-1]].to_pybytes() if data else b""


def text_from_buffers(
    edges: NDArray[np.int32], data: bytes, valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bitmap, pa.py_buffer(edges), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)
