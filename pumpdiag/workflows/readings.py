"""A pump's stored samples, merged onto one clock."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from pumpdiag.analysis.quality.unit_changes import converted
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Readings, SampleBlock, Sampling, Times
from pumpdiag.domain.records.imported_files import SensorRecord, StoredSamples
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.clock.alignment import align, samples_by_tag
from pumpdiag.importing.clock.rests import LONGEST_REST
from pumpdiag.importing.clock.slow_tags import with_slow_tags
from pumpdiag.plant.formulas import with_calculated, with_sources
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError
from pumpdiag.project.samples import check_block
from pumpdiag.project.schema import PumpData, PumpRecord


def stored_readings(
    project: Project,
    data: PumpData,
    sampling: Sampling | None = None,
    *,
    tags: Collection[str] | None = None,
    since: datetime | None = None,
) -> Readings:
    resting = sampling.rest_levels if sampling else {}
    needed = None if tags is None else with_sources(tags, data.tag_table)

    def tag_of(file: StoredSamples, stored: str) -> str | None:
        tag = data.tag_names.get(stored, stored)
        is_own = file.only is None or stored in file.only
        return tag if is_own and (needed is None or tag in needed or tag in resting) else None

    def blocks_of(file: StoredSamples, first: datetime | None) -> list[SampleBlock]:
        own = partial(tag_of, file)
        return [
            project.blocks.read(block, file.name, own, first, file.scales) for block in file.blocks
        ]

    slow = samples_by_tag([blocks_of(file, None) for file in data.slow_files])
    # A value recorded before `since` may still be the one that holds at it.
    holds = (hold for tag, hold in sampling.holds.items() if tag not in slow) if sampling else ()
    first = (
        since - max(holds, default=timedelta(0)) - LONGEST_REST * bool(resting) if since else None
    )
    files = [blocks_of(f, first) for f in data.files if first is None or f.period.end >= first]
    measured = {tag for tag in needed or () if not data.tag_table.get(tag, Tag(name=tag)).formula}
    if measured and slow.keys() >= measured:  # With no other tag, their own times are the clock.
        files, sampling = [list(slow.values())], None
    readings = with_slow_tags(align(files, data.units, sampling), slow)
    units = {tag: unit for tag, unit in data.units.items() if tag in readings.values}
    readings = between(replace(readings, units=units, tag_table=data.tag_table), since, data.until)
    readings = with_calculated(converted(readings, data.unit_changes), data.tag_table, needed)
    asked = {tag: each for tag, each in readings.values.items() if tags is None or tag in tags}
    return replace(readings, values=asked)


def data_of(project: Project, pump: PumpRecord) -> PumpData:
    """Of a pump that must have readings."""
    if not pump.tags:
        remedy = "Add a historian export with at least one numeric tag."
        cause = f"{pump.name} has no sensor readings."
        raise InputError(cause, remedy, str(project.folder), command="learn")
    return pump.data


def between(readings: Readings, start: datetime | None, end: datetime | None) -> Readings:
    return readings.rows(rows_between(readings.times, start, end))


def rows_between(times: Times, start: datetime | None, end: datetime | None) -> slice:
    """Both ends are included."""
    # Stored times have microseconds, and samples may have nanoseconds.
    edges = (start, end + timedelta(microseconds=1) if end else None)
    return slice(
        *(edge and int(np.searchsorted(times, np.datetime64(edge, "ns"))) for edge in edges)
    )


def is_intact(project: Project, file: SensorRecord) -> bool:
    try:
        for name in file.blocks:
            check_block(project.parts, name, file.name)
    except DamagedPartError:
        return False
    return True
