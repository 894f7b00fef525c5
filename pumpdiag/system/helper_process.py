"""A second process, which imports a slow library while this one starts and reads its files.

It only saves time. Whatever goes wrong in it, the work is done here, and meets any error here.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any, TypeVar

from pumpdiag.domain.progress import Progress
from pumpdiag.system.garbage_collector import collect_seldom

T = TypeVar("T")

_running: list[tuple[Any, Any, Any]] = []
"""The process and the pipes to and from it, while there is one."""


@contextmanager
def helper_with(*modules: str) -> Iterator[None]:
    if (os.cpu_count() or 1) > 1 and not sys.modules.keys() >= set(modules):
        context = multiprocessing.get_context("spawn")
        with suppress(OSError):
            # A pipe that goes both ways would be a socket, and pumpdiag opens none.
            (asked, calls), (answers, answered) = context.Pipe(False), context.Pipe(False)
            with asked, answered:
                process = context.Process(target=_serve, args=(asked, answered, modules))
                process.start()
            _running.append((process, calls, answers))
    try:
        yield
    finally:
        stop_helper()


def import_ahead(module: str) -> None:
    """In the helper, without waiting for it. With no helper, here."""
    for _, calls, _ in _running:
        with suppress(OSError):
            calls.send(module)
            return
    import_module(module)


def stop_helper() -> None:
    while _running:
        process, calls, answers = _running.pop()
        process.kill()
        calls.close()
        answers.close()


def in_helper(
    function: Callable[..., T],
    *arguments: Any,
    progress: Progress,
    meanwhile: Callable[[], object] = lambda: None,
) -> T:
    """`function(*arguments, progress)`, which must change nothing. With no helper, it runs here.

    `meanwhile` is called only if this process would otherwise wait.
    """
    for _, calls, answers in _running:
        with ExitStack() as on_error, suppress(EOFError, OSError):  # Either can show its end.
            on_error.callback(stop_helper)  # Or the next call would be given this one's answer.
            calls.send((function, arguments))
            meanwhile()
            while (message := answers.recv())[0] == "progress":
                progress(*message[1])
            on_error.pop_all()
            return message[1]
    return function(*arguments, progress)


def _serve(calls: Any, answers: Any, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both, and its parent stops it.
    collect_seldom()
    with suppress(Exception):
        for module in modules:
            import_module(module)
        while True:
            if isinstance(call := calls.recv(), str):
                import_module(call)
                continue
            function, arguments = call
            done = function(*arguments, lambda *at: answers.send(("progress", at)))
            answers.send(("done", done))
