from datetime import timedelta

import numpy as np
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.alarms.run_ups import earlier_run_ups
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.gui.trends.investigation.tools import Tools
from pumpdiag.gui.widgets.table import TableView
from tests.gui.shell.screens import rest
from tests.gui.shell.user import click, drop, enter, type_into
from tests.safety.conftest import new, project, trained_once  # noqa: F401
from tests.safety.pump import DAY, FLOW, HEAT, NOW, PRESSURE, VIB, running, saved


def opened(window, folder):
    window.opener.open(folder)
    rest(window)
    return window.project


def test_an_alarm_is_raised_handled_and_closed_with_a_repair(window, project, new, tmp_path):  # noqa: F811
    view = opened(window, project)
    new.loc[NOW - 2 * DAY :, [VIB, HEAT]] *= [4, 1.3]
    drop(window, saved(new, tmp_path / "new.csv"))
    trends = view.show_pump("P-1", "trends")
    rest(window)
    lanes = {row.title: row for row in trends.chart.rows if isinstance(row, Lane)}
    assert [level.value for level in lanes[VIB].levels] == [6.4, 10.6]
    evidence = lanes["Evidence of a fault"]
    assert evidence.trace.pyramid.values[-2] >= evidence.levels[0].value

    drop(window, saved(running(10, seed=7), tmp_path / "other.csv"))
    click(window, "Import", QApplication.activeModalWidget())
    assert view.workspace.assessments["P-1"].state != "alarm"
    click(window, "Undo import…")
    click(window, "Undo import", QApplication.activeModalWidget())
    assert view.workspace.assessments["P-1"].state == "alarm"

    fleet = view.show_fleet()
    fleet.tabs.setCurrentIndex(fleet.tabs.count() - 1)
    rest(window)
    enter(window, fleet.view.handling.fields["owner"], "Day shift")
    assert fleet.view.table.table.column("Owner") == ["Day shift"]

    bar = view.show_pump("P-1", "alarms").detail.handling
    rest(window)
    enter(window, bar.fields["work_order"], "WO-7")
    enter(window, bar.due, "2030-01-02")
    bar.status.activated.emit(bar.status.findText("Closed"))
    dialog = QApplication.activeModalWidget()
    type_into(dialog.mode.editor, "Bearing")
    click(window, "Log the repair", dialog)
    pump = api.load_pump(project)
    assert [(r.status, str(r.due)) for r in pump.alarm_records] == [("closed", "2030-01-02")]
    assert [(f.mode, f.order) for f in pump.history.failures] == [("Bearing", "WO-7")]


def test_an_untrained_pump_shows_its_limit_alarm_and_takes_a_reference(window, tmp_path):
    table = running(5) * [5, 1, 1, 1, 1]
    api.add_files(tmp_path / "p", [api.FileToAdd(saved(table, tmp_path / "a.csv"), pump="P-1")])
    view = opened(window, tmp_path / "p")
    click(window, "Check the alarm")
    assert "zone D" in view.show_pump("P-1", "alarms").detail.finding.text()
    trends = view.show_pump("P-1", "trends")
    rest(window)
    click(window, "Healthy", trends)
    trends.chart.drawn.emit(seconds(NOW - 4 * DAY), seconds(NOW - 3 * DAY))
    rest(window)
    trends.chart.edge_moved.emit(seconds(NOW - 4 * DAY), seconds(NOW - 2 * DAY))
    rest(window)
    moved = api.Interval(start=NOW - 4 * DAY, end=NOW - 2 * DAY)
    assert api.load_pump(tmp_path / "p").history == api.History(references=[moved])


def test_what_changed_finds_the_alarm_on_which_trends_opens(window, project, new, tmp_path):  # noqa: F811
    new.loc[NOW - 2 * DAY :, VIB] *= 3
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    trends = opened(window, project).show_pump("P-1", "trends")
    rest(window)
    tools = trends.findChild(Tools)
    tools.what_changed()
    rest(window)
    assert tools.changes.findChild(TableView).table.column("Change")[0] > 4


def test_a_watch_is_accepted_as_the_new_normal_in_one_click(window, project, new, tmp_path):  # noqa: F811
    new.loc[NOW - 8 * DAY :, [FLOW, PRESSURE]] *= [0.4, 1.3]
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    view = opened(window, project)
    watch = view.workspace.assessments["P-1"].watch
    click(window, "Accept as the new normal")
    pump = api.load_pump(project)
    assert pump.history.references == (api.Interval(start=watch.start, end=watch.end),)
    assert pump.learned.prepared.period.end == NOW
    assert view.workspace.assessments["P-1"].state in ("healthy", "no_alarm")


def test_earlier_failures_include_those_of_sisters_whose_tags_have_other_names(window, open_sample):
    workspace = open_sample("small-fleet")
    results = workspace.results("P-201B")
    alarm = results.alarms[-1]
    pumps = map(workspace.results, (results.name, *results.sisters))
    earlier = earlier_run_ups(alarm, alarm.drivers[0], pumps, timedelta(days=10))
    assert {each.pump for each in earlier} == {"P-101A", "P-201A", "P-301"}
    assert 3 < max(np.nanmax(each.values) for each in earlier) < 6  # mm/s above expected
