"""Whole jobs, done with the mouse on the samples' files."""

import shutil

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton

from pumpdiag import api
from pumpdiag.cli import main
from pumpdiag.domain.records.limits import Limits
from pumpdiag.domain.records.settings import Step
from pumpdiag.presentation.recommended_checks import advice_for
from pumpdiag.system.bundled import SAMPLE_PROJECTS
from tests.gui.plots.pump import drag
from tests.gui.shell.screens import open_dialog, rest
from tests.gui.shell.user import click, click_row, drop, enter, press, type_into
from tests.reports.sheets import text_of
from tests.small_plant import read, write

MAIN, FLEET = "three-failure-modes", "small-fleet"
EXPORTS = SAMPLE_PROJECTS / MAIN / "exports"
HISTORY, LOG = EXPORTS / "P-101 history.csv", EXPORTS / "failure log.csv"


def cells(report, sheet):
    return list(openpyxl.load_workbook(report)[sheet].values)


def states(wizard):
    return [wizard.state_of(step) for step in Step]


def test_new_project_to_workbook_gives_what_the_command_line_gives(window, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(HISTORY), str(LOG)], ""))
    click(window, "New project")
    type_into(open_dialog(window).field, "Plant")
    click(window, "Create")
    click(window, "Import files…")
    click(window, "Read it this way", open_dialog(window))
    click(window, "Import", open_dialog(window))
    wizard = window.project.show_pump("P-101")
    assert states(wizard) == ["waiting"] * 5

    click(window, "Run this step")
    for step in list(Step)[1:]:
        click(window, "Next")
        assert wizard.state_of(step) == "done"
        assert wizard.page.sentence.text()
    click(window, "Export report…")
    type_into(open_dialog(window).path, str(tmp_path / "clicked"))
    click(window, "Export")

    typed = tmp_path / "typed" / "Plant"
    files = ["--sensors", str(HISTORY), "--failures", str(LOG)]
    report = ["--report", str(tmp_path / "typed.xlsx")]
    assert main(["learn", str(typed), "--pump", "P-101", *files, *report]) == 0
    alarms = api.load_pump(tmp_path / "Plant").diagnosis.alarms
    assert alarms and alarms == api.load_pump(typed).diagnosis.alarms
    for sheet in ("Alarms", "Failures", "Patterns"):
        assert cells(tmp_path / "clicked.xlsx", sheet) == cells(tmp_path / "typed.xlsx", sheet)


