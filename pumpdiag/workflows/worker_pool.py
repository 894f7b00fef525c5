"""Doing the same work for many pumps, on every core."""

import gc
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import suppress
from functools import lru_cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self

from pumpdiag.domain.errors import InputError, ProjectError
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.history import History
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import Manifest, PumpRecord
from pumpdiag.system.garbage_collector import collect_seldom
from pumpdiag.system.helper_process import stop_helper
from pumpdiag.system.memory import out_of_memory

PumpWork = Callable[[Project, str, Progress], PumpRecord]
Attempt = PumpRecord | InputError

# A worker takes about as long to start as a few pumps take to learn.
_FEWEST_PUMPS_PER_WORKER = 3
_MOST_PUMPS_PER_BATCH = 6
_WORK_PER_SAVE = 20
"""Finished pumps are saved after this many times as long as the last save took."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerPool:
    """Works through pumps: in this process for a few, in worker processes for many."""

    def __init__(self, pumps: int = 0) -> None:
        self._pool: Any = None
        self.expect(pumps)

    def expect(self, pumps: int, work: PumpWork | None = None) -> None:
        """The last call counts. Told of their `work`, workers load its modules at once."""
        self._is_long = pumps >= 2 * _FEWEST_PUMPS_PER_WORKER
        if self._is_long and self._pool is None:
            # Unlike multiprocessing's workers, loky's do not run the caller's script again.
            import loky

            self._workers = min(loky.cpu_count(), pumps // _FEWEST_PUMPS_PER_WORKER)
            if self._workers > 1:
                stop_helper()
                self._parent_pipe = Pipe(duplex=False)
                self._pool = loky.ProcessPoolExecutor(
                    self._workers,
                    initializer=_start_worker,
                    initargs=self._parent_pipe[:1],
                    env=_ONE_THREAD,
                )
                for _ in range(self._workers if work else 0):
                    self._pool.submit(callable, work)  # Unpickling it does the loading.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=raised[0] is not None or not self._is_long)

    def update(
        self, work: PumpWork, project: Project, names: Sequence[str], progress: Progress
    ) -> None:
        """Puts each pump's new record into the project."""
        for error in self.attempt(work, project, names, progress).values():
            raise error

    def attempt(
        self,
        work: PumpWork,
        project: Project,
        names: Sequence[str],
        progress: Progress,
        save: Callable[[], None] = lambda: None,
    ) -> dict[str, InputError]:
        """The same, but a pump whose own input is at fault is left as it was, and returned.

        A long job calls `save` as pumps finish, so that Cancel or a crash does not lose them.
        """
        errors, next_save = {}, time.monotonic()

        def keep(name: str, result: Attempt) -> None:
            nonlocal next_save
            if isinstance(result, InputError):
                errors[name] = result
                return
            project.put(result)
            if self._is_long and (started := time.monotonic()) >= next_save:
                save()
                next_save = started + _WORK_PER_SAVE * (time.monotonic() - started)

        if not (self._pool and self._is_long):
            for done, name in enumerate(names):
                share = portion(progress, done / len(names), (done + 1) / len(names))
                keep(name, _attempt(work, project, name, share))
            return errors
        for done, (name, result) in enumerate(self._by_workers(work, project, names), 1):
            keep(name, result)
            progress(done / len(names), f"{name}: done, {done} of {len(names)}")
        return errors

    def _by_workers(
        self, work: PumpWork, project: Project, names: Sequence[str]
    ) -> Iterator[tuple[str, Attempt]]:
        """Neighbours go together, as they read the same files. The last go singly, to end level."""
        if not names:
            return
        # Pickled once, and not for each batch: the manifest grows with the fleet.
        snapshot = project.folder, pickle.dumps(_without_idle_logs(project).manifest)
        futures = []
        try:
            while names:
                size = min(1 + len(names) // (4 * self._workers), _MOST_PUMPS_PER_BATCH)
                futures.append(self._pool.submit(_work_on, work, *snapshot, names[:size]))
                names = names[size:]
            for future in as_completed(futures):
                yield from future.result().items()
        except BrokenExecutor as error:
            raise out_of_memory("A worker was stopped, most likely for lack of memory.") from error


def _attempt(work: PumpWork, project: Project, name: str, progress: Progress) -> Attempt:
    try:
        return work(project, name, progress)
    except ProjectError:
        raise
    except InputError as error:
        return error


def _without_idle_logs(project: Project) -> Project:
    """It is sent anew with every batch, and nothing is learned from a pump with no readings."""
    pumps = (
        pump if pump.sensor_files or pump.latest_run else pump.replace(logs=(), history=History())
        for pump in project.manifest.pumps
    )
    return Project(project.folder, project.manifest.replace(pumps=tuple(pumps), last_import=None))


def _work_on(
    work: PumpWork, folder: Path, pickled: bytes, names: Sequence[str]
) -> dict[str, Attempt]:
    project, results = Project(folder, manifest := _unpickled(pickled)), {}
    for name in names:
        project.manifest = manifest  # So that no result depends on how the pumps were batched.
        results[name] = _attempt(work, project, name, silent)
    return results


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> Manifest:
    manifest: Manifest = pickle.loads(pickled)
    gc.freeze()  # Loky may search for garbage every second, and would search all of this.
    return manifest


def _start_worker(parent_pipe: Any) -> None:
    """Cancel kills the process that started the workers. Its end of the pipe then closes."""
    collect_seldom()

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
