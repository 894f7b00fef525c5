from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from pumpdiag import api
from pumpdiag.domain.records.history import Failure
from pumpdiag.domain.records.limits import Limits
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import DAY, moment, seconds
from pumpdiag.gui.theme import LIGHT
from pumpdiag.gui.trends.remembered_tags import remembered_tags, standing_alarm
from pumpdiag.gui.trends.view import TrendsView
from pumpdiag.presentation.colours import mode_colour
from tests.gui.plots.pump import (
    DAYS,
    MARKUP_TAG,
    PUMP,
    UNLOGGED_FAILURE,
    click,
    day,
    drag,
    painted,
    pixels,
    point_at,
    type_in,
)


@pytest.fixture
def view(workspace, show, settle):
    view = show(TrendsView(workspace, PUMP))
    settle(workspace)
    return view


def lanes(view):
    return {row.title: row for row in view.chart.rows if isinstance(row, Lane)}


def look_at(view, first, last):
    view.chart.set_span(seconds(day(first)), seconds(day(last)))


def drag_days(view, first, last):
    drag(view.chart, point_at(view.chart, day(first)), point_at(view.chart, day(last)))


def test_it_opens_on_the_standing_alarm_and_its_tags(view):
    assert set(view.tags[:2]) == {"Temp", MARKUP_TAG}
    start, end = map(moment, view.chart.span)
    assert day(DAYS - 60) < start < day(DAYS - 7) and end >= day(DAYS - 1)
    picture = pixels(view.chart)
    for row, box in view.chart.placed_rows():
        if isinstance(row, Lane):
            lane = picture[int(box.top()) + 16 : int(box.bottom()), int(box.left()) : -12]
            assert (lane.max(axis=2) < 190).any(axis=0).mean() > 0.7, row.title


def test_ticked_tags_are_remembered_until_another_alarm_stands(view, workspace, show, settle):
    view.tag_panel.chosen.emit((MARKUP_TAG,))
    assert show(TrendsView(workspace, PUMP)).tags == (MARKUP_TAG,)
    settle(workspace)
    results, alarm = view.results, standing_alarm(view.results)
    later = results.diagnosis.replace(alarms=(alarm.replace(start=alarm.end),))
    assert remembered_tags(workspace.folder, replace(results, diagnosis=later)) == ()


def test_a_failure_is_drawn_at_its_onset_in_its_modes_colour(view, workspace):
    look_at(view, 50, 70)
    onset = point_at(view.chart, day(60))
    leak = painted(view.chart, mode_colour("Leak", workspace.summary.modes))
    assert leak[:, onset.x() - 1 : onset.x() + 2].sum(axis=0).max() > view.chart.height() / 3
    names = {ink.name for ink in view.chart.legend.inks}
    assert {"Leak", "Detected outage", "Expected if healthy"} <= names


def test_edits_on_the_plot_are_saved_undone_and_redone(view, workspace, settle):
    before, form = view.results.history, view.editor.entry_form
    look_at(view, 10, 20)
    click(view.toolbar.tools["failure"])
    drag_days(view, 13, 12)
    click(form.save_button)
    assert "needs a mode" in view.message.text and view.results.history == before
    type_in(form.mode.editor, " leak")
    drawn = Failure(mode="Leak", start=day(12), end=day(13), source="typed")
    assert view.results.history.failures == (drawn, *before.failures)

    drag_days(view, 13, 14.5)
    corrected = drawn.replace(end=day(14.5))
    assert view.results.history.failures[0] == corrected

    for tool, first in (("planned_stop", 15), ("excluded", 16.5), ("note", 18)):
        click(view.toolbar.tools[tool])
        drag_days(view, first, first + 1)
    type_in(form.note, "<i>Oil</i> changed")
    marks = [(m.kind, m.start, m.end, m.text) for m in view.results.history.marks]
    assert marks == [
        ("planned_stop", day(15), day(16), ""),
        ("excluded", day(16.5), day(17.5), ""),
        ("note", day(18), day(19), "<i>Oil</i> changed"),
    ]

    click(view.chart, point_at(view.chart, day(15.5), "Outages"))
    QTest.keyClick(view.chart, Qt.Key.Key_Delete)
    settle(workspace)
    edited = api.load_pump(workspace.folder, PUMP).history
    assert edited.failures[0] == corrected
    assert [mark.kind for mark in edited.marks] == ["excluded", "note"]

    for _ in range(6):
        workspace.undo()
    settle(workspace)
    assert api.load_pump(workspace.folder, PUMP).history == before
    assert not any(span.source == corrected for span in view.chart.spans())
    workspace.redo()
    assert any(span.source == drawn for span in view.chart.spans())
    assert view.chart.span == (seconds(day(10)), seconds(day(20)))
    settle(workspace)


