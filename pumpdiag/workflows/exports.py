"""Exports of several pumps: stored once, with each pump given a share of their tags."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from pumpdiag.domain.inputs.readings import SampleBlock
from pumpdiag.domain.records.imported_files import SensorRecord
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project
from pumpdiag.project.samples import tags_in_block

_TAGS_PER_BLOCK = 100
"""Reading one tag of a block takes time for all of its tags."""

# A part is written once, so its tags never change.
_tags_in = lru_cache(maxsize=1000)(tags_in_block)


def narrowed(
    blocks: Iterable[SampleBlock], owners: Mapping[str, Sequence[str]]
) -> Iterator[SampleBlock]:
    """The same samples in blocks of few tags, with each pump's side by side."""
    owned = [tag for tags in owners.values() for tag in tags]
    for block in blocks:
        tags = list(block.values)
        if len(tags) > _TAGS_PER_BLOCK:
            tags = list(dict.fromkeys([*(tag for tag in owned if tag in block.values), *tags]))
        for first in range(0, len(tags), _TAGS_PER_BLOCK):
            some = tags[first : first + _TAGS_PER_BLOCK]
            yield SampleBlock(block.times, {tag: block.values[tag] for tag in some})


def with_export(project: Project, export: SensorRecord) -> None:
    exports = {each.sha256: each for each in (*project.manifest.exports, export)}
    project.manifest = project.manifest.replace(exports=tuple(exports.values()))


def share_of(project: Project, export: SensorRecord, tags: Collection[str]) -> SensorRecord:
    blocks = [
        block
        for block in export.blocks
        if not _tags_in(project.parts, block, export.name).isdisjoint(tags)
    ]
    own = list(filter(set(tags).__contains__, export.tags))
    return export.replace(tags=own, blocks=blocks, is_share=True)


def share_again(
    project: Project, name: str, gained: Collection[str], lost: Collection[str]
) -> None:
    """After the tag table has given the pump some tags, or taken some from it."""
    pump = project.pump(name)
    files = {file.sha256: file for file in pump.sensor_files}
    for export in project.manifest.exports:
        held = files[export.sha256].tags if export.sha256 in files else ()
        tags = {tag for tag in export.tags if tag in gained}
        tags |= {tag for tag in held if pump.tag_names.get(tag, tag) not in lost}
        if tags != set(held):
            new = share_of(project, export, tags)
            old = files.get(export.sha256, new)
            scales = {each for file in _shares(project, export) for each in file.scales}
            files[export.sha256] = old.replace(
                tags=new.tags, blocks=new.blocks, is_share=True, scales=sorted(scales)
            )
    kept = [file for file in files.values() if file.tags or not file.is_share]
    if tuple(kept) != pump.sensor_files:
        project.put(pump.replace(sensor_files=kept).stale_from(Step.PREPROCESS))


def _shares(project: Project, export: SensorRecord) -> list[SensorRecord]:
    files = (file for pump in project.manifest.pumps for file in pump.sensor_files)
    return [file for file in files if file.sha256 == export.sha256]


def drop_unused(project: Project) -> None:
    used = {file.sha256 for pump in project.manifest.pumps for file in pump.sensor_files}
    exports = [export for export in project.manifest.exports if export.sha256 in used]
    project.manifest = project.manifest.replace(exports=exports)
