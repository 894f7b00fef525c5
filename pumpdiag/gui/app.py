"""Starts the window. Nothing slow is imported before the start page is on screen."""

import signal
import sys
from enum import Enum
from pathlib import Path

from pumpdiag.gui import error_log
from pumpdiag.gui.display_check import require_display


def run(project: Path | None = None) -> int:
    require_display()
    from PySide6.QtCore import QEvent, QTimer, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from pumpdiag.gui.icons import app_icon
    from pumpdiag.gui.window.main_window import MainWindow

    usual_handler = qInstallMessageHandler(_log_if_fatal)
    app = QApplication.instance() or QApplication(["pumpdiag"])
    qInstallMessageHandler(usual_handler)
    QApplication.setApplicationName("pumpdiag")
    QApplication.setWindowIcon(app_icon())
    shorten_thread_switch_interval()
    # Ctrl+C in the terminal ends the program, instead of being shown as an error in the window.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    usual_hook, sys.excepthook = sys.excepthook, lambda _, error, __: window.report(error)
    window.show()
    app.processEvents()
    if project is not None:
        window.opener.open(project)
    QTimer.singleShot(0, window.warm_up)
    code = app.exec()
    # Plots that are left to the interpreter's shutdown can end in a segmentation fault.
    window.close()
    sys.excepthook = usual_hook
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return code


def _log_if_fatal(kind: Enum, _: object, message: str) -> None:
    """Qt ends the process itself when it cannot start, with no exception to catch."""
    print(message, file=sys.stderr)
    if kind.name == "QtFatalMsg":
        error_log.write_to_log(error_log.describe(message))


def shorten_thread_switch_interval() -> None:
    # Qt takes the interpreter lock for every cell that it paints. At Python's usual 5 ms between
    # turns, a table would take seconds to draw while the reader thread is busy.
    sys.setswitchinterval(0.0002)
