"""Loads things for display on a thread, so that neither the window nor the worker waits."""

import gc
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

_POLL_MS = 20


@dataclass(frozen=True)
class _Read:
    future: Future
    done: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None
    owner: QObject | None

    @property
    def wanted(self) -> bool:
        return self.owner is None or isValid(self.owner)


class Reader(QObject):
    """Results arrive on the window's thread, in the order asked for."""

    failed = Signal(object)
    """With the error of a read that has no `failed` of its own."""
    _finished = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "pumpdiag reader")
        self._reads: deque[_Read] = deque()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._deliver)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._reads)

    def read(
        self,
        function: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        owner: QObject | None = None,
    ) -> None:
        # Garbage collection can run on any thread, but a Qt object must be freed on its own.
        gc.disable()
        self._reads.append(_Read(self._thread.submit(function), done, failed, owner))
        self._reads[-1].future.add_done_callback(lambda _: self._finished.emit())
        self._timer.start()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._reads.clear()
        self._go_idle()

    def _deliver(self) -> None:
        """One at a time, so that the window repaints in between."""
        for read in self._reads:
            if not read.wanted:
                read.future.cancel()
        if not self._reads:
            self._go_idle()
        elif self._reads[0].future.done() and (read := self._reads.popleft()).wanted:
            if isinstance(error := read.future.exception(), Exception):
                (read.failed or self.failed.emit)(error)
            elif read.done:
                read.done(read.future.result())

    def _go_idle(self) -> None:
        self._timer.stop()
        gc.enable()
