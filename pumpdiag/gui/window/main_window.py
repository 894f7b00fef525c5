"""The frame around the start page or the open project."""

import gc
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from pumpdiag import __version__, api
from pumpdiag.domain.errors import InputError
from pumpdiag.gui import error_log
from pumpdiag.gui.dialogs.pickers import Pickers
from pumpdiag.gui.jobs import calls
from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.runner import JobRunner
from pumpdiag.gui.jobs.worker import UnexpectedError
from pumpdiag.gui.manual import ManualWindow
from pumpdiag.gui.preferences import Preferences
from pumpdiag.gui.project_files import project_or_exports
from pumpdiag.gui.theme import DARK, LIGHT, apply_theme
from pumpdiag.gui.widgets.labels import ElidedLabel
from pumpdiag.gui.widgets.layout import column, discard, empty_out, panel
from pumpdiag.gui.widgets.message import MessageBar
from pumpdiag.gui.widgets.text_field import finish_typing
from pumpdiag.gui.window.job_strip import JobStrip
from pumpdiag.gui.window.menus import Menus
from pumpdiag.gui.window.opener import Opener
from pumpdiag.gui.window.start_page import StartPage
from pumpdiag.system.memory import is_out_of_memory, out_of_memory

if TYPE_CHECKING:
    from pumpdiag.domain.results.pump import ProjectSummary
    from pumpdiag.gui.window.project_view import ProjectView
    from pumpdiag.gui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        self.preferences = Preferences()
        self._apply_theme()
        super().__init__()
        self.jobs, self.reader = JobRunner(self), Reader(self)
        self.pickers = Pickers(self, self.preferences)
        self.opener = Opener(self, self.jobs, self.reader, self.pickers)
        self.project: ProjectView | None = None
        self.manual: ManualWindow | None = None
        self._last_logged = ""
        self.menus = Menus(self, self.opener, self.preferences)
        self.menus.close_requested.connect(self.close_project)
        self.menus.theme_chosen.connect(self.set_theme)
        self.menus.manual_requested.connect(self.show_manual)
        self.menus.about_requested.connect(self.show_about)
        self._lay_out()
        self.jobs.failed.connect(self.report)
        self.reader.failed.connect(self.report)
        self.opener.opening.connect(lambda at: self.messages.show_message(f"Opening {at.name}…"))
        self.opener.updating.connect(self.messages.clear)
        self.opener.opened.connect(self._open_project)
        self._show(None)

    @property
    def busy(self) -> bool:
        return self.jobs.busy or self.reader.busy

    def warm_up(self) -> None:
        """Load what the first project and the first job will need, while the user looks around."""
        self.reader.read(calls.load_window_modules)
        # The libraries' objects are never freed, and scanning them for garbage stalls the window.
        self.reader.read(gc.freeze)
        self.jobs.keep_warm(api.warm_up)

    def report(self, error: BaseException) -> None:
        error = out_of_memory() if is_out_of_memory(error) else error
        if isinstance(error, InputError):
            self.messages.show_message(str(error), "error")
            return
        unexpected = UnexpectedError.of(error)
        entry = error_log.describe(unexpected.details)
        # An error in a paint event recurs with every repaint, and is logged only once.
        logged = unexpected.details == self._last_logged or error_log.write_to_log(entry)
        self._last_logged = unexpected.details if logged else ""
        where = f" The details are in {error_log.log_path()}." if logged else ""
        text = (
            f"Something went wrong in pumpdiag ({str(unexpected)[:300]}). You can carry on.{where}"
        )
        if text != self.messages.text:
            copy = partial(QApplication.clipboard().setText, entry)
            self.messages.show_message(text, "error", [("Copy details", copy)])

    def close_project(self) -> None:
        if self._finish_saving():
            self._show(None)

    def set_theme(self, name: str) -> None:
        """Pages take their colours when they are built, so they are built again."""
        self.preferences.remember("theme", name)
        self._apply_theme()
        self.menus.recolour()
        if self.manual:
            discard(self.manual)
            self.manual = None
        if self.project:
            self.project.rebuild()
        else:
            self._show(None)

    def show_manual(self, topic: str = "") -> None:
        self.manual = self.manual or ManualWindow(self)
        self.manual.open_at(topic or (self.project.help_topic if self.project else "index"))

    def show_about(self) -> None:
        self.messages.show_message(
            f"pumpdiag {__version__} works on this computer alone, and never uses "
            f"the network. Its preferences and error log are in {error_log.log_path().parent}."
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _paths_in(event.mimeData()):
            # Never a move, after which the file manager would delete the originals.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.reader.read(
            partial(project_or_exports, _paths_in(event.mimeData())), self._take_dropped
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.project:
            self.project.workspace.reload_if_outdated()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._finish_saving():
            event.ignore()
            return
        self.preferences.remember("geometry", self.saveGeometry())
        self._drop_page()
        if self.manual:
            self.manual.close()
        self.jobs.close()
        self.reader.close()

    def _lay_out(self) -> None:
        self.messages = MessageBar(closable=True)
        self._page = column()
        self.setCentralWidget(centre := panel(column(self.messages, (self._page, 1), gap=0)))
        # A crowded page is squeezed, rather than pushing the window off a small screen.
        centre.setMinimumSize(900, 440)
        self._status = ElidedLabel(role="muted")
        self._status.setContentsMargins(8, 0, 0, 0)
        self.job_strip = JobStrip(self.jobs)
        self.statusBar().addWidget(self._status, 1)
        self.statusBar().addPermanentWidget(self.job_strip, 2)
        self.statusBar().setSizeGripEnabled(False)
        self.menus.recolour()
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.layout("geometry")):
            room = self.screen().availableSize()
            self.resize(min(1440, room.width() - 20), min(860, room.height() - 50))

    def _apply_theme(self) -> None:
        name = self.preferences.text("theme", "system")
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        apply_theme(DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT)

    def _finish_saving(self) -> bool:
        """False if an edit could not be saved: the project then stays open to show the error."""
        finish_typing()
        errors: list[Exception] = []

        def note(error: Exception) -> None:
            errors.append(error)

        self.jobs.failed.connect(note)
        self.jobs.finish_saving()
        self.jobs.failed.disconnect(note)
        return not errors

    def _open_project(self, summary: "ProjectSummary", files: Sequence[Path]) -> None:
        from pumpdiag.gui.workspace import Workspace

        if self._finish_saving():
            self.preferences.remember_project(summary.folder)
            self.preferences.remember_folder("projects", _usual_place(summary, self.preferences))
            self._show(Workspace(summary, self.jobs, self.reader))
            if self.project and files:
                self.project.importer.take(files)

    def _show(self, workspace: "Workspace | None") -> None:
        self._drop_page()
        self.messages.clear()
        if workspace is None:
            tutorial = partial(self.show_manual, "tutorial")
            self._page.addWidget(StartPage(self.opener, self.preferences.recent_projects, tutorial))
        else:
            from pumpdiag.gui.window.project_view import ProjectView

            self.project = ProjectView(workspace, self.messages, self.pickers)
            self.project.moved.connect(self._refresh)
            workspace.undo_stack.indexChanged.connect(self._refresh)
            self._page.addWidget(self.project)
        self._refresh()

    def _drop_page(self) -> None:
        self.project = None
        empty_out(self._page)

    def _refresh(self) -> None:
        self.menus.refresh(self.project)
        summary = self.project.workspace.summary if self.project else None
        self.setWindowTitle(f"{summary.name} – pumpdiag" if summary else "pumpdiag")
        where = summary and (
            "A sample, with simulated data" if summary.simulated else summary.folder
        )
        self._status.setText(str(where or ""))

    def _take_dropped(self, dropped: tuple[Path | None, list[Path]]) -> None:
        project, files = dropped
        if project and project.is_dir():
            self.opener.open(project)
        elif project:
            self.opener.unpack(project)
        elif not files:
            self.messages.show_message("That folder holds no exports or logs.", "warning")
        elif self.project:
            self.project.importer.take(files)
        else:
            self.opener.new(files)


def _usual_place(summary: "ProjectSummary", preferences: Preferences) -> Path:
    """Samples are copied to a hidden folder, which is no place for the next new project."""
    return preferences.last_folder("projects") if summary.simulated else summary.folder.parent


def _paths_in(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
