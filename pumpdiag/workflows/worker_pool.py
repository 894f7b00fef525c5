"""Doing the same work for many pumps, on every core."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from typing import Any, Self

from pumpdiag.domain.errors import InputError, ProjectError
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.system.garbage_collector import collect_seldom

PumpWork = Callable[[Project, str, Progress], PumpRecord]

# A worker takes about as long to start as a few pumps take to learn.
_FEWEST_PUMPS_PER_WORKER = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerPool:
    """Works through pumps: in this process for a few, in worker processes for many."""

    def __init__(self, pumps: int) -> None:
        self._pool: Any = None
        if pumps >= 2 * _FEWEST_PUMPS_PER_WORKER:
            # Unlike multiprocessing's workers, loky's do not run the caller's script again.
            import loky

            workers = min(loky.cpu_count(), pumps // _FEWEST_PUMPS_PER_WORKER)
            if workers > 1:
                self._parent_pipe = Pipe(duplex=False)
                self._pool = loky.ProcessPoolExecutor(
                    workers,
                    initializer=_start_worker,
                    initargs=self._parent_pipe[:1],
                    env=_ONE_THREAD,
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=raised[0] is not None)

    def update(
        self, work: PumpWork, project: Project, names: Sequence[str], progress: Progress
    ) -> None:
        """Puts each pump's new record into the project."""
        for error in self.attempt(work, project, names, progress).values():
            raise error

    def attempt(
        self, work: PumpWork, project: Project, names: Sequence[str], progress: Progress
    ) -> dict[str, InputError]:
        """The same, but a pump whose own input is at fault is left as it was, and returned."""
        errors = {}

        def keep(name: str, result: Callable[[], PumpRecord]) -> None:
            try:
                project.put(result())
            except ProjectError:
                raise
            except InputError as error:
                errors[name] = error

        if self._pool is None:
            for done, name in enumerate(names):
                share = portion(progress, done / len(names), (done + 1) / len(names))
                keep(name, partial(work, project, name, share))
            return errors
        snapshot = _without_idle_logs(project)
        futures = {self._pool.submit(work, snapshot, name, silent): name for name in names}
        for done, future in enumerate(as_completed(futures), 1):
            keep(futures[future], future.result)
            progress(done / len(names), f"{futures[future]}: done")
        return errors


def _without_idle_logs(project: Project) -> Project:
    """It is sent anew with every pump, and nothing is learned from a pump with no readings."""
    pumps = (
        pump if pump.sensor_files or pump.latest_run else pump.replace(logs=(), history=History())
        for pump in project.manifest.pumps
    )
    return Project(project.folder, project.manifest.replace(pumps=tuple(pumps), last_import=None))


def _start_worker(parent_pipe: Any) -> None:
    """Cancel kills the process that started the workers. Its end of the pipe then closes."""
    collect_seldom()

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
