from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.inputs.readings import Readings, Sampling
from pumpdiag.domain.records.history import Failure, History
from pumpdiag.domain.records.imported_files import LeftOutRow, LogRecord
from pumpdiag.domain.records.mapping import LogMapping
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.records.tags import Tag
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.importing.coverage import CoveragePicture
from pumpdiag.gui.importing.failure_editor import FailureEditor
from pumpdiag.gui.theme import current_theme

START = datetime(2024, 1, 1)


def hour(number):
    return START + timedelta(hours=number)


LATE = Failure(mode="Leak", start=hour(306), end=hour(330))
OTHER = Failure(mode="Seal leak", start=hour(700), end=hour(730))
SERVICE = Failure(mode="Service", start=hour(50))


@pytest.fixture(scope="module")
def results():
    """Stops at hours 300, 500 and 700. The log is late for the first and lacks the second."""
    hours = np.arange(1000)
    running = ~np.isin(hours // 10, [30, 31, 32, 50, 51, 70, 71, 72])
    noise = np.random.default_rng(0).normal(100, 1, (3, 1000))
    values = dict(zip(("speed", "flow", "head"), (noise * running).astype("f4"), strict=True))
    values["head"][:250] = np.nan
    times = np.datetime64(START, "ns") + hours * np.timedelta64(1, "h")
    readings = Readings(times, values, Sampling(step=timedelta(hours=1)))
    history = History(failures=(LATE, OTHER))
    left_out = (LeftOutRow(row=4, reason="Preventive or planned work", failure=SERVICE),)
    log = LogRecord(
        name="log.csv", sha256="", added=START, mapping=LogMapping(), failures=(), left_out=left_out
    )
    prepared = preprocess("P-1", readings, history, Settings())
    return PumpResults("P-1", history=history, logs=(log,), prepared=prepared)


@pytest.fixture
def editor(results, qtbot):
    def apply(history, text):
        editor.history = history
        editor.set_results(replace(results, history=history))

    editor = FailureEditor()
    editor.edited.connect(apply)
    apply(results.history, "")
    editor.show()
    yield editor
    editor.close()


@pytest.fixture
def click(qtbot):
    return lambda button: qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def choose(editor, table, row=0):
    editor.tabs.setCurrentIndex(
        next(n for n in range(editor.tabs.count()) if editor.tabs.widget(n).isAncestorOf(table))
    )
    table.select_row(row)


def test_a_failure_is_typed_in_edited_and_deleted(editor, click, qtbot):
    click(editor.add)
    qtbot.keyClicks(editor.form.mode, "LEAK")
    click(editor.form.save_button)
    assert "start is missing" in editor.message.text
    qtbot.keyClicks(editor.form.start, "2024-01-02 06:00\r")
    assert editor.history.failures[0] == Failure(mode="Leak", start=hour(30), source="typed")

    choose(editor, editor.failures)
    qtbot.keyClicks(editor.form.end, "2024-01-02 09:00\r")
    assert [failure.end for failure in editor.history.failures] == [hour(33), LATE.end, OTHER.end]

    choose(editor, editor.failures, 2)
    click(editor.form.delete_button)
    assert [failure.mode for failure in editor.history.failures] == ["Leak", "Leak"]


def test_modes_are_merged_but_never_named_normal(editor, click):
    choose(editor, editor.modes, 1)
    editor.new_name.setEditText("normal")
    click(editor.rename)
    assert "not a failure mode" in editor.message.text
    editor.new_name.setEditText("leak")
    click(editor.rename)
    assert editor.modes.table.rows == (("Leak", 2, "Seal leak"),)


def test_an_offered_time_is_accepted_even_after_a_rename(editor, click):
    editor.edited.emit(editor.history.with_mode_renamed("Leak", "Gland"), "")
    choose(editor, editor.corrections)
    click(editor.correct)
    assert editor.history.failures == (LATE.replace(mode="Gland", start=hour(300)), OTHER)
    assert not editor.corrections.table.rows
    assert not editor.correct.isEnabled()


def test_an_unlogged_stop_becomes_a_failure(editor, click, qtbot):
    choose(editor, editor.stops)
    click(editor.stop_failed)
    qtbot.keyClicks(editor.form.mode, "Trip")
    click(editor.form.save_button)
    added = Failure(mode="Trip", start=hour(500), end=hour(520), source="detected")
    assert editor.history.failures == (LATE, added, OTHER)
    assert not editor.stops.table.rows


def test_an_unlogged_stop_becomes_a_planned_stop(editor, click):
    choose(editor, editor.stops)
    click(editor.stop_planned)
    assert [(mark.kind, mark.start) for mark in editor.history.marks] == [
        ("planned_stop", hour(500))
    ]
    assert not editor.stops.table.rows


def test_a_row_that_was_left_out_is_taken_back(editor, click):
    choose(editor, editor.left_out)
    click(editor.take_back)
    click(editor.form.save_button)
    assert editor.history.failures[0] == SERVICE.replace(source="typed")


def test_the_coverage_picture_draws_and_names_what_is_missing(results):
    picture = CoveragePicture()
    picture.resize(500, 200)
    picture.set_check(
        results.prepared.check, results.history, {"head": Tag(name="head", quantity="flow")}
    )
    area, image = picture.picture_area(), picture.grab().toImage()
    early, late = (QPointF(area.left() + x * area.width(), area.bottom() - 5) for x in (0.1, 0.9))
    assert image.pixelColor(early.toPoint()).name() == current_theme().warning
    assert image.pixelColor(late.toPoint()).name() != current_theme().warning
    assert picture.words_at(early).startswith("flow (head): 0")
    assert picture.words_at(late).startswith("flow (head): 100")
