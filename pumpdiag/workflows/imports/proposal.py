"""The pumps and tags that a batch of files would set up, for the engineer to confirm."""

from collections.abc import Sequence
from pathlib import Path

from pumpdiag.domain.progress import Progress, portion
from pumpdiag.domain.records.mapping import TableMapping
from pumpdiag.domain.records.tags import Tag
from pumpdiag.importing.sensors.reader import read_sensor_file
from pumpdiag.importing.tables.formats import preview
from pumpdiag.plant.guessing import GUESSABLE, with_guesses
from pumpdiag.plant.ownership import in_doubt, with_owners
from pumpdiag.plant.unit_letters import with_lettered_units
from pumpdiag.project.folder import Project
from pumpdiag.system.paths import reading
from pumpdiag.workflows.imports import routing
from pumpdiag.workflows.imports.batch import FileToAdd, read_companions
from pumpdiag.workflows.imports.importer import Importer
from pumpdiag.workflows.imports.saved_mappings import remembered_sensor_mapping
from pumpdiag.workflows.options import sort_options
from pumpdiag.workflows.tag_table import known_pumps, proposed_rows, put_rows


def proposed_plant(
    project: Project, files: Sequence[FileToAdd], progress: Progress
) -> tuple[Tag, ...]:
    """`project` is changed in memory only, and must not be saved."""
    importer = Importer(project, True, lambda: None)
    read_companions(importer, files)
    exports = [file for file in files if file.kind == "sensors" and file.pump is None]
    proposed: dict[str, Tag] = {}
    for done, file in enumerate(exports):
        if not _may_be_a_plant(project, Path(file.path), importer.logged_pumps):
            continue
        with reading(Path(file.path)):
            read = read_sensor_file(
                Path(file.path),
                sort_options(file.settings, with_sensors=True).sensor_mapping,
                remembered=remembered_sensor_mapping(project, None),
                progress=portion(progress, done / len(exports), (done + 1) / len(exports)),
            )
        rows = proposed_rows(project, read, importer.logged_pumps, adds_pumps=True)
        if routing.by_table(project, read, rows, None):
            put_rows(project, rows)
        else:
            rows = routing.unsettled(project, read, rows, importer.logged_pumps)
        proposed |= {row.name: row for row in with_lettered_units(rows, rows, read.values_of)}
    return tuple(proposed.values())


def _may_be_a_plant(project: Project, path: Path, other_pumps: Sequence[str]) -> bool:
    """From its first rows, so that one pump's long history is not read twice."""
    if any(not project.find(name) for row in project.manifest.tags for name in row.pumps):
        return True
    cells = {cell for row in preview(path, TableMapping()).rows for cell in row}
    listed = [row for row in project.manifest.tags if not row.pumps]
    cells -= {row.name for row in listed}
    names = (Tag(name=cell, guessed=GUESSABLE) for cell in cells if any(map(str.isalpha, cell)))
    known = known_pumps(project, other_pumps)
    rows = with_owners([*map(with_guesses, (*listed, *names))], known)
    return len(routing.sole_owners(rows)) > 1 or bool(in_doubt(rows, known))
