"""Which rows are the header, and which of them holds the tags, the units and the descriptions."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from pumpdiag.importing.columns import filled_down, mentions_time, names_time
from pumpdiag.importing.sensors.layout.grid import Grid, kind_of
from pumpdiag.importing.sensors.layout.plan import BLANK, CLOCK, DATE, NUMBER, STAMP, TEXT, Column
from pumpdiag.importing.sensors.units import is_unit
from pumpdiag.importing.vocabulary import means, tidy

_MOST_HEADER_ROWS = 8
_ROLES = ("tag", "unit", "description")
_GENERIC = ("columns.value", "columns.quality", "columns.maybe_quality")
_CODE = re.compile(r"\S*(\d|[_.:\\-]\w)\S*|\\\\.*")


class Header:
    def __init__(self, grid: Grid, first_row: int, time: int, row_count: int | None) -> None:
        self._grid, self._first_row, self._time = grid, first_row, time
        self._shares = shares = grid.shares(first_row)
        self._times = np.flatnonzero(shares[:, [DATE, STAMP, CLOCK]].sum(axis=1) > 0.5).tolist()
        filled = np.flatnonzero(shares[:, NUMBER:].any(axis=1)).tolist()
        self._values = [column for column in filled if column not in (time, *self._times)]
        given = range(first_row - (row_count or 0), first_row)
        numbers = self._find_rows() if row_count is None else given
        self.rows = range(min(numbers, default=first_row), first_row)
        self._cells = [self._aligned(grid.rows[row]) for row in numbers]
        self._above = [[*row, ""] for row in grid.rows[: self.rows.start]]

    def columns(self) -> list[Column]:
        blank = [""] * self._grid.width
        roles = self._roles()
        tags, units, descriptions = (roles.get(role, blank) for role in _ROLES)
        tags = self._under_group_names(self._with_statistics(tags))
        # A report may list `Point_1:` and its tag above a column headed `Point_1`.
        keyed = {k: tag for k, tag, *_ in self._above if kind_of(tag) == TEXT and not is_unit(tag)}
        columns = []
        for index, cells in enumerate(zip(*self._grid.rows[self._first_row :], strict=True)):
            labels = tuple(row[index] for row in self._cells if row[index] and row is not units)
            name = tags[index] or descriptions[index] or next(iter(labels), "")
            if index in (self._time, *self._times):
                labels = tuple(row[index] for row in self._cells if row[index])
                name = next(filter(mentions_time, labels), name)
            name = keyed.get(f"{name}:", name) if name[-1:].isdigit() else name
            unit = units[index].strip("[]() ") if units[index] != "-" else ""
            filled = [cell for cell in cells if cell and cell not in labels]
            kinds = self._shares[index].tolist()
            columns.append(Column(index, name, labels, filled, kinds, unit, descriptions[index]))
        return columns

    def preamble(self, role: str) -> str:
        """What follows a key such as `Point Name:` above the header."""
        found = []
        for row in self._above:
            cells = [cell for cell in row if cell]
            cells = cells[0].split(":", 1) if len(cells) == 1 else cells
            if len(cells) == 2 and means(cells[0], f"columns.{role}"):
                found.append(tidy(cells[1]))
        return " ".join(dict.fromkeys(found))

    def numbered_tags(self) -> dict[str, str]:
        """FactoryTalk lists its tags above the header, and gives only their numbers below."""
        rows = self._above
        if not rows or not (means(rows[0][0], "columns.tag") and rows[0][1].endswith("Index")):
            return {}
        return {row[1]: row[0] for row in rows[1:] if row[0] and row[1].isdigit()}

    def _with_statistics(self, tags: list[str]) -> list[str]:
        """`Flow MAX`, where a recorder names a channel once over its MIN and MAX."""
        last = self._cells[-1] if self._cells else tags
        columns = [column for column in self._values if means(last[column], "cells.summary")]
        if last is tags or all(tags[column] for column in columns):
            return tags
        named = list(tags)
        for column, channel in zip(columns, filled_down(tags[at] for at in columns), strict=True):
            named[column] = f"{channel} {last[column]}".strip()
        return named

    def _under_group_names(self, tags: list[str]) -> list[str]:
        """`Drive end Vib`, where `Vib` repeats under names that each span several columns."""
        names = [tags[column] for column in self._values]
        if len(set(names)) == len(names) or not all(names):
            return tags
        above = self._grid.rows[self.rows.start - 1 : self.rows.start]
        for cells in (*map(self._aligned, above), *self._cells):
            groups = filled_down(cells[column] for column in self._values)
            full = [f"{group} {name}".strip() for group, name in zip(groups, names, strict=True)]
            if len(set(groups)) < len(set(full)) == len(full) and not self._holds_units(cells):
                renamed = dict(zip(self._values, full, strict=True))
                return [renamed.get(column, tag) for column, tag in enumerate(tags)]
        return tags

    def _find_rows(self) -> list[int]:
        rows: list[int] = []
        for row in range(self._first_row - 1, -1, -1):
            found = (self._grid.rows[each] for each in rows)
            named = any(self._labels_time(each) or not self._holds_units(each) for each in found)
            ruled = re.fullmatch(r"[-=_+: ]*", "".join(self._grid.rows[row]))
            blank = ruled or not self._grid.kinds[row].any()
            if not blank and self._belongs(row, rows):
                rows.insert(0, row)
            elif named or (not blank and self._first_row - row > _MOST_HEADER_ROWS):
                break
        return rows[-_MOST_HEADER_ROWS:]

    def _labels_time(self, cells: Sequence[str]) -> bool:
        return any(mentions_time(cells[column]) for column in (self._time, *self._times))

    def _belongs(self, row: int, below: list[int]) -> bool:
        cells, kinds = self._grid.rows[row], self._grid.kinds[row]
        first = next(cell for cell in cells if cell)
        keyed = len(self._values) < 3 or not (cells[self._time] or _role_named(first))
        if below and (first.startswith("#") or (first.endswith(":") and keyed)):
            return False
        if self._labels_time(cells) and not below:
            return (kinds != BLANK).sum() > 1
        aligned = self._aligned(cells)
        labels = [aligned[column] for column in self._values if aligned[column]]
        named = [label for label in labels if kind_of(label) in (TEXT, NUMBER)]
        if not below:
            return bool(named) and (len(named) >= len(self._values) / 2 or self._holds_units(cells))
        if len(named) < 0.6 * len(self._values) and not (named and self._holds_units(cells)):
            return False
        titled = any(self._labels_time(self._grid.rows[each]) for each in below)
        # Above a row that labels the time column, `Site,North` is a preamble.
        keyed_row = aligned[self._time] and not (self._labels_time(cells) or self._role_of(cells))
        return not (titled and keyed_row)

    def _aligned(self, cells: list[str]) -> list[str]:
        """Each label above its values, whatever the export did."""
        cells = [tidy(cell) for cell in cells]
        if len(self._times) > 1:  # A paired export may put the tag above its time column.
            for time in self._times:
                alone = time + 1 in self._values and not cells[time + 1]
                if alone and kind_of(cells[time]) == TEXT and not names_time(cells[time]):
                    cells[time], cells[time + 1] = "", cells[time]
        return self._lengthened(cells) if self._values and self._grid.table.separator else cells

    def _lengthened(self, cells: list[str]) -> list[str]:
        """Puts the gap in a header that is too short where the labels are lacking."""
        count = cells.index("") if "" in cells else len(cells)
        short = self._values[-1] + 1 - count
        timed = [index for index, cell in enumerate(cells) if names_time(cell)]
        if short < 1 or not count or any(cells[count:]):
            return cells
        all_codes = all(map(_CODE.fullmatch, cells[:count])) and not mentions_time(cells[0])
        if self._grid.table.separator == "space" and timed:
            at = timed[-1] + 1  # One label covers the date, the time and AM or PM.
        elif short == 1 and (timed == [self._time - 1] or (self._time == 0 and all_codes)):
            at = 0  # R does not label its row names, nor some programs the time.
        elif short == 1 and timed == [self._time] and self._time + 1 in self._times:
            at = self._time + 1
        else:
            return cells
        return [*cells[:at], *[""] * short, *cells[at:-short]]

    def _role_of(self, cells: Sequence[str]) -> str | None:
        """As the cell above the time, or above its last part, says."""
        above = cells[self._time :][: 3 if len(self._times) == 2 else 1]
        return _role_named(next(filter(None, above), ""))

    def _holds_units(self, cells: Sequence[str]) -> bool:
        units, others = self._count_units(cells)
        return 0 < units >= others or cells[:2] == ["TS", "RN"]  # Campbell

    def _count_units(self, cells: Sequence[str]) -> tuple[int, int]:
        """Of the labels above values, those that are units and those that are not."""
        labels = [cells[column] for column in self._values if cells[column] not in ("", "-")]
        units = sum(is_unit(label) or (label[0], label[-1]) == ("[", "]") for label in labels)
        return units, len(labels) - units

    def _names_nothing(self, cells: Sequence[str]) -> bool:
        labels = (cells[column] for column in self._values)
        return all(kind_of(label) == NUMBER or means(label, *_GENERIC) for label in labels)

    def _roles(self) -> dict[str, list[str]]:
        roles = {}
        rest = []
        units = max(reversed(self._cells), key=lambda row: self._count_units(row)[0], default=[])
        others = [cells for cells in self._cells if cells is not units]
        if others and all(map(self._names_nothing, others)) and self._count_units(units)[1]:
            units = []  # Tags called A and B, though A is a unit.
        for cells in self._cells:
            of_units = cells is units and self._holds_units(cells)
            role = self._role_of(cells) or ("unit" if of_units else None)
            if role and role not in roles and len(self._cells) > 1:
                roles[role] = cells
            else:
                rest.append(cells)
        rest.sort(key=self._likeness_to_tags, reverse=True)
        if "tag" not in roles and self._cells:
            roles["tag"] = rest.pop(0) if rest else roles.pop(next(iter(roles)))
        if rest and self._likeness_to_tags(rest[0]) > -1:
            roles.setdefault("description", rest[0])
        return roles

    def _likeness_to_tags(self, cells: Sequence[str]) -> float:
        labels = [cells[column] for column in self._values] or [""]
        if all(means(label, *_GENERIC) for label in labels):
            return -2
        codes = fmean(bool(_CODE.fullmatch(label)) and kind_of(label) == TEXT for label in labels)
        numbers = fmean(kind_of(label) == NUMBER for label in labels)
        spaced = fmean(" " in label for label in labels)
        distinct = len(set(labels) - {""}) / len(labels)
        return codes + 2 * distinct - numbers - 0.3 * spaced + 0.5 * self._labels_time(cells) - 1


def _role_named(label: str) -> str | None:
    return next((role for role in _ROLES if means(label, f"columns.{role}")), None)
