"""What every kind of file is turned into."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pumpdiag.domain.errors import InputError, MissingColumnError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Floats
from pumpdiag.importing.limits import MAX_COLUMNS, MAX_WHOLE_TABLE_ROWS
from pumpdiag.importing.text_buffers import text_buffers
from pumpdiag.presentation.formats import listed

HEAD_ROWS = 400


@dataclass(frozen=True)
class Cells:
    """A stretch of one column. Dates that a file stores as dates are written in ISO 8601."""

    written: pa.Array
    """Text, never null: empty where the cell is blank or holds a stored number."""
    stored: Floats | None = None
    """Numbers that the file stores as numbers, with NaN elsewhere."""

    @classmethod
    def blank(cls, count: int, stored: Floats | None = None) -> "Cells":
        return cls(pa.repeat("", count), stored)

    def __len__(self) -> int:
        return len(self.written)

    def text(self) -> pa.Array:
        if self.stored is None:
            return self.written
        whole = (self.stored == np.trunc(self.stored)) & (np.abs(self.stored) < 9e18)
        integers = pa.array(np.where(whole, self.stored, 0).astype(np.int64), mask=~whole)
        others = pa.array(self.stored, from_pandas=True)
        return pc.coalesce(integers.cast(pa.string()), others.cast(pa.string()), self.written)

    def take(self, rows: NDArray[np.intp]) -> "Cells":
        return Cells(self.written.take(rows), None if self.stored is None else self.stored[rows])

    def filled(self) -> NDArray[np.bool_]:
        edges = text_buffers(self.written)[0]
        written = edges[1:] > edges[:-1]
        return written if self.stored is None else written | ~np.isnan(self.stored)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows, by column."""

    columns: Sequence[Cells]
    ends_abruptly: bool = False
    """The file stops in the middle of this batch's last row."""
    missing_a_cell: Sequence[int] = ()
    """Rows whose values stand one column too far left."""

    @classmethod
    def of(cls, rows: list[list[str]], cut: bool = False, short: Sequence[int] = ()) -> Self:
        columns = zip_longest(*rows, fillvalue="")
        return cls([Cells(pa.array(column, pa.string())) for column in columns], cut, short)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def column(self, index: int) -> Cells:
        return self.columns[index] if index < len(self.columns) else Cells.blank(len(self))

    def rows(self, which: Sequence[int] | None = None) -> list[list[str]]:
        rows = np.arange(len(self)) if which is None else np.array(which, np.intp)
        columns = [cells.take(rows).text().to_pylist() for cells in self.columns]
        return [list(map(str.strip, row)) for row in zip(*columns, strict=True)]


Pending = tuple[float, Callable[[], Batch]]
"""The share of the table read so far, and the work, safe on any thread, that gives a batch."""


class CellTable(ABC):
    """A text file, a sheet or a Parquet file. Row 0 is what a spreadsheet calls row 1."""

    file: str
    sheet: str | None = None
    hidden: bool = False
    encoding: str | None = None
    encoding_is_guess: bool = False
    separator: str | None = None
    numeric: Mapping[int, np.dtype] = {}
    """Columns expected to hold only numbers, which text gives faster as numbers than as text."""

    @abstractmethod
    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        """The rows from `first_row`, which lies within `head`, to the end."""

    def _first_rows(self) -> list[list[str]]:
        batches = (load() for _, load in self.batches())
        rows = (row for batch in batches for row in batch.rows(range(len(batch))[:HEAD_ROWS]))
        return list(islice(rows, HEAD_ROWS))

    @cached_property
    def head(self) -> list[list[str]]:
        """The first HEAD_ROWS rows as trimmed text, all of one length."""
        rows = self._first_rows()
        self.check_width(max(map(len, rows), default=0))
        return squared(rows)

    @cached_property
    def columns(self) -> list[pa.Array]:
        """Every cell as trimmed text."""
        batches: list[Batch] = []
        for _, load in self.batches():
            batches.append(load())
            if sum(map(len, batches)) > MAX_WHOLE_TABLE_ROWS:
                cause = f"It has more than {MAX_WHOLE_TABLE_ROWS:,} rows."
                raise self.error(cause, "Export fewer rows.")
        width = max((len(batch.columns) for batch in batches), default=0)
        whole = (pa.concat_arrays([b.column(at).text() for b in batches]) for at in range(width))
        return list(map(pc.utf8_trim_whitespace, whole))

    def assumptions(self) -> tuple[Finding, ...]:
        """Once it has been read: an encoding that was guessed, with a cell to judge it by."""
        if not self.encoding_is_guess:
            return ()
        cell = next((cell for row in self.head for cell in row if not cell.isascii()), None)
        example = f", as in `{cell[:60]}`" if cell else ""
        text = f"{self.file}: The encoding was taken to be {self.encoding}{example}."
        return (Finding(code="encoding_guessed", text=text, setting="encoding"),)

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            cause = f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}."
            raise self.error(cause, "Export only this pump's tags.")

    def place(self, row: int | None = None) -> str:
        sheet = f"sheet {self.sheet}" if self.sheet else ""
        return ", ".join(filter(None, [sheet, "" if row is None else f"row {row + 1}"]))

    def error(
        self,
        cause: str,
        remedy: str = "",
        row: int | None = None,
        setting: str = "",
        choices: Sequence[str] = (),
    ) -> InputError:
        return InputError(cause, remedy, self.file, self.place(row), setting, choices)

    def missing_column(
        self, name: str, setting: str, names: Sequence[str], row: int | None = None
    ) -> MissingColumnError:
        cause = f"It has no column `{name}`, only {listed(names, 20)}."
        return MissingColumnError(cause, "Choose one.", self.file, self.place(row), setting, names)


def squared(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows), default=0)
    return [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows]
