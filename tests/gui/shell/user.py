"""What a user does, as real mouse, key and drop events."""

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from tests.gui.shell.screens import rest

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def click(window, caption, inside=None):
    buttons = (inside or window).findChildren(QAbstractButton)
    shown = {b.text().strip() or b.accessibleName(): b for b in buttons if b.isVisible()}
    assert caption in shown, (list(shown), window.messages.text)
    assert shown[caption].isEnabled()
    QTest.mouseClick(shown[caption], LEFT)
    rest(window)


def click_row(window, table, key):
    index = table.model.index(table.model.order.index(table.table.keys.index(key)), 0)
    table.view.scrollTo(index)
    QTest.mouseClick(table.view.viewport(), LEFT, PLAIN, table.view.visualRect(index).center())
    rest(window)


def type_into(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)


def enter(window, field, text):
    type_into(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    rest(window)


def press(window, keys):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    QTest.keySequence(window.windowHandle(), keys)
    rest(window)


def drop(window, *paths):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(600, 300), actions, dragged, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(window.windowHandle(), event)
        assert event.isAccepted()
    rest(window)
