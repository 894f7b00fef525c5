"""Pumps that share a name, such as P-1 at North and P-1 at South."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import combinations
from pathlib import PurePath

from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.logs.pump_column import pumps_from_above
from pumpdiag.importing.logs.sheet import (
    BY_FILE,
    BY_FOLDER,
    BY_SHEET,
    NO_COLUMN,
    SOURCES,
    Column,
    Sheet,
)
from pumpdiag.importing.periods import without_period
from pumpdiag.importing.vocabulary import means, plain, tidy

_EQUIPMENT_NUMBER = re.compile(r"\D{0,4}\d{5,}")
_Events = set[tuple[str, date]]
"""The pump and the day of each failure."""


class Sites:
    def __init__(
        self, logs: Sequence[tuple[Sheet, Parts]], entries: Sequence[Entry], path: PurePath
    ) -> None:
        """`entries` are all rows of `logs`, in order."""
        self._logs, self._entries, self._path = logs, entries, path
        self.by_pump: dict[str, str] = {}
        """Where the log says that each pump stands, for comparing with later logs."""

    def tell_apart(self, chosen: str, earlier: Mapping[PurePath, FailureLog]) -> None:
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
        for one, other in filter(_may_be_two_sites, combinations(sheets, 2)):
            if pump := _shared_name((one, other), (sheets[one], sheets[other])):
                self._ask(f"{pump} has other failures in sheet {other} than in {one}", BY_SHEET)

    def ask_about_files(self, earlier: Mapping[PurePath, FailureLog]) -> None:
        failures = (e for e in self._entries if not e.left_out) if earlier else ()
        own, here = {(e.pump, e.start.date()) for e in failures if e.pump and e.start}, self._path
        # A file that goes on from a namesake was told from the others when that one was added.
        namesakes = [path for path in earlier if _place(path.name) == _place(here.name)]
        for path in namesakes or earlier:
            listed = earlier[path].failures
            events = own, {(p, f.start.date()) for p in listed if p for f in listed[p]}
            names, folders = (here.name, path.name), (here.parent.name, path.parent.name)
            if not namesakes:
                pump = _may_be_two_sites(names) and _shared_name(names, events)
            elif all(folders) and _place(folders[0]) != _place(folders[1]):
                pump = _shared_name(folders, events)
            else:  # Saved again under its name, a log corrects a few failures and not most.
                pump = here.name == path.name and _shared_name(names, events, fewest=3)
            if pump:
                shown, by = (
                    (f"the earlier {path}", BY_FOLDER) if namesakes else (path.name, BY_FILE)
                )
                self._ask(f"{pump} has other failures here than in {shown}", by)

    def _ask(self, clash: str, *choices: str) -> None:
        cause = f"{clash}, so one name may stand for several pumps."
        remedy = "Choose what names the site, or none if it is one pump."
        remedy += " Each site needs a folder of its own." if BY_FOLDER in choices else ""
        raise self._logs[0][0].table.error(
            cause, remedy, None, "site_column", [*choices, NO_COLUMN]
        )

    def _cells(self, name: str) -> list[str]:
        cells = []
        for sheet, _ in self._logs:
            if column := sheet.find(name):
                cells += pumps_from_above(sheet, column.each(tidy).tolist())
            else:
                sources = sheet.table.sheet or "", self._path.name, self._path.parent.name
                source = dict(zip(SOURCES, sources, strict=True)).get(name, "")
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


def earlier_answer(path: PurePath, earlier: Mapping[PurePath, FailureLog]) -> str | None:
    """What was said of a file holds for the files of that name in other periods."""
    for other, log in earlier.items():
        beside = _place(other.parent.name) == _place(path.parent.name)
        binding = (BY_FILE, BY_FOLDER, NO_COLUMN) if beside else (BY_FILE,)
        if (
            plain(_place(other.name)) == plain(_place(path.name))
            and log.mapping.site_column in binding
        ):
            return log.mapping.site_column
    return None


def _may_name_sites(column: Column, parts: Parts) -> bool:
    if column.names_symptoms or column.mostly(lambda cell: means(cell, "log_cells.no_site")):
        return False
    # An equipment number stays with its machine, wherever that is installed.
    unique = parts.pump is None or parts.pump.mostly(_EQUIPMENT_NUMBER.match)
    if column.is_called("site"):
        return not (unique and column.is_called("position"))
    if unique or column not in parts.unexplained or column.mentions("sorting", "machine"):
        return False
    named_once = column.is_filled[0] and column.is_filled.sum() == column.distinct
    return bool(column.holds_labels and (named_once or column.is_filled.mean() > 0.9))


def _shared_name(places: Sequence[str], sources: Sequence[_Events], fewest: int = 0) -> str | None:
    """A pump in two sheets or files that may be of two sites, as their failures or names differ."""
    one, other = ({(plain(pump), day) for pump, day in each} for each in sources)
    if not (shared := {pump for pump, _ in one} & {pump for pump, _ in other}):
        return None
    days = [sorted(day for _, day in each) for each in (one, other)]
    first, last = max(own[0] for own in days), min(own[-1] for own in days)
    if first <= last:
        meanwhile = min(
            sum(pump in shared and first <= day <= last for pump, day in each)
            for each in (one, other)
        )
        differ = meanwhile >= fewest and 2 * len(one & other) < max(meanwhile, 1)
    else:  # One may continue the other, unless each is named after something else.
        mine, theirs = map(_proper_names, places)
        differ = bool(mine - theirs and theirs - mine)
    return min(pump for pump, _ in sources[0] if plain(pump) in shared) if differ else None


def _proper_names(place: str) -> set[str]:
    """`north` for `North failures`, and nothing for `Export 2` or `Log B`."""
    words = re.findall(r"[^\W\d_]+|\d+", _place(place))
    own = {word for word in words if not means(word, "log_cells.any_log")}
    return own if any(word[1:].isalpha() for word in own) else set()


def _place(name: str) -> str:
    return without_period(name).casefold()


def _may_be_two_sites(names: Sequence[str]) -> bool:
    one, other = (plain(_place(name)) for name in names)
    return one != other and not any(means(each, "log_cells.no_site") for each in (one, other))