def test_panning_escape_and_bad_typing_change_nothing(view, workspace):
    look_at(view, 25, 35)
    drag(view.chart, *(point_at(view.chart, day(at), "Outages") for at in (30, 29)))
    assert moment(view.chart.span[0]) - day(26) < timedelta(hours=1)

    click(view.toolbar.tools["note"])
    drag_days(view, 27, 28)
    QTest.keyClick(view.editor.entry_form.note, Qt.Key.Key_Escape)
    assert view.chart.selected is None and not view.toolbar.tools["note"].isChecked()

    click(view.chart, point_at(view.chart, day(30.5), "Outages"))
    for typed, complaint in (("31/2/2024", "not a time"), ("2024-01-01", "before the start")):
        type_in(view.editor.entry_form.end, typed)
        assert complaint in view.message.text
    assert workspace.undo_stack.count() == 0


def test_limits_and_exports(view, workspace, settle, tmp_path, monkeypatch):
    panel = view.tag_panel
    type_in(panel.search, "CURR")
    assert view.tags[-1] == "Current" and panel.list.currentItem().text() == "Current"
    settle(workspace)
    frame = view.chart.frame()
    shared = {id(frame.columns(lanes(view)[tag].trace.times)) for tag in view.tags}
    assert len(shared) == 1
    type_in(panel.trip, "1,200")
    assert "two ways" in view.message.text
    red = painted(view.chart, LIGHT.danger).sum()
    type_in(panel.trip, "99,5")
    settle(workspace)
    assert api.load_pump(workspace.folder, PUMP).limits == {"Current": Limits(trip=99.5)}
    assert painted(view.chart, LIGHT.danger).sum() > red + 300

    look_at(view, 20, 21)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    for action in view.toolbar.more.menu().actions()[-3:]:
        action.trigger()
    settle(workspace)
    assert QApplication.clipboard().image().width() == view.chart.width()
    assert QImage(str(tmp_path / "out.png")).width() == view.chart.width()
    assert (tmp_path / "out.csv").read_text("utf-8").startswith("\ufefftime,")  # for Excel
    exported = pd.read_csv(tmp_path / "out.csv", parse_dates=["time"])
    assert set(exported.columns) == {"time", *view.tags}
    assert exported["time"].tolist() == pd.date_range(day(20), day(21), freq="h").tolist()
    QApplication.clipboard().clear()


def test_previous_and_next_visit_every_event_in_order(view):
    click(view.toolbar.whole)
    visited = []
    while not view.message.text:
        click(view.toolbar.next)
        visited.append(view.chart.selected)
        assert view.chart.span[0] < visited[-1].start < view.chart.span[1]
    starts = [span.start for span in visited[:-1]]
    assert starts == sorted(starts)
    assert {seconds(day(at)) for at in (30, 180, UNLOGGED_FAILURE)} <= set(starts)
    click(view.toolbar.previous)
    assert view.chart.selected == visited[-3]


def test_presets_and_the_overview_move_the_chart(view):
    click(view.toolbar.presets["Week"])
    start, end = view.chart.span
    assert end - start == 7 * DAY and moment(end) > day(DAYS - 1)

    spot = QPoint(round(view.overview.frame().x(seconds(day(100)))), 20)
    click(view.overview, spot)
    assert sum(view.chart.span) / 2 == pytest.approx(seconds(day(100)), abs=DAY / 2)
    right = QPoint(round(view.overview.frame().x(view.chart.span[1])), 20)
    start = view.chart.span[0]
    drag(view.overview, right, right + QPoint(100, 0))
    assert view.chart.span[0] == pytest.approx(start, abs=1)
    assert view.chart.span[1] - start > 30 * DAY


def test_a_span_asked_for_before_it_shows_is_kept(workspace, show, settle):
    view = TrendsView(workspace, PUMP)
    view.show_span(day(60), day(61), ["Speed"])
    show(view)
    settle(workspace)
    assert view.tags[0] == "Speed" and len(view.tags) > 1 and lanes(view)["Speed"].trace
    assert day(50) < moment(view.chart.span[0]) < day(60) < day(61) < moment(view.chart.span[1])


def test_readings_show_before_there_is_a_model(tmp_path, open_workspace, show, settle):
    (tmp_path / "a.csv").write_text("time,Flow\n2024-01-01 00:00,1\n2024-01-01 00:10,3\n")
    api.create_project(tmp_path / "p")
    api.add_files(tmp_path / "p", [api.FileToAdd(tmp_path / "a.csv", "sensors", PUMP)])
    workspace = open_workspace(tmp_path / "p")
    view = show(TrendsView(workspace, PUMP))
    settle(workspace)
    assert list(lanes(view)) == ["Flow"]
    assert (pixels(view.chart)[60:-40, 80:].max(axis=2) < 190).any(axis=0).mean() > 0.8
    view.tag_panel.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert "Tick a tag" in view.chart.rows[-1].text
