"""From gathered series to tags with their times, and to status runs."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.imported_files import StatusRun
from pumpdiag.domain.records.mapping import SensorMapping
from pumpdiag.importing.sensors.layout.keys import PUMP_PER_SHEET
from pumpdiag.importing.sensors.layout.plan import Column, ValueColumn
from pumpdiag.importing.sensors.samples.batches import STAMP_PARTS, Rows
from pumpdiag.importing.sensors.samples.chronology import dated, rows_in_order, table_date_order
from pumpdiag.importing.sensors.samples.collection import Collection
from pumpdiag.importing.sensors.samples.mixed_rows import (
    refuse_mixed_rows,
    refuse_names_given_once,
    repeats_times,
)
from pumpdiag.importing.sensors.samples.numbers import Numbers
from pumpdiag.importing.sensors.samples.quality import Scheme, choose_scheme, scheme_named
from pumpdiag.importing.sensors.samples.series import Series
from pumpdiag.importing.sensors.samples.status import is_status, status_runs
from pumpdiag.importing.sensors.samples.tag_values import (
    blank_sentinels,
    is_label,
    read_states,
    unify_units,
)
from pumpdiag.importing.sensors.samples.text_codes import codes_in
from pumpdiag.importing.sensors.samples.tracks import Track, name_apart
from pumpdiag.importing.times.cadence import intervals, is_regular
from pumpdiag.importing.times.stamps import Stamps

_Keys = dict[Column | None, str]
"""A series' cells in the key columns."""


