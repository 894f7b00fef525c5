"""Setting up a plant from one export, and correcting its tags and data sheets."""

import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.plant.tag_dialog import TagDialog
from pumpdiag.gui.views.fleet import FleetPage
from pumpdiag.gui.wizard.setting_fields import TypedField
from tests.benchmarks.station import write_station
from tests.gui.shell.screens import open_dialog, rest
from tests.gui.shell.user import click, drop, press, type_into
from tests.safety.pump import DAY, NOW, VIB, running, saved

FILES = ("history.csv", "tags.csv", "failures.csv")
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    write_station(folder := tmp_path_factory.mktemp("station"), 1, 240, 10, "6h")
    return [folder / name for name in FILES]


@pytest.fixture
def dialog(station, tmp_path, qtbot):
    files = [api.FileToAdd(path, api.kind_of_file(path)) for path in station]
    tags = api.propose_tags(api.create_project(tmp_path / "p"), files)
    made = TagDialog("Tags", "Save", tags, None)
    made.ask(lambda: None)
    qtbot.waitExposed(made)
    yield made
    made.reject()


def select(grid, column, first, last):
    model, flags = grid.model(), QItemSelectionModel.SelectionFlag
    grid.setCurrentIndex(model.index(first, column))
    cells = QItemSelection(model.index(first, column), model.index(last, column))
    grid.selectionModel().select(cells, flags.ClearAndSelect)


def type_over(dialog, field, text):
    """In every row in view."""
    grid = dialog.grid
    shown = [row for row in range(len(dialog.tags)) if not grid.isRowHidden(row)]
    select(grid, dialog.model.fields.index(field), shown[0], shown[-1])
    QTest.keyClick(grid, Qt.Key.Key_Return)
    editor = grid.indexWidget(grid.currentIndex())
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def paste(grid, text):
    QApplication.clipboard().setText(text)
    QTest.keyClick(grid, Qt.Key.Key_V, CONTROL)


def test_one_drop_and_two_clicks_give_a_diagnosed_fleet(window, station, tmp_path):
    window.opener.open(api.create_project(tmp_path / "p"))
    rest(window)
    drop(window, *station)
    click(window, "Read it this way", open_dialog(window))
    assert "6 pumps: P-101A (16), P-101B (16)" in open_dialog(window).sentence.text()
    click(window, "Set up and learn")
    workspace = window.project.workspace
    assert isinstance(window.project.page, FleetPage)
    assert [pump.diagnosis is not None for pump in workspace.fleet()] == [True] * 6

    drop(window, station[0].with_name("future.csv"))
    assert all(pump.new_since for pump in workspace.fleet())
    drop(window, station[0].with_name("pumps.csv"))
    assert workspace.results("P-301").data_sheet.service == "Feed"

    press(window, "Ctrl+T")
    type_into((table := open_dialog(window)).search, "P-301 VIB")
    type_over(table, "trip", "9,5")
    click(window, "Save", table)
    assert [limits.trip for limits in workspace.results("P-301").limits.values()] == [9.5] * 3

    window.project.commands.edit_data_sheet("P-301")
    type_into((sheet := open_dialog(window)).fields["rated_power"], "100 hp")
    type_into(sheet.fields["power_factor"], "87")
    paste(sheet.curve, "100\t60\t55\n200\t50\t70\n")
    click(window, "Save", sheet)
    assert sheet.message.text.startswith("Power factor: '87' is out of range")
    type_into(sheet.fields["power_factor"], "0.87")
    click(window, "Save", sheet)
    saved = workspace.results("P-301").data_sheet
    assert (round(saved.rated_power), saved.curve[1].efficiency, saved.service) == (75, 70, "Feed")


def test_a_bulk_edit_reaches_only_the_rows_in_view_and_can_be_undone(dialog):
    before = dialog.tags
    type_into(dialog.search, "seal pot")
    type_over(dialog, "role", "ignored")
    changed = [new for old, new in zip(before, dialog.tags, strict=True) if old != new]
    assert [(tag.role, "role" in tag.guessed) for tag in changed] == [("ignored", False)] * 6
    assert dialog.isVisible()
    QTest.keyClick(dialog.grid, Qt.Key.Key_Z, CONTROL)
    assert dialog.tags == before


def test_shared_tags_follow_a_renamed_pump(dialog):
    for at, tag in enumerate(dialog.tags):
        dialog.grid.setRowHidden(at, tag.pumps != ("P-101B",))
    type_over(dialog, "pumps", "Spare")
    assert "P-101B" not in dialog.model.pumps
    assert dialog.tags[1].pumps == ("P-101A", "Spare")


def test_a_paste_finds_rows_by_name_or_fills_from_the_selection(dialog):
    first, second = (tag.name for tag in dialog.tags[3:5])
    paste(dialog.grid, f"Alert\tTag\tNotes\r\n4.5\t{second}\tx\r\n7\t{first}\t\r\n1\tother\t\r\n")
    assert [tag.alert for tag in dialog.tags[2:6]] == [None, 7, 4.5, None]
    select(dialog.grid, dialog.model.fields.index("alert"), 0, 0)
    paste(dialog.grid, "30\t40\n50\t60\n")
    assert [(tag.alert, tag.trip) for tag in dialog.tags[:2]] == [(30, 40), (50, 60)]
    before = dialog.tags
    paste(dialog.grid, "1\t2\nhigh\t3\n")
    assert dialog.tags == before and "'high' is not a number" in dialog.message.text


def test_the_window_asks_whether_an_export_is_one_pump_or_several(window, tmp_path):
    names = ["VT-1", "FT-2", "IT-3", "FT-4", "IT-5"]
    running(20).set_axis(names, axis=1).to_csv(export := tmp_path / "export.csv")
    window.opener.open(api.create_project(tmp_path / "p"))
    rest(window)
    drop(window, export)
    asked = open_dialog(window)
    assert "one pump or several" in asked.message.text
    select(asked.grid, asked.model.fields.index("pumps"), 0, 0)
    paste(asked.grid, "A\nA\nA\nB\nB\n")
    click(window, "Set up and learn")
    assert [pump.name for pump in window.project.workspace.fleet() if pump.diagnosis] == ["A", "B"]


def test_a_step_that_may_be_a_fault_alarms_until_its_unit_is_confirmed(window, tmp_path):
    table = running(40)
    table.loc[NOW - 2 * DAY :, VIB] *= 25.4
    api.learn(tmp_path / "p", pump="P-1", sensors=saved(table, tmp_path / "export.csv"))
    window.opener.open(tmp_path / "p")
    rest(window)
    assert window.project.workspace.assessments["P-1"].state == "alarm"
    window.project.show_pump("P-1", "wizard").show_step(api.Step.PREPROCESS)
    rest(window)
    click(window, "Expert settings")
    fields = window.findChildren(TypedField)
    (field,) = (each for each in fields if each.accessibleName() == "Units confirmed to")
    type_into(field, day := f"{NOW:%Y-%m-%d}")
    QTest.keyClick(field, Qt.Key.Key_Return)
    rest(window)
    assert field.text() == day
    assert window.project.workspace.assessments["P-1"].state != "alarm"
