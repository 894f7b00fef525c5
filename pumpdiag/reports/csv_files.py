"""CSV files that a spreadsheet opens safely and a script reads plainly."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pumpdiag.presentation.formats import looks_like_formula
from pumpdiag.reports.safe_save import saving

_CELLS_AT_ONCE = 1_000_000
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def write_csv(
    target: Path | BinaryIO, frames: Iterable[pd.DataFrame], *, for_excel: bool = False
) -> None:
    """Write the frames as one UTF-8 table, under the first one's column names.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    if isinstance(target, Path):
        with saving(target) as file:
            write_csv(file, frames, for_excel=for_excel)
        return
    if for_excel:  # Without the mark, Excel takes UTF-8 for the laptop's code page.
        target.write(codecs.BOM_UTF8)
    for number, frame in enumerate(frames):
        if number == 0:
            target.write(",".join(_field(str(name)) for name in frame.columns).encode() + b"\n")
        columns = [_typed(column) for _, column in frame.items()]
        rows = _CELLS_AT_ONCE // len(columns)
        for start in range(0, len(frame), rows):
            target.write(_lines([_as_text(column.slice(start, rows)) for column in columns]))


def _typed(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "M":
        return _coarsest(column.to_numpy())
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True)
    codes, distinct = pd.factorize(column)
    fields = [_field(v.isoformat() if hasattr(v, "isoformat") else str(v)) for v in distinct]
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0), pa.array(fields, pa.string())
    )


def _coarsest(times: np.ndarray) -> pa.Array:
    """Fractions of a second are written only where there are some."""
    for unit in ("s", "ms", "us"):
        coarse = times.astype(f"datetime64[{unit}]")
        if np.array_equal(coarse, times, equal_nan=True):
            return pa.array(coarse, from_pandas=True)
    return pa.array(times, from_pandas=True)


def _as_text(column: pa.Array) -> pa.Array:
    text = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        text = pc.binary_replace_slice(text, 10, 11, "T")
    return text.fill_null("")


def _lines(columns: list[pa.Array]) -> pa.Buffer:
    lines = pc.binary_join_element_wise(*columns, ",")
    lines = pa.concat_arrays([lines, pa.array([""])])
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()


def _field(text: str) -> str:
    # Many Excels split a row at semicolons, and run whatever starts one of the pieces.
    pieces = (f"'{piece}" if looks_like_formula(piece) else piece for piece in text.split(";"))
    text = ";".join(pieces)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
