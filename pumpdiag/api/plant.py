"""What is known of the plant: the tag table and the pumps' data sheets."""

from collections.abc import Sequence
from pathlib import Path

from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.tags import Tag
from pumpdiag.project.folder import editing, open_project
from pumpdiag.system.paths import AnyPath
from pumpdiag.workflows.imports.batch import FileToAdd
from pumpdiag.workflows.imports.lists import put_data_sheet
from pumpdiag.workflows.imports.proposal import proposed_plant
from pumpdiag.workflows.tag_table import replace_rows, rows_in_use


def load_tags(project: AnyPath) -> tuple[Tag, ...]:
    """The tag table: a row for each tag that has readings."""
    return tuple(rows_in_use(open_project(Path(project))))


def set_tags(project: AnyPath, tags: Sequence[Tag]) -> None:
    """Replace these rows. A new pump, quantity, position, role or unit makes the steps stale."""
    with editing(Path(project)) as opened:
        replace_rows(opened, tags)


def propose_tags(
    project: AnyPath, files: Sequence[FileToAdd], *, progress: Progress = silent
) -> tuple[Tag, ...]:
    """The rows for an export that is, or may be, of several pumps. Empty for any other files."""
    return proposed_plant(open_project(Path(project)), files, progress)


def set_data_sheet(project: AnyPath, pump: str | None, sheet: DataSheet) -> None:
    with editing(Path(project)) as opened:
        put_data_sheet(opened, opened.pump(pump).name, sheet)
