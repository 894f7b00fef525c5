"""Runs jobs one after another in the worker process."""

import multiprocessing
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from pumpdiag.domain.errors import InputError
from pumpdiag.gui.jobs.worker import serve
from pumpdiag.system.atomic_files import unfinished_twin

_POLL_MS = 10


class WorkerDiedError(InputError):
    pass


@dataclass(eq=False)
class Job:
    title: str
    """Empty for the warm-up, which is not shown and does not count as being busy."""
    function: Callable[..., Any] | str
    """Or an API function's name, where importing it would load pandas on the start page."""
    args: tuple = ()
    options: dict[str, Any] = field(default_factory=dict)
    done: Callable[[Any], object] | None = None
    failed: Callable[[Exception], object] | None = None
    must_finish: bool = False
    """Saving an edit: neither Cancel nor closing the window may drop it."""


class JobRunner(QObject):
    started = Signal(object)
    progressed = Signal(float, str)
    ended = Signal(object)
    """Emitted for every job that ends, before its `done` or `failed` is called."""
    failed = Signal(object)
    """With the error of a job that has no `failed` of its own."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: deque[Job] = deque()
        self._current: Job | None = None
        self._process: BaseProcess | None = None
        self._pipe: Connection | None = None
        self._ready = False
        self._warm_up: Callable[[], object] | None = None
        # Polled: Qt cannot watch a Windows pipe, and on a thread Python could free Qt's objects.
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def jobs(self) -> list[Job]:
        """The running job, then those that wait."""
        return [job for job in (self._current, *self._waiting) if job and job.title]

    @property
    def busy(self) -> bool:
        return bool(self.jobs)

    def keep_warm(self, warm_up: Callable[[], object]) -> None:
        """Start the worker now, and have it and any successor call `warm_up` while idle."""
        self._warm_up = warm_up
        self._start_worker()

    def submit(self, job: Job) -> None:
        self._waiting.append(job)
        self._start_worker()
        self._timer.start()
        self.started.emit(job)

    def cancel(self, only: Job | None = None) -> None:
        """Stop what runs and drop what waits. Saves are atomic, so killing damages nothing."""
        dropped = [job for job in self.jobs if not job.must_finish and only in (None, job)]
        self._waiting = deque(job for job in self._waiting if job not in dropped)
        if self._current in dropped:
            self._stop_worker()
            self._start_worker()
        for job in dropped:
            self.ended.emit(job)

    def finish_saving(self) -> None:
        """Cancel, and block until the edits that remain are on disk."""
        self.cancel()
        while self.busy and self._pipe:
            self._pipe.poll(_POLL_MS / 1000)
            self._poll()

    def close(self) -> None:
        self._warm_up = None
        self.finish_saving()
        self._stop_worker()

    def _start_worker(self) -> None:
        if self._process and not self._current and not self._process.is_alive():
            self._stop_worker()
        if self._process or not (self._waiting or self._warm_up):
            return
        context = multiprocessing.get_context("spawn")
        self._pipe, worker_end = context.Pipe()
        # Not a daemon, since a daemon may not start the processes that a fleet is trained in.
        self._process = context.Process(target=serve, args=(worker_end,), name="pumpdiag worker")
        self._process.start()
        worker_end.close()
        if self._warm_up and not self._waiting:
            self._waiting.append(Job("", self._warm_up))
        self._timer.start()

    def _stop_worker(self) -> None:
        self._timer.stop()
        if self._process and self._pipe:
            self._process.kill()
            self._process.join()
            self._process.close()
            self._pipe.close()
            _remove_unfinished_files(self._current)
        self._process, self._pipe, self._current, self._ready = None, None, None, False

    def _poll(self) -> None:
        while message := self._receive():
            self._handle_message(*message)
        if self._ready and not self._current:
            self._send_next()

    def _receive(self) -> tuple[str, Any] | None:
        if not (self._pipe and self._process):
            return None
        try:
            if self._pipe.poll():
                return self._pipe.recv()
        except (EOFError, OSError):
            return "died", None
        return None if self._process.is_alive() else ("died", None)

    def _handle_message(self, kind: str, content: Any) -> None:
        if kind == "ready":
            self._ready = True
        elif kind == "progress":
            self.progressed.emit(*content)
        elif kind == "died":
            self._handle_worker_death()
        elif job := self._current:
            self._current = None
            self._end(job, kind == "done", content)

    def _send_next(self) -> None:
        if not (self._waiting and self._pipe):
            self._timer.stop()
            return
        job = self._current = self._waiting.popleft()
        try:
            self._pipe.send((job.function, job.args, job.options))
        except OSError:
            self._handle_worker_death()
        except Exception as error:
            self._current = None
            self._end(job, False, error)
        else:
            self.started.emit(job)

    def _handle_worker_death(self) -> None:
        # Each failed start of the worker fails one job, so restarting cannot loop for ever.
        never_started = self._waiting and not self._ready
        job = self._waiting.popleft() if never_started else self._current
        self._stop_worker()
        if self._waiting:
            self._start_worker()
        if job and job.title:
            error = WorkerDiedError(
                f"The background worker stopped unexpectedly during “{job.title}”. "
                "The project is as it was after the last finished step.",
                "The computer may have run out of memory: close other programs and try again.",
            )
            self._end(job, False, error)

    def _end(self, job: Job, succeeded: bool, outcome: Any) -> None:
        self.ended.emit(job)
        if not succeeded:
            (job.failed or self.failed.emit)(outcome)
        elif job.done:
            job.done(outcome)


def _remove_unfinished_files(job: Job | None) -> None:
    """A killed job cannot remove the file that it was half way through writing."""
    for argument in job.args if job else ():
        if isinstance(argument, Path) and argument.name:
            with suppress(OSError):
                unfinished_twin(argument).unlink()
