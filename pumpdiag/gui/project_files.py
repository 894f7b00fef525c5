"""Telling a project, a packed project and exports apart, as when they are dropped on the window."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pumpdiag.gui.dialogs.pickers import EXPORT_ENDINGS

MANIFEST = "project.json"


def project_or_exports(paths: Sequence[Path]) -> tuple[Path | None, list[Path]]:
    if project := _project_in(paths):
        return project, []
    files: list[Path] = []
    for path in paths:
        files += sorted(filter(_is_export, path.iterdir())) if path.is_dir() else [path]
    return None, files


def _project_in(paths: Sequence[Path]) -> Path | None:
    """A project's folder, or its packed file."""
    if len(paths) != 1:
        return None
    path = paths[0].parent if paths[0].name == MANIFEST else paths[0]
    if path.suffix.lower() == ".zip":
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return path if MANIFEST in archive.namelist() else None
    return path if (path / MANIFEST).is_file() else None


def _is_export(path: Path) -> bool:
    # Excel keeps a ~$ file beside a workbook that is open.
    is_hidden = path.name.startswith(("~$", "."))
    return path.is_file() and path.suffix.lower() in EXPORT_ENDINGS and not is_hidden
