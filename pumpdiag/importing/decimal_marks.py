"""Whether a point or a comma marks the decimals. Only cells such as `1,234` are ambiguous."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.text_buffers import text_buffers

Mark = Literal[".", ","]
_MARKS: tuple[tuple[Mark, Mark], ...] = ((".", ","), (",", "."))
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


@dataclass(frozen=True)
class NumberText:
    """Cells taken apart as numbers. Every part is empty in a cell that is not one."""

    parts: pa.StructArray
    fits: Mapping[str, NDArray[np.bool_]]

    @classmethod
    def of(cls, text: pa.Array) -> "NumberText":
        text = pc.utf8_trim_whitespace(text)
        if pc.any(pc.match_substring_regex(text, r"[^ -~]|^['=(]")).as_py():
            text = pc.utf8_normalize(text, "NFKC")
            for pattern, replacement in _PLAINER:
                text = pc.replace_substring_regex(text, pattern, replacement)
        parts = pc.extract_regex(text, _CELL)
        digits = pc.struct_field(parts, "digits")
        return cls(parts, {".": _matches(digits, _FITS["."]), ",": _matches(digits, _FITS[","])})

    def part(self, name: str) -> pa.Array:
        return pc.struct_field(self.parts, name).fill_null("")

    def matches(self, pattern: str) -> NDArray[np.bool_]:
        return _matches(self.part("digits"), pattern)

    def ambiguous(self, mark: str = ".,") -> NDArray[np.bool_]:
        either_way = self.fits["."] & self.fits[","] & self.matches(f"[{mark}]")
        return either_way & _matches(self.part("power"), "^$")

    def proven(self) -> Mark | None:
        powered = _matches(self.part("power"), ".")
        points, commas = (
            (self.fits[mark] & (~self.fits[other] | (powered & self.matches(f"[{mark}]")))).sum()
            for mark, other in _MARKS
        )
        return None if points == commas else "." if points > commas else ","

    def values(self, rows: NDArray[np.bool_], mark: Mark | None, dtype: DTypeLike) -> Floats:
        by_comma = self.fits[","] if mark == "," else ~self.fits["."]
        digits = self.part("digits")
        with_comma = pc.replace_substring(pc.replace_substring_regex(digits, "[.' ]", ""), ",", ".")
        digits = pc.if_else(by_comma, with_comma, pc.replace_substring_regex(digits, "[,' ]", ""))
        plain = pc.binary_join_element_wise(digits, self.part("power"), "").filter(rows)
        values = plain.cast(pa.from_numpy_dtype(dtype)).to_numpy()
        negative = pc.or_(pc.equal(self.part("sign"), "-"), pc.equal(self.part("minus"), "-"))
        return np.where(negative.filter(rows).to_numpy(zero_copy_only=False), -values, values)

    def ambiguity_error(self, rows: NDArray[np.bool_], column: str) -> InputError:
        cell = self.part("digits")[int(rows.argmax())].as_py()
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
    for mark, other in _MARKS:  # The usual file is spared the study below.
        plain = rf"^-?\d+[{mark}](\d\d?|\d{{4,}})$"
        if other.encode() not in data and _matches(cells, plain).any():
            return dict.fromkeys(samples, mark)
    columns = {column: NumberText.of(text) for column, text in samples.items()}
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
    marks: tuple[Mark, ...] = (".", ",") if separator in (";", "tab") else (".",)
    for mark in marks:
        marked = [each for each in columns.values() if each.ambiguous(mark).any()]
        if len(marked) > 1 and not any(map(_looks_like_thousands, marked)):
            return mark
    return None


def _looks_like_thousands(written: NumberText) -> bool:
    """As 1.020 does beside a plain 980."""
    return bool(written.matches(r"^\d\d?\D\d{3}$").any() and written.matches(r"^\d{3}$").any())


def _matches(text: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)
