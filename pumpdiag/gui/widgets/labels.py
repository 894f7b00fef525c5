"""Text that stays text. Qt would otherwise read a tag named `<b>` as markup."""

from html import escape
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

Role = Literal["body", "muted", "heading", "lead", "title", "brand", "warning"]


class PlainLabel(QLabel):
    def __init__(self, text: str = "", role: Role = "body", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)


class ElidedLabel(PlainLabel):
    """One line, cut short where it does not fit, so that a long name cannot widen the window."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__(text, role, wrap=False)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), text)


def plain_tooltip(text: str) -> str:
    """Tooltips have no plain mode, so the text is escaped inside markup, which also wraps it."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


def plain_caption(text: str) -> str:
    """For buttons, tabs and menus, where a lone & marks a shortcut."""
    return text.replace("&", "&&")
