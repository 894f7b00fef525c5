"""The ways into a project: new, open, a sample, or a packed file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.gui.dialogs.pickers import PACKED, Pickers
from pumpdiag.gui.dialogs.project_location import LocationDialog
from pumpdiag.gui.jobs import calls
from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.runner import Job, JobRunner
from pumpdiag.system.user_folder import home


class Opener(QObject):
    opening = Signal(object)
    updating = Signal()
    """Its results must first be made again, as a job that can be cancelled."""
    opened = Signal(object, object)
    """A project's summary, and the files to import into it."""

    def __init__(self, window: QWidget, jobs: JobRunner, reader: Reader, pickers: Pickers) -> None:
        super().__init__(window)
        self._window, self._jobs, self._reader, self._pickers = window, jobs, reader, pickers

    def open(self, folder: Path, files: Sequence[Path] = ()) -> None:
        self.opening.emit(folder)
        self._reader.read(partial(_load, folder.absolute()), lambda got: self._enter(files, *got))

    def choose(self) -> None:
        if folder := self._pickers.folder("Choose the project's folder", "projects"):
            self.open(folder)

    def new(self, files: Sequence[Path] = ()) -> None:
        hint = "A project is a folder that holds your pumps, their data and their models."
        dialog = LocationDialog(
            "New project", hint, "Create", "My plant", self._pickers, self._window
        )
        dialog.ask(
            lambda: self._create_and_open("Creating", "create_project", dialog.folder, files=files)
        )

    def sample(self, name: str) -> None:
        self.opening.emit(Path(name))
        self._reader.read(partial(api.copy_sample, name, home() / "samples"), self.open)

    def unpack(self, packed: Path | None = None) -> None:
        packed = packed or self._pickers.file("Choose a packed project", "packed", PACKED)
        if packed:
            hint = f"{packed.name} is unpacked into a new folder."
            dialog = LocationDialog(
                "Unpack", hint, "Unpack", packed.stem, self._pickers, self._window
            )
            dialog.ask(
                lambda: self._create_and_open("Unpacking", "unpack_project", packed, dialog.folder)
            )

    def _enter(self, files: Sequence[Path], summary: Any, is_up_to_date: bool) -> None:
        if is_up_to_date:
            self.opened.emit(summary, files)
            return
        self.updating.emit()
        job = Job("Opening the project", "update_results", (summary.folder,))
        job.done = partial(self._enter_updated, files, summary)
        self._jobs.submit(job)

    def _enter_updated(self, files: Sequence[Path], summary: Any, unsaved: Any) -> None:
        api.adopt_results(unsaved)
        self.opened.emit(summary, files)

    def _create_and_open(
        self, title: str, function: str, *args: Path, files: Sequence[Path] = ()
    ) -> None:
        done = partial(self.open, files=files)
        self._jobs.submit(Job(f"{title} the project", function, args, done=done))


def _load(folder: Path) -> Any:
    summary = api.open_project(folder)
    calls.load_window_modules()
    return summary, api.is_up_to_date(folder)
