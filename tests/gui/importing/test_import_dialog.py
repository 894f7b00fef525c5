import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from pumpdiag import api
from pumpdiag.api import FileToAdd
from pumpdiag.gui.importing.preview_dialog import ImportDialog


@pytest.fixture
def workspace(tmp_path, open_workspace):
    api.create_project(tmp_path / "project")
    return open_workspace(tmp_path / "project")


@pytest.fixture
def shown(tmp_path, workspace, settle):
    def show(text, kind):
        (tmp_path / "export.csv").write_text(text, encoding="utf-8")
        dialog = ImportDialog(FileToAdd(tmp_path / "export.csv", kind, "P-1"), workspace)
        dialog.open()
        settle(workspace)
        return dialog

    return show


def test_a_question_is_answered_and_a_column_corrected(shown, workspace, settle, qtbot):
    dialog = shown("Fault,Part,Date\nLeak,Seal,03/04/2024\n", "failures")
    assert dialog.raw.table.rows[1] == (2, "Leak", "Seal", "03/04/2024")
    assert "03/04/2024 could be" in dialog.message.text
    assert not dialog.confirm.isEnabled()

    answers = {button.text(): button for button in dialog.message.findChildren(QPushButton)}
    qtbot.mouseClick(answers["Day first"], Qt.MouseButton.LeftButton)
    settle(workspace)
    assert dialog.understood.table.formatted() == [["Leak", "2024-04-03 00:00"]]

    field = dialog.form.fields["mode_column"]
    assert field.editor.placeholderText() == "Fault"
    qtbot.keyClicks(field, "Part")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(workspace)
    assert dialog.understood.table.column("Mode") == ["Seal"]

    accepted = []
    dialog.accepted.connect(lambda: accepted.append(dialog.file()))
    qtbot.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)
    api.add_files(workspace.folder, accepted)
    (failure,) = api.load_pump(workspace.folder, "P-1").history.failures
    assert (failure.mode, failure.start.month) == ("Seal", 4)


def test_a_file_of_the_wrong_kind_is_put_right_and_the_dialog_closes_mid_reading(
    shown, workspace, settle
):
    rows = "".join(f"2024-01-01 0{hour}:00;{hour},5\n" for hour in range(6))
    dialog = shown(f"Time;Flow (m3/h)\n{rows}", "failures")
    assert "sensor readings" in dialog.message.text

    dialog.kind.setCurrentText("Sensor readings")
    settle(workspace)
    assert dialog.understood.table.rows[0][:4] == ("Flow", "m3/h", 6, 0.5)
    assert dialog.form.fields["decimal"].editor.placeholderText() == "Comma"
    assert (dialog.file().kind, dialog.file().settings) == ("sensors", {})

    dialog.form.fields["skip_rows"].set_value("many")
    dialog.form.changed.emit()
    settle(workspace)
    assert "skip_rows" in dialog.message.text
    assert dialog.form.more.isChecked()

    dialog.kind.setCurrentText("Failure log")
    assert workspace.jobs.busy
    dialog.reject()
    assert not workspace.jobs.busy
    settle(workspace)
