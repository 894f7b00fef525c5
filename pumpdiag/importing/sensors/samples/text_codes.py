"""Text among numbers.

A cell of text becomes a NaN whose spare bits hold the text's code, and a blank cell a NaN with
code 0. The text so follows its row through splitting and sorting at no cost in memory, and what
it means can be decided once the whole tag has been seen.
"""

import re
import threading

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.vocabulary import tidy

_MOST_TEXTS = 60_000
_CODE_BITS = 0xFFFF
_HEX = re.compile("0[xX][0-9A-Fa-f]+")


class Codebook:
    def __init__(self) -> None:
        self.texts = ["", "other text"]
        self._codes = {"": 0}
        self._lock = threading.Lock()

    def codes_of(self, text: pa.Array) -> NDArray[np.uint16]:
        encoded = text.dictionary_encode()
        with self._lock:
            codes = [self._code(tidy(text)) for text in encoded.dictionary.to_pylist()]
        return np.array(codes, np.uint16)[encoded.indices.to_numpy()]

    def as_nans(self, text: pa.Array, dtype: DTypeLike) -> Floats:
        return (_bits(np.full(1, np.nan, dtype)) | self.codes_of(text)).view(dtype)

    def counts(self, codes: NDArray[np.integer]) -> dict[str, int]:
        counts = np.bincount(codes[codes > 0])
        return {self.texts[code]: int(counts[code]) for code in np.flatnonzero(counts)}

    def distinct(self, values: Floats) -> tuple[list[float | str], NDArray[np.int32]]:
        """The different numbers and texts, and which each cell has. `0xC0` is a number here."""
        encoded = pa.array(_bits(values)).dictionary_encode()
        numbers = encoded.dictionary.to_numpy().view(values.dtype)
        texts = (self.texts[code] for code in codes_in(numbers))
        return [
            float(int(text, 16)) if _HEX.fullmatch(text) else text if np.isnan(number) else number
            for number, text in zip(numbers.tolist(), texts, strict=True)
        ], encoded.indices.to_numpy()

    def _code(self, text: str) -> int:
        if text not in self._codes and len(self.texts) < _MOST_TEXTS:
            self._codes[text] = len(self.texts)
            self.texts.append(text)
        return self._codes.get(text, 1)


def codes_in(values: Floats) -> NDArray[np.uint16]:
    """0 for numbers and for blanks."""
    return (_bits(values) & _CODE_BITS).astype(np.uint16) * np.isnan(values)


def _bits(values: Floats) -> NDArray[np.unsignedinteger]:
    return values.view(f"u{values.itemsize}")
