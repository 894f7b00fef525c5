"""HTML and XML tables, which web reports hand out under the name .xls."""

from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser

from pumpdiag.importing.limits import MAX_COLUMNS
from pumpdiag.importing.tables.cells import Batch, CellTable, Pending
from pumpdiag.importing.tables.delimited import DelimitedTable


class MarkupTable(CellTable):
    def __init__(self, text: DelimitedTable) -> None:
        collector = _RowCollector()
        collector.feed(text.whole_text())
        self.file, self.encoding = text.file, text.encoding
        self.encoding_is_guess = text.encoding_is_guess
        self._rows = [[" ".join(cell.split()) for cell in row] or [""] for row in collector.rows]
        if not self._rows:
            raise self.error("It is a web page or XML with no table.", "Export it as CSV or .xlsx.")

    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        yield 1.0, partial(Batch.of, self._rows[first_row:])


class _RowCollector(HTMLParser):
    """Knows HTML's `tr` and `td`, and the `Row` and `Cell` of Excel 2003 XML."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self._open: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        counts = {name: min(int(n), MAX_COLUMNS) for name, n in given.items() if n.isdecimal()}
        if tag in ("tr", "row"):
            self.rows.append([])
            self._open = None
        elif tag in ("td", "th", "cell") and self.rows:
            row = self.rows[-1]
            row += [""] * (counts.get("ss:index", 0) - 1 - len(row))
            self._open = len(row)
            row += [""] * max(counts.get("colspan", 1) + counts.get("ss:mergeacross", 0), 1)
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "cell", "tr", "row"):
            self._open = None

    def handle_data(self, data: str) -> None:
        if self._open is not None:
            self.rows[-1][self._open] += data
