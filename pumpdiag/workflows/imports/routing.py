"""Which pump a file's rows belong to."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import SensorFile
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.tags import Tag
from pumpdiag.plant.ownership import in_doubt
from pumpdiag.plant.pump_names import bare, stands_in
from pumpdiag.presentation import formats
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.tag_table import known_pumps

UNNAMED_PUMP = "Pump 1"


def called(project: Project, name: str) -> PumpRecord | None:
    """The pump that a file means by `name`: P101, p-101 and P 101 are one pump."""
    return project.find(name) or project.spelled_like(name)


def in_file_name(names: Collection[str], path: Path) -> str | None:
    """The one pump whose name stands in the file's, as in `P101_week32.csv`."""
    found = [name for name in names if stands_in(name, path.name)]
    longest = max(found, key=len, default="")
    return longest if found and all(stands_in(name, longest) for name in found) else None


def by_table(
    project: Project, read: SensorFile, rows: Sequence[Tag], pump: str | None
) -> dict[str, list[str]]:
    """Each pump's tags in an export of several pumps. Empty where the file is not one."""
    owners = sole_owners(rows)
    shared = {row.name for row in project.manifest.tags if len(row.pumps) > 1}
    if not owners and all(row.name in shared for row in rows if row.pumps):  # The weather, say.
        owners = list(dict.fromkeys(name for row in rows for name in row.pumps))
    if len(owners) < 2 or _is_one_pumps(read):
        return {}
    shares = {name: [row.name for row in rows if name in row.pumps] for name in owners}
    if pump is None:
        return shares
    # A name that is none of the file's pumps takes the whole file as one machine.
    return {name: shares[name] for name in owners if name == project.pump(pump).name}


def unsettled(
    project: Project, read: SensorFile, rows: Sequence[Tag], other_pumps: Collection[str]
) -> list[Tag]:
    """The likeliest rows for a new export that may be of one pump or of several. Else empty."""
    if _is_one_pumps(read) or any(known_tags(pump, read.tags) for pump in project.manifest.pumps):
        return []
    return in_doubt(rows, known_pumps(project, other_pumps))


def one_or_several(rows: Sequence[Tag], path: Path) -> InputError:
    likely = formats.listed(sole_owners(rows))
    return InputError(
        f"Its tags may be one pump's, or those of {likely or 'several pumps'}.",
        "If they are several pumps', add a tag list with a Tag and a Pump column. If they are one "
        "pump's, name it.",
        str(path),
        setting="pump",
        alternatives=[("tags", "")],
    )


def _is_one_pumps(read: SensorFile) -> bool:
    return any(samples.pump is not None or samples.status for samples in read.pumps)


def sole_owners(rows: Sequence[Tag]) -> list[str]:
    """The pumps that have a tag to themselves, unless most tags could be any pump's."""
    sole = [row.pumps[0] for row in rows if len(row.pumps) == 1]
    return list(dict.fromkeys(sole)) if len(sole) > sum(len(row.pumps) > 1 for row in rows) else []


def by_tags(project: Project, tags: Collection[str], path: Path) -> dict[str, set[str]]:
    """Each pump that an unlabelled export is for, with the tags that are its own."""
    shared = {pump.name: known_tags(pump, tags) for pump in project.manifest.pumps}
    fitting = {
        pump.name: shared[pump.name]
        for pump in project.manifest.pumps
        if 2 * len(shared[pump.name]) > min(len(pump.measured_tags), len(tags))
    }
    # Plant-wide tags, such as the ambient temperature, may belong to several pumps.
    distinct = all(
        2 * len(own & other) < len(own)
        for name, own in fitting.items()
        for other_name, other in fitting.items()
        if other_name != name
    )
    if fitting and distinct:
        return fitting
    names = tuple(fitting) or project.pump_names
    cause = "Its tags fit several pumps." if fitting else "Its tags fit none of the pumps."
    remedy = "Put the pump's name in the file's name, or say which pump it is for."
    raise InputError(cause, remedy, str(path), setting="pump", choices=names)


def first_pump(listed: Sequence[str], sensor_file: Path) -> str:
    """A name for the first pump, where neither the user nor its sensor file gave one."""
    if len(listed) < 2:
        return listed[0] if listed else UNNAMED_PUMP
    if named := in_file_name(listed, sensor_file):
        return named
    raise InputError(
        "The failure log covers several pumps, and this file does not say which it is for.",
        "Say which pump.",
        str(sensor_file),
        setting="pump",
        choices=listed,
    )


def known_tags(pump: PumpRecord, tags: Collection[str]) -> set[str]:
    known = {name_key(tag) for tag in (*pump.tags, *pump.tag_names)}
    return {tag for tag in tags if name_key(tag) in known}


def named_alike(one: str, other: str) -> bool:
    """P-101 and P-205B come from one naming scheme; P-101 and 10004567 do not."""
    return _scheme(one) == _scheme(other)


def no_such_pump(pump: str, listed: Collection[str], path: Path) -> InputError:
    shown = ", ".join(sorted(listed)[:12]) + (" and others" if len(listed) > 12 else "")
    return InputError(
        f"Its pump column names {shown}, but not '{pump}'.",
        "If one of those is this pump, say which.",
        str(path),
        setting="alias",
        choices=sorted(listed),
    )


def _scheme(name: str) -> str:
    return re.sub(r"\d+[a-z]?", "0", bare(name))
