"""Pumps that share a name, such as P-1 at North and P-1 at South."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import combinations
from pathlib import PurePath

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import FailureLog
from pumpdiag.domain.inputs.row_kinds import parse_rule
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.logs.pump_column import pumps_from_above
from pumpdiag.importing.logs.row_choice import RowChoice
from pumpdiag.importing.logs.sheet import BY_FILE, BY_FOLDER, BY_SHEET, NO_COLUMN, Column
from pumpdiag.importing.periods import without_period
from pumpdiag.importing.vocabulary import means, plain, tidy
from pumpdiag.presentation.formats import listed

_EQUIPMENT_NUMBER = re.compile(r"\D{0,4}\d{5,}")
_Earlier = Mapping[PurePath, FailureLog]
_Events = set[tuple[str, date]]
"""The pump and the day of each failure."""


class Sites:
    def __init__(
        self, logs: Sequence[RowChoice], entries: Sequence[Entry], path: PurePath, earlier: _Earlier
    ) -> None:
        """`entries` are all rows of `logs`, in order."""
        self._logs, self._entries, self._path, self._earlier = logs, entries, path, earlier
        self._parts = [log.parts for log in logs]
        self.by_pump: dict[str, str] = {}
        """Where the log says that each pump stands, for comparing with later logs."""

    def settle(self, answered: bool) -> str | None:
        """Returns what names the site. `answered` where that was said of this very file."""
        site = next(filter(None, (parts.mapping.site_column for parts in self._parts)), None)
        site = site and (own.name if (own := self._parts[0].site) else site.strip().casefold())
        if site is None:
            self._ask_about_columns()
            self._ask_about_sheets()
        elif site != NO_COLUMN:
            self._tell_apart(site)
        if self._earlier and not answered and site in (None, NO_COLUMN):
            self._ask_about_files()
        return site

    def _tell_apart(self, chosen: str) -> None:
        """Put its site before each pump's name, unless the project knows that pump without it."""
        sites = self._cells(chosen)
        known = self._of_pumps(sites)
        bare = {(plain(p), plain(s)) for e in self._earlier.values() for p, s in e.sites.items()}
        for entry, site in zip(self._entries, sites, strict=True):
            own = [site] if site else known.get(plain(entry.pump or ""), [""])
            if len(own) > 1:  # With no site, a name that several use could be any of their pumps.
                entry.pump = None
            elif not entry.pump:
                entry.pump = site if chosen == BY_SHEET and not known else None
            elif (plain(entry.pump), plain(own[0])) not in bare:
                entry.pump = f"{own[0]} {entry.pump}".strip()

    def _ask_about_columns(self) -> None:
        """One name in two places is two pumps, or one that was moved. Only the engineer knows."""
        columns = (c for parts in self._parts for c in parts.rest if _may_name_sites(c, parts))
        names = {e.pump: plain(e.pump) for e in self._entries if e.pump and e.start}
        earlier = [log for log in self._earlier.values() if log.kind == self._parts[0].sheet.kind]
        clashes = {}
        for name, column in {c.name: c for c in columns}.items():
            known = self._of_pumps(self._cells(name))
            if column.is_called("site") and not self.by_pump:
                self.by_pump = {pump: known[key][0] for pump, key in names.items() if key in known}
                for pump, site in (each for log in earlier for each in log.sites.items()):
                    if plain(site) not in map(plain, known.get(plain(pump), [site])):
                        known[plain(pump)].append(site)
            if pump := next((p for p, key in names.items() if len(known.get(key, ())) > 1), ""):
                sites = listed(known[names[pump]])
                clashes[name] = f"{pump} is listed under more than one {name} ({sites})"
        explained = [log.mode.name for log in self._logs if log.mode]
        explained += [name for rule in self._logs[0].rules.values() for name in parse_rule(rule)]
        for name in (name for name in clashes if name not in explained):
            self._ask(clashes[name], *clashes)

    def _ask_about_sheets(self) -> None:
        sheets: dict[str, _Events] = defaultdict(set)
        for entry in self._entries if len(self._logs) > 1 else ():
            if entry.start and not entry.left_out:
                sheets[entry.sheet or ""].add((entry.pump or "The pump", entry.start.date()))
        for one, other in filter(_may_be_two_sites, combinations(sheets, 2)):
            if pump := _shared_name((one, other), (sheets[one], sheets[other])):
                self._ask(f"{pump} has other failures in sheet {other} than in {one}", BY_SHEET)

    def _ask_about_files(self) -> None:
        failures = (entry for entry in self._entries if not entry.left_out)
        own, here = {(e.pump, e.start.date()) for e in failures if e.pump and e.start}, self._path
        # A file that goes on from a namesake was told from the others when that one was added.
        namesakes = [path for path in self._earlier if _place(path.name) == _place(self._path.name)]
        for path in namesakes or self._earlier:
            logged = self._earlier[path].failures
            events = own, {(p, f.start.date()) for p in logged if p for f in logged[p]}
            names, folders = (here.name, path.name), (here.parent.name, path.parent.name)
            if not namesakes:
                pump = _may_be_two_sites(names) and _shared_name(names, events)
            elif all(folders) and _place(folders[0]) != _place(folders[1]):
                pump = _shared_name(folders, events)
            else:  # Saved again under its name, a log corrects a few failures and not most.
                pump = names[0] == names[1] and _shared_name(names, events, fewest=3)
            if pump:
                clash = f"{pump} has other failures here than in {path if namesakes else path.name}"
                self._ask(clash, BY_FOLDER if namesakes else BY_FILE)

    def _ask(self, clash: str, *choices: str) -> None:
        cause = f"{clash}, so one name may stand for several pumps."
        remedy = "Choose what names the site, or none if it is one pump."
        remedy += " Each site needs a folder of its own." if BY_FOLDER in choices else ""
        raise InputError(cause, remedy, setting="site_column", choices=[*choices, NO_COLUMN])

    def _cells(self, name: str) -> list[str]:
        cells = []
        for sheet in (parts.sheet for parts in self._parts):
            if column := sheet.find(name):
                cells += pumps_from_above(sheet, column.each(tidy).tolist())
            else:
                above = {BY_SHEET: sheet.table.sheet, BY_FOLDER: self._path.parent.name}
                source = (above | {BY_FILE: self._path.name}).get(name) or ""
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


def earlier_answer(path: PurePath, earlier: _Earlier) -> str | None:
    """What was said of a file holds for the files of that name in other periods."""
    for other, log in earlier.items():
        beside = _place(other.parent.name) == _place(path.parent.name)
        binding = (BY_FILE, BY_FOLDER, NO_COLUMN) if beside else (BY_FILE,)
        if _place(other.name) == _place(path.name) and log.mapping.site_column in binding:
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
