"""A project as one file, for the USB stick."""

import shutil
import zipfile
import zlib
from pathlib import Path

from pumpdiag.domain.errors import ProjectError
from pumpdiag.domain.progress import Progress
from pumpdiag.project.computed import COMPUTED_NAME, MODELS
from pumpdiag.project.folder import MANIFEST, PARTS, Project, open_project
from pumpdiag.project.parts import PART_NAME
from pumpdiag.project.report_memory import LAST_REPORT
from pumpdiag.system.atomic_files import replacing, unfinished_twin


def pack(project: Project, target: Path, progress: Progress) -> None:
    needed = project.manifest.needs()
    paths = [project.parts.folder / name for name in sorted(needed) if project.parts.holds(name)]
    paths += [
        path for path, owner in project.models.files() if owner in needed and not path.is_symlink()
    ]
    with (
        replacing(target) as file,
        zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        archive.writestr(MANIFEST, project.manifest.model_dump_json(indent=1))
        if (memory := project.folder / LAST_REPORT).is_file() and not memory.is_symlink():
            archive.write(memory, LAST_REPORT)
        for done, path in enumerate(paths):
            progress(done / len(paths), "Packing")
            archive.write(path, f"{path.parent.name}/{path.name}")


def unpack(packed: Path, folder: Path, progress: Progress) -> None:
    """The folder appears whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ProjectError("This already exists.", "Choose a new or empty folder.", str(folder))
    folder.parent.mkdir(parents=True, exist_ok=True)
    staged = unfinished_twin(folder.absolute())
    shutil.rmtree(staged, ignore_errors=True)  # Left by an attempt that was killed.
    staged.mkdir()
    try:
        try:
            _extract(packed, staged, progress)
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
            raise ProjectError(
                "This is not a packed pumpdiag project, or it was damaged in copying.",
                "Pack the project and copy it again.",
                str(packed),
            ) from error
        try:
            open_project(staged)
        except ProjectError as error:
            raise ProjectError(error.cause, error.remedy, str(packed)) from error
        if folder.exists():
            folder.rmdir()
        staged.rename(folder)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _extract(packed: Path, folder: Path, progress: Progress) -> None:
    with zipfile.ZipFile(packed) as archive:
        members = [archive.getinfo(MANIFEST), *filter(_is_part, archive.infolist())]
        size = sum(member.file_size for member in members)
        if size > shutil.disk_usage(folder.parent).free:
            cause = f"It unpacks to {size / 1e6:,.0f} MB, more than the disk has free."
            raise ProjectError(cause, "Free some space, or choose another disk.", str(packed))
        for done, member in enumerate(members):
            progress(done / len(members), "Unpacking")
            archive.extract(member, folder)


def _is_part(member: zipfile.ZipInfo) -> bool:
    folder, _, name = member.filename.partition("/")
    names = {PARTS: PART_NAME, MODELS: COMPUTED_NAME}
    is_part = folder in names and bool(names[folder].fullmatch(name))
    return is_part or member.filename == LAST_REPORT
