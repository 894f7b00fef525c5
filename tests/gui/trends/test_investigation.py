import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pumpdiag import api
from pumpdiag.gui.plots.lane import Lane
from pumpdiag.gui.plots.time_axis import moment
from pumpdiag.gui.plots.xy_chart import Points, XYChart
from pumpdiag.gui.theme import LIGHT
from pumpdiag.gui.trends.view import TrendsView
from pumpdiag.presentation.colours import OVERLAY_COLOURS, time_colour
from pumpdiag.presentation.shades import blend
from tests.gui.plots.pump import MARKUP_TAG, PUMP, click, day, painted, pixels, point_at, type_in


@pytest.fixture
def view(workspace, show, settle):
    view = show(TrendsView(workspace, PUMP), 1150)
    settle(workspace)
    return view


def choose(view, text):
    view.tools.menu.aboutToShow.emit()
    next(a for a in view.tools.menu.actions() if a.text() == text and a.isVisible()).trigger()
    return QApplication.activeModalWidget()


def overlaid(chart):
    return painted(chart, blend(LIGHT.surface, OVERLAY_COLOURS[0], 0.72))


def test_one_click_on_a_failure_shows_what_changed(view, workspace, settle):
    view.show_span(day(55), day(62))
    assert not view.tools.button.isVisible()
    click(view.chart, point_at(view.chart, day(60.5), "Outages"))
    click(view.tools.button)
    settle(workspace)
    page = view.tools.changes
    assert page.isVisible() and "Before the failure of 1 Mar 2024" in page.sentence.text()
    assert page.table.table.keys[0] == page.chart.rows[0].title == "Pressure"
    red, _, blue = pixels(page.chart).T
    assert (red - blue > 60).sum() > 1000  # The reference, in orange.

    for field, number in zip((*page.period, *page.reference), (88, 90, 76, 80), strict=True):
        type_in(field, f"{day(number):%Y-%m-%d}", enter=number == 80)
    settle(workspace)
    assert set(page.table.table.keys[:2]) == {"Temp", MARKUP_TAG}
    page.table.select_key("Speed")
    settle(workspace)
    assert page.chart.rows[0].title == "Speed"
    type_in(page.period[1], "2020-01-01")
    assert "an end after it" in page.sentence.text() and not page.table.table.rows
    QTest.keyClick(page, Qt.Key.Key_Escape)
    assert view.chart.isVisible()


def test_each_repair_is_listed_and_leads_to_its_changes(view, workspace, settle):
    choose(view, "Did the repair work?")
    settle(workspace)
    page = view.tools.repairs
    assert page.table.table.column("Result") == ["Worked"] * 6
    assert "worked: Pressure" in page.sentence.text() and page.chart.rows[1].trace
    click(page.changes_button)
    settle(workspace)
    first = view.tools.changes.comparison.changes[0]
    assert first.tag == "Pressure" and first.change > 0.5
    click(view.tools.changes.back)
    assert page.isVisible()


def test_repainting_one_lane_leaves_what_a_whole_repaint_would(view, workspace, settle):
    def on_screen():
        settle(workspace)
        QTest.qWait(20)
        return view.screen().grabWindow(view.winId()).toImage()

    view.choose_tags(["Temp", "Pressure", "Speed"])
    before = on_screen()
    view.tools.overlays.add(PUMP, "Temp", "Pressure")
    after = on_screen()
    view.chart.viewport().update()
    assert before != after == on_screen()
    view.tools.overlays.clear()
    view.tools.go_to(day(60))
    moved = on_screen()
    view.chart.viewport().update()
    assert moved == on_screen()


