"""Samples as Parquet parts: a time column, then a float32 column per tag."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pumpdiag.domain.inputs.readings import Floats, SampleBlock
from pumpdiag.project.checksums import Checksums, add_checksums
from pumpdiag.project.parts import Parts

# Small enough that a new week is diagnosed without reading much of the history.
_ROWS_PER_GROUP = 32_768
_MOST_READ_AT_ONCE = 1_000_000
"""Samples. For so few, opening the file for each tag would take longer than reading it."""
_MOST_FILES_KEPT = 8
# Also said in the footer, so that damage to the checksums cannot pass for a file without any.
_HAS_CHECKSUMS = b"pumpdiag.checksums"

Groups = tuple[int, ...]
# A part never changes, so a tag read later can share the times that an earlier one still holds.
_times_in_use: WeakValueDictionary[tuple[Path, Groups], np.ndarray] = WeakValueDictionary()


def write_block(parts: Parts, block: SampleBlock) -> str:
    # The prefix keeps a tag named "time" apart from the time column.
    columns = {f"tag:{tag}": values for tag, values in block.values.items()}
    table = pa.table({"time": block.times, **columns})
    # A bad sample is NaN, so the writer need not look for nulls.
    fields = [field.with_nullable(False) for field in table.schema]
    table = pa.table(table.columns, schema=pa.schema(fields, {_HAS_CHECKSUMS: b"1"}))
    # With each float's bytes apart, readings compress faster, and most compress further.
    encodings = dict.fromkeys(columns, "BYTE_STREAM_SPLIT") | {"time": "DELTA_BINARY_PACKED"}
    with parts.creating("samples", "parquet") as (name, file):
        # Arrow's own handle needs no interpreter lock, so other work can go on meanwhile.
        with pa.OSFile(file.name, "w") as sink:
            pq.write_table(
                table,
                sink,
                row_group_size=_ROWS_PER_GROUP,
                compression="lz4",
                use_dictionary=False,
                column_encoding=encodings,
                write_statistics=["time"],
            )
        add_checksums(file)
    return name


class BlockReader:
    """It keeps the latest few files, since each step of a pump's diagnosis reads the same ones."""

    def __init__(self, parts: Parts) -> None:
        self._file = lru_cache(_MOST_FILES_KEPT)(partial(_SampleFile, parts))
        self._at_hand: dict[str, dict[int, Floats]] = {}

    def hand_over(self, name: str, block: SampleBlock) -> None:
        """The block just written. Its first reader takes each tag from here, and not from disk."""
        self._at_hand = {name: dict(enumerate(block.values.values(), 1))}

    def read(
        self,
        name: str,
        source: str,
        tag_of: Callable[[str], str | None],
        since: datetime | None,
        scales: Iterable[tuple[str, float, float]] = (),
    ) -> SampleBlock:
        """`tag_of` gives the name that a stored tag goes by, or None to leave it out."""
        at_hand = self._at_hand.get(name, {}) if since is None else {}
        stored = _StoredColumns(self._file(name, source), tag_of, since, scales, at_hand)
        return SampleBlock(stored.times(), stored)


def tags_in_block(parts: Parts, name: str, source: str) -> set[str]:
    return set(_SampleFile(parts, name, source).tags)


def check_block(parts: Parts, name: str, source: str) -> None:
    """Raises DamagedPartError if any of it is missing or damaged."""
    _SampleFile(parts, name, source).check()


@lru_cache(2)
def _metadata_in(footer: bytes) -> pq.FileMetaData:
    return pq.read_metadata(pa.BufferReader(footer))


