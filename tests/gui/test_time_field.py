from datetime import datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from pumpdiag import api
from pumpdiag.gui.widgets.time_field import DateField, TimeField, whole_days


def typed(qtbot, kind, text):
    qtbot.addWidget(field := kind("Start"))
    field.show()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    return field


def test_a_typed_time_is_shown_as_it_was_read(qtbot):
    field = typed(qtbot, TimeField, "3.4.25 2:30 pm")
    assert (field.text(), field.time()) == ("2025-04-03 14:30", datetime(2025, 4, 3, 14, 30))


def test_a_date_alone_gains_no_time_of_day(qtbot):
    field = typed(qtbot, TimeField, "3 April 2025")
    assert (field.text(), field.has_clock()) == ("2025-04-03", False)
    assert typed(qtbot, TimeField, "3 April 2025 12 am").has_clock()


def test_a_slip_stays_to_be_mended(qtbot):
    field = typed(qtbot, TimeField, "31.2.2025")
    assert field.text() == "31.2.2025"
    with pytest.raises(api.InputError):
        field.time()


def test_picking_a_day_keeps_the_time_of_day(qtbot):
    field = typed(qtbot, TimeField, "31 March 2025 14:30")
    field.activateWindow()
    assert QTest.qWaitForWindowActive(field)
    QTest.keyClick(field, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    days = field.calendar.focusWidget()
    with qtbot.waitSignal(field.typed):
        QTest.keyClick(days, Qt.Key.Key_Right)
        QTest.keyClick(days, Qt.Key.Key_Return)
    assert field.time() == datetime(2025, 4, 1, 14, 30)
    assert not field.calendar.isVisible()


def test_a_period_takes_in_both_of_its_days(qtbot):
    first, last, empty = (typed(qtbot, DateField, t) for t in ("1 Mar 2025", "2 Mar 2025", ""))
    assert whole_days(first, last) == (datetime(2025, 3, 1), datetime(2025, 3, 2, 23, 59, 59))
    for wrong in ((last, first), (first, empty)):
        with pytest.raises(api.InputError, match="The period"):
            whole_days(*wrong)