def test_another_pumps_tag_is_overlaid_in_this_pumps_unit(workspace, show, settle, tmp_path):
    times = pd.date_range(day(0), day(20), freq="30min", name="time")
    wave = np.sin(np.arange(len(times)) / 20)
    for pump, unit, scale in (("A", "bar", 1), ("B", "kPa", 50)):
        table = pd.DataFrame({f"{pump}1 discharge pressure ({unit})": scale * (8 + wave)}, times)
        table.to_csv(path := tmp_path / f"{pump}.csv")
        api.add_files(workspace.folder, [api.FileToAdd(path, pump=pump)])
    workspace.reload()
    settle(workspace)
    view = show(TrendsView(workspace, "A"))
    settle(workspace)
    dialog = choose(view, "Overlay…")
    click(dialog.confirm)
    assert "Choose one" in dialog.message.text
    dialog.picker.show_tag("B", None)
    click(dialog.confirm)
    settle(workspace)
    box = next(box for row, box in view.chart.placed_rows() if isinstance(row, Lane))
    heights = np.flatnonzero(overlaid(view.chart)[round(box.top()) + 20 :].any(axis=1)) + 20
    assert 0.75 < heights.min() / box.height() < 0.85  # 3.5 to 4.5 bar, on a scale of 3.5 to 9.
    view = show(TrendsView(workspace, "A"))
    settle(workspace)
    assert overlaid(view.chart).any()  # It is remembered.
    choose(view, "Remove overlays")
    assert not overlaid(view.chart).any() and not TrendsView(workspace, "A").tools.overlays.wanted

    choose(view, "X-Y plot")
    view.tools.xy.x_tag.show_tag("B", None)
    view.tools.xy.x_tag.picked.emit()
    settle(workspace)
    points = view.tools.xy.chart.points
    assert len(points.x) == len(times) and np.allclose(points.x, 50 * points.y)


def test_the_xy_plot_leaves_out_stops_unless_asked(view, workspace, settle):
    view.choose_tags(["Pressure"])
    settle(workspace)
    view.show_span(day(10), day(14))
    choose(view, "X-Y plot")
    settle(workspace)
    page = view.tools.xy
    assert (page.y_tag.tag, page.x_tag.tag) == ("Pressure", "Flow")
    assert page.chart.points.x.min() > 150 and moment(page.chart.points.seconds[-1]) < day(20)
    for box in (page.running, page.whole):
        box.click()
    settle(workspace)
    assert page.chart.points.x.min() == 0 and moment(page.chart.points.seconds[-1]) > day(200)


def test_each_point_lies_at_its_values_in_the_colour_of_its_time(show):
    chart = show(XYChart())
    points = Points(np.array([0, 3600.0, 7200]), np.array([1, 5, 9.0]), np.array([30, 10, 20.0]))
    chart.show_points(points, "x", "y")
    QApplication.processEvents()
    for number, share in ((0, 0), (2, 1)):
        at = chart.box.mapViewToScene(QPointF(points.x[number], points.y[number]))
        colour = pixels(chart)[round(at.y()), round(at.x())]
        assert tuple(colour) == QColor(time_colour(share)).getRgb()[:3]
    assert chart.tip_at(at) == "1 Jan 1970 02:00\n20.00 at 9.00"


@pytest.mark.parametrize("count", [30, 300, 30_000])
def test_a_spike_does_not_squeeze_the_other_points(show, count):
    chart, usual = show(XYChart()), np.linspace(400, 600, count)
    chart.show_points(Points(np.arange(count + 1.0), *[np.append(usual, 2800)] * 2), "x", "y")
    for low, high in chart.box.viewRange():
        assert 350 < low <= 400 and 600 <= high < 650


def test_going_to_a_date(view):
    dialog = choose(view, "Go to a date…")
    type_in(dialog.field, "2031-01-01")
    assert "no readings then" in dialog.message.text
    type_in(dialog.field, "2024-02-10")
    assert [moment(edge) for edge in view.chart.span] == [day(33.5), day(47.5)]


def test_a_calculated_tag_is_typed_drawn_changed_and_removed(view, workspace, settle):
    def drawn():
        settle(workspace)
        lanes = (row for row in view.chart.rows if isinstance(row, Lane) and row.title == "Twice")
        return next((np.nanmedian(lane.trace.pyramid.values) for lane in lanes), None)

    dialog = choose(view, "New calculated tag…")
    type_in(dialog.name, "Twice", enter=False)
    type_in(dialog.formula, "2 * ")
    assert "cannot be read" in dialog.message.text
    dialog.insert.setCurrentIndex(dialog.insert.findData(MARKUP_TAG))
    dialog.insert.activated.emit(0)
    click(dialog.confirm)
    assert drawn() == pytest.approx(4, abs=0.2)
    view.tools.ask_for_formula("Twice")
    type_in(QApplication.activeModalWidget().formula, "2 * {speed}")
    assert drawn() == pytest.approx(2960, abs=5)
    view.tools.ask_for_formula("Twice")
    click(QApplication.activeModalWidget().remove)
    assert drawn() is None and "Twice" not in api.load_pump(workspace.folder, PUMP).tags
