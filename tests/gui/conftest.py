"""Every test of the window fails if it leaves a worker, a thread or a window behind."""

import multiprocessing
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.runner import JobRunner
from pumpdiag.gui.theme import LIGHT, apply_theme
from pumpdiag.gui.workspace import Workspace

PATIENCE_MS = 180_000


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    apply_theme(LIGHT)


@pytest.fixture(autouse=True)
def nothing_leaks(qapp, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PUMPDIAG_HOME", str(tmp_path_factory.mktemp("home")))
    processes, threads = set(multiprocessing.active_children()), set(threading.enumerate())
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    workers = set(multiprocessing.active_children()) - processes
    windows = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    readers = [t for t in set(threading.enumerate()) - threads if t.name.startswith("pumpdiag")]
    for worker in workers:
        worker.kill()
    for window in windows:
        window.close()
    assert not (workers or windows or readers), f"left behind: {workers}, {windows}, {readers}"


@pytest.fixture
def settle(qtbot):
    """Waits until a workspace or window has finished its jobs and shown their results."""

    def wait(worker):
        def is_idle():
            QApplication.processEvents()
            return not worker.busy

        qtbot.waitUntil(is_idle, timeout=PATIENCE_MS)

    return wait


@pytest.fixture
def jobs(qapp):
    """Its worker process starts with the first job."""
    runner = JobRunner()
    yield runner
    runner.close()


@pytest.fixture
def open_workspace(jobs, settle):
    """Opens a project. An error that no view handles fails the test."""
    reader, errors, opened = Reader(), [], []
    jobs.failed.connect(errors.append)
    reader.failed.connect(errors.append)

    def open_folder(folder):
        opened.append(Workspace(api.open_project(folder), jobs, reader))
        settle(opened[-1])
        return opened[-1]

    yield open_folder
    jobs.close()
    reader.close()
    assert not errors, [getattr(error, "details", error) for error in errors]
