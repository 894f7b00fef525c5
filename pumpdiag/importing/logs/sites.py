"""Pumps that share a name, such as P-1 at North and P-1 at South."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import combinations
from math import comb

from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.logs.pump_column import pumps_from_above
from pumpdiag.importing.logs.sheet import BY_FILE, BY_SHEET, NO_COLUMN, Column, Sheet
from pumpdiag.importing.periods import without_period
from pumpdiag.importing.vocabulary import means, plain, tidy

_EQUIPMENT_NUMBER = re.compile(r"\D{0,4}\d{5,}")
_MOST_SITES = 50
_Events = set[tuple[str, date]]
"""The pump and the day of each failure."""


class Sites:
    def __init__(self, logs: Sequence[tuple[Sheet, Parts]], entries: Sequence[Entry]) -> None:
        """`entries` are all rows of `logs`, in order."""
        self._logs, self._entries, self._table = logs, entries, logs[0][0].table
        self.by_pump: dict[str, str] = {}
        """Where the log says that each pump stands, for comparing with later logs."""

    def tell_apart(self, chosen: str, earlier: Mapping[str, FailureLog]) -> None:
        """Put its site before each pump's name, unless the project knows that pump without it."""
        sites = self._cells(chosen)
        known = self._of_pumps(sites)
        bare = {(plain(p), plain(s)) for log in earlier.values() for p, s in log.sites.items()}
        for entry, site in zip(self._entries, sites, strict=True):
            own = [site] if site else known.get(plain(entry.pump or ""), [""])
            if len(own) > 1:  # With no site, a name that several use could be any of their pumps.
                entry.pump = None
            elif not entry.pump:
                entry.pump = site if chosen == BY_SHEET and not known else None
            elif (plain(entry.pump), plain(own[0])) not in bare:
                entry.pump = f"{own[0]} {entry.pump}".strip()

    def ask_about_columns(self, explained: Collection[str], earlier: list[FailureLog]) -> None:
        """One name in two places is two pumps, or one that was moved. Only the engineer knows."""
        columns = (c for _, parts in self._logs for c in parts.rest if _may_name_sites(c, parts))
        names = {e.pump: plain(e.pump) for e in self._entries if e.pump and e.start}
        clashes = {}
        for name, column in {c.name: c for c in columns}.items():
            known = self._of_pumps(self._cells(name))
            if column.is_called("site") and not self.by_pump:
                self.by_pump = {pump: known[key][0] for pump, key in names.items() if key in known}
                for pump, site in (each for log in earlier for each in log.sites.items()):
                    if plain(site) not in map(plain, known.get(plain(pump), [site])):
                        known[plain(pump)].append(site)
            if pump := next((p for p, key in names.items() if len(known.get(key, ())) > 1), ""):
                sites = " and ".join(known[names[pump]][:3])
                clashes[name] = f"{pump} is listed under more than one {name} ({sites})"
        for name in (name for name in clashes if name not in explained):
            self._ask(clashes[name], *clashes)

    def ask_about_sheets(self) -> None:
        sheets: dict[str, _Events] = defaultdict(set)
        for entry in self._entries if len(self._logs) > 1 else ():
            if entry.start and not entry.left_out:
                sheets[entry.sheet or ""].add((entry.pump or "The pump", entry.start.date()))
        for one, other in combinations(sheets, 2):
            if pump := _shared_name({one: sheets[one], other: sheets[other]}):
                self._ask(f"{pump} has other failures in sheet {other} than in {one}", BY_SHEET)

    def ask_about_files(self, earlier: Mapping[str, FailureLog]) -> None:
        failures = (e for e in self._entries if not e.left_out) if earlier else ()
        own = {(e.pump, e.start.date()) for e in failures if e.pump and e.start}
        for name, log in earlier.items():
            theirs = {(p, f.start.date()) for p, each in log.failures.items() if p for f in each}
            if pump := _shared_name({self._table.file: own, name: theirs}):
                self._ask(f"{pump} has other failures here than in {name}", BY_FILE)

    def _ask(self, clash: str, *choices: str) -> None:
        cause = f"{clash}, so one name may stand for several pumps."
        remedy = "Choose what names the site, or none if it is one pump."
        raise self._table.error(cause, remedy, None, "site_column", [*choices, NO_COLUMN])

    def _cells(self, name: str) -> list[str]:
        cells = []
        for sheet, _ in self._logs:
            if column := sheet.find(name):
                cells += pumps_from_above(sheet, column.each(tidy).tolist())
            else:
                source = {BY_SHEET: sheet.table.sheet, BY_FILE: sheet.table.file}.get(name) or ""
                cells += [without_period(source)] * len(sheet.row_numbers)
        return cells

    def _of_pumps(self, sites: Sequence[str]) -> dict[str, list[str]]:
        """Each pump's sites, each in its first spelling."""
        known: dict[str, dict[str, str]] = defaultdict(dict)
        pairs = ((e.pump, site) for e, site in zip(self._entries, sites, strict=True) if e.start)
        for pump, site in dict.fromkeys(pairs):
            if pump and site:
                known[plain(pump)].setdefault(plain(site), site)
        return {pump: list(own.values()) for pump, own in known.items()}