def test_the_daily_path_takes_two_clicks_after_the_drop(window, open_sample, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    workspace = open_sample(FLEET)
    before = workspace.fleet()

    drop(window, workspace.folder / "exports" / "next-week")
    click(window, "Export report", window.messages)
    click(window, "Open report")

    for was, now in zip(before, workspace.fleet(), strict=True):
        assert now.diagnosis.period.end > was.diagnosis.period.end
        assert now.learned.trained_at == was.learned.trained_at
    overview = window.project.page.table
    assert all(overview.table.column("New"))
    assert overview.selected_row == 0
    first_sheet = openpyxl.load_workbook(opened[0].toLocalFile()).worksheets[0]
    text = text_of(first_sheet)
    assert window.project.page.sentence.text() in text
    assert all(pump in text for pump in overview.table.keys)

    pump = overview.table.keys[1]
    click_row(window, overview, pump)
    click(window, "Show trends")
    chart, history = window.project.show_pump(pump).chart, workspace.results(pump).history
    click(window, "Planned stop")
    drag(chart, chart.rect().center(), chart.rect().center() + QPoint(60, 0))
    rest(window)
    assert len(api.load_pump(workspace.folder, pump).history.marks) == len(history.marks) + 1
    click(window, "Undo")
    assert api.load_pump(workspace.folder, pump).history == history


def test_doubtful_and_bad_files_change_nothing_until_settled(window, open_sample, tmp_path):
    workspace = open_sample(FLEET)
    counts = {pump.name: len(pump.sensor_files) for pump in workspace.fleet()}
    next_week = read(workspace.folder / "exports" / "next-week" / "next week.csv")
    week = write(next_week[["Timestamp", *workspace.results("P-301").tags]], tmp_path / "week.csv")

    (empty := tmp_path / "P-401 empty.csv").write_text("")
    window.project.show_pump("P-401", "trends")
    rest(window)
    drop(window, empty)
    assert window.messages.level == "error" and empty.name in window.messages.text

    drop(window, shutil.copy(week, tmp_path / "P-999 week.csv"))
    assert [file.pump for file in open_dialog(window).files] == ["P-999"]
    click(window, "Cancel", open_dialog(window))

    (route := tmp_path / "route.csv").write_text("Time,Hand-held\n2025-01-20 10:00,2.5\n")
    drop(window, route)
    dialog = open_dialog(window)
    assert "none of the pumps" in dialog.message.text
    assert {pump.name: len(pump.sensor_files) for pump in workspace.fleet()} == counts
    type_into(dialog.pumps[0].lineEdit(), "P-201A")
    click(window, "Import", dialog)
    counts["P-201A"] += 1
    assert {pump.name: len(pump.sensor_files) for pump in workspace.fleet()} == counts


def test_ambiguous_dates_are_asked_about_and_pumps_are_kept_in_order(window, tmp_path):
    export = tmp_path / "P-7001 export.csv"
    export.write_text("Time,Flow\n" + "".join(f"03/04/2024 {h:02}:00,{h}\n" for h in range(24)))
    drop(window, export)
    click(window, "Create")
    click(window, "Import", open_dialog(window))
    dialog = open_dialog(window)
    dialog.message.findChildren(QPushButton)[-1].click()
    rest(window)
    order = dialog.file().settings["date_order"]
    click(window, "Read it this way")
    workspace = window.project.workspace
    assert workspace.results("P-7001").period.start.month == {"dmy": 4, "mdy": 3}[order]

    assert "1 tag from" in window.messages.text and "no failures" in window.messages.text

    press(window, "F2")
    enter(window, open_dialog(window).field, "Feed pump")
    assert (workspace.summary.pumps, window.project.pump) == (("Feed pump",), "Feed pump")
    press(window, "Ctrl+6")
    click(window, "Remove file…")
    click(window, "Remove")
    assert not workspace.results("Feed pump").sensor_files

    api.add_pump(workspace.folder, "Added from a script")
    workspace.reload_if_outdated()
    window.project.commands.remove_pump("Feed pump")
    QTest.keyClick(open_dialog(window).focusWidget(), Qt.Key.Key_Return)
    rest(window)
    assert workspace.summary.pumps == ("Feed pump", "Added from a script")
    window.project.commands.remove_pump("Feed pump")
    click(window, "Remove", open_dialog(window))
    assert (workspace.summary.pumps, window.project.pump) == (("Added from a script",), None)

    # An edit that cannot be saved, as when the USB stick is pulled out, holds the window open.
    workspace.folder.rename(tmp_path / "gone")
    workspace.edit_limits("Added from a script", {"Flow": Limits(alert=1)}, "Set limit")
    assert not window.close()
    assert window.messages.level == "error"
    assert window.close()


def test_a_log_that_knows_the_pump_by_a_number_waits_for_a_choice(window, tmp_path):
    api.add_pump(folder := api.create_project(tmp_path / "plant"), "Feed pump")
    log = tmp_path / "orders.csv"
    log.write_text("Equipment,Mode,Start\nEQ-1,Leak,2024-01-20\nEQ-2,Seizure,2024-02-20\n")
    drop(window, folder)
    drop(window, log)
    click(window, "Read it this way", open_dialog(window))
    click(window, "Import", open_dialog(window))
    click(window, "Import", dialog := open_dialog(window))
    assert "Choose" in dialog.message.text
    QTest.keyClicks(dialog.names, "EQ-2")
    click(window, "Import", dialog)
    assert api.load_pump(folder, "Feed pump").history.modes == ("Seizure",)


def test_a_renamed_tag_is_joined_from_the_imports_message(window, open_sample, tmp_path):
    workspace = open_sample(FLEET)
    week = workspace.folder / "exports" / "next-week" / "next week.csv"
    tags, table = workspace.results("P-301").tags, workspace.results("P-301").tag_table
    old = next(tag for tag in tags if table[tag].quantity == "winding_temperature")
    renamed = write(read(week).rename(columns={old: "P301_WDG_TEMP"}), tmp_path / week.name)
    drop(window, renamed)
    assert old in window.messages.text
    click(window, "A tag was renamed…", window.messages)
    click(window, "Join them")
    joined = workspace.results("P-301")
    assert joined.tags == tags
    assert not [finding for finding in joined.diagnosis.findings if finding.tag == old]


def test_a_veto_changes_the_model_and_undo_takes_it_back(window, open_sample):
    workspace = open_sample(MAIN)
    wizard = window.project.show_pump("P-101", "wizard")
    click(window, "3  Review PF-IFF")
    page, before = wizard.page, workspace.results("P-101")
    proposed = [summary for summary in before.review.patterns if summary.proposed]
    pattern = max(proposed, key=lambda summary: summary.windows).pattern

    def counts_as():
        patterns = api.load_pump(workspace.folder).learned.review.patterns
        return next(summary.assigned for summary in patterns if summary.pattern == pattern)

    mode = counts_as()
    click_row(window, page.heat_map, pattern)
    click(window, "Veto")
    assert counts_as() is None
    assert "retraining" in page.effect.text() and mode in page.panel.facts.text()
    assert states(wizard) == ["done"] * 5
    assert ("no longer stands" in window.messages.text) == (
        not workspace.assessments["P-101"].alarm
    )
    press(window, "Ctrl+Z")
    assert counts_as() == mode and not page.panel.veto.isChecked()

    enter(window, page.panel.name, "<b>Hot</b> & noisy")
    assert "<b>Hot</b> & noisy" in page.patterns.table.column("Name")

    # New patterns have new numbers, so an undo of the old decisions would be misapplied.
    click(window, "Back")
    (field := wizard.page.settings.fields["patterns"]).setFocus()
    enter(window, field, "9")
    assert states(wizard) == ["done", "stale", "stale", "stale", "stale"]
    press(window, "Ctrl+Z")
    assert (field.text(), workspace.results("P-101").settings.patterns) == ("", None)
    type_into(field, "8")
    press(window, "Ctrl+R")
    assert workspace.results("P-101").clustering.k == 8
    assert not workspace.undo_stack.canUndo()


def test_a_retrained_model_stands_beside_the_earlier_one_which_can_be_restored(window, open_sample):
    workspace = open_sample(MAIN)
    wizard = window.project.show_pump("P-101", "wizard")
    click(window, "4  Train")
    page, usual = wizard.page, workspace.results("P-101").settings.false_alarms_per_year
    page.tabs.setCurrentIndex(2)
    keenest = max(page.sensitivity.table.keys)
    click_row(window, page.sensitivity, keenest)
    click(window, "Use the selected setting")
    assert workspace.results("P-101").learned.settings.false_alarms_per_year == keenest != usual
    page.tabs.setCurrentIndex(1)
    assert page.figures.table.columns[-1].name == "Earlier model"
    click(window, "Restore the earlier model")
    assert api.load_pump(workspace.folder).learned.settings.false_alarms_per_year == usual

    data_end = workspace.results("P-101").period.end
    assert workspace.results("P-101").learned.prepared.period.end < data_end
    click(window, "Run all")
    click(window, "Retrain on all the data")
    assert workspace.results("P-101").learned.prepared.period.end == data_end


def test_checks_and_site_travel_in_a_packed_project(window, open_sample, tmp_path, monkeypatch):
    workspace = open_sample(MAIN)
    mode = workspace.summary.modes[1]
    window.project.commands.edit_checks()
    dialog = open_dialog(window)
    dialog.modes.setCurrentRow(workspace.summary.modes.index(mode))
    dialog.action.setPlainText('Call "Müller" \\ 정비')
    click(window, "Save")

    press(window, "Ctrl+E")
    dialog = open_dialog(window)
    type_into(dialog.site_name, "=North works")
    dialog.period.setCurrentText("Last 30 days of data")
    for box in dialog.sections.values():
        box.setChecked(box.text() == "Alarms")
    logo = tmp_path / "logo.png"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(logo), ""))
    logo.write_text("no picture")
    click(window, "Choose…")
    assert "not a PNG" in dialog.message.text
    dialog.confirm.grab().save(str(logo))
    click(window, "Choose…")
    (report := dialog.target).write_text("last week's")
    click(window, "Export")
    assert report.read_text() == "last week's"
    click(window, "Replace")
    assert openpyxl.load_workbook(report).sheetnames[1] == "Alarms"
    assert "Patterns" not in openpyxl.load_workbook(report).sheetnames

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "stick"), ""))
    window.project.commands.pack()
    rest(window)
    drop(window, tmp_path / "stick.zip")
    click(window, "Unpack")
    unpacked = window.project.workspace
    assert (unpacked.folder, unpacked.summary.site) == (tmp_path / "stick", "=North works")
    assert QImage.fromData(unpacked.summary.logo).size() == QImage(str(logo)).size()
    assert advice_for(mode, unpacked.summary.checks).action == 'Call "Müller" \\ 정비'


