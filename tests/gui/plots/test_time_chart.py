from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pumpdiag.gui.plots.envelope import Pyramid
from pumpdiag.gui.plots.frame import Steps
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.lane import HEADER, Band, Lane, Trace
from pumpdiag.gui.plots.scale import Scale
from pumpdiag.gui.plots.strips import Ribbon, Shade
from pumpdiag.gui.plots.time_axis import all_seconds, moment, seconds, time_ticks
from pumpdiag.gui.plots.time_chart import TimeChart
from pumpdiag.presentation.colours import state_colour
from tests.gui.plots.pump import drag, painted, pixels

ORIGIN = seconds(datetime(2024, 3, 1))


@pytest.fixture
def chart_of(show):
    def make(offsets, values, **options):
        times = ((ORIGIN + offsets).astype(np.int64) * 10**9).astype("datetime64[ns]")
        chart = show(TimeChart(), 700, 300)
        lane = Lane("Tag", Trace(times, Pyramid(values.astype(np.float32)), 2.5), **options)
        chart.set_rows([lane], (ORIGIN + offsets[0], ORIGIN + offsets[-1]))
        return chart

    return make


def trace_pixels(chart):
    """Where the lane is dark, and the x of its first column."""
    area = chart.area().toRect()
    lane = pixels(chart)[area.top() + HEADER : area.bottom() - 1, area.left() : area.right() + 1]
    return lane.max(axis=2) < 150, area.left()


@pytest.mark.parametrize("place", [0, 77_777, 199_999])
@pytest.mark.parametrize("beside", [0, np.nan])
def test_one_spike_is_drawn_in_its_place_at_every_zoom(chart_of, place, beside):
    values = np.zeros(200_000)
    values[max(place - 1, 0) : place + 2], values[place] = beside, 50
    chart = chart_of(np.arange(len(values)), values)
    for half in (200_000, 9000, 400, 20):
        chart.set_span(ORIGIN + place - half, ORIGIN + place + half)
        dark, left = trace_pixels(chart)
        peak = np.flatnonzero(dark[: len(dark) // 8].any(axis=0)) + left
        assert len(peak) and np.abs(peak - chart.frame().x(ORIGIN + place)).max() <= 4


@pytest.mark.parametrize("missing", ["rows", "values"])
def test_the_line_breaks_at_a_gap(chart_of, missing):
    offsets = np.arange(3000)
    hole, values = (offsets > 1000) & (offsets < 2000), np.sin(offsets / 40)
    if missing == "rows":
        chart = chart_of(offsets[~hole], values[~hole])
    else:
        chart = chart_of(offsets, np.where(hole, np.nan, values))
    dark, left = trace_pixels(chart)
    x = [round(chart.frame().x(ORIGIN + at)) - left for at in (20, 980, 1020, 1980)]
    assert dark[:, x[0] : x[1]].any(axis=0).all()
    assert not dark[:, x[2] : x[3]].any()


def test_a_stop_does_not_flatten_the_running_trace_and_still_shows(chart_of):
    offsets = np.arange(2000)
    values = np.where((offsets >= 900) & (offsets < 1000), 0, 100 + np.sin(offsets / 20))
    stop = Steps(np.array([ORIGIN + 900]), np.array([ORIGIN + 1000]), np.ones(1))
    chart = chart_of(offsets, values, off_scale=stop)
    dark, _ = trace_pixels(chart)
    assert dark[:, :200].any(axis=1).mean() > 0.8
    bottom = round(chart.area().bottom())
    (arrows,) = np.nonzero(painted(chart, state_colour("STOPPED"))[bottom - 8 : bottom].any(axis=0))
    assert len(arrows) and np.abs(arrows - chart.frame().x(ORIGIN + 950)).max() < 22


def test_the_band_is_drawn_only_where_something_is_expected(chart_of):
    starts = ORIGIN + np.array([0.0, 1000, 2000])
    band = Band(Steps(starts, starts + 1000, np.array([5, np.nan, 5])), 2, Ink("Band", "#00ff00"))
    chart = chart_of(np.arange(3000), np.zeros(3000), band=band)
    green = painted(chart, "#00ff00")[: round(chart.area().bottom())].any(axis=0)
    x = [round(chart.frame().x(ORIGIN + at)) for at in (500, 1500, 2500)]
    assert green[x].tolist() == [True, False, True]


def test_one_faulty_window_among_thousands_shows_in_a_ribbon(show):
    starts, codes = ORIGIN + np.arange(50_000.0), np.zeros(50_000, int)
    codes[31_234] = 1
    shades = [Shade(Ink("", colour), "", "") for colour in ("#00ff00", "#ff0000")]
    chart = show(TimeChart(), 500, 200)
    chart.set_rows([Ribbon("State", starts, starts + 1, codes, shades)], (starts[0], starts[-1]))
    (red,) = np.nonzero(painted(chart, "#ff0000").any(axis=0))
    assert len(red) and np.abs(red - chart.frame().x(starts[31_234])).max() <= 2


def test_wheel_drag_and_keys_move_the_range(chart_of):
    chart = chart_of(np.arange(10_000), np.zeros(10_000))
    at, whole = QPointF(300, 100), chart.span
    under = chart.frame().position(at.x())
    none = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, 600), *none, False)
    QApplication.sendEvent(chart.viewport(), turn)
    assert np.diff(chart.span) < np.diff(whole) / 2
    assert chart.frame().x(under) == pytest.approx(300)

    drag(chart, QPoint(300, 100), QPoint(400, 100))
    assert chart.frame().x(under) == pytest.approx(400)

    swept = [chart.frame().position(x) for x in (200, 260)]
    drag(chart, QPoint(260, 100), QPoint(200, 100), Qt.KeyboardModifier.ShiftModifier)
    assert chart.span == pytest.approx(swept, abs=0.01)

    QTest.keyClick(chart, Qt.Key.Key_Home)
    QTest.keyClick(chart, Qt.Key.Key_Right)
    assert chart.span == whole


