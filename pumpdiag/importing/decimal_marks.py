"""Whether a point or a comma marks the decimals. Only cells such as `1,234` are ambiguous."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.text_buffers import matching, text_buffers

Mark = Literal[".", ","]
_MARKS: tuple[Mark, Mark] = (".", ",")
_CELL = (
    r"^(?P<sign>[+-]?) *(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<power>(?:[eE][+-]?\d+)?)"
    r"(?P<minus>-?) ?(?P<unit>.*)$"
)
_PLAINER = (
    ("[−–]", "-"),
    ("’", "'"),
    (r"""^(?:'|=")(.*?)"?$""", r"\1"),
    (r"^\(([\d.,]+)\)$", r"-\1"),
)
_FITS = {
    ".": r"^(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$",
    ",": r"^(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?$",
}


class NumberText:
    """Cells taken apart as numbers. Every part is null in a cell that is not one."""

    def __init__(self, text: pa.Array) -> None:
        text = pc.utf8_trim_whitespace(text)
        if matching(text, r"[^ -~]|^['=(]").any():
            text = pc.utf8_normalize(text, "NFKC")
            for pattern, replacement in _PLAINER:
                text = pc.replace_substring_regex(text, pattern, replacement)
        sign, self.digits, self._power, minus, self.unit = pc.extract_regex(text, _CELL).flatten()
        self._negative = matching(sign, "-") | matching(minus, "-")
        self._fits = {mark: matching(self.digits, pattern) for mark, pattern in _FITS.items()}
        self.is_number = self._fits["."] | self._fits[","]

    def ambiguous(self, mark: str = ".,") -> NDArray[np.bool_]:
        either_way = self._fits["."] & self._fits[","] & matching(self.digits, f"[{mark}]")
        return either_way & matching(self._power, "^$")

    def proven(self) -> Mark | None:
        # Thousands are never marked before a power of ten.
        both = self._fits["."] & self._fits[","] & matching(self._power, ".")
        powered = {mark: both & matching(self.digits, f"[{mark}]") for mark in _FITS}
        points, commas = (self._fits[mark].sum() + powered[mark].sum() for mark in ".,")
        return None if points == commas else "." if points > commas else ","

    def values(self, rows: NDArray[np.bool_], mark: Mark | None, dtype: DTypeLike) -> Floats:
        by_comma, digits = self._fits[","] if mark == "," else ~self._fits["."], self.digits
        with_comma = pc.replace_substring(pc.replace_substring_regex(digits, "[.' ]", ""), ",", ".")
        digits = pc.if_else(by_comma, with_comma, pc.replace_substring_regex(digits, "[,' ]", ""))
        plain = pc.binary_join_element_wise(digits, self._power, "").filter(rows)
        values = plain.cast(pa.from_numpy_dtype(dtype)).to_numpy()
        return np.where(self._negative[rows], -values, values)

    def ambiguity_error(self, rows: NDArray[np.bool_], column: str) -> InputError:
        cell = self.digits[int(rows.argmax())].as_py()
        small, large = cell.replace(",", "."), cell.replace(",", "").replace(".", "")
        cause = f"`{cell}` in `{column}` could be {small} or {large}."
        return InputError(cause, "Choose the decimal mark.", setting="decimal", choices=(".", ","))


def decide_marks(
    samples: Mapping[int, pa.Array],
    titles: Mapping[int, str],
    separator: str | None,
    remembered: Mark | None,
) -> dict[int, Mark | None]:
    """Per column: by its own cells, else by the others', else as remembered, else by asking."""
    cells = pa.concat_arrays(list(samples.values()))
    if not (data := bytes(text_buffers(cells)[1])):  # All are stored as numbers.
        return dict.fromkeys(samples, remembered)
    for mark, other in (_MARKS, _MARKS[::-1]):  # The usual file is spared the study below.
        plain = rf"^-?\d+[{mark}](\d\d?|\d{{4,}})$"
        if other.encode() not in data and matching(cells, plain).any():
            return dict.fromkeys(samples, mark)
    columns = {column: NumberText(text) for column, text in samples.items()}
    proven = {column: written.proven() for column, written in columns.items()}
    marks = {mark for mark in proven.values() if mark}
    common = marks.pop() if len(marks) == 1 else None
    if not any(proven.values()):
        common = _credible_mark(columns, separator) or remembered
        if common is None and separator != ",":
            for column, written in columns.items():
                if written.ambiguous().any() and _looks_like_thousands(written):
                    raise written.ambiguity_error(written.ambiguous(), titles[column])
    return {column: mark or common for column, mark in proven.items()}


def _credible_mark(columns: Mapping[int, NumberText], separator: str | None) -> Mark | None:
    """Several tags that are all whole numbers from 1,000 to 999,999 are not credible."""
    for mark in _MARKS if separator in (";", "tab") else _MARKS[:1]:
        marked = [each for each in columns.values() if each.ambiguous(mark).any()]
        if len(marked) > 1 and not any(map(_looks_like_thousands, marked)):
            return mark
    return None


def _looks_like_thousands(written: NumberText) -> bool:
    """As 1.020 does beside a plain 980."""
    return all(matching(written.digits, each).any() for each in (r"^\d\d?\D\d{3}$", r"^\d{3}$"))
