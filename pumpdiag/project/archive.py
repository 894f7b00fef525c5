"""A project as one file, for the USB stick."""

import shutil
import zipfile
import zlib
from pathlib import Path

from pumpdiag.domain.errors import ProjectError
from pumpdiag.domain.progress import Progress
from pumpdiag.project.computed import COMPUTED_NAME, MODELS
from pumpdiag.project.folder import MANIFEST, PARTS, Project, check_writable_path, open_project
from pumpdiag.project.manifest_text import text_of
from pumpdiag.project.parts import PART_NAME, DamagedPartError
from pumpdiag.project.report_memory import LAST_REPORT
from pumpdiag.project.samples import check_block
from pumpdiag.system.atomic_files import patiently, replacing, unfinished_twin


def pack(project: Project, target: Path, progress: Progress) -> None:
    _check_parts(project, progress)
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
        archive.writestr(MANIFEST, project.changed_text or text_of(project.manifest))
        if (memory := project.folder / LAST_REPORT).is_file() and not memory.is_symlink():
            archive.write(memory, LAST_REPORT)
        for done, path in enumerate(paths):
            progress((1 + 3 * done / len(paths)) / 4, "Packing")
            archive.write(path, f"{path.parent.name}/{path.name}")


def lost_parts(project: Project) -> list[str]:
    """Once `pack` has accepted a project, only an earlier model or Undo can still need these."""
    parts = filter(PART_NAME.fullmatch, sorted(project.manifest.needs()))
    return [name for name in parts if not project.parts.holds(name)]


def unpack(packed: Path, folder: Path, progress: Progress) -> None:
    """The folder appears whole or not at all."""
    check_writable_path(folder)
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
            patiently(folder.rmdir, folder)
        patiently(lambda: staged.rename(folder), folder)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _check_parts(project: Project, progress: Progress) -> None:
    """Damage must come to light here, where the exports that mend it are still at hand."""
    manifest = project.manifest
    files = [*manifest.exports, *(file for pump in manifest.pumps for file in pump.sensor_files)]
    imported = {block: file.name for file in files for block in file.blocks}
    for done, (block, source) in enumerate(imported.items()):
        progress(done / len(imported) / 4, "Checking")
        check_block(project.parts, block, source)
    for pump in manifest.pumps:
        for block in set(pump.model.data.blocks if pump.model else ()) - imported.keys():
            try:
                check_block(project.parts, block, f"the model of {pump.name}")
            except DamagedPartError as error:
                remedy = f"Learn {pump.name} again."
                raise DamagedPartError(error.cause, remedy, error.file) from error
    if manifest.logo:
        project.parts.read_logo(manifest.logo)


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
