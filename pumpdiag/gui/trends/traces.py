"""A pump's tags and fault magnitude, made ready to draw away from the window's thread."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from pumpdiag import api
from pumpdiag.domain.gaps import longest_pause
from pumpdiag.domain.inputs.readings import Floats, Sampling, Times
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.envelope import Pyramid
from pumpdiag.gui.plots.lane import Trace
from pumpdiag.gui.workspace import Workspace

_SPARE_BYTES = 200_000_000
"""What is kept of tags no longer shown, so that ticking one again is instant."""
_NO_TRACE = Trace(np.array([], "datetime64[ns]"), Pyramid(np.array([], np.float32)), 0)


def trace_of(times: Times, values: Floats, step: timedelta) -> Trace:
    clock = np.asarray(times, "datetime64[ns]")
    return Trace(clock, Pyramid(values), longest_pause(step).total_seconds())


def load_traces(
    folder: Path,
    pump: str,
    tags: Sequence[str],
    clock: Times | None = None,
    sampling: Sampling | None = None,
) -> dict[str, Trace]:
    """Traces that share `clock` also share the work of placing their samples on each frame."""
    readings = api.load_readings(folder, pump, tags, sampling=sampling)
    times, step = readings.times, readings.sampling.step
    if clock is not None and not np.may_share_memory(clock, times):
        times = clock if np.array_equal(clock.view(np.int64), times.view(np.int64)) else times
    # Nothing is known between a slow tag's readings, so they are drawn as points.
    return {
        tag: Trace(slow.times, Pyramid(slow.values[tag]), 0)
        if (slow := readings.slow.get(tag))
        else trace_of(times, values, step)
        for tag, values in readings.values.items()
    }


class TraceStore(QObject):
    loaded = Signal()

    def __init__(self, workspace: Workspace, pump: str, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._pump = workspace, pump
        self._source: object = None
        self._sampling: Sampling | None = None
        self._traces: dict[str, Trace | None] = {}
        """None while a tag loads."""
        self._magnitude: Trace | None = None
        self._magnitude_asked = False

    def follow(self, results: PumpResults) -> None:
        """Forget what new files or a new model have outdated. An edit outdates nothing."""
        source = (
            [file.sha256 for file in results.sensor_files],
            [file.blocks for file in results.sensor_files],
            [(name, tag.formula) for name, tag in results.tag_table.items()],
            results.learned.trained_at if results.learned else None,
            len(results.trace.times) if results.trace else None,
        )
        self._sampling = results.learned.prepared.sampling if results.learned else None
        if source != self._source:
            self._source, self._traces = source, {}
            self._magnitude, self._magnitude_asked = None, False

    def traces(self, tags: Sequence[str]) -> dict[str, Trace | None]:
        """Those not yet loaded are None, and `loaded` says when to ask again."""
        missing = [tag for tag in tags if tag not in self._traces]
        for tag in tags:
            self._traces[tag] = self._traces.pop(tag, None)
        if missing:
            self._let_go(tags)
            clock = next((trace.times for trace in self._traces.values() if trace), None)
            self._workspace.read(
                *(load_traces, self._workspace.folder, self._pump, missing, clock, self._sampling),
                done=partial(self._take, self._source, missing),
                failed=partial(self._fail, self._source, missing),
                owner=self,
            )
        return {tag: self._traces[tag] for tag in tags}

    def magnitude(self, results: PumpResults) -> Trace | None:
        if results.trace and results.learned and not self._magnitude_asked:
            self._magnitude_asked = True
            step = results.learned.prepared.sampling.step
            self._workspace.read(
                *(trace_of, results.trace.times, results.trace.magnitudes, step),
                done=partial(self._take_magnitude, self._source),
                owner=self,
            )
        return self._magnitude

    def _let_go(self, shown: Sequence[str]) -> None:
        spare = 0
        for tag, trace in reversed(list(self._traces.items())):
            if trace and tag not in shown:
                spare += trace.pyramid.values.nbytes
                if spare > _SPARE_BYTES:
                    del self._traces[tag]

    def _take(self, source: object, tags: Sequence[str], traces: dict[str, Trace]) -> None:
        if source is self._source:
            self._traces |= {tag: traces.get(tag, _NO_TRACE) for tag in tags}
            self.loaded.emit()

    def _fail(self, source: object, tags: Sequence[str], error: Exception) -> None:
        self._take(source, tags, {})
        self._workspace.jobs.failed.emit(error)

    def _take_magnitude(self, source: object, trace: Trace) -> None:
        if source is self._source:
            self._magnitude = trace
            self.loaded.emit()