class _SampleFile:
    """Columns are given by position, with the times first, and rows by their groups."""

    def __init__(self, parts: Parts, name: str, source: str) -> None:
        self.path = parts.folder / name
        remedy = f"Import {source} again, or remove it from the pump."
        self._reading = partial(parts.reading, name, f"the samples of {source}", remedy)
        with self._reading() as file:
            self._checksums = Checksums(file)
            self._metadata = _metadata_in(self._checksums.footer)
            is_expected = _HAS_CHECKSUMS in (self._metadata.metadata or ())
            if is_expected and not self._checksums.are_present:
                raise ValueError("the checksums are lost")
        self.tags = [column.removeprefix("tag:") for column in self._metadata.schema.names[1:]]
        self._kept: dict[tuple[Groups, int], np.ndarray] = {}

    def groups_since(self, since: datetime | None) -> Groups:
        groups = tuple(range(self._metadata.num_row_groups))
        if since is None:
            return groups
        with self._reading():  # Format 1 has no checksum that would have shown damage here.
            ends = (self._metadata.row_group(at).column(0).statistics.max for at in groups)
            return tuple(at for at, end in enumerate(ends) if end >= since)

    def rows_in(self, groups: Groups) -> int:
        return sum(self._metadata.row_group(group).num_rows for group in groups)

    def read_few(self, groups: Groups, positions: Sequence[int]) -> list[np.ndarray]:
        """They are kept for the next who asks, up to about as many again."""
        kept = self._kept if sum(map(len, self._kept.values())) <= _MOST_READ_AT_ONCE else {}
        if new := [at for at in positions if (groups, at) not in kept]:
            kept = kept | {
                (groups, at): c for at, c in zip(new, self.read(groups, new), strict=True)
            }
        self._kept = kept
        return [kept[groups, at] for at in positions]

    def read(self, groups: Groups, positions: Sequence[int]) -> list[np.ndarray]:
        with self._reading() as file:
            for group in map(self._metadata.row_group, groups):
                for chunk in map(group.column, positions):
                    start = chunk.data_page_offset
                    self._checksums.check(file, start, start + chunk.total_compressed_size)
            # Format 1 has Parquet's checksums of pages, and no others.
            with pq.ParquetFile(
                file.name,
                metadata=self._metadata,
                pre_buffer=False,
                page_checksum_verification=True,
            ) as parquet:
                table = parquet.reader.read_row_groups(groups, positions, use_threads=False)
                return [column.to_numpy() for column in table.columns]

    def check(self) -> None:
        if self._checksums.are_present:
            with self._reading() as file:
                self._checksums.check(file)
        else:
            for position in range(self._metadata.num_columns):
                self.read(self.groups_since(None), [position])


class _StoredColumns(Mapping[str, Floats]):
    """Reads a long tag each time it is asked for, so that merging files never holds two copies."""

    def __init__(
        self,
        file: _SampleFile,
        tag_of: Callable[[str], str | None],
        since: datetime | None,
        scales: Iterable[tuple[str, float, float]],
        at_hand: dict[int, Floats],
    ) -> None:
        self._file, self._groups, self._at_hand = file, file.groups_since(since), at_hand
        self._scales = {tag_of(tag): (factor, offset) for tag, factor, offset in scales}
        tags = enumerate(map(tag_of, file.tags), 1)
        self._positions = {tag: at for at, tag in tags if tag is not None}
        self._all: dict[int, np.ndarray] = {}
        if file.rows_in(self._groups) * len(self._positions) <= _MOST_READ_AT_ONCE:
            positions = [0, *self._positions.values()]
            self._all = dict(zip(positions, file.read_few(self._groups, positions), strict=True))

    def times(self) -> np.ndarray:
        if self._all:
            return self._all[0]
        if (times := _times_in_use.get(key := (self._file.path, self._groups))) is None:
            # A slice keeps only the array that owns the memory alive.
            times = _times_in_use[key] = self.column(0).copy()
            times.flags.writeable = False
        return times

    def column(self, position: int) -> np.ndarray:
        if (column := self._at_hand.pop(position, None)) is not None:
            return column
        return self._all[position] if self._all else self._file.read(self._groups, [position])[0]

    def __getitem__(self, tag: str) -> Floats:
        column, scale = self.column(self._positions[tag]), self._scales.get(tag)
        return column * scale[0] + scale[1] if scale else column

    def __contains__(self, tag: object) -> bool:
        return tag in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)
