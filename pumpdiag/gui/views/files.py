"""The files that were brought in for a pump, and what was noticed in them."""

from collections.abc import Callable
from dataclasses import replace

from pumpdiag import api
from pumpdiag.domain.findings import warnings_first
from pumpdiag.domain.records.imported_files import LogRecord, SensorRecord
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.dialogs.form import FormDialog
from pumpdiag.gui.importing.mapping_form import format_mapping
from pumpdiag.gui.pump_view import PumpView
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import (
    STRETCH,
    button,
    card,
    column,
    panel,
    row,
    scrolling,
    split,
)
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.wording import for_the_window
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.input_tables import files_table
from pumpdiag.presentation.outages import left_out_table
from pumpdiag.presentation.table import without_columns

_DETAILS = ("Read as", "SHA-256")
_HINT = "The project keeps its own copy of the readings, so the original files may be moved."
_RENAMED = "Say that a tag in newer exports is one that the model knows by another name."


class FilesView(PumpView):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__(workspace, pump)
        self.files, self.left_out = TableView(), TableView()
        self.notes, self._reading = PlainLabel(), PlainLabel(role="muted")
        self.files.row_selected.connect(self._show_file)
        add = button("Import files…", lambda: workspace.import_requested.emit(pump), primary=True)
        self.remove = button("Remove file…", self._remove)
        self.rename = button("A tag was renamed…", self.rename_tag, tip=_RENAMED)
        commands = row(add, self.remove, self.rename, (PlainLabel(_HINT, "muted"), 1))
        self._left_out_card = card("Rows that were left out", self.left_out)
        notes = card(
            "What was noticed on import",
            scrolling(panel(column(self.notes, self._reading, STRETCH))),
        )
        below = split((notes, 1), (self._left_out_card, 1))
        self.setLayout(column(commands, (split((self.files, 1), (below, 1), vertical=True), 1)))

    def show_results(self, results: PumpResults) -> None:
        nothing = "No files yet. Choose Import files, or drop them on this window."
        files = replace(files_table(results), when_empty=nothing)
        self.files.set_table(without_columns(files, _DETAILS))
        self.rename.setEnabled(len(results.sensor_files) > 1)
        if self.files.selected_key is None:
            self.files.select_row(0)
        self._show_file()

    def select_file(self, sha256: str) -> None:
        self.files.select_key(next((f for f in self.files.table.keys if f.sha256 == sha256), None))

    def _show_file(self) -> None:
        file: SensorRecord | LogRecord | None = self.files.selected_key
        self.remove.setEnabled(file is not None)
        findings = warnings_first(file.findings if file else ())
        nothing = f"Nothing unusual in {file.name}." if file else ""
        self.notes.setText("\n\n".join(for_the_window(f.text) for f in findings) or nothing)
        self._reading.setText(
            f"{format_mapping(file.mapping)}\nFingerprint (SHA-256): {file.sha256}" if file else ""
        )
        self.left_out.set_table(left_out_table([file] if isinstance(file, LogRecord) else []))
        self._left_out_card.setVisible(bool(self.left_out.table.rows))

    def _remove(self) -> None:
        file, pump = self.files.selected_key, self.pump
        hint = f"What it held is taken out of {pump}. To get it back, import the file again."
        dialog = FormDialog(f"Remove {file.name}?", hint, "Remove", self)
        dialog.ask(lambda: self._change("Removing the file", api.remove_file, file.sha256))

    def rename_tag(self) -> None:
        files = self.results.sensor_files
        tags = [name for name, tag in self.results.tag_table.items() if not tag.formula]
        gone = [tag for tag in tags if tag not in files[-1].tags]
        come = [tag for tag in tags if tag not in files[0].tags]
        if not (gone and come):
            self.workspace.notify("No tag has both gone from the exports and been replaced.")
            return
        dialog = FormDialog("A tag was renamed", _RENAMED, "Join them", self)
        old = dialog.add_choice("The &earlier name", gone)
        new = dialog.add_choice("The &new name", come)
        dialog.ask(
            lambda: self._change("Joining", api.rename_tag, new.currentText(), old.currentText())
        )

    def _change(self, title: str, function: Callable[..., None], *args: str) -> None:
        workspace = self.workspace
        workspace.run(title, function, workspace.folder, self.pump, *args, rewrites=["history"])
