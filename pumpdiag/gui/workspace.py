"""The open project, as every view sees it."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.learning.patterns import Clustering
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.history import History
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults
from pumpdiag.gui.jobs.reader import Reader
from pumpdiag.gui.jobs.results_loader import Loaded, LoadedPump, load_pumps, load_whole
from pumpdiag.gui.jobs.runner import Job, JobRunner
from pumpdiag.gui.project_files import MANIFEST
from pumpdiag.gui.widgets.message import Level
from pumpdiag.presentation.assessment.pump_assessment import Assessment
from pumpdiag.presentation.fleet.brief import Brief

Part = Literal["history", "decisions", "limits", "settings", "alarm_records"]
"""What the engineer edits: each is a field of `PumpResults`."""

_MOST_KEPT_WHOLE = 8
"""So many of the pumps last viewed keep their whole results. The others keep only an outline."""

Done = Callable[[Any], object] | None
Failed = Callable[[Exception], object] | None


@dataclass(frozen=True, eq=False)
class _Change:
    pump: str
    part: Part
    value: Any


@dataclass(eq=False)
class _Work:
    """A job from its start until its results are on screen."""

    title: str
    pumps: Sequence[str] | None
    rewrites: Collection[Part] = ()
    saves: _Change | None = None

    def touches(self, pump: str) -> bool:
        return self.pumps is None or pump in self.pumps


class _Stamp(NamedTuple):
    saved: int | None
    """When the project was last saved; None where it cannot be reached."""
    hour: int


class Workspace(QObject):
    changed = Signal(str)
    """A pump's results, with its name."""
    project_changed = Signal()
    work_started = Signal()
    edited = Signal(str, str)
    """A pump and its part, whether by an edit, an undo or a redo."""
    notified = Signal(str, str)

    time_requested = Signal(str, object, object, object)
    """Pump, start, end and tags."""
    alarm_requested = Signal(str, object)
    page_requested = Signal(str, str)
    """Pump and page. Here and below, an empty pump stands for the whole fleet."""
    step_requested = Signal(str, object)
    run_all_requested = Signal(str)
    import_requested = Signal(str)
    work_orders_requested = Signal()
    export_requested = Signal(str)

    def __init__(self, summary: ProjectSummary, jobs: JobRunner, reader: Reader) -> None:
        super().__init__()
        self.summary, self.jobs, self._reader = summary, jobs, reader
        self.undo_stack = QUndoStack(self)
        self._results: dict[str, PumpResults] = {}
        self._outlined: set[str] = set()
        self._recently_viewed: dict[str, None] = {}
        self.briefs: dict[str, Brief] = {}
        self.assessments: dict[str, Assessment] = {}
        self._work: dict[Job, _Work] = {}
        self._loaded = _stamp_of(summary.folder)
        jobs.ended.connect(self._job_ended)
        self.reload()

    @property
    def folder(self) -> Path:
        return self.summary.folder

    @property
    def busy(self) -> bool:
        return self.jobs.busy or self._reader.busy

    def has_loaded(self, pump: str) -> bool:
        return pump in self._results

    def is_working_on(self, pump: str) -> bool:
        """Whether new results are on their way, other than by the saving of an edit."""
        return any(work.touches(pump) and not work.saves for work in self._work.values())

    def results(self, pump: str) -> PumpResults:
        """All of them. In a large project, they load when they are first asked for."""
        self._recently_viewed.pop(pump, None)
        self._recently_viewed[pump] = None
        if pump in self._outlined:
            self._outlined.remove(pump)
            try:
                self._store(load_whole(self.folder, pump))
            except InputError as error:  # Another program has moved it, or the project.
                self._reader.failed.emit(error)
        return self._results[pump]

    def outline(self, pump: str) -> PumpResults:
        """At least what was entered, the alarm record, the outages and the findings."""
        return self._results[pump]

    def fleet(self) -> list[PumpResults]:
        """The outlines of the pumps that have loaded so far."""
        return [self._results[pump] for pump in self.summary.pumps if pump in self._results]

    def notify(self, text: str, level: Level = "note") -> None:
        self.notified.emit(text, level)

    def run(
        self,
        title: str,
        function: Callable[..., Any],
        *args: Any,
        done: Done = None,
        failed: Failed = None,
        reloads: Sequence[str] | None = None,
        rewrites: Collection[Part] = (),
        **options: Any,
    ) -> Job:
        """Call `function` in the worker, reload these pumps (or all), and then call `done`.

        Parts that it `rewrites` cannot be edited meanwhile: the edit would undo its work.
        """
        self.reload_if_outdated()
        job = Job(title, function, args, options, failed=failed)
        if done:  # Through the reader's queue, so that it comes after the reload.
            job.done = lambda outcome: self.read(lambda: outcome, done=done)
        self._work[job] = _Work(title, reloads, rewrites)
        self.jobs.submit(job)
        self.work_started.emit()
        return job

    def save(self, function: Callable[..., Any], *args: Any) -> None:
        """A quick change that cannot be undone, and that Cancel or closing must not lose."""
        job = Job("Saving", function, args, must_finish=True)
        self._work[job] = _Work(job.title, None)
        self.jobs.submit(job)

    def read(
        self,
        function: Callable[..., Any],
        *args: Any,
        done: Done = None,
        failed: Failed = None,
        owner: QObject | None = None,
        **options: Any,
    ) -> None:
        """Call `function` on a thread. Nothing is delivered once `owner` is gone."""
        self._reader.read(partial(function, *args, **options), done, failed, owner or self)

    def edit_history(self, pump: str, history: History, text: str) -> None:
        self._edit(_Change(pump, "history", history), text)

    def edit_decisions(self, pump: str, decisions: Sequence[PatternDecision], text: str) -> None:
        self._edit(_Change(pump, "decisions", tuple(decisions)), text)

    def edit_limits(self, pump: str, limits: dict[str, Limits], text: str) -> None:
        self._edit(_Change(pump, "limits", dict(limits)), text)

    def edit_alarm_records(self, pump: str, records: Sequence[AlarmRecord], text: str) -> None:
        self._edit(_Change(pump, "alarm_records", tuple(records)), text)

    def edit_settings(self, pump: str, settings: Settings, text: str) -> None:
        self._edit(_Change(pump, "settings", settings), text)

    def undo(self) -> None:
        if self._may_replay(self.undo_stack.index() - 1):
            self.undo_stack.undo()

    def redo(self) -> None:
        if self._may_replay(self.undo_stack.index()):
            self.undo_stack.redo()

    def reload(self, pumps: Sequence[str] | None = None, after: Job | None = None) -> None:
        folder, known = self.folder, self.summary.pumps
        wanted, stamp = known if pumps is None else pumps, _stamp_of(folder)

        def failed(error: Exception) -> None:
            self._loaded = stamp
            self._work.pop(after, None)  # type: ignore[arg-type]
            self._reader.failed.emit(error)

        done = partial(self._take_loaded, after, stamp)
        in_full = {
            *list(self._recently_viewed)[-_MOST_KEPT_WHOLE:],
            *(e.pump for e in self._undoable()),
        }
        self.read(load_pumps, folder, wanted, known, in_full, done=done, failed=failed)

    def reload_if_outdated(self) -> None:
        """The command line or another window may have saved, and data ages by the hour."""
        if not self.busy and _stamp_of(self.folder) != self._loaded:
            self.reload()

    def _job_ended(self, job: Job) -> None:
        if work := self._work.get(job):
            if work.pumps is None or work.pumps:
                self.reload(work.pumps, after=job)
            else:
                del self._work[job]
                self.reload_if_outdated()

    def _take_loaded(self, after: Job | None, stamp: _Stamp, fresh: Loaded) -> None:
        self._loaded = stamp
        if after:
            del self._work[after]
        summary, loaded = fresh.summary, [self._with_unsaved_edits(p.results) for p in fresh.pumps]
        whole = [results for results, p in zip(loaded, fresh.pumps, strict=True) if p.is_whole]
        if self._outdates_undo(summary, whole):
            self.undo_stack.clear()
        kept = set(summary.pumps)
        self._results = {name: each for name, each in self._results.items() if name in kept}
        self.briefs = {name: self.briefs[name] for name in self._results}
        self.assessments = {name: self.assessments[name] for name in self._results}
        for pump in fresh.pumps:
            self._store(pump)
        self.summary = summary
        self.project_changed.emit()
        for results in loaded:
            self.changed.emit(results.name)

    def _store(self, pump: LoadedPump) -> None:
        name = pump.results.name
        self._results[name] = self._with_unsaved_edits(pump.results)
        self.briefs[name], self.assessments[name] = pump.brief, pump.brief.assessment
        (self._outlined.discard if pump.is_whole else self._outlined.add)(name)

    def _with_unsaved_edits(self, results: PumpResults) -> PumpResults:
        for work in self._work.values():
            if (change := work.saves) and change.pump == results.name:
                results = replace(results, **{change.part: change.value})
        return results

    def _outdates_undo(self, summary: ProjectSummary, loaded: list[PumpResults]) -> bool:
        """Whether something else changed an edited part, so that an undo would lose that change."""
        edits = {(edit.pump, edit.part) for edit in self._undoable()}
        if any(pump not in summary.pumps for pump, _ in edits):
            return True
        return any(
            getattr(results, part) != getattr(self._results[pump], part)
            or (
                part == "decisions"
                and not same_patterns(results.clustering, self._results[pump].clustering)
            )
            for results in loaded
            for pump, part in edits
            if pump == results.name
        )

    def _undoable(self) -> list[_Change]:
        commands = map(self.undo_stack.command, range(self.undo_stack.count()))
        return [command.after for command in commands if isinstance(command, _Edit)]

    def _may_replay(self, index: int) -> bool:
        return 0 <= index < self.undo_stack.count() and self._may_apply(self._undoable()[index])

    def _may_apply(self, change: _Change) -> bool:
        """Refuse an edit that would overwrite what a running job or another program saves."""
        rewriting = (w for w in self._work.values() if change.part in w.rewrites)
        if work := next((work for work in rewriting if work.touches(change.pump)), None):
            remedy = f"Try it again when “{work.title}” has finished."
        elif not self._work and _stamp_of(self.folder).saved not in (None, self._loaded.saved):
            remedy = "Another program had just changed the project. Check it, and try again."
            self.reload()
        else:
            return True
        self.notify(f"That change was not made. {remedy}", "warning")
        self._show(self.results(change.pump))
        return False

    def _edit(self, change: _Change, text: str) -> None:
        before = replace(change, value=getattr(self.results(change.pump), change.part))
        if before.value != change.value and self._may_apply(change):
            self.undo_stack.push(_Edit(text, self._apply, before, change))

    def _apply(self, change: _Change) -> None:
        """Show the change at once, and save it in the background."""
        save = getattr(api, f"set_{change.part}")
        job = Job("Saving", save, (self.folder, change.pump, change.value), must_finish=True)
        job.failed = self._save_failed
        self._work[job] = _Work(job.title, [change.pump], saves=change)
        self.jobs.submit(job)
        self._show(self._with_unsaved_edits(self.results(change.pump)))
        self.edited.emit(change.pump, change.part)

    def _save_failed(self, error: Exception) -> None:
        self.undo_stack.clear()
        self.jobs.failed.emit(error)

    def _show(self, results: PumpResults) -> None:
        self._results[results.name] = replace(results)  # Views redraw only for a new object.
        self.changed.emit(results.name)


class _Edit(QUndoCommand):
    def __init__(
        self, text: str, apply: Callable[[_Change], None], before: _Change, after: _Change
    ) -> None:
        super().__init__(text)
        self._apply, self.before, self.after = apply, before, after

    def redo(self) -> None:
        self._apply(self.after)

    def undo(self) -> None:
        self._apply(self.before)


def _stamp_of(folder: Path) -> _Stamp:
    hour = int(time.time() // 3600)
    try:
        return _Stamp((folder / MANIFEST).stat().st_mtime_ns, hour)
    except OSError:
        return _Stamp(None, hour)


def same_patterns(one: Clustering | None, other: Clustering | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.centres.tobytes() == other.centres.tobytes()
