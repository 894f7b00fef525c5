from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from pumpdiag import api
from pumpdiag.domain.records.history import Failure
from pumpdiag.gui.alarms.run_ups import earlier_run_ups
from pumpdiag.gui.alarms.view import AlarmsView
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import DAY
from pumpdiag.presentation.alarm_tables import alarms_table
from pumpdiag.presentation.colours import mode_colour
from pumpdiag.presentation.outages import outages_table
from tests.gui.plots.pump import MARKUP_TAG, PUMP, click, day, painted, type_in


@pytest.fixture
def view(workspace, show, settle):
    view = show(AlarmsView(workspace, PUMP))
    settle(workspace)
    return view


def test_it_opens_on_the_newest_alarm_with_its_evidence(view, workspace, qtbot):
    detail = view.detail
    assert detail.alarm.active and MARKUP_TAG in detail.finding.text()
    assert "bearing" in view.checks.text().lower()
    lanes = {row.title: row for row in detail.chart.rows if isinstance(row, Lane)}
    assert lanes["Temp"].trace and lanes["Temp"].band
    detail.tabs.setCurrentIndex(1)
    assert painted(detail.run_up_chart, mode_colour("Bearing", workspace.summary.modes)).sum() > 300
    with qtbot.waitSignal(workspace.time_requested) as asked:
        click(detail.trends_button)
    assert asked.args[:3] == [PUMP, detail.alarm.start, detail.alarm.end]


def test_earlier_run_ups_are_those_of_its_mode_and_end_before_the_stop(results):
    alarm = results.diagnosis.alarms[-1]
    driver = next(driver for driver in alarm.drivers if driver.tag == "Temp")
    earlier = earlier_run_ups(alarm, driver, [results], timedelta(days=5))
    assert [run_up.end for run_up in earlier] == [day(150), day(90), day(30)]
    for run_up in earlier:
        known = np.isfinite(run_up.values)
        assert abs(run_up.values[known][0]) < 1 and run_up.values[known][-1] > 5
        assert 0 < run_up.after_alarm[known][-1] <= 7 * DAY


def test_a_failure_that_was_logged_a_day_late_is_still_tied_to_its_alarm(workspace, results):
    late = Failure(mode="Bearing", start=day(151.1), note="Cage broken")
    failures = [late if each.start == day(150) else each for each in results.history.failures]
    api.set_history(workspace.folder, PUMP, results.history.replace(failures=failures))
    results = api.load_pump(workspace.folder, PUMP)
    before = [alarm for alarm in results.alarms if alarm.overlaps(day(149.9), day(150))]
    assert alarms_table(results, before).column("What followed")[0] == "Bearing on 30 May 2024"
    table = outages_table(results.health.outages, failures=results.history.failures)
    assert "Failure log; Cage broken" in table.column("Note")
    alarm = results.alarms[-1]
    run_ups = earlier_run_ups(alarm, alarm.drivers[0], [results], timedelta(days=5))
    assert run_ups[0].end == day(150)


def test_dry_running_gets_its_own_checks_whatever_mode_the_model_names(view):
    *earlier, alarm = view.results.alarms
    alarms = (*earlier, alarm.replace(suspect="dry_running"))
    view.show_results(
        replace(view.results, diagnosis=view.results.diagnosis.replace(alarms=alarms))
    )
    assert alarm.mode == "Bearing" and view.action.text().startswith("Restore the supply")


def test_a_verdict_and_its_note_are_saved_replaced_and_undone(view, workspace, settle):
    alarm, bar = view.results.diagnosis.alarms[1], view.detail.verdict
    view.select_alarm(alarm)
    click(bar.buttons["false"])
    type_in(bar.note, "Half typed", enter=False)
    settle(workspace)
    assert bar.note.text() == "Half typed"
    type_in(bar.note, "Found nothing")
    click(bar.buttons["instrument"])
    settle(workspace)
    (saved,) = api.load_pump(workspace.folder, PUMP).history.verdicts
    assert (saved.start, saved.verdict, saved.note) == (alarm.start, "instrument", "Found nothing")
    assert view.list.table.column("Verdict")[view.list.selected_row] == "Instrument fault"
    workspace.undo()
    assert [name for name, button in bar.buttons.items() if button.isChecked()] == ["false"]
    click(bar.buttons["false"])
    settle(workspace)
    assert api.load_pump(workspace.folder, PUMP).history.verdicts == ()
