"""Work for the worker or the reader that is more than one call of the API. It imports no Qt."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pumpdiag import api
from pumpdiag.domain.errors import InputError


def kinds_of(files: Sequence[Path]) -> list[str]:
    return [api.kind_of_file(file) for file in files]


def unfamiliar_logs(project: Path, files: Sequence[Path]) -> list[list[Path]]:
    """The logs of kinds that the project has not seen, with those that look alike together."""
    alike: dict[object, list[Path]] = {}
    for file in files:
        if not api.is_familiar_log(project, file):
            try:
                headings = max(api.preview_file(file).rows, key=_filled, default=())
            except InputError:
                headings = ()
            alike.setdefault(headings or file, []).append(file)
    return list(alike.values())


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def load_window_modules() -> None:
    """Import what a project's pages need. It takes a second, so it runs on the reader's thread."""
    import_module("pumpdiag.gui.window.project_view")
    for name in dir(api):
        getattr(api, name)
