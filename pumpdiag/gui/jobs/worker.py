"""The worker process. It imports no Qt.

A process, not a thread: it can be stopped in mid-fit, it does not hold the window's interpreter
lock, and if it runs out of memory the window lives on.
"""

import inspect
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.progress import Progress
from pumpdiag.system.garbage_collector import collect_seldom
from pumpdiag.system.memory import memory_errors_explained

_SECONDS_BETWEEN_REPORTS = 0.03


class UnexpectedError(Exception):
    """A fault of the program's own, with the traceback from where it happened."""

    def __init__(self, summary: str, details: str) -> None:
        super().__init__(summary, details)
        self.summary, self.details = summary, details

    def __str__(self) -> str:
        return self.summary

    @classmethod
    def of(cls, error: BaseException) -> "UnexpectedError":
        if isinstance(error, cls):
            return error
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


def serve(pipe: Connection) -> None:
    """Answer each call with any number of `progress` messages, then `done` or `failed`."""
    # Ctrl+C in a terminal reaches the whole process group; the window decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=_exit_with_window, daemon=True).start()
    try:
        pipe.send(("ready", None))
        while True:
            function, args, options = pipe.recv()
            pipe.send(_outcome(function, args, options, _reporter(pipe)))
    except (EOFError, ConnectionError):
        return


def _outcome(
    function: Callable[..., Any] | str, args: tuple, options: dict[str, Any], progress: Progress
) -> tuple[str, Any]:
    try:
        function = getattr(api, function) if isinstance(function, str) else function
        if "progress" in inspect.signature(function).parameters:
            options = {**options, "progress": progress}
        with memory_errors_explained():
            return "done", function(*args, **options)
    except InputError as error:
        return "failed", error
    except Exception as error:
        return "failed", UnexpectedError.of(error)


def _reporter(pipe: Connection) -> Progress:
    lock = threading.Lock()
    last_time, last_doing = 0.0, ""

    def report(fraction: float, doing: str) -> None:
        nonlocal last_time, last_doing
        with lock:
            if doing != last_doing or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
                last_time, last_doing = time.monotonic(), doing
                pipe.send(("progress", (float(fraction), doing)))

    return report


def _exit_with_window() -> None:
    window = multiprocessing.parent_process()
    assert window is not None
    window.join()
    os._exit(1)
