"""Text among numbers.

A cell of text becomes a NaN whose spare bits hold the word's code, and a blank cell a NaN with
code 0. Words so follow their rows through splitting and sorting at no cost in memory, and what
they mean can be decided once the whole tag has been seen.
"""

import threading

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.vocabulary import tidy

_MOST_WORDS = 60_000
_CODE_BITS = 0xFFFF


class WordBook:
    def __init__(self) -> None:
        self.words = ["", "other text"]
        self._codes = {"": 0}
        self._lock = threading.Lock()

    def codes_of(self, text: pa.Array) -> NDArray[np.uint16]:
        encoded = text.dictionary_encode()
        with self._lock:
            codes = [self._code(tidy(word)) for word in encoded.dictionary.to_pylist()]
        return np.array(codes, np.uint16)[encoded.indices.to_numpy()]

    def counts(self, codes: NDArray[np.integer]) -> dict[str, int]:
        counts = np.bincount(codes[codes > 0])
        return {self.words[code]: int(counts[code]) for code in np.flatnonzero(counts)}

    def _code(self, word: str) -> int:
        if word not in self._codes:
            if len(self.words) >= _MOST_WORDS:
                return 1
            self._codes[word] = len(self.words)
            self.words.append(word)
        return self._codes[word]


def as_nans(codes: NDArray[np.uint16], dtype: DTypeLike) -> Floats:
    nans = np.full(len(codes), np.nan, dtype)
    _bits(nans)[:] |= codes
    return nans


def codes_in(values: Floats) -> NDArray[np.uint16]:
    """0 for numbers and for blanks."""
    return (_bits(values) & _CODE_BITS).astype(np.uint16) * np.isnan(values)


def _bits(values: Floats) -> NDArray[np.unsignedinteger]:
    return values.view(f"u{values.itemsize}")