def earlier_answer(file: str, earlier: Mapping[str, FailureLog]) -> str | None:
    """Whether a file's name is its site holds for the files of that name in other periods."""
    own = plain(without_period(file))
    same = [log for name, log in earlier.items() if plain(without_period(name)) == own]
    return next((s for log in same if (s := log.mapping.site_column) in (BY_FILE, NO_COLUMN)), None)


def _may_name_sites(column: Column, parts: Parts) -> bool:
    if column.names_symptoms or column.mostly(lambda cell: means(cell, "log_cells.no_site")):
        return False
    # An equipment number stays with its machine, wherever that is installed.
    unique = parts.pump is None or parts.pump.mostly(_EQUIPMENT_NUMBER.match)
    if column.is_called("site"):
        return not (unique and column.is_called("position"))
    if unique or column not in parts.unexplained or column.mentions("sorting", "machine"):
        return False
    coded = all(map(str.isdigit, column.filled)) and len(set(map(len, column.filled))) == 1
    short = column.holds == "text" and column.mostly(lambda cell: len(cell.split()) < 5)
    filled = column.is_filled.sum()
    everywhere = filled > 0.9 * len(column.codes) or (
        column.is_filled[0] and filled == column.distinct
    )
    few = column.distinct <= min(_MOST_SITES, max(len(column.codes) / 2, 3))
    return bool((coded or short) and everywhere and few and not column.is_flag)


def _shared_name(sources: Mapping[str, _Events]) -> str | None:
    """A pump in two sheets or files, unless one follows the other or they list the same."""
    places = [without_period(name) for name in sources]
    if len(set(map(plain, places))) < 2 or any(means(p, "log_cells.no_site") for p in places):
        return None
    one, other = ({(plain(pump), day) for pump, day in each} for each in sources.values())
    shared = {pump for pump, _ in one} & {pump for pump, _ in other}
    if not shared:
        return None
    days = [sorted(day for _, day in each) for each in (one, other)]
    first, last = max(own[0] for own in days), min(own[-1] for own in days)
    if first <= last:
        meanwhile = [
            {(p, day) for p, day in each if p in shared and first <= day <= last}
            for each in (one, other)
        ]
        differ = 2 * len(one & other) < max(min(map(len, meanwhile)), 1)
    else:
        # A few failures at two sites can follow one another by chance.
        few = comb(len(one) + len(other), min(len(one), len(other), 3)) < 20
        words = (re.findall(r"[^\W\d_]{2,}", place) for place in places)
        named = all(not all(means(word, "log_cells.any_log") for word in own) for own in words)
        differ = few and named and first.year == last.year
    return (
        min(p for each in sources.values() for p, _ in each if plain(p) in shared)
        if differ
        else None
    )
