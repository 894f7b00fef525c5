"""Pumps that share a name, such as P-1 at North and P-1 at South."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pumpdiag.domain.records.history import name_key
from pumpdiag.importing.logs.columns import Parts
from pumpdiag.importing.logs.entries import Entry
from pumpdiag.importing.logs.pump_column import pumps_from_above
from pumpdiag.importing.logs.sheet import NO_COLUMN, Column, Sheet
from pumpdiag.importing.vocabulary import means, plain, tidy

_EQUIPMENT_NUMBER = re.compile(r"\D{0,4}\d{5,}")


def tell_sites_apart(logs: Sequence[tuple[Sheet, Parts]], entries: Sequence[Entry]) -> None:
    """Put the chosen site before each pump's name. `entries` are all rows of `logs`, in order."""
    chosen = next((parts.site for _, parts in logs if parts.site), None)
    if chosen is None:
        return
    sites = _cells(logs, chosen.name)
    known = _sites_by_pump(sites, entries)
    for entry, site in zip(entries, sites, strict=True):
        if not entry.pump:
            continue
        own = [site] if site else [*known[name_key(entry.pump)].values()] or [""]
        # With no site, a name that several sites use could be any of their pumps.
        entry.pump = f"{own[0]} {entry.pump}".strip() if len(own) == 1 else None


def ask_about_sites(logs: Sequence[tuple[Sheet, Parts]], entries: Sequence[Entry]) -> None:
    """One name in two places is two pumps, or one that was moved. Only the engineer knows."""
    columns = (c for _, parts in logs for c in parts.rest if _names_sites(c, parts))
    clashes = {}
    for name in dict.fromkeys(column.name for column in columns):
        known = _sites_by_pump(_cells(logs, name), entries)
        shared = (e.pump for e in entries if e.pump and len(known[name_key(e.pump)]) > 1)
        if pump := next(shared, None):
            sites = " and ".join([*known[name_key(pump)].values()][:3])
            clashes[name] = f"{pump} is listed under more than one {name} ({sites})"
    if clashes:
        cause = f"{next(iter(clashes.values()))}, so one name may stand for several pumps."
        remedy = "Choose the site column that tells them apart, or none if it is one pump."
        raise logs[0][0].table.error(cause, remedy, None, "site_column", [*clashes, NO_COLUMN])


def _names_sites(column: Column, parts: Parts) -> bool:
    if not column.is_called("site"):
        return False
    # An equipment number stays with its machine, wherever that is installed.
    if column.is_called("position") and parts.pump and parts.pump.mostly(_EQUIPMENT_NUMBER.match):
        return False
    return not (column.names_symptoms or column.mostly(lambda c: means(c, "log_cells.no_site")))


def _cells(logs: Sequence[tuple[Sheet, Parts]], name: str) -> list[str]:
    cells = []
    for sheet, _ in logs:
        own = column.each(tidy).tolist() if (column := sheet.find(name)) else []
        cells += pumps_from_above(sheet, own) if any(own) else [""] * len(sheet.row_numbers)
    return cells


def _sites_by_pump(sites: Sequence[str], entries: Sequence[Entry]) -> dict[str, dict[str, str]]:
    """Each pump's sites, each in its first spelling."""
    known: dict[str, dict[str, str]] = defaultdict(dict)
    pairs = ((e.pump, site) for e, site in zip(entries, sites, strict=True) if e.start)
    for pump, site in dict.fromkeys(pairs):
        if pump and site:
            known[name_key(pump)].setdefault(plain(site), site)
    return known
