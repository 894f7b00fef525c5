"""Parquet files, with the column names as their first row."""

from collections.abc import Iterator
from datetime import timezone
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from pumpdiag.importing.tables.cells import Batch, Cells, CellTable, Pending

_BATCH_CELLS = 1_000_000


class ParquetTable(CellTable):
    def __init__(self, path: Path) -> None:
        self.file, self._path = path.name, path

    def batches(self, first_row: int = 0) -> Iterator[Pending]:
        try:
            with pyarrow.parquet.ParquetFile(self._path) as file:
                names, done = file.schema_arrow.names, 0
                if first_row == 0:
                    yield 1 / (file.metadata.num_rows + 1), partial(Batch.of, [names])
                for records in file.iter_batches(_BATCH_CELLS // max(len(names), 1) + 1):
                    records.validate(full=True)
                    skipped = max(first_row - 1 - done, 0)
                    done += len(records)
                    yield done / file.metadata.num_rows, partial(_batch, records[skipped:])
        except MemoryError:  # Arrow's is an ArrowException too, but the file is not at fault.
            raise
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = "The Parquet file is cut short or damaged."
            raise self.error(cause, "Copy or export it again.") from error


def _batch(records: pa.RecordBatch) -> Batch:
    return Batch([_cells(column) for column in records.columns])


def _cells(column: pa.Array) -> Cells:
    kind = column.type
    if pa.types.is_floating(kind):
        return Cells.blank(len(column), np.asarray(column.cast(pa.float64())))
    if pa.types.is_timestamp(kind) and kind.tz:
        column = _with_offsets(column)
    try:
        return Cells(column.cast(pa.string()).fill_null(""))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return Cells.blank(len(column))  # Lists and raw bytes are not readings.


def _with_offsets(column: pa.Array) -> pa.Array:
    """Through pandas, because Arrow finds no time zone database on Windows."""
    wall = (times := column.to_pandas()).dt.tz_localize(None)
    which, offsets = (wall - times.dt.tz_convert(None)).factorize()
    zones = np.array([*(str(timezone(offset.floor("min"))) for offset in offsets), ""], object)
    return pc.binary_join_element_wise(pa.array(wall).cast(pa.string()), zones[which], " ")
