"""A project as a whole: its pumps, its report's heading, and packing it."""

import io
from pathlib import Path

from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.presentation.formats import listed
from pumpdiag.presentation.recommended_checks import load_catalogue
from pumpdiag.project import archive as packing
from pumpdiag.project.folder import Project, editing, is_project, open_project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.paths import AnyPath, check_source, check_target, reading, writing
from pumpdiag.workflows.exports import drop_unused
from pumpdiag.workflows.imports.batch import checked_name
from pumpdiag.workflows.tag_table import replace_pump

_LOGO_PIXELS = (800, 400)


def create_project(project: AnyPath, name: str = "") -> Path:
    folder = Path(project)
    if is_project(folder):
        raise InputError("There is a project here already.", "Open it instead.", str(folder))
    with editing(folder, create=True) as opened:
        opened.manifest = opened.manifest.replace(name=name.strip() or opened.manifest.name)
    return folder


def add_pump(project: AnyPath, name: str) -> None:
    with editing(Path(project)) as opened:
        opened.put(PumpRecord(name=_free_name(opened, name)))


def rename_pump(project: AnyPath, pump: str, name: str) -> None:
    """Files that use the old name still find the pump."""
    with editing(Path(project)) as opened:
        old = opened.pump(pump)
        name = checked_name(name) if opened.find(name) is old else _free_name(opened, name)
        new = old.replace(name=name, aliases=tuple(dict.fromkeys((*old.aliases, old.name))))
        pumps = tuple(new if record is old else record for record in opened.manifest.pumps)
        opened.manifest = opened.manifest.replace(pumps=pumps)
        replace_pump(opened, old.name, name)


def remove_pump(project: AnyPath, pump: str) -> None:
    with editing(Path(project)) as opened:
        gone = opened.pump(pump)
        pumps = tuple(record for record in opened.manifest.pumps if record is not gone)
        opened.manifest = opened.manifest.replace(pumps=pumps, last_import=None)
        replace_pump(opened, gone.name, None)
        drop_unused(opened)


def set_site(project: AnyPath, site: str, logo: AnyPath | bytes | None = None) -> None:
    """The site name and logo (a picture file, or its bytes) at the head of every report."""
    image = None if logo is None else _as_png(logo)
    with editing(Path(project)) as opened:
        part = opened.parts.write_logo(image) if image else None
        opened.manifest = opened.manifest.replace(site=site.strip(), logo=part)


def set_checks(project: AnyPath, checks: str | None) -> None:
    """The project's own recommended checks, as TOML text; None for the standard ones alone."""
    load_catalogue(checks)
    with editing(Path(project)) as opened:
        opened.manifest = opened.manifest.replace(checks=checks)


def pack_project(project: AnyPath, target: AnyPath, *, progress: Progress = silent) -> Path:
    check_target(Path(target))
    opened = open_project(Path(project))
    with writing(Path(target)):
        packing.pack(opened, Path(target), progress)
    return Path(target)


def pack_warning(project: AnyPath) -> str:
    """What a packed copy lacks, because the project has lost it too. Empty if nothing."""
    if lost := packing.lost_parts(open_project(Path(project))):
        return (
            f"Left out, being lost: {listed(lost)}. The readings in use are whole, but going back "
            "to an earlier model or import may fail."
        )
    return ""


def unpack_project(packed: AnyPath, folder: AnyPath, *, progress: Progress = silent) -> Path:
    check_source(Path(packed))
    with writing(Path(folder)):
        packing.unpack(Path(packed), Path(folder), progress)
    return Path(folder)


def _free_name(project: Project, name: str) -> str:
    if taken := project.find(name):
        raise InputError(f"That name already stands for {taken.name}.", "Choose another.")
    return checked_name(name)


def _as_png(logo: AnyPath | bytes) -> bytes:
    from PIL import Image

    file = "" if isinstance(logo, bytes) else str(logo)
    if not isinstance(logo, bytes):
        with reading(Path(logo)):
            logo = Path(logo).read_bytes()
    png = io.BytesIO()
    try:
        with Image.open(io.BytesIO(logo), formats=("PNG", "JPEG", "BMP", "GIF")) as image:
            image.thumbnail(_LOGO_PIXELS)
            image.convert("RGBA").save(png, "PNG")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("This is not a picture.", "Choose a PNG or JPEG file.", file) from error
    return png.getvalue()