class TableReading:
    def __init__(self, collected: Collection) -> None:
        """Empties the collected series as it goes, so that no sample is held twice."""
        plan = self.plan = collected.plan
        self.collected, self.tally = collected, collected.tally
        self.mapping, self.remembered = plan.source.mapping, plan.source.remembered
        self.order = table_date_order([*collected.series.values()], plan, self.tally)
        self.scheme = self._chosen_scheme()
        self.tracks: list[Track] = []
        self.status: dict[str | None, list[StatusRun]] = defaultdict(list)
        self._status_column: str | None = None
        self._row_count = 0
        self._last_times: Times = np.zeros(0, "datetime64[ns]")
        self._spellings: dict[str, str] = {}
        for group, key in list(collected.series):
            series = collected.series.pop((group, key))
            cells: _Keys = dict(zip(plan.keys.columns, key, strict=True))
            if tag := plan.keys.tag:
                cells[tag] = plan.numbered_tags.get(cells[tag], cells[tag])
            if self._is_wanted(cells, series.length):
                self._assemble(group, series, cells)
        self._check_enough_was_read()
        influx = bool(plan.keys.tag and plan.keys.tag.name == "_field")
        self.tracks = name_apart(self.tracks, influx, self.tally)

    def mapping_taken(self) -> SensorMapping:
        plan, mapping, group = self.plan, self.mapping, self.plan.groups[0]
        return mapping.replace(
            encoding=plan.source.table.encoding,
            separator=plan.source.table.separator,
            skip_rows=plan.header_rows.start,
            header_rows=len(plan.header_rows),
            layout=plan.layout,
            ignore=(*mapping.ignore, *plan.overruled),
            decimal=self.collected.decimal,
            date_order=self.order or mapping.date_order or self.remembered.date_order,
            time_column=None if plan.layout == "paired" else group.time.date.title,
            pump_column=plan.keys.pump.title if plan.keys.pump else mapping.pump_column,
            tag_column=plan.keys.tag and plan.keys.tag.title,
            value_column=None if group.values[0].tag else group.values[0].column.title,
            status_column=self._status_column or mapping.status_column,
            quality=self.scheme.name if any(v.grades for v in plan.values) else mapping.quality,
        )

    def _check_enough_was_read(self) -> None:
        table = self.plan.source.table
        for code in ("rows_without_time", "stray_times"):
            if self.tally.total(code) > self._row_count:
                cause = f"Most rows have no usable time: {self.tally.examples(code)}."
                remedy = "Export it with times like 2024-03-01 14:30:00, or check the date order."
                raise table.error(cause, remedy, setting="date_order")
        if self.mapping.status_column and self._status_column is None:
            titles = [column.title for column in self.plan.columns]
            raise table.missing_column(self.mapping.status_column, "status_column", titles)

    def _is_wanted(self, cells: _Keys, rows: int) -> bool:
        keys = self.plan.keys
        for what, column in (("pump", keys.pump), ("tag", keys.tag)):
            if column and not cells[column]:
                self.tally.add("rows_without_name", what, rows)
                return False
        tag = cells.get(keys.tag, "")
        if tag.startswith("$RT_") and tag.endswith("$"):  # WinCC marks its own stops and counts.
            self.tally.add("rows_not_data", f"`{tag}`", rows)
            return False
        return tag.casefold() not in map(str.casefold, self.mapping.ignore)

    def _chosen_scheme(self) -> Scheme:
        """One for the table, so that a tag that is bad throughout cannot pass for good."""
        if self.mapping.quality:
            return scheme_named(self.mapping.quality)
        counts: Counter[float | str] = Counter()
        headings: dict[type, str] = {}
        for (group, _), series in self.collected.series.items():
            for column in self.plan.groups[group].grades:
                grades, which = self.collected.codebook.distinct(series.column(column.index))
                for grade, count in zip(grades, np.bincount(which).tolist(), strict=True):
                    if not column.is_a("doubt"):
                        counts[grade] += count
                        headings.setdefault(type(grade), column.title)
        heading = headings.get(float) or headings.get(str, "")
        return choose_scheme(heading, counts, self.remembered.quality)

    def _assemble(self, group: int, series: Series, cells: _Keys) -> None:
        times, rows = self._times(series)
        codebook, condemned = self.collected.codebook, {}
        for column in self.plan.groups[group].grades:
            grades = series.pop(column.index, rows)
            condemned[column] = self.scheme.condemns(column.name, grades, codebook)
        mixed = repeats_times(times, self.tally) and not self.plan.keys.tag
        self.tally.add("mostly_repeated", count=mixed)
        values = self.plan.groups[group].values
        for value in values:
            numbers = series.pop(at := value.column.index, rows), series.pop(("units", at), rows)
            if mixed and len(values) > 1:
                refuse_mixed_rows(value.column, times, numbers[0])
            self._add_tag(value, cells, times, numbers, [condemned[each] for each in value.grades])

    def _times(self, series: Series) -> tuple[Times, Rows]:
        stamps = Stamps(*map(series.pop, STAMP_PARTS))
        times = dated(stamps, self.order, self.mapping.time_zone, self.tally)
        times = times[rows := rows_in_order(times, self.tally)]
        self._row_count += len(times)
        if not np.array_equal(times, self._last_times):  # Series with the same times share them.
            self._last_times = times
        return self._last_times, rows

    def _add_tag(
        self,
        value: ValueColumn,
        cells: _Keys,
        times: Times,
        numbers: Numbers,
        condemned: list[NDArray[np.bool_]],
    ) -> None:
        keys, codebook, (values, units) = self.plan.keys, self.collected.codebook, numbers
        tag = f"{self._spelled_as_first_met(cells.get(keys.tag, ''))} {value.tag}".strip()
        pump = self._spelled_as_first_met(cells.get(keys.pump, "")) or None
        if not keys.pump and self.mapping.pump_column == PUMP_PER_SHEET:
            pump = self.plan.source.table.sheet
        missing = np.isnan(values)
        codes = codes_in(values) if missing.any() else np.zeros(0, np.uint16)
        texts = codebook.counts(codes)
        mostly_text = (~missing).sum() <= sum(texts.values())
        if self._is_status(value, value.tag or tag, texts if mostly_text else {}):
            self._status_column = value.tag or tag
            self.status[pump] += status_runs(times, values, codebook, self.tally)
            return
        blank = missing & (codes == 0) if len(codes) else missing
        if value.only_as_status:
            return
        if texts and not read_states(tag, values, codes, texts, codebook, self.tally):
            refuse_names_given_once(value.column, len(texts), blank.mean())
            return
        if is_label(value.tag or tag, values):
            self.tally.add("label_columns", tag)
            return
        for bad in condemned:
            count = int((bad & ~np.isnan(values)).sum())
            self.tally.add("bad_quality", self.scheme.name, count)
            self.tally.add("mostly_bad_quality", tag, count > len(values) / 2)
            values[bad] = np.nan
        blank_sentinels(tag, values, self.tally)
        unit = unify_units(tag, values, units, codebook, self.tally)
        unit = unit or cells.get(keys.unit, "") or value.unit
        if not keys.tag and _is_sparse(blank, times):
            times, values = times[~blank], values[~blank]
        description = cells.get(keys.description, "") or value.column.description
        others = tuple(cells.get(each, "") for each in keys.others)
        track = Track(pump, tag, times, values, unit, description, others, value.column.index)
        self.tracks.append(track)

    def _spelled_as_first_met(self, name: str) -> str:
        """Historians ignore case in names, and people who type them do too."""
        # Word by word: within one file, `T 1 2` and `T 12` are two tags.
        return self._spellings.setdefault(" ".join(map(name_key, name.split())), name)

    def _is_status(self, value: ValueColumn, name: str, texts: dict[str, int]) -> bool:
        chosen = self.mapping.status_column
        if chosen is not None:
            return value.column.is_called(chosen) or name.casefold() == chosen.casefold()
        of_its_tag = value.only_as_status and value.column.is_a("tag_state")
        return name == self.remembered.status_column or is_status("" if of_its_tag else name, texts)


def _is_sparse(blank: NDArray[np.bool_], times: Times) -> bool:
    """Whether blanks mean `not recorded here`, as in a slower tag or one recorded on change."""
    if not blank.any() or blank.all():
        return False
    skips = np.diff(np.flatnonzero(~blank)) > 1 if blank.mean() >= 0.4 else np.zeros(0)
    return bool(len(skips) and skips.mean() >= 0.4) or not is_regular(intervals(times))