def test_the_crosshair_reads_the_sample_under_it(chart_of):
    chart = chart_of(np.r_[0:40, 60:100], np.r_[0:40, 60:100] * 1.5, unit="kW")
    lane, readouts = chart.rows[0], []
    for offset in (21, 50):
        QTest.mouseMove(chart.viewport(), QPoint(round(chart.frame().x(ORIGIN + offset)), 100))
        readouts.append(lane.readout(chart.frame(), Scale(0, 40)))
    assert readouts == ["31.5 kW", "no reading"]
    chart.set_span(ORIGIN + 70, ORIGIN + 90)
    assert lane.readout(chart.frame(), Scale(0, 40)) == "120.0 kW"


@given(st.floats(-2e9, 4e9), st.floats(1, 9.3), st.integers(4, 20))
def test_time_ticks_are_few_distinct_and_inside_the_range(start, power, most):
    ticks = time_ticks(start, start + 10**power, most)
    assert 1 <= len(ticks) <= most + 2
    assert all(start <= position <= start + 10**power for position, _ in ticks)
    assert len({position for position, _ in ticks}) == len(ticks)


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_a_time_has_one_place_whatever_its_unit(unit):
    (position,) = all_seconds(np.array(["2024-03-31T02:30"], f"datetime64[{unit}]"))
    assert moment(position) == datetime(2024, 3, 31, 2, 30)
    assert (position, "02:30") in time_ticks(position - 3600, position + 3600, 5)


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9), st.integers(10, 500))
def test_a_scale_holds_its_values_and_labels_them_apart(low, spread, height):
    values = np.array([low, low + spread], np.float32)
    scale = Scale.around(values)
    assert scale.low < values.min() and values.max() < scale.high
    labels = [label for _, label in scale.ticks(height)]
    assert len(set(labels)) == len(labels) >= 2