@pytest.mark.parametrize(
    ("key", "typed", "complaint"),
    [
        ("window", "6", "a number and a unit"),
        ("running_threshold", "high", "valid number"),
        ("running_threshold", "nan", "finite"),
    ],
)
def test_a_wrong_setting_is_refused_in_place(window, open_sample, key, typed, complaint):
    workspace = open_sample(MAIN)
    wizard = window.project.show_pump("P-101", "wizard")
    wizard.show_step(Step.PREPROCESS)
    enter(window, wizard.page.settings.fields[key], typed)
    assert complaint in wizard.page.settings.objection.text
    assert not workspace.undo_stack.canUndo()


def test_a_new_kind_of_log_is_confirmed_once_by_ticking_its_failures(window, open_sample, tmp_path):
    workspace = open_sample(MAIN)
    before = workspace.results("P-101").history
    header = "Equipment,Order type,Description,Start\n"
    for name, month in (("a.csv", 1), ("b.csv", 2)):
        rows = f"P-101,PM02,Seized,2019-0{month}-20\nP-101,PM03,Greased,2019-0{month}-25\n"
        (tmp_path / name).write_text(header + rows)
    drop(window, tmp_path / "a.csv")
    dialog = open_dialog(window)
    assert dialog.picker.isVisible()
    assert not dialog.confirm.isEnabled()
    assert [(item.text(0), item.text(1)) for item in dialog.picker.items] == [
        ("PM02", "1"),
        ("PM03", "1"),
    ]
    dialog.picker.values.setCurrentItem(dialog.picker.items[0])
    QTest.keyClick(dialog.picker.values, " ")
    rest(window)
    assert "The other 1 of its 2 rows" in dialog.sentence.text()
    click(window, "Read it this way", dialog)
    drop(window, tmp_path / "b.csv")
    after = workspace.results("P-101").history
    assert len(after.failures) - len(before.failures) == 2
    assert [job.text for job in after.jobs] == ["Greased", "Greased"]


def test_two_logs_that_may_be_two_sites_are_asked_about(window, open_sample, tmp_path):
    workspace = open_sample(MAIN)
    before = len(workspace.results("P-101").history.failures)
    for name, months in (("North", "19"), ("South", "35")):
        rows = "".join(f"P-101,Leakage,2019-0{month}-20\n" for month in months)
        (tmp_path / f"{name}.csv").write_text(f"Pump,Failure mode,Start\n{rows}")
    drop(window, tmp_path / "North.csv", tmp_path / "South.csv")
    click(window, "Read it this way", open_dialog(window))
    dialog = open_dialog(window)
    assert "P-101 has other failures here than in North.csv" in dialog.message.text
    click(window, "One site", dialog)
    click(window, "Read it this way", dialog)
    assert len(workspace.results("P-101").history.failures) == before + 4
