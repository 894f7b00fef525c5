"""Messages shown in place, instead of pop-ups."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QToolButton

from pumpdiag.gui.icons import icon
from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.gui.widgets.layout import Action, buttons, empty_out, row, scrolling
from pumpdiag.gui.wording import for_the_window

if TYPE_CHECKING:
    from pumpdiag.domain.findings import Finding

Level = Literal["note", "good", "warning", "error"]

_MOST_LINES = 6
_GREY_FOR_BOTH_THEMES = "#7F8A99"


class MessageBar(QFrame):
    """Hidden while it has nothing to say. A long message scrolls, so the page keeps its room."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self.setObjectName("message")
        self._label = PlainLabel()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._area = scrolling(self._label)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._buttons = row()
        layout = row((self._area, 1), self._buttons)
        layout.setContentsMargins(10, 5, 6, 5)
        if closable:
            layout.addWidget(self._close_button())
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    @property
    def level(self) -> Level:
        return self.property("level")

    def show_message(
        self,
        text: str,
        level: Level = "note",
        actions: Sequence[Action] = (),
        primary: bool = False,
    ) -> None:
        self._label.setText(for_the_window(text))
        self.setProperty("level", level)
        self.style().unpolish(self)
        self.style().polish(self)
        empty_out(self._buttons)
        for each in buttons(actions, primary):
            self._buttons.addWidget(each)
        self.setVisible(bool(text))
        self._fit()

    def show_findings(self, findings: Sequence["Finding"]) -> None:
        """The first finding, warnings before notes, with the rest a click away."""
        ordered = sorted(findings, key=lambda finding: finding.level != "warning")
        texts = list(dict.fromkeys(finding.text for finding in ordered))
        if texts:
            self.show_list(texts, ordered[0].level)
        else:
            self.clear()

    def show_list(self, texts: Sequence[str], level: Level, unfolded: bool = False) -> None:
        if len(texts) == 1:
            self.show_message(texts[0], level)
            return
        text = "\n".join(f"• {text}" for text in texts) if unfolded else texts[0]
        caption = "Show less" if unfolded else f"{len(texts) - 1} more"
        fold = (caption, lambda: self.show_list(texts, level, not unfolded))
        self.show_message(text, level, [fold])

    def clear(self) -> None:
        self.show_message("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if layout := self.layout():
            layout.activate()
        needed = self._label.heightForWidth(self._area.width())
        line = self.fontMetrics().lineSpacing()
        self._area.setFixedHeight(max(line, min(needed, _MOST_LINES * line)) + 2)

    def _close_button(self) -> QToolButton:
        close = QToolButton()
        close.setIcon(icon("close", _GREY_FOR_BOTH_THEMES))
        close.setIconSize(QSize(12, 12))
        close.setToolTip("Dismiss")
        close.setAccessibleName("Dismiss")
        close.clicked.connect(self.clear)
        return close
