"""Importing files. Those for a pump that has a model are diagnosed at once, with no dialog."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.api import FileToAdd, Outcome
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.dialogs.pickers import EXPORTS, Pickers
from pumpdiag.gui.importing.add_files_dialog import AddFilesDialog, pump_named_by
from pumpdiag.gui.importing.alias_dialog import AliasDialog
from pumpdiag.gui.importing.preview_dialog import KINDS, ImportDialog
from pumpdiag.gui.jobs import calls
from pumpdiag.gui.plant.tag_dialog import TagDialog
from pumpdiag.gui.widgets.layout import Action
from pumpdiag.gui.widgets.message import Level, MessageBar
from pumpdiag.gui.window.exporter import Exporter
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.formats import counted, format_dates, listed

Files = Sequence[FileToAdd]
Retry = Callable[[Files], object] | None
"""How to try again once a file has been put right; None for an ordinary import."""
_NOTES_SHOWN = ("already_imported", "readings_replaced", "unit_changed", "unit_converted")
_URGENT_CONDITIONS = {
    "Alarm": "In alarm",
    "Down": "Down",
    "Watch": "To watch",
    "Cannot tell": "Cannot be judged",
}


class Importer(QObject):
    most_urgent_requested = Signal()
    ranking_requested = Signal()
    tag_rename_requested = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        messages: MessageBar,
        pickers: Pickers,
        exporter: Exporter,
        shown_pump: Callable[[], str | None],
    ) -> None:
        super().__init__(parent)
        self._parent, self._workspace, self._messages = parent, workspace, messages
        self._pickers, self._exporter, self._shown_pump = pickers, exporter, shown_pump
        self._confirmed: set[Path] = set()

    def choose(self, pump: str | None = None, with_preview: bool = False) -> None:
        if paths := self._pickers.files("Choose exports and logs", "exports", EXPORTS):
            self.take(paths, pump, with_preview)

    def choose_work_orders(self) -> None:
        """Every pump that they name is added, whether or not it has readings."""
        if paths := self._pickers.files("Choose work-order exports", "exports", EXPORTS):
            self._messages.clear()
            self._ask([FileToAdd(path, "failures", all_pumps=True) for path in paths])

    def take(
        self, paths: Sequence[Path], pump: str | None = None, with_preview: bool = False
    ) -> None:
        """`with_preview` shows the files for checking, even if they could be imported at once."""
        self._messages.clear()
        done = partial(self._with_kinds, paths, pump, with_preview)
        self._workspace.run("Looking at the files", calls.kinds_of, paths, done=done, reloads=[])

    def undo(self) -> None:
        workspace = self._workspace
        if not (files := listed(workspace.summary.last_import)):
            self._messages.show_message("There is no import to undo.")
            return
        hint = (
            f"This takes back {files}, and any training since. Your own entries stay, and so does "
            "the record of any alarm."
        )

        def take_back() -> None:
            workspace.run(
                "Undoing the import",
                api.undo_import,
                workspace.folder,
                done=lambda _: self._messages.show_message(f"Took back {files}.", "good"),
                rewrites=["history"],
            )

        FormDialog("Undo the last import", hint, "Undo import", self._parent).ask(take_back)

    @property
    def _trained(self) -> list[str]:
        return [pump for pump, brief in self._workspace.briefs.items() if brief.trained_until]

    def _with_kinds(
        self, paths: Sequence[Path], pump: str | None, with_preview: bool, kinds: Sequence[Any]
    ) -> None:
        files = [FileToAdd(path, kind, pump) for path, kind in zip(paths, kinds, strict=True)]
        self._confirmed.clear()
        self._confirm_logs(files, partial(self._route, with_preview))

    def _confirm_logs(self, files: Files, then: Callable[[Files], object]) -> None:
        """A misread log spoils every model, so each new kind is shown before it is imported."""
        logs = [Path(file.path) for file in files if file.kind == "failures"]
        if unseen := [path for path in logs if path not in self._confirmed]:
            workspace, done = self._workspace, partial(self._show_logs, files, then)
            args = (calls.unfamiliar_logs, workspace.folder, unseen)
            workspace.run("Looking at the logs", *args, done=done, reloads=[])
        else:
            then(files)

    def _show_logs(
        self, files: Files, then: Callable[[Files], object], kinds: Sequence[Sequence[Path]]
    ) -> None:
        if not kinds:
            then(files)
            return

        def confirmed(seen: FileToAdd) -> None:
            self._confirmed.update(kinds[0])
            answered = partial(replace, kind=seen.kind, settings=seen.settings)
            settled = [answered(f) if Path(f.path) in kinds[0] else f for f in files]
            self._show_logs(settled, then, kinds[1:])

        first = next(file for file in files if Path(file.path) in kinds[0])
        self._preview(first, None, self._parent, confirmed)

    def _route(self, with_preview: bool, files: Files) -> None:
        shown = self._shown_pump() if self._shown_pump() not in self._trained else None
        guessed = [self._with_guessed_pump(file, shown) for file in files]
        is_routine = self._trained and all(f.pump in (None, *self._trained) for f in guessed)
        if is_routine and not with_preview:
            self._import(files)
        else:
            self._workspace.run(
                "Looking for pumps",
                api.propose_tags,
                self._workspace.folder,
                files,
                done=partial(self._confirm_plant, files, guessed),
                # Importing says what is wrong with a file, and offers the means to settle it.
                failed=partial(self._proposal_failed, guessed),
                reloads=[],
            )

    def _proposal_failed(self, files: Files, error: Exception) -> None:
        if isinstance(error, InputError):
            self._ask(files)
        else:
            self._workspace.jobs.failed.emit(error)

    def _confirm_plant(self, files: Files, guessed: Files, tags: Sequence[Tag]) -> None:
        pumps = {pump for tag in tags for pump in tag.pumps}
        if not tags or (pumps and pumps <= set(self._workspace.summary.pumps)):
            self._ask(files if tags else guessed)
            return
        dialog = TagDialog("Set up the plant", "Set up and learn", tags, self._parent)
        dialog.add_button("Choose each file's pump…", partial(self._ask, guessed))
        dialog.ask(lambda: self._set_up_plant(files, dialog.tags))
        dialog.confirm.setFocus()
        if not pumps:
            question = "Is this one pump or several? Type each tag's pump, or choose the file's."
            dialog.message.show_message(question, "warning")

    def _set_up_plant(self, files: Files, tags: Sequence[Tag]) -> None:
        self._workspace.run(
            "Importing",
            api.add_files,
            self._workspace.folder,
            files,
            tags=tags,
            done=partial(self._learn_plant, files),
            failed=partial(self._refused, files, again=partial(self._set_up_plant, tags=tags)),
            rewrites=["history"],
        )

    def _learn_plant(self, files: Files, outcome: Outcome) -> None:
        def learned(run: Outcome) -> None:
            self.most_urgent_requested.emit()
            text = (
                f"Set up {counted(len(outcome.pumps), 'pump')} from {counted(len(files), 'file')}."
            )
            report: list[Action] = [("Export report", self._exporter.export_now)]
            self._show_outcome(text, "good", (*outcome.findings, *run.findings), report)

        workspace = self._workspace
        workspace.page_requested.emit("", "")
        workspace.run(
            "Learning", api.run_steps, workspace.folder, done=learned, rewrites=["decisions"]
        )

    def _with_guessed_pump(self, file: FileToAdd, shown: str | None) -> FileToAdd:
        if file.kind == "tags":
            return file
        named = pump_named_by(Path(file.path), self._workspace.summary.pumps)
        return replace(file, pump=file.pump or named or shown)

    def _ask(self, files: Files, warning: str = "") -> None:
        dialog = AddFilesDialog(files, self._workspace.summary.pumps, self._parent)
        dialog.preview_requested.connect(
            lambda index: self._preview(
                dialog.files[index], None, dialog, partial(dialog.set_reading, index)
            )
        )
        dialog.ask(lambda: self._confirm_logs(dialog.files, self._import))
        dialog.message.show_message(warning, "warning")

    def _preview(
        self,
        file: FileToAdd,
        error: InputError | None,
        parent: QWidget,
        then: Callable[[FileToAdd], object],
    ) -> None:
        dialog = ImportDialog(file, self._workspace, error, parent)
        dialog.accepted.connect(lambda: then(dialog.file()))
        dialog.open()

    def _import(self, files: Files, notes: Sequence[Finding] = ()) -> None:
        """Files for pumps that are still to be trained go first, as a log may name those pumps."""
        trained = self._trained
        history = [file for file in files if not trained or file.pump not in (None, *trained)]
        if all(file.kind not in KINDS or file.all_pumps for file in files):
            history = list(files)
        to_diagnose = [file for file in files if file not in history]
        run = partial(
            self._workspace.run, failed=partial(self._refused, files), rewrites=["history"]
        )
        if history:
            done = partial(self._added, history, to_diagnose)
            run("Importing", api.add_files, self._workspace.folder, history, done=done)
        else:
            done = partial(self._diagnosed, notes)
            run("Diagnosing", api.diagnose, self._workspace.folder, sensors=to_diagnose, done=done)

    def _added(self, files: Files, rest: Files, outcome: Outcome) -> None:
        if rest:
            self._import(rest, outcome.findings)
            return
        only = outcome.pumps[0] if len(outcome.pumps) == 1 else ""
        if len(outcome.pumps) > 1 and all(file.kind == "failures" for file in files):
            self.ranking_requested.emit()
        elif outcome.pumps:
            self._workspace.page_requested.emit(only, "wizard")
        text = f"Imported {counted(len(files), 'file')}"
        text += f" for {listed(outcome.pumps)}." if outcome.pumps else "."
        text += _contents_sentence(self._workspace.results(only)) if only else ""
        ready = any(self._workspace.outline(pump).sensor_files for pump in outcome.pumps)
        ready |= any(self._workspace.outline(pump).next_step is not None for pump in self._trained)
        run_all = partial(self._workspace.run_all_requested.emit, only)
        actions: list[Action] = [("Run all", run_all)] if ready else []
        self._show_outcome(text, "good", outcome.findings, actions)

    def _diagnosed(self, notes: Sequence[Finding], outcome: Outcome) -> None:
        workspace = self._workspace
        if len(workspace.summary.pumps) == 1:
            workspace.page_requested.emit(outcome.pumps[0], "summary")
        else:
            self.most_urgent_requested.emit()
        text = f"Diagnosed {listed(outcome.pumps)}."
        level: Level = "good"
        for condition, label in _URGENT_CONDITIONS.items():
            pumps = [p for p in outcome.pumps if workspace.assessments[p].condition == condition]
            if pumps:
                text, level = f"{text} {label}: {listed(pumps)}.", "warning"
        actions: list[Action] = [
            ("Export report", self._exporter.export_now),
            ("Report options…", partial(self._exporter.ask, None)),
        ]
        changes = [(pump, f) for pump in outcome.pumps for f in self._tag_changes(pump)]
        if renamed := [pump for pump, finding in changes if finding.code == "tag_renamed"]:
            actions.append(("A tag was renamed…", partial(self._rename_tag, renamed[0])))
        actions.append(("Undo import…", self.undo))
        named = (finding.replace(text=f"{pump}: {finding.text}") for pump, finding in changes)
        self._show_outcome(text, level, (*named, *notes, *outcome.findings), actions)

    def _tag_changes(self, pump: str) -> list[Finding]:
        """Tags that are missing, renamed or rescaled in what was just imported."""
        results = self._workspace.outline(pump)
        since = results.new_since or datetime.min
        return [f for f in results.findings if f.tag and (f.end or f.start or since) > since]

    def _rename_tag(self, pump: str) -> None:
        self._messages.clear()
        self.tag_rename_requested.emit(pump)

    def _show_outcome(
        self, text: str, level: Level, findings: Sequence[Finding], actions: list[Action]
    ) -> None:
        shown = [f for f in findings if f.level == "warning" or f.code in _NOTES_SHOWN]
        lines = dict.fromkeys([text, *(finding.text for finding in shown)])
        level = "warning" if shown else level
        self._messages.show_message("\n".join(lines), level, actions, primary=True)

    def _refused(self, files: Files, error: Exception, again: Retry = None) -> None:
        if not isinstance(error, InputError):
            self._workspace.jobs.failed.emit(error)
            return
        file = next((f for f in files if error.file in (str(f.path), Path(f.path).name)), None)
        if error.setting == "pump":
            where = f"{Path(file.path).name}: " if file else ""
            self._ask(files, f"{where}{error.cause} Choose the pump.")
        elif file is None or file.kind not in KINDS:
            self._workspace.jobs.failed.emit(error)
        elif error.setting == "replace":
            hint = f"{Path(file.path).name}: {error.cause} Check that it is the right export."
            question = FormDialog("Import it all the same?", hint, "Import", self._parent)
            question.confirm.setDefault(False)
            question.cancel.setDefault(True)
            question.ask(lambda: self._retry(again, files, file, replace(file, replace=True)))
        elif error.setting == "alias":
            dialog = AliasDialog(file, self._workspace.summary.pumps, error.choices, self._parent)
            dialog.ask(lambda: self._retry(again, files, file, dialog.file))
        else:
            retry = partial(self._retry, again, files, file)
            adjust = partial(self._preview, file, error, self._parent, retry)
            actions = [("Look at the file…", adjust)]
            self._messages.show_message(f"Not imported. {error}", "error", actions)
            if error.setting:
                adjust()

    def _retry(self, again: Retry, files: Files, old: FileToAdd, new: FileToAdd) -> None:
        self._messages.clear()
        (again or self._import)([new if file is old else file for file in files])


def _contents_sentence(results: PumpResults) -> str:
    """What the pump now holds, so that misread dates or an empty log are noticed."""
    failures = counted(len(results.history.failures), "failure")
    if not (period := results.period):
        return f" It has {failures}, and no readings yet."
    return (
        f" It has {counted(len(results.tags), 'tag')} from {format_dates(period)}, and {failures}."
    )
