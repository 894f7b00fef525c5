"""Reads a historian's tag list, or a tag table that the engineer wrote."""

from pathlib import Path
from typing import Any

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.file_contents import TagList
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.lists.headed_table import HeadedTable, headed_tables
from pumpdiag.plant.entries import tag_entry
from pumpdiag.plant.guessing import GUESSABLE


def read_tag_list(path: Path) -> TagList:
    """Its rows as they stand: what a row leaves empty is not guessed yet."""
    tags: list[Tag] = []
    problems: list[InputError] = []
    for table in _tables(path):
        unread: dict[str, InputError] = {}
        tags += [_tag(table, at, cells, unread) for at, cells in table.rows() if "name" in cells]
        problems += unread.values()
    if not tags:
        cause = "It lists no tags under a heading such as Tag."
        remedy = "Give it a Tag column, and any of Description, Unit, Pump, Alert and Trip."
        raise InputError(cause, remedy, path.name)
    findings = (Finding(code="tag_list_cell", level="warning", text=str(e)) for e in problems)
    return TagList(tuple(tags), tuple(findings))


def looks_like_tag_list(path: Path) -> bool:
    """A long export and a log have a Tag column too, but with a time in each row."""
    for table in _tables(path):
        rows = [row for row in table.table.head[table.header_row + 1 :] if any(row)]
        names = [row[table.columns["name"]] for row in rows]
        # A historian's list may say when each tag was made.
        is_list = {"description", "unit"} <= table.columns.keys() and len(set(names)) == len(names)
        if rows and (is_list or not table.is_timed("value")):
            return True
    return False


def _tables(path: Path) -> list[HeadedTable]:
    return [table for table in headed_tables(path, "tag_columns") if "name" in table.columns]


def _tag(table: HeadedTable, row: int, cells: dict[str, str], unread: dict[str, InputError]) -> Tag:
    fields: dict[str, Any] = {}
    for field, cell in cells.items():
        try:
            fields[field] = tag_entry(field, cell, cells.get("unit", ""))
        except InputError as error:
            remedy = f"Such cells were left out. {error.remedy}"
            unread.setdefault(field, table.error(row, field, error.cause, remedy))
    return Tag(**fields, guessed=tuple(field for field in GUESSABLE if field not in fields))
