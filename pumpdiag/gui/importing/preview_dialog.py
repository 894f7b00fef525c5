"""A file's rows beside how they were understood, with the means to correct that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from pumpdiag import api
from pumpdiag.api import FileToAdd
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.file_contents import RawPreview
from pumpdiag.domain.inputs.row_kinds import AmbiguousRowsError, RowKind
from pumpdiag.domain.records.imported_files import LeftOutRow
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping, TableMapping
from pumpdiag.gui.importing.file_preview import Understanding, understand
from pumpdiag.gui.importing.mapping_form import MappingForm, format_choice
from pumpdiag.gui.importing.row_picker import RowPicker
from pumpdiag.gui.jobs.runner import Job
from pumpdiag.gui.widgets.labels import ElidedLabel, PlainLabel, plain_caption
from pumpdiag.gui.widgets.layout import STRETCH, button, card, choice, column, empty_out, row, split
from pumpdiag.gui.widgets.message import Level, MessageBar
from pumpdiag.gui.widgets.table import TableView
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.formats import capitalised
from pumpdiag.presentation.table import Column, Table

KINDS = {"sensors": "Sensor readings", "failures": "Failure log"}
_MOST_BUTTONS, _MOST_COLUMNS_SHOWN, _LONGEST_WHOLE_CELL = 4, 200, 32
_PAGES = ("Failures", "Which rows", "Rows left out")
_TABLE_KEYS = ("sheet", "encoding", "separator")
_SITE = "log.site_column"


class ImportDialog(QDialog):
    """Once accepted, `file()` is the file with the engineer's corrections."""

    def __init__(
        self,
        file: FileToAdd,
        workspace: Workspace,
        error: InputError | None = None,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self._file, self._workspace = file, workspace
        self._asked: FileToAdd | None = None
        self._reading: Job | None = None
        self._raw = RawPreview(())
        self._found: TableMapping | None = None
        self._build()
        self._show_rows((), ())
        self._show_form()
        # A question that came of comparing the files of one import does not recur for one alone.
        self._unanswered = (self.file(), error) if error and error.setting == _SITE else None
        if error:
            self._refused(error)

    def file(self) -> FileToAdd:
        """Only what the engineer set: the rest is worked out again from the file."""
        keys = SensorMapping.model_fields | LogMapping.model_fields
        others = {
            k: v for k, v in self._file.settings.items() if k.removeprefix("log.") not in keys
        }
        prefix = "log." if self._file.kind == "failures" else ""
        chosen = {prefix + key: value for key, value in self.form.chosen().items()}
        return replace(self._file, settings=others | chosen)

    def done(self, result: int) -> None:
        # Closing takes the focus from a box, which would start another reading.
        self.form.blockSignals(True)
        if self._reading:
            self._workspace.jobs.cancel(self._reading)
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a box applies what was typed. It must not also accept a reading not yet seen.
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and self.focusWidget() in (self.confirm, self._cancel):
            (self.confirm if self.confirm.hasFocus() else self._cancel).click()
        elif not entered:
            super().keyPressEvent(event)

    def _build(self) -> None:
        name = Path(self._file.path).name
        self.setWindowTitle(f"How {name} is read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.kind = choice(list(KINDS.values()))
        self.kind.setAccessibleName("What the file holds")
        self.kind.setCurrentText(KINDS[self._file.kind])
        self.kind.currentIndexChanged.connect(self._change_kind)
        self.message, self.sentence = MessageBar(), PlainLabel(role="muted")
        self.raw, self.understood, self.left_out = (TableView(False) for _ in range(3))
        self.picker = RowPicker()
        self.picker.chosen.connect(partial(self._answer, "failure_rows"))
        pages = (self.understood, self.picker, self.left_out)
        self._pages = tabs(dict(zip(_PAGES, pages, strict=True)))
        self.raw.view.setSortingEnabled(False)
        self._form_place = column()
        self.confirm = button("Read it this way", self._confirm, primary=True)
        self._cancel = button("Cancel", self.reject)
        tables = split(
            (card("The file's first rows", (self.raw, 1)), 1),
            (card("How it was understood", self.sentence, (self._pages, 1)), 1),
        )
        title = row((ElidedLabel(name, "title"), 1), PlainLabel("Holds", wrap=False), self.kind)
        hint = PlainLabel("Grey entries were worked out from the file.", "muted", wrap=False)
        buttons = row(hint, STRETCH, self.confirm, self._cancel)
        parts = (title, self.message, self._form_place, (tables, 1), buttons)
        self.setLayout(column(*parts, gap=10, margin=16))
        room = self.screen().availableSize()
        self.resize(min(1240, room.width() - 60), min(640, room.height() - 90))

    def _change_kind(self, place: int) -> None:
        self._file = replace(self.file(), kind="failures" if place else "sensors")
        self._show_form()

    def _show_form(self) -> None:
        kind = LogMapping if self._file.kind == "failures" else SensorMapping
        given = {key.removeprefix("log."): value for key, value in self._file.settings.items()}
        self.form = MappingForm(
            kind, {key: given[key] for key in kind.model_fields if key in given}
        )
        self.form.show_found(None)
        self.form.changed.connect(self._read)
        empty_out(self._form_place)
        self._form_place.addWidget(self.form)
        self._read()

    def _confirm(self) -> None:
        if self.file() == self._asked:
            self.accept()
        else:
            self._read()

    def _read(self) -> None:
        """One reading at a time: changes made meanwhile are read when it comes back."""
        file = self.file()
        if file == self._asked or self._reading:
            return
        self._asked, self._found = file, None
        self.confirm.setEnabled(False)
        self.sentence.setText("Reading…")
        chosen = self.form.chosen()
        table = TableMapping(**{key: chosen[key] for key in _TABLE_KEYS if key in chosen})
        self._workspace.read(
            api.preview_file, file.path, table, done=self._show_raw, failed=self._no_raw, owner=self
        )
        self._reading = self._workspace.run(
            f"Reading {Path(file.path).name}",
            understand,
            file,
            self._workspace.folder,
            done=partial(self._came_back, self._show_understanding),
            failed=partial(self._came_back, self._refused),
            reloads=[],
        )

    def _came_back(self, show: Callable[[Any], None], outcome: object) -> None:
        if not isValid(self):
            return
        self._reading = None
        if self._unanswered and self._unanswered[0] == self.file() == self._asked:
            self._refused(self._unanswered[1])
        elif self.file() == self._asked:
            show(outcome)
        else:
            self._read()

    def _no_raw(self, error: Exception) -> None:
        """Errors are ignored here, because reading the whole file reports them."""
        self._show_raw(RawPreview(()))

    def _show_raw(self, raw: RawPreview) -> None:
        self._raw = raw
        width = min(max(map(len, raw.rows), default=0), _MOST_COLUMNS_SHOWN)
        columns = [Column("Row", "count"), *(_raw_column(raw, place) for place in range(width))]
        rows = ((number, *cells[:width]) for number, cells in enumerate(raw.rows, 1))
        nothing = "There are no rows to show."
        self.raw.set_table(Table.of("The file's first rows", columns, rows, when_empty=nothing))
        self._offer_columns()

    def _offer_columns(self) -> None:
        rows, first = self._raw.rows, getattr(self._found, "skip_rows", None)
        if first is None:
            widths = [sum(map(bool, cells)) for cells in rows]
            first = next((n for n, width in enumerate(widths) if 2 * width > max(widths)), 0)
        headings = rows[first : first + (getattr(self._found, "header_rows", None) or 1)]
        names = dict.fromkeys(
            " ".join(cell.split()) for cells in headings for cell in cells if cell
        )
        self.form.offer(self._raw.sheets, list(names))

    def _show_understanding(self, understanding: Understanding) -> None:
        self._found = understanding.mapping
        self.form.show_found(understanding.mapping)
        self._offer_columns()
        self.sentence.setText(understanding.sentence)
        modes = dict.fromkeys([*self._workspace.summary.modes, *understanding.modes])
        self.understood.set_table(understanding.table, list(modes))
        self._show_rows(understanding.left_out, understanding.row_kinds)
        self.message.show_findings(understanding.findings)
        self.confirm.setEnabled(True)

    def _show_rows(
        self, rows: Sequence[LeftOutRow], kinds: Sequence[RowKind], asking: bool = False
    ) -> None:
        columns = (Column("Row", "count"), Column("Reason"), Column("Text"))
        cells = ((each.row, each.reason, each.text) for each in rows)
        self.left_out.set_table(Table.of("Rows left out", columns, cells))
        rule = self.form.chosen().get("failure_rows") if kinds else None
        self.picker.show_kinds(kinds, rule or getattr(self._found, "failure_rows", None), asking)
        self._pages.setTabVisible(1, bool(kinds))
        self._pages.setTabVisible(2, bool(rows))
        self._pages.tabBar().setVisible(bool(rows or kinds))
        if asking or not (rows or kinds):
            self._pages.setCurrentIndex(int(asking))

    def _refused(self, error: Exception) -> None:
        kinds = error.kinds if isinstance(error, AmbiguousRowsError) else ()
        self._show_rows((), kinds, asking=bool(kinds))
        self.form.show_found(None)
        self.sentence.setText("")
        self.understood.set_table(
            Table.of("", (), (), when_empty="Nothing can be read until that is settled.")
        )
        if not isinstance(error, InputError):
            self._workspace.jobs.failed.emit(error)
            return
        if kinds:
            text = (
                f"Tick the values of {kinds[0].column}, or of another column, that mean a failure."
            )
            self.message.show_message(f"It is not clear which rows are failures. {text}", "warning")
            return
        key = error.setting.removeprefix("log.")
        answers = error.choices if key in self.form.fields else ()
        actions = [
            (plain_caption(format_choice(key, answer)), partial(self._answer, key, answer))
            for answer in (answers if len(answers) <= _MOST_BUTTONS else ())
        ]
        place = f"{capitalised(error.place)}: " if error.place else ""
        ending = "Which is right?" if actions else error.remedy
        level: Level = "warning" if actions else "error"
        self.message.show_message(f"{place}{error.cause} {ending}".strip(), level, actions)
        if key in self.form.fields:
            self.form.ask_for(key, () if actions else answers)

    def _answer(self, key: str, answer: str) -> None:
        self.form.fields[key].set_value(answer)
        self.message.clear()
        self._read()


def _raw_column(raw: RawPreview, place: int) -> Column:
    """Long texts are cut short to fit. A column of the kind `time` is shown whole."""
    longest = max(len(cells[place]) for cells in raw.rows if place < len(cells))
    return Column(str(place + 1), "text" if longest > _LONGEST_WHOLE_CELL else "time")
