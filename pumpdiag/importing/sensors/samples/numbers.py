"""Cells to numbers. Other text gets a code, and digits within it are never taken for a number."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.decimal_marks import Mark, NumberText
from pumpdiag.importing.sensors.samples.text_codes import Codebook
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.tables.cells import Cells
from pumpdiag.importing.text_buffers import matching, text_buffers, text_from_buffers

# A point becomes a letter, so that `1.234` cannot pass for a plain number among decimal commas.
_COMMA_TO_POINT = bytes.maketrans(b",.", b".x")
_MAY_BE_NUMBER = r"""^[\s'="(+−–.,-]*\p{Nd}"""
Numbers = tuple[Floats, NDArray[np.uint16] | None]
"""The values, with text and blanks coded as NaNs, and the code of any unit written in each cell."""


@dataclass(frozen=True)
class NumberReader:
    codebook: Codebook
    dtype: np.dtype
    column: str
    mark: Mark | None
    mark_is_set: bool = False

    def read(self, cells: Cells) -> Numbers:
        text, units = cells.written, None
        values = self._read_plain(text)
        if values is None:
            values = self._read_plain(pc.utf8_trim_whitespace(text))
        if values is None:
            values, units = self._read_formatted(text)
        if cells.stored is not None:
            with np.errstate(over="ignore"):
                values, of_text = cells.stored.astype(self.dtype), values
            np.copyto(values, of_text, where=np.isnan(values))
        return values, units

    def _read_plain(self, text: pa.Array) -> Floats | None:
        """The fast path, for cells that are bare numbers, text or blank."""
        edges, data = text_buffers(text)
        if not data:
            return np.full(len(text), np.nan, self.dtype)
        last_bytes = np.frombuffer(data, np.uint8).take(edges[1:] - 1)
        filled = edges[1:] > edges[:-1]
        numeric = filled & (last_bytes - np.uint8(ord("0")) < 10)
        if self.mark == ",":
            data = memoryview(bytes(data).translate(_COMMA_TO_POINT))
        try:
            parsed = text_from_buffers(edges, data, numeric).cast(pa.from_numpy_dtype(self.dtype))
        except pa.ArrowInvalid:
            return None
        values = np.frombuffer(parsed.buffers()[1], self.dtype, len(text))
        if parsed.null_count:
            values[~filled] = np.nan
            rows = np.flatnonzero(filled & ~numeric)
            texts = text.take(rows)
            if matching(texts.unique(), _MAY_BE_NUMBER).any():
                return None
            values[rows] = self.codebook.as_nans(texts, self.dtype)
        return values

    def _read_formatted(self, text: pa.Array) -> Numbers:
        """Thousands separators, units, odd minus signs and text that ends in a digit."""
        encoded = text.dictionary_encode()
        distinct, which = encoded.dictionary, encoded.indices.to_numpy()
        written = NumberText(distinct)
        units = written.unit.fill_null("")
        known = [unit for unit in units.unique().to_pylist() if not unit or is_unit(unit)]
        numeric = written.is_number & np.asarray(pc.is_in(units, pa.array(known, pa.string())))
        mark = self.mark if self.mark_is_set else written.proven() or self.mark
        if mark is None and (ambiguous := written.ambiguous(",") & numeric).any():
            raise written.ambiguity_error(ambiguous, self.column)
        values = np.empty(len(distinct), self.dtype)
        values[numeric] = written.values(numeric, mark, self.dtype)
        values[~numeric] = self.codebook.as_nans(distinct.filter(~numeric), self.dtype)
        codes = self.codebook.codes_of(pc.if_else(numeric, units, ""))
        return values[which], codes[which] if any(known) else None
