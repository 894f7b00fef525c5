"""A small simulated pump with one of everything that the plots show, and ways to drive them."""

import shutil
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from pumpdiag import api
from pumpdiag.gui.plots.time_axis import seconds

PUMP = "P-1"
MARKUP_TAG = "<b>Vib</b> & co"
START, DAYS = datetime(2024, 1, 1), 240
LOGGED = {30: "Bearing", 60: "Leak", 90: "Bearing", 120: "Leak", 150: "Bearing", 180: "Leak"}
UNLOGGED_FAILURE, STANDING_ALARM = 210, DAYS
STOPS = (12, 42, 72, 102, 132, 162)
GAP, TRAINED_UNTIL = 192, 200


def day(number):
    return START + timedelta(days=number)


def _readings(random):
    days = np.arange(DAYS * 24) / 24
    noise = random.normal(size=(6, len(days)))
    load = np.sin(days / 1.7)
    tags = {
        "Speed": 1480 + 3 * noise[0],
        "Flow": 200 + 10 * load + noise[1],
        "Current": 90 + 4 * load + 0.5 * noise[2],
        "Temp": 60 + 2 * load + 0.4 * noise[3],
        MARKUP_TAG: 2 + 0.1 * noise[4],
        "Pressure": 8 - 0.3 * load + 0.05 * noise[5],
    }
    failures = LOGGED | {UNLOGGED_FAILURE: "Bearing", STANDING_ALARM: "Bearing"}
    signs = {"Bearing": {"Temp": 10, MARKUP_TAG: 2}, "Leak": {"Pressure": -1.2, "Flow": -18}}
    for at, mode in failures.items():
        wear = np.where(days < at, np.clip((days - at + 7) / 7, 0, 1), 0)
        for tag, size in signs[mode].items():
            tags[tag] += size * wear
    for at in (*failures, *STOPS):
        for tag, values in tags.items():
            values[(days >= at) & (days < at + 1)] = 20 if tag == "Temp" else 0
    frame = pd.DataFrame({"time": pd.date_range(START, periods=len(days), freq="h"), **tags})
    return frame[(days < GAP) | (days >= GAP + 3)]


@cache
def _learned(root):
    folder = root / "plotted"
    folder.mkdir()
    readings = _readings(np.random.default_rng(0))
    earlier = readings["time"] < day(TRAINED_UNTIL)
    readings[earlier].to_csv(folder / "readings.csv", index=False, float_format="%.3f")
    readings[~earlier].to_csv(folder / "newer.csv", index=False, float_format="%.3f")
    log = [(mode, day(at), day(at + 1)) for at, mode in LOGGED.items()]
    pd.DataFrame(log, columns=["mode", "start", "end"]).to_csv(folder / "log.csv", index=False)
    sources = {"sensors": [folder / "readings.csv"], "failures": [folder / "log.csv"]}
    api.learn(folder / "project", pump=PUMP, **sources)
    api.diagnose(folder / "project", pump=PUMP, sensors=[folder / "newer.csv"])
    return folder / "project"


@pytest.fixture
def results(tmp_path_factory):
    return api.load_pump(_learned(tmp_path_factory.getbasetemp()), PUMP)


@pytest.fixture
def workspace(tmp_path_factory, tmp_path, open_workspace):
    return open_workspace(shutil.copytree(_learned(tmp_path_factory.getbasetemp()), tmp_path / "p"))


@pytest.fixture
def show(qtbot):
    def shown(widget, width=1000, height=600):
        qtbot.addWidget(widget)
        widget.resize(width, height)
        widget.show()
        qtbot.waitExposed(widget)
        return widget

    return shown


def pixels(widget):
    """Rows x columns x red, green and blue."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)[..., :3]


def painted(widget, colour):
    """Where the widget shows this colour."""
    return np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) <= 2


def point_at(chart, time, row=None):
    """In the row of this title, or else in the middle of the chart."""
    boxes = (box for each, box in chart.placed_rows() if each.title == row)
    box = next(boxes) if row else chart.area()
    return QPoint(round(chart.frame().x(seconds(time))), round(box.center().y()))


def click(widget, point=None):
    target = widget.viewport() if hasattr(widget, "viewport") else widget
    QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=point or target.rect().center())


def drag(widget, start, end, keys=Qt.KeyboardModifier.NoModifier):
    target = widget.viewport() if hasattr(widget, "viewport") else widget
    QTest.mousePress(target, Qt.MouseButton.LeftButton, keys, start)
    for share in (0.3, 0.7, 1):
        QTest.mouseMove(target, start + (end - start) * share)
    QTest.mouseRelease(target, Qt.MouseButton.LeftButton, keys, end)


def type_in(field, text, enter=True):
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    if enter:
        QTest.keyClick(field, Qt.Key.Key_Return)
