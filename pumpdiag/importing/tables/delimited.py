"""CSV, TSV and other text, read a few megabytes at a time."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.importing.limits import MAX_LINE_BYTES
from pumpdiag.importing.tables.cells import HEAD_ROWS, Batch, Cells, CellTable, Pending
from pumpdiag.importing.tables.encoding import encoding_of, is_code_page
from pumpdiag.importing.tables.separator import separator_of
from pumpdiag.importing.tables.short_rows import rows_missing_a_cell
from pumpdiag.importing.text_buffers import matching
from pumpdiag.importing.times.shapes import shape_of

CHUNK_BYTES = 4_000_000
_MARKUP = re.compile(r"\s*<(!doctype|!--|\?xml|html|head|meta|body|table|style|div)", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\0-\x08\x0e-\x19\ue000-\uf8ff]")
_QUOTED_LINE = re.compile(r'^"((?:[^"\n]|"")*)"(?=\r?$)', re.MULTILINE)
_ROWS_TO_JUDGE_A_CUT = 20


class DelimitedTable(CellTable):
    def __init__(
        self, path: Path, mapping: TableMapping, zipped: bool, remembered: TableMapping
    ) -> None:
        self.file, self._path, self._zipped = path.name, path, zipped
        self.encoding, self._earlier_encoding = mapping.encoding, remembered.encoding
        block = next(self._blocks(), (1.0, b""))[1]
        end = len(block) > MAX_LINE_BYTES and _end_of_last_row(block[:MAX_LINE_BYTES])
        self._start = block[: end or MAX_LINE_BYTES].decode(errors="ignore")
        # Excel, saving a file whose separator it did not know, quotes each line whole.
        self._lines_quoted = _has_quoted_lines(self._start)
        if self._lines_quoted:
            self._start = _unquote_lines(self._start)
        if not self._start.strip():
            raise self.error("The file is empty.", "Export it again.")
        if len(_NOT_TEXT.findall(self._start[:2000])) > len(self._start[:2000]) / 20:
            raise self._binary_error()
        self._delimiter = separator_of(self._start, mapping, remembered)
        self._pads_quotes = f'{self._delimiter} "' in self._start[:100_000]
        self._reader = partial(csv.reader, delimiter=self._delimiter, skipinitialspace=True)
        self.separator = {"\t": "tab", " ": "space"}.get(self._delimiter, self._delimiter)

    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        for fraction, chunk in self._chunks():
            if self._lines_quoted:
                chunk = _unquote_lines(chunk.decode()).encode()
            if first_row:
                chunk, first_row = chunk[self._bytes_before(first_row) :], 0
            if chunk:
                yield fraction, partial(self._parse, chunk)

    @property
    def is_markup(self) -> bool:
        return bool(_MARKUP.match(self._start))

    def whole_text(self) -> str:
        return b"".join(block for _, block in self._blocks()).decode()

    def _first_rows(self) -> list[list[str]]:
        return self._split(self._start, HEAD_ROWS)

    def _split(self, text: str, most: int | None = None) -> list[list[str]]:
        if self._delimiter == " ":
            text = re.sub(r"(?m) +(?=\r?$)", "", text)
        try:
            rows = islice(self._reader(io.StringIO(text, newline="")), most)
            return [row or [""] for row in rows]
        except csv.Error as error:
            cause = "A quotation mark is never closed, or a cell is far too long."
            raise self.error(cause, "Export the file again.") from error

    def _bytes_before(self, row: int) -> int:
        lines = io.StringIO(self._start, newline="")
        list(islice(self._reader(lines), row))
        return len(self._start[: lines.tell()].encode())

    def _parse(self, chunk: bytes) -> Batch:
        batch = self._cut_into_cells(chunk)
        if b'"' in chunk and np.count_nonzero(np.frombuffer(chunk, np.uint8) == 10) > len(batch):
            self._refuse_swallowed_rows(batch, chunk.count(b'"') % 2 == 0)
        is_cut = chunk[-1:] not in b"\r\n" and (batch.ends_abruptly or _last_cell_is_cut(batch))
        return replace(batch, ends_abruptly=is_cut)

    def _refuse_swallowed_rows(self, batch: Batch, marks_pair_up: bool) -> None:
        """A quotation mark that is never closed would hide the rows after it in one cell."""
        separator = re.escape(self._delimiter)
        others = min(max(len(batch.columns) - 2, 0), 20)
        row = rf"\n.*\d{separator}(.*{separator}){{{others}}}"
        if marks_pair_up:  # A note of several lines is likelier, unless one looks just like a row.
            row = rf"\n(.*{separator})?\"?\d+[-/.]\w+[-/.]\d+[\d :T.]*\"?{separator}(\"|[\d.-]+\b)"
        for cells in batch.columns:
            swallowing = cells.written.filter(matching(cells.written, row))
            if len(swallowing):
                start = swallowing[0].as_py().splitlines()[0][:40]
                cause = f"The quotation mark before `{start}` is never closed."
                raise self.error(cause, "Remove it, or export the file again.")

    def _cut_into_cells(self, chunk: bytes) -> Batch:
        first = self._split(chunk[: chunk.find(b"\n") + 1 or None].decode(), 1)[0]
        self.check_width(len(first))
        padded = self._delimiter == " " or (b'"' in chunk and self._pads_quotes)
        if not padded and self.numeric and chunk[-1:] in b"\r\n":
            with suppress(pa.ArrowInvalid):
                return _parse_even_rows(chunk, self._delimiter, len(first), self.numeric)
            self.numeric = {}  # There is text among the numbers, and likely to be more.
        if not padded:
            with suppress(pa.ArrowInvalid):  # Arrow does not allow rows to differ in length.
                return _parse_even_rows(chunk, self._delimiter, len(first), {})
        rows = self._split(chunk.decode())
        self.check_width(max(map(len, rows)))
        cut = len(rows[-1]) < min(map(len, rows[-50:-1]), default=0)
        return Batch.of(rows, cut, rows_missing_a_cell(rows))

    def _chunks(self) -> Iterator[tuple[float, bytes]]:
        """Whole rows as UTF-8."""
        rest = b""
        for fraction, block in self._blocks():
            end = _end_of_last_row(block, quotes=rest.count(b'"'))
            if len(block) - end + len(rest) * (not end) > MAX_LINE_BYTES:
                cause = f"A row is longer than {MAX_LINE_BYTES:,} characters."
                raise self.error(cause, "Export a table with one row per time.")
            end = len(block) if fraction == 1 else end
            if end or fraction == 1:
                yield fraction, b"".join((rest, memoryview(block)[:end]))
            rest = block[end:] if end else rest + block

    def _blocks(self) -> Iterator[tuple[float, bytes]]:
        size, decoder = max(self._path.stat().st_size, 1), None
        try:
            with self._path.open("rb") as raw:
                stream = gzip.GzipFile(fileobj=raw) if self._zipped else raw
                while block := stream.read(CHUNK_BYTES):
                    if decoder or not block.isascii() or b"\0" in block:
                        decoder = decoder or self._decoder(block)
                        # Pasted files leave byte-order marks inside, and loggers pad with zeros.
                        text = decoder.decode(block).replace("\ufeff", "").replace("\0", "")
                        block = text.encode()
                    if stream.peek(1):
                        yield min(raw.tell() / size, 0.999), block
                    else:
                        yield 1.0, block.rstrip(b"\x1a")  # DOS programs end a file with Ctrl-Z.
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            cause = "The compressed file is cut short or damaged."
            raise self.error(cause, "Copy or export it again.") from error

    def _binary_error(self) -> InputError:
        remedy = "Export it as CSV or .xlsx, or if it is text, name its encoding."
        return self.error("It is a binary file, not a table.", remedy, setting="encoding")

    def _decoder(self, block: bytes) -> codecs.IncrementalDecoder:
        if not self.encoding:
            self.encoding = encoding_of(block)
            if is_code_page(self.encoding) and is_code_page(self._earlier_encoding):
                self.encoding = self._earlier_encoding
            self.encoding_is_guess = is_code_page(self.encoding)
        if not self.encoding:
            raise self._binary_error()
        try:
            b"a".decode(self.encoding, "replace")
            codecs.getincrementaldecoder(self.encoding)("replace").decode(block[:100])
        except (LookupError, UnicodeError) as error:
            cause = f"It cannot be read with the encoding `{self.encoding}`."
            raise self.error(cause, "Try another, such as cp1252.", setting="encoding") from error
        return codecs.getincrementaldecoder(self.encoding)("replace")


def _parse_even_rows(chunk: bytes, sep: str, width: int, numeric: Mapping[int, np.dtype]) -> Batch:
    types = {str(at): pa.from_numpy_dtype(numeric.get(at, str)) for at in range(width)}
    table = arrow_csv.read_csv(
        pa.BufferReader(chunk),
        arrow_csv.ReadOptions(column_names=[*types], use_threads=False, block_size=len(chunk) + 1),
        arrow_csv.ParseOptions(delimiter=sep, newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
    )
    columns, blank = [], pa.repeat("", len(table))
    for at, column in enumerate(each.chunk(0) for each in table.combine_chunks().columns):
        numbers = column.to_numpy(zero_copy_only=False) if at in numeric else None
        if numbers is not None and np.count_nonzero(~np.isfinite(numbers)) > column.null_count:
            raise pa.ArrowInvalid("Arrow takes the words nan and inf for numbers.")
        columns.append(Cells(column if numbers is None else blank, numbers))
    return Batch(columns)


def _last_cell_is_cut(batch: Batch) -> bool:
    """As `12` is under 1260, or `72` under many such as 72.5. A stopped pump's plain 0 is not."""
    *above, last = batch.columns[-1].written[-100:].to_pylist()
    shape = shape_of(last)
    longer = [len(cell) > len(last) and shape_of(cell).startswith(shape) for cell in above]
    whole = re.match(r"\d+", above[-1]) if longer and longer[-1] and last.isdecimal() else None
    dwarfed = whole is not None and float(last) < float(whole[0]) / 2
    always_longer = all(longer) and len(above) >= _ROWS_TO_JUDGE_A_CUT
    return last not in ("", "0") and (dwarfed or always_longer)


def _has_quoted_lines(text: str) -> bool:
    lines = [line for line in text[:100_000].splitlines()[:50] if line]
    quoted = [match[1] for line in lines if (match := _QUOTED_LINE.fullmatch(line))]
    tabular = [line for line in quoted if re.search(r"\d[,;\t].*\d", line)]
    return len(tabular) >= len(lines) / 2 > 0.5 and len(quoted) > 0.9 * len(lines)


def _unquote_lines(text: str) -> str:
    return _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)


def _end_of_last_row(block: bytes, quotes: int = 0) -> int:
    """Just past the last line break outside quotation marks, of which `quotes` came before."""
    last = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
    end, quotes = last, quotes + (b'"' in block and block.count(b'"', 0, last))
    for _ in range(200):
        if quotes % 2 == 0:
            return end or last
        previous = block.rfind(b"\n", 0, max(end - 1, 0)) + 1
        end, quotes = previous, quotes - block.count(b'"', previous, end)
    return last  # A lone mark, as in 6" pipe.
