"""Cells to numbers. Other text gets a code, and digits within it are never taken for a number."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.sensors.samples.decimal_marks import Mark, NumberText
from pumpdiag.importing.sensors.samples.text_codes import Codebook, as_nans
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.tables.cells import Cells
from pumpdiag.importing.text_buffers import text_buffers, text_from_buffers

# A point becomes a letter, so that `1.234` cannot pass for a plain number among decimal commas.
_COMMA_TO_POINT = bytes.maketrans(b",.", b".x")
_MAY_BE_NUMBER = r"""^[\s'="(+−–.,-]*\p{Nd}"""


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """With text and blanks coded as NaNs: see the module `text_codes`."""
    units: NDArray[np.uint16] | None = None
    """The code of the unit written in each cell, where any is."""

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Numbers":
        return Numbers(self.values[rows], None if self.units is None else self.units[rows])


@dataclass(frozen=True)
class NumberReader:
    codebook: Codebook
    dtype: np.dtype
    column: str
    mark: Mark | None
    mark_is_set: bool = False

    def read(self, cells: Cells) -> Numbers:
        numbers = self._read_text(cells.written)
        if cells.stored is not None:
            with np.errstate(over="ignore"):
                np.copyto(numbers.values, cells.stored, "same_kind", where=~np.isnan(cells.stored))
        return numbers

    def _read_text(self, text: pa.Array) -> Numbers:
        numbers = self._read_plain(text)
        if numbers is None:
            numbers = self._read_plain(pc.utf8_trim_whitespace(text))
        return self._read_formatted(text) if numbers is None else Numbers(numbers)

    def _read_plain(self, text: pa.Array) -> Floats | None:
        """The fast path, for cells that are bare numbers, text or blank."""
        edges, data = text_buffers(text)
        if not data:
            return np.full(len(text), np.nan, self.dtype)
        last_bytes = np.frombuffer(data, np.uint8).take(edges[1:] - 1)
        filled = edges[1:] > edges[:-1]
        numeric = filled & (last_bytes - np.uint8(ord("0")) < 10)
        if self.mark == ",":
            data = data.translate(_COMMA_TO_POINT)
        try:
            parsed = text_from_buffers(edges, data, numeric).cast(pa.from_numpy_dtype(self.dtype))
        except pa.ArrowInvalid:
            return None
        values = np.frombuffer(parsed.buffers()[1], self.dtype, len(text)).copy()
        if parsed.null_count:
            values[~filled] = np.nan
            rows = np.flatnonzero(filled & ~numeric)
            texts = text.take(rows)
            if pc.any(pc.match_substring_regex(texts.unique(), _MAY_BE_NUMBER)).as_py():
                return None
            values[rows] = as_nans(self.codebook.codes_of(texts), self.dtype)
        return values

    def _read_formatted(self, text: pa.Array) -> Numbers:
        """Thousands separators, units, odd minus signs and text that ends in a digit."""
        encoded = text.dictionary_encode()
        distinct, which = encoded.dictionary, encoded.indices.to_numpy()
        written = NumberText.of(distinct)
        units = written.part("unit")
        known = [unit for unit in units.unique().to_pylist() if not unit or is_unit(unit)]
        numeric = pc.is_in(units, pa.array(known, pa.string())).to_numpy(zero_copy_only=False)
        numeric &= written.fits["."] | written.fits[","]
        values = np.empty(len(distinct), self.dtype)
        values[numeric] = self._values(written, numeric)
        values[~numeric] = as_nans(self.codebook.codes_of(distinct.filter(~numeric)), self.dtype)
        if not any(known):
            return Numbers(values[which])
        return Numbers(values[which], self.codebook.codes_of(pc.if_else(numeric, units, ""))[which])

    def _values(self, written: NumberText, numeric: NDArray[np.bool_]) -> Floats:
        mark = self.mark if self.mark_is_set else written.proven() or self.mark
        if mark is None and (ambiguous := written.ambiguous(",") & numeric).any():
            raise written.ambiguity_error(ambiguous, self.column)
        by_comma = written.fits[","] if mark == "," else ~written.fits["."]
        digits = written.part("digits")
        with_comma = pc.replace_substring(pc.replace_substring_regex(digits, "[.' ]", ""), ",", ".")
        digits = pc.if_else(by_comma, with_comma, pc.replace_substring_regex(digits, "[,' ]", ""))
        plain = pc.binary_join_element_wise(digits, written.part("power"), "").filter(numeric)
        values = plain.cast(pa.from_numpy_dtype(self.dtype)).to_numpy()
        negative = pc.or_(pc.equal(written.part("sign"), "-"), pc.equal(written.part("minus"), "-"))
        return np.where(negative.filter(numeric).to_numpy(zero_copy_only=False), -values, values)
