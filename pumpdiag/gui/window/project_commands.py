"""Commands on the project as a whole: its pumps, tags and checks, and packing it."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pumpdiag import api
from pumpdiag.domain.records.tags import Tag
from pumpdiag.gui.dialogs.checks import ChecksDialog
from pumpdiag.gui.dialogs.form import FormDialog, NameDialog
from pumpdiag.gui.dialogs.pickers import PACKED, Pickers
from pumpdiag.gui.plant.data_sheet_dialog import DataSheetDialog
from pumpdiag.gui.plant.tag_dialog import TagDialog
from pumpdiag.gui.workspace import Workspace


class ProjectCommands:
    def __init__(self, parent: QWidget, workspace: Workspace, pickers: Pickers) -> None:
        self._parent, self._workspace, self._pickers = parent, workspace, pickers

    def add_pump(self) -> None:
        hint = "Name it as your exports and failure log do, so that they can be matched to it."
        dialog = NameDialog("Add pump", hint, "Add", "", self._parent)
        dialog.ask(lambda: self._name_pump("Adding the pump", api.add_pump, dialog.name))

    def rename_pump(self, pump: str) -> None:
        hint = "Files that use the old name will still find this pump."
        dialog = NameDialog(f"Rename {pump}", hint, "Rename", pump, self._parent)
        dialog.ask(lambda: self._name_pump("Renaming", api.rename_pump, pump, dialog.name))

    def remove_pump(self, pump: str) -> None:
        hint = (
            "Its readings, failures, notes and model are deleted from the project. This cannot be "
            "undone. The files that you imported are not touched."
        )
        workspace = self._workspace
        dialog = FormDialog(f"Remove {pump}?", hint, "Remove", self._parent)
        dialog.ask(lambda: workspace.run("Removing", api.remove_pump, workspace.folder, pump))
        dialog.cancel.setFocus()

    def edit_tags(self, pump: str | None = None) -> None:
        workspace = self._workspace
        workspace.read(api.load_tags, workspace.folder, done=partial(self._show_tags, pump))

    def edit_data_sheet(self, pump: str) -> None:
        workspace = self._workspace
        others = [other for other in workspace.summary.pumps if other != pump]
        dialog = DataSheetDialog(pump, workspace.results(pump).data_sheet, others, self._parent)
        dialog.ask(lambda: workspace.save(api.set_data_sheet, workspace.folder, pump, dialog.sheet))

    def edit_checks(self) -> None:
        workspace, summary = self._workspace, self._workspace.summary
        dialog = ChecksDialog(summary.modes, summary.checks, self._parent)
        dialog.ask(lambda: workspace.save(api.set_checks, workspace.folder, dialog.catalogue()))

    def pack(self) -> None:
        workspace, pickers = self._workspace, self._pickers
        suggested = pickers.suggestion("packed", f"{workspace.summary.name} {date.today()}", ".zip")
        if target := pickers.target("Pack the project", "packed", PACKED, suggested):
            folder = workspace.folder
            workspace.run(
                "Packing", api.pack_project, folder, target, done=self._packed, reloads=[]
            )

    def _show_tags(self, pump: str | None, tags: Sequence[Tag]) -> None:
        dialog = TagDialog("Tag table", "Save", tags, self._parent)
        dialog.shown.setCurrentText(pump or "")
        importing = partial(self._workspace.import_requested.emit, "")
        # It closes the table, which would lose the edits.
        dialog.model.edited.connect(dialog.add_button("Import a tag list…", importing).hide)
        dialog.ask(lambda: self._save_tags(tags, dialog.tags))

    def _save_tags(self, before: Sequence[Tag], after: Sequence[Tag]) -> None:
        changes = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        self._workspace.save(api.set_tags, self._workspace.folder, [new for _, new in changes])
        if any(not new.is_same_for_training(old) or new.pumps != old.pumps for old, new in changes):
            self._workspace.notify("The models will follow these changes when you choose Run all.")

    def _packed(self, target: Path) -> None:
        text = f"Packed into {target}. On the other computer, choose File > Unpack a project."
        warning = api.pack_warning(self._workspace.folder)
        self._workspace.notify(f"{text} {warning}".strip(), "warning" if warning else "good")

    def _name_pump(self, title: str, function: Callable[..., None], *names: str) -> None:
        workspace, show = self._workspace, self._workspace.page_requested.emit
        workspace.run(title, function, workspace.folder, *names, done=lambda _: show(names[-1], ""))
