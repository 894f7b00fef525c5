"""Walks the window through each of its screens, for the screenshots and for tests."""

import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QTabWidget, QWidget

from pumpdiag.domain.records.settings import Step
from pumpdiag.gui.importing.preview_dialog import ImportDialog
from pumpdiag.gui.views.page_names import PUMP_PAGES
from pumpdiag.gui.window.main_window import MainWindow

Screens = Iterator[tuple[str, QWidget]]


def rest(window: MainWindow) -> None:
    """Until the window has been idle for a few turns, as layouts settle one level a turn."""
    idle = 0
    while idle < 4:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        idle = 0 if window.busy else idle + 1
        time.sleep(0.002)


def open_dialog(window: MainWindow) -> QDialog:
    rest(window)
    return [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()][-1]


def pages(window: MainWindow, pump: str) -> Screens:
    view = window.project
    yield from _each_tab(window, "fleet", view.show_fleet())
    optional = ["performance"] if view.workspace.results(pump).performance else []
    for page in (*optional, *PUMP_PAGES):
        shown = view.show_pump(pump, page)
        if page != "wizard":
            yield from _each_tab(window, page, shown)
    for step in Step:
        shown.show_step(step)
        yield from _each_tab(window, step.name.lower(), shown.page)


def dialogs(window: MainWindow, files: list[Path]) -> Screens:
    view = window.project
    pump = view.chosen_pump
    for name, start in (
        ("new-project", window.opener.new),
        ("export", lambda: view.exporter.ask(None)),
        ("checks", view.commands.edit_checks),
        ("tags", view.commands.edit_tags),
        ("data-sheet", lambda: view.commands.edit_data_sheet(pump)),
        ("add-pump", view.commands.add_pump),
        ("remove-pump", lambda: view.commands.remove_pump(pump)),
        ("import", lambda: view.importer.take(files, with_preview=True)),
    ):
        if files or name != "import":
            start()
            if isinstance(log := open_dialog(window), ImportDialog):
                yield "new-log", log
                log.accept()
            yield name, (dialog := open_dialog(window))
            if name == "import":
                dialog.preview_requested.emit([file.kind for file in dialog.files].index("sensors"))
                yield "preview", (preview := open_dialog(window))
                preview.reject()
            dialog.reject()
    window.show_manual("tutorial")
    rest(window)
    yield "manual", window.manual
    window.manual.close()


def _each_tab(window: MainWindow, name: str, page: QWidget) -> Screens:
    rest(window)
    yield name, window
    number = 1
    for tabs in page.findChildren(QTabWidget):
        first = tabs.currentIndex()
        for place in range(tabs.count()):
            if place != first and tabs.isVisible():
                tabs.setCurrentIndex(place)
                rest(window)
                number += 1
                yield f"{name}-{number}", window
        tabs.setCurrentIndex(first)
